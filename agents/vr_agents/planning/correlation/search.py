"""The planner's search in VRCorrelation: annealing proposes, and the simulator decides."""

import numpy as np

from vr_agents.loops.observing import reported_fading
from vr_agents.planning.correlation.annealing import Annealer, follow_users
from vr_agents.planning.correlation.model import NO_REPORT, BlockModel, draw_fading
from vr_agents.planning.settings import PlannerSettings
from vr_agents.planning.trials import Trials
from vr_envs.physics.randomness import even_uniforms
from vr_envs.problems.correlation.tracking import sent_share
from vr_envs.simulator import Simulator
from vr_envs.task import Task

_RUNS, _FINAL_SLOTS = 4, 16_000
_DRAWS, _POLISH_DRAWS, _SLOT_DRAWS = 64, 512, 32
# Moves for each SBS.
_MOVES, _POLISH_MOVES, _REPLAN_MOVES, _SLOT_MOVES = 24_000, 1600, 500, 16
_HOT, _WARM = 0.12, 0.02  # users


class BlockSearch:
    """Plans blocks and powers for the mean channels, and adapts them to each slot's reports."""

    def __init__(self, task: Task, settings: PlannerSettings, random: np.random.Generator) -> None:
        config = self._config = task.config
        self._task, self._settings, self._random = task, settings, random
        self._trials = Trials(config, random)
        size = len(task.native_action_space.nvec)
        power_control = settings.power_control and len(config.power_levels) > 1
        self._coarse, self._fine, self._quick = (
            Annealer(
                BlockModel.allocate(config, task.num_sbs, draws),
                size,
                power_control=power_control,
                on_reports=draws == _SLOT_DRAWS,
            )
            for draws in (_DRAWS, _POLISH_DRAWS, _SLOT_DRAWS)
        )
        self._plan = np.zeros((task.num_sbs, size), np.int64)
        self._users = np.full((task.num_sbs, config.max_candidates), -2)  # matches nobody

    def plan(self, network: Simulator, thorough: bool) -> None:
        num_blocks = self._config.num_downlink_blocks + self._config.num_uplink_blocks
        follow_users(self._plan[:, :num_blocks], self._users, network.candidates[0])
        self._users = network.candidates[0].copy()
        if thorough:
            self._search_widely(network)
        else:
            self._describe(self._coarse.model, network)
            self._improve(self._coarse, self._plan, _REPLAN_MOVES, _WARM)
        if self._config.coherence_time_s:
            self._describe(self._quick.model, network)
        self._actions, self._announced = self._plan.copy(), False

    def act(self, observations: np.ndarray) -> np.ndarray:
        # The plan's own first slot starts its handovers. Reports alone never start one.
        if self._config.coherence_time_s and self._announced:
            self._observe(observations)
            self._actions[:] = self._plan
            self._improve(self._quick, self._actions, _SLOT_MOVES, 0.0)
        self._announced = True
        return self._actions

    def _search_widely(self, network: Simulator) -> None:
        effort = self._settings.effort
        finalists = [self._plan.copy() for _ in range(max(1, round(_RUNS * effort**0.5)))]
        self._describe(self._fine.model, network)
        for actions in finalists:
            self._describe(self._coarse.model, network)
            self._improve(self._coarse, actions, _MOVES / len(finalists), _HOT)
            self._improve(self._fine, actions, _POLISH_MOVES / len(finalists), _WARM)
        self._trials.begin(network, effort * _FINAL_SLOTS)
        self._plan = finalists[self._trials.best(finalists)]

    def _improve(
        self, annealer: Annealer, actions: np.ndarray, moves_per_sbs: float, temperature: float
    ) -> None:
        moves = round(moves_per_sbs * self._settings.effort * len(actions))
        annealer.improve(actions, moves, temperature, int(self._random.random() * 2**53))

    def _describe(self, model: BlockModel, network: Simulator) -> None:
        describe(model, network, self._random)
        if self._config.handover_s:
            anchors = network.problem.state.anchors[0, self._users]
            weight = self._settings.handover_weight(self._config.handover_s)
            model.cells.weights[:] = np.where(
                anchors == np.arange(len(anchors))[:, None], 1, weight
            )

    def _observe(self, observations: np.ndarray) -> None:
        """An SBS's reports tell of its signals and, under Rayleigh fading, of its interference."""
        task, cells, users = self._task, self._quick.model.cells, self._users
        reports, sbss = reported_fading(task, observations), np.arange(task.num_sbs)
        if self._config.rayleigh:
            shape = (self._config.num_users + 1, task.num_sbs, self._config.num_downlink_blocks)
            by_user = np.full(shape, NO_REPORT, np.float32)
            by_user[users, sbss[:, None]] = reports
            cells.reports[:] = by_user[users]
        else:
            cells.reports[sbss, :, sbss] = reports * self._config.sbs_antennas
        if self._config.handover_s:
            ready = task.feature(observations, "interrupted") == 0
            attached = task.feature(observations, "attached")
            cells.weights[:], cells.prices[:] = attached * ready, 1 - attached


def describe(model: BlockModel, network: Simulator, random: np.random.Generator) -> None:
    """Give a model the network's deployment, and new draws."""
    config, cells, users = network.config, model.cells, network.candidates[0]
    gains = network.deployment.mean_gains[0, users]
    cells.users[:] = users
    cells.downlink_snrs[:], cells.uplink_snrs[:] = gains * config.sbs_snr, gains * config.user_snr
    if config.data_correlation:
        cells.tracking_shares[:] = sent_share(network.problem.state.tracking_correlations[0])
    draw_fading(model.draws, config, random)
    cumulative = network.problem.requests.probabilities[0, users, None, :-1].cumsum(axis=-1)
    chances = even_uniforms(random, model.draws.contents.shape)
    model.draws.contents[:] = (cumulative <= chances[..., None]).sum(axis=-1)

"""Composing an action in VRCorrelation: blocks for users, less the harm done to other cells."""

from copy import deepcopy

import numpy as np

from vr_agents.factored.block_estimates import BlockEstimates, from_other_cells
from vr_agents.factored.fading import interference_at
from vr_agents.factored.settings import FactoredSettings
from vr_agents.factored.team import FORBIDDEN, Team
from vr_agents.loops.observing import reported_fading
from vr_agents.planning.correlation.annealing import Annealer, follow_users
from vr_agents.planning.correlation.model import NO_REPORT, BlockModel, draw_fading
from vr_agents.protocol import Step
from vr_envs.physics.randomness import even_uniforms
from vr_envs.task import Task

_DRAWS = 128
_MOVES, _MOVES_WITHOUT_A_USER, _SLOT_MOVES = 400, 40, 16
_TEMPERATURE = 0.08  # users
_LOG_LOUDNESS = np.arange(-7.5, 5, 1.5)  # of interference, over a block's own signal


class BlockTeam(Team):
    """Each SBS searches a model of its own cell. Power stays full.

    It also broadcasts its `talkers`, the user on each uplink block. To an SBS that would put a user
    on one of those blocks, it quotes a toll: the frames on time that it would lose.
    """

    watched = ("snr", "request_overlap")

    def __init__(self, task: Task, settings: FactoredSettings) -> None:
        super().__init__(task, settings)
        config = task.config
        self.estimates = BlockEstimates(task, settings)
        self.talkers = np.full((task.num_sbs, config.num_uplink_blocks), -1)
        self.losses = np.zeros((*self.talkers.shape, len(_LOG_LOUDNESS)))
        # Users' past requests stand for their coming ones. At first, no two are alike.
        unlike = config.num_contents + np.arange(config.max_candidates)[:, None]
        self.requests = np.tile(unlike, (task.num_sbs, 1, _DRAWS))
        self.slots_recorded = np.zeros((), int)
        self._slots_since_round = 0
        self._uplinks = slice(
            config.num_downlink_blocks, config.num_downlink_blocks + config.num_uplink_blocks
        )

        model = BlockModel.allocate(config, 1, _DRAWS)
        random = np.random.default_rng(0)  # a fixed quadrature, not a source of chance
        draw_fading(model.draws, config, random)
        noise = model.draws.downlink_noise
        noise[:] = interference_at(even_uniforms(random, noise.shape))
        self._scatter = interference_at(even_uniforms(random, model.draws.uplink_noise.shape))
        self._models = [deepcopy(model) for _ in range(task.num_sbs)]
        size = self.plan.shape[1]
        self._annealers = [Annealer(each, size) for each in self._models]
        self._adapters = [Annealer(each, size, on_reports=True) for each in self._models]

    def take_turns(self, observations: np.ndarray, users: np.ndarray, seed: int) -> None:
        super().take_turns(observations, users, seed)
        if "reports" in self.task.features:
            for sbs, model in enumerate(self._models):
                self._describe(sbs, np.where(self.holders[users[sbs]] == sbs, 0, FORBIDDEN))
                model.cells.weights[:] = 1

    def act(self, observations: np.ndarray, seed: int) -> np.ndarray:
        """The plan in a round's own slot. After that, each SBS adapts it to its reports."""
        actions = self.plan.copy()
        self._slots_since_round += 1
        if self._adapting:
            reports = reported_fading(self.task, observations) * self.task.config.sbs_antennas
            for sbs, adapter in enumerate(self._adapters):
                adapter.model.cells.reports[0, :, 0] = reports[sbs]
                adapter.improve(actions[sbs : sbs + 1], _SLOT_MOVES, 0, seed + sbs)
        return actions

    def record(self, step: Step) -> None:
        np.copyto(
            self.requests[..., self.slots_recorded % _DRAWS], step.contents, where=step.served
        )
        self.slots_recorded += 1
        if not self._adapting:  # blocks that were picked for their reports would flatter the mean
            self.users[:] = step.user_ids
            self.estimates.record(step)

    def settle(self) -> None:
        self.estimates.learn(self.plan, self.users, self.talkers)

    @property
    def _adapting(self) -> bool:
        return "reports" in self.task.features and self._slots_since_round > 1

    def _update(self, observations: np.ndarray, users: np.ndarray) -> None:
        config, estimates = self.task.config, self.estimates
        estimates.observe(observations)
        if config.walking:
            follow_users(self.plan[:, : self._uplinks.stop], self.users, users)
        self._slots_since_round, self._uplink_snrs = 0, estimates.uplink_snrs(users)
        present = self.task.feature(observations, "present") > 0
        sinrs = estimates.downlink_sinrs(users)
        for sbs, (_, cells, draws, _) in enumerate(self._models):
            cells.users[0] = np.where(present[sbs], np.arange(users.shape[1]), -1)
            cells.downlink_snrs[0, :, 0] = sinrs[sbs] / config.sbs_antennas
            cells.uplink_snrs[0, :, 0] = estimates.observed[1, sbs] / config.sbs_antennas
            cells.tracking_shares[0] = estimates.tracking_shares[sbs]
            cells.reports[:], draws.contents[0] = NO_REPORT, self.requests[sbs]
            if config.handover_s:
                attached = self.task.feature(observations[sbs], "attached") > 0
                weight = self.settings.handover_weight(config.handover_s)
                cells.weights[0] = np.where(attached, 1, weight)

    def _compose(self, sbs: int, prices: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        annealer, action = self._annealers[sbs], self.plan[sbs : sbs + 1]
        cells = annealer.model.cells
        self._describe(sbs, prices)
        profit = annealer.improve(action, _MOVES, _TEMPERATURE, seed)
        downlinks, uplinks = action[0, : self._uplinks.start], action[0, self._uplinks]
        served = np.zeros(len(prices), bool)
        served[list({*downlinks} & {*uplinks})] = True
        served &= cells.users[0] >= 0
        self.talkers[sbs] = np.where(served[uplinks], self.users[sbs, uplinks], -1)
        for block in np.flatnonzero(self.talkers[sbs] >= 0).tolist():
            signal = cells.uplink_snrs[0, uplinks[block], 0] * self.task.config.sbs_antennas
            self._measure_losses(sbs, block, signal)
        worths = np.zeros(len(prices))
        for place in np.flatnonzero(served):
            cells.prices[0, place] = FORBIDDEN
            without = annealer.improve(action.copy(), _MOVES_WITHOUT_A_USER, 0, seed)
            cells.prices[0, place] = prices[place]
            worths[place] = min(max(profit + prices[place] - without, 0), 1)
        return served, worths

    def _measure_losses(self, sbs: int, block: int, signal: float) -> None:
        """How the cell's score falls as the interference on one block rises."""
        annealer, action = self._annealers[sbs], self.plan[sbs : sbs + 1]
        noise = annealer.model.draws.uplink_noise[block]
        present = noise.copy()
        for level, loudness in enumerate(np.exp(_LOG_LOUDNESS)):
            noise[:] = 1 + signal * loudness * self._scatter[block]
            self.losses[sbs, block, level] = -annealer.score(action)
        noise[:] = present

    def _describe(self, sbs: int, prices: np.ndarray) -> None:
        """Tell one SBS's model what the others have broadcast."""
        _, cells, draws, _ = self._models[sbs]
        cells.prices[0] = prices
        if self.settings.prices and self.users.max() >= 0:
            heard = from_other_cells(self._uplink_snrs, self.talkers)
            interference = heard[sbs].sum(axis=0)[:, None]
            heard[:, sbs] = 0
            cells.tolls[0] = self._tolls(sbs, heard.sum(axis=1))
        else:
            weakest = self.estimates.observed[1, sbs].min()
            cells.tolls[0], interference = 0, weakest / self.task.config.sbs_antennas
        draws.uplink_noise[:] = 1 + interference * self._scatter

    def _tolls(self, sbs: int, interference: np.ndarray) -> np.ndarray:
        """(places, blocks): the others' quotes, summed. None quotes for its own user."""
        users = self.users[sbs]
        added = np.pad(self._uplink_snrs[:, users], [(0, 0), (1, 0)])  # nobody, then each place
        signals = (
            np.take_along_axis(self._uplink_snrs, self.talkers, 1) * self.task.config.sbs_antennas
        )
        loudness = (interference[..., None] + added[:, None] + 1e-30) / (signals[..., None] + 1e-30)
        losses = _interpolate(self.losses, np.log(loudness))
        quoting = (self.talkers[..., None] >= 0) & (self.talkers[..., None] != users)
        quoting[sbs] = False
        return ((losses[..., 1:] - losses[..., :1]) * quoting).sum(axis=0).T


def _interpolate(curves: np.ndarray, log_loudness: np.ndarray) -> np.ndarray:
    positions = np.interp(log_loudness, _LOG_LOUDNESS, np.arange(len(_LOG_LOUDNESS)))
    below = np.minimum(positions.astype(int), len(_LOG_LOUDNESS) - 2)
    low, high = (np.take_along_axis(curves, below + step, 2) for step in (0, 1))
    return low + (high - low) * (positions - below)

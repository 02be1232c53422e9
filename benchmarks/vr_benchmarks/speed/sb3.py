"""How fast agents train, and their yardstick: SB3's own PPO, as its users would set it up."""

from typing import Any

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import Logger
from threadpoolctl import threadpool_limits

from vr_agents.loops.seeds import SEEDS_PER_RUN
from vr_agents.loops.training import BudgetedTraining, BudgetSpent
from vr_benchmarks.runner.setup import set_up
from vr_benchmarks.speed import timing
from vr_envs.simulator import Simulator

LEAST_S = 1.0
_ROLLOUT_STEPS = 64  # ppo's, and a multiple of the others' unless they hold a choice for long


class _Stopwatch:
    """Runs from a batch's first step to the same point of a later rollout."""

    def __init__(self) -> None:
        self._steps, self._first_s, self._elapsed_s, self._num_envs = -1, 0.0, 0.0, 0

    def goes_on(self, num_envs: int) -> bool:
        self._steps += 1
        if not self._steps:
            self._first_s, self._num_envs = timing.perf_counter(), num_envs
            return True
        self._elapsed_s = timing.perf_counter() - self._first_s
        return self._elapsed_s < LEAST_S or self._steps % _ROLLOUT_STEPS > 0

    @property
    def slot_s(self) -> float:
        return self._elapsed_s / (self._steps * self._num_envs)


def training_slot_s(env_id: str, slots: int, agent: str, **hyperparameters: Any) -> float:
    """In the first second of a holdout training of `slots`, on one thread as in a sweep."""
    setup, stopwatch = set_up(env_id, {}, agent, hyperparameters), _Stopwatch()

    def after_step(simulator: Simulator) -> None:
        if not stopwatch.goes_on(simulator.num_envs):
            raise BudgetSpent

    training = BudgetedTraining(
        setup.config, 0, slots, max_envs=SEEDS_PER_RUN, one_episode=False, after_step=after_step
    )
    with threadpool_limits(1):
        training.run(setup.new_agent(Simulator(setup.config).task, 0))
    return stopwatch.slot_s


def stock_slot_s(env_id: str, slots: int) -> float:
    """The same for SB3's PPO on `make_vec_env`, with ppo's layers, actions, batches and passes."""
    setup, stopwatch = set_up(env_id, {}, "ppo"), _Stopwatch()
    ours = setup.new_agent(Simulator(setup.config).task, 0).settings
    form = setup.config.action_form
    envs = make_vec_env(lambda: gymnasium.make(env_id, action_form=form), ours.num_envs, seed=0)
    options = ours.ppo_options(envs.num_envs) | {"device": "cpu", "seed": 0}
    model = PPO("MlpPolicy", envs, policy_kwargs={"net_arch": [ours.hidden_size] * 2}, **options)
    model.set_logger(Logger(None, []))  # the default one leaves a folder behind
    with threadpool_limits(1):
        model.learn(slots, lambda *_: stopwatch.goes_on(envs.num_envs))
    return stopwatch.slot_s

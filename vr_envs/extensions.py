"""Rewards other than the default, and users' own features and metrics, applied after each slot."""

from typing import Any, NamedTuple

import numpy as np

from vr_envs.config import NetworkConfig
from vr_envs.errors import InputError
from vr_envs.inputs.user_code import as_function
from vr_envs.inputs.validators import checked_result, is_function
from vr_envs.jit.decorators import BoundKernel, kernel
from vr_envs.network.arrays import ON_TIME, Network, Outcome
from vr_envs.network.observation_layout import BOUND
from vr_envs.problems.base import Problem

# The fair reward is the slope of FLOOR × Σ log(FLOOR + success); the floor keeps it finite.
SUCCESS_FLOOR = 0.1


class Batch(NamedTuple):
    """What users' functions are given: read-only arrays, each with a first axis of networks."""

    config: Any
    slots: np.ndarray  # played so far
    sbs_positions: np.ndarray  # (SBSs, 2), metres
    user_positions: np.ndarray  # (users, 2), metres
    mean_gains: np.ndarray  # (users, SBSs)
    candidates: np.ndarray  # (SBSs, candidates): whom the next action chooses among; -1 is nobody
    user_ids: np.ndarray  # the same for the last slot, to which all those below belong
    served: np.ndarray
    on_time: np.ndarray
    contents: np.ndarray
    delays_s: np.ndarray
    delay_parts_s: np.ndarray  # (SBSs, candidates, parts)
    infos: dict[str, np.ndarray]  # each (SBSs,)


def batch_of(problem: Problem) -> Batch:
    sources = (problem.deployment, problem.network, problem.outcome)
    arrays = {name: _read_only(array) for each in sources for name, array in each._asdict().items()}
    by_name = np.moveaxis(arrays["sbs_infos"], -1, 0)
    infos = dict(zip(problem.info_names, by_name, strict=True))
    return Batch._make([problem.config, *(arrays[name] for name in Batch._fields[1:-1]), infos])


def extra_sizes(config: NetworkConfig, probe: Problem) -> tuple[int, tuple[str, ...]]:
    """How many features, and which metrics, the users' functions return for a sample network."""
    batch, num_features = batch_of(probe), 0
    names: tuple[str, ...] = ()
    if config.extra_observations is not None:
        shape = np.shape(as_function(config.extra_observations)(batch))
        if len(shape) != 3:
            raise InputError(f"extra_observations should return (networks, SBSs, k), not {shape}")
        num_features = shape[2]
    if config.extra_metrics is not None:
        metrics = as_function(config.extra_metrics)(batch)
        if not isinstance(metrics, dict):
            raise InputError("extra_metrics should return a dict of arrays")
        names = tuple(metrics)
        for name in names:
            if (
                not isinstance(name, str)
                or name[:1] == "_"
                or name in (*probe.info_names, "episode")
            ):
                raise InputError(f"extra_metrics cannot be named {name!r}")
    return num_features, names


class Extensions:
    """Applies them to a problem's outcome and observations, in place."""

    def __init__(self, problem: Problem, metric_names: tuple[str, ...]) -> None:
        config = problem.config
        self._problem = problem
        self._metric_names = metric_names
        self.observes = config.reward == "fair" or config.extra_observations is not None
        self.scores = config.reward != "own" or bool(metric_names)
        fair_users = config.num_users if config.reward == "fair" else 0
        self.success = np.zeros((len(problem.network.slots), fair_users), np.float32)
        self._kept = np.float32(np.exp(-1 / (config.fairness_memory_s * config.frame_rate_hz)))
        self._reward_fairly = BoundKernel(_reward_fairly, problem.outcome, self.success)
        self._observe_success = BoundKernel(_observe_success, problem.network, self.success)
        self._made: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_made": {}}  # views would come back detached from their arrays

    def score(self) -> None:
        outcome, reward = self._problem.outcome, self._problem.config.reward
        if self._metric_names:
            self._add_metrics()
        if reward == "team":
            outcome.rewards[:] = outcome.infos[:, ON_TIME, None]
        elif reward == "fair":
            self._reward_fairly.call(self._kept)
        elif is_function(reward):
            outcome.rewards[:] = checked_result(
                "reward", self._call("reward"), outcome.rewards.shape
            )

    def observe(self) -> None:
        features = self._problem.features
        if "success" in features:
            self._observe_success.call(features["success"].slice.start)
        if "extra" in features:
            target = self._problem.network.observations[..., features["extra"].slice]
            extra = checked_result(
                "extra_observations", self._call("extra_observations"), target.shape
            )
            if np.abs(extra).max(initial=0) > BOUND:
                raise InputError(f"extra_observations should be scaled to lie within ±{BOUND:g}")
            target[:] = extra

    def _add_metrics(self) -> None:
        """A metric for each SBS is summed for the network; one for the network is told to each."""
        outcome, metrics = self._problem.outcome, self._call("extra_metrics")
        if metrics.keys() != set(self._metric_names):
            raise InputError(f"extra_metrics should always return {list(self._metric_names)}")
        for column, name in enumerate(self._metric_names, -len(self._metric_names)):
            by_sbs = np.ndim(metrics[name]) == 2
            shape = outcome.rewards.shape[: 1 + by_sbs]
            values = checked_result(f"extra_metrics[{name!r}]", metrics[name], shape)
            outcome.sbs_infos[..., column] = values if by_sbs else values[:, None]
            outcome.infos[:, column] = values.sum(axis=1) if by_sbs else values

    def _call(self, name: str) -> Any:
        if name not in self._made:
            function = as_function(getattr(self._problem.config, name))
            self._made[name] = function, batch_of(self._problem)
        function, batch = self._made[name]
        return function(batch)


@kernel
def _reward_fairly(outcome: Outcome, success: np.ndarray, kept: np.float32) -> None:
    """Proportional fairness: a frame on time earns less, the better its user has been served."""
    num_envs, num_sbs, num_places = outcome.on_time.shape
    for env in range(num_envs):
        for user in range(success.shape[1]):
            success[env, user] *= kept
        for sbs in range(num_sbs):
            reward = 0.0
            for place in range(num_places):
                if outcome.on_time[env, sbs, place]:
                    user = outcome.user_ids[env, sbs, place]
                    reward += SUCCESS_FLOOR / (SUCCESS_FLOOR + success[env, user])
                    success[env, user] += 1 - kept
            outcome.rewards[env, sbs] = reward


@kernel
def _observe_success(network: Network, success: np.ndarray, start: int) -> None:
    for env, sbs, place in np.ndindex(network.candidates.shape):
        user = network.candidates[env, sbs, place]
        network.observations[env, sbs, start + place] = success[env, user] if user >= 0 else 0


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view

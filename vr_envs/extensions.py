"""Rewards other than the default, and users' own features and metrics, applied after each slot."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from vr_envs.config import NetworkConfig
from vr_envs.errors import InputError
from vr_envs.inputs.user_code import as_function
from vr_envs.inputs.validators import checked_result, is_function
from vr_envs.network.arrays import by_place
from vr_envs.network.observation_layout import BOUND
from vr_envs.problems.base import Problem


class Batch(SimpleNamespace):
    """What users' functions are given: read-only arrays, each with a first axis of networks.

    The problem's own (SBSs, candidates, ...) arrays of the last slot are here too, by name.
    """

    config: Any
    slots: np.ndarray  # played so far
    sbs_positions: np.ndarray  # (SBSs, 2), metres
    user_positions: np.ndarray  # (users, 2), metres
    mean_gains: np.ndarray  # (users, SBSs)
    candidates: np.ndarray  # (SBSs, candidates): whom the next action chooses among; -1 is nobody
    user_ids: np.ndarray  # the same for the last slot
    infos: dict[str, np.ndarray]  # each (SBSs,)


def batch_of(problem: Problem) -> Batch:
    deployment, network, outcome = problem.deployment, problem.network, problem.outcome
    arrays = by_place(outcome) | {
        "slots": network.slots,
        "sbs_positions": deployment.sbs_positions,
        "user_positions": deployment.user_positions,
        "mean_gains": deployment.mean_gains,
        "candidates": network.candidates,
        "user_ids": outcome.user_ids,
    }
    by_name = np.moveaxis(read_only(outcome.sbs_infos), -1, 0)
    return Batch(
        config=problem.config,
        infos=dict(zip(problem.info_names, by_name, strict=True)),
        **{name: read_only(array) for name, array in arrays.items()},
    )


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
        self._problem_rewards = not (config.reward in ("own", "team") or is_function(config.reward))
        self.observes = self._problem_rewards or config.extra_observations is not None
        self.scores = config.reward != "own" or bool(metric_names)
        self._made: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_made": {}}  # views would come back detached from their arrays

    def score(self) -> None:
        outcome, reward = self._problem.outcome, self._problem.config.reward
        if self._metric_names:
            self._add_metrics()
        if reward == "team":
            outcome.rewards[:] = outcome.team_rewards[:, None]
        elif reward != "own":
            if self._problem_rewards:
                self._problem.reward_slot()
            else:
                shape = outcome.rewards.shape
                outcome.rewards[:] = checked_result("reward", self._call("reward"), shape)
            outcome.rewards.sum(axis=1, out=outcome.team_rewards)

    def observe(self) -> None:
        features = self._problem.features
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


def read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view

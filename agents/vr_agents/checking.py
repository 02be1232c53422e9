"""`check_agent`: a short trial that says what is wrong with a user's agent."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from vr_agents.loops.acting import asked_inputs, bind_act
from vr_agents.loops.playing import play
from vr_agents.protocol import Saveable, Trainer
from vr_agents.registry import AgentReference, check_pairing, config_for, find_agent, make_agent
from vr_envs.errors import InputError

if TYPE_CHECKING:
    from vr_envs.simulator import Simulator
    from vr_envs.task import Task

_CALLS = {
    "act": ("observations", "explore"),
    "learn": ("step",),
    "reset": (),
    "train": ("training",),
    "inspect": ("network",),
    "save": ("path",),
    "load": ("path",),
}
_EPISODE = {"num_periods": 2, "slots_per_period": 10}
_SLOTS = 50  # two and a half episodes


def check_agent(
    agent: AgentReference,
    env: str = "VRCorrelation-v0",
    *,
    settings: Mapping[str, Any] | None = None,
    hyperparameters: Mapping[str, Any] | None = None,
) -> None:
    """Raise an InputError that names the first fault of `agent`: a class, a function or a name.

    It checks the methods' signatures, that the actions are legal across periods and episodes, that
    one seed gives one run, and that an agent that is saved and loaded acts as it did.
    """
    from vr_envs.simulator import Simulator

    settings, hyperparameters = {**_EPISODE, **(settings or {})}, hyperparameters or {}
    found = find_agent(agent, env)
    task = Simulator(config_for(found, env, settings)).task
    check_pairing(found, task, hyperparameters)

    def build() -> Any:
        with _blaming("__init__(task, seed)"):
            return make_agent(found, task, 0, **hyperparameters)

    trained, twin = build(), build()
    _check_methods(trained)
    if not np.array_equal(_train(trained, task), _train(twin, task)):
        raise InputError(
            "two agents with one seed acted differently: draw every random number from "
            "np.random.default_rng(seed), and keep no state on the class"
        )
    if isinstance(trained, Saveable):
        _check_checkpoint(trained, build(), task)


def _check_methods(agent: Any) -> None:
    for name, arguments in _CALLS.items():
        if callable(method := getattr(agent, name, None)):
            inputs = dict.fromkeys(asked_inputs(method) if name == "act" else ())
            try:
                inspect.signature(method).bind(*arguments, **inputs)
            except TypeError:
                wanted = ", ".join(["self", *arguments])
                raise InputError(f"{name} should be defined as {name}({wanted})") from None
    if hasattr(agent, "save") != hasattr(agent, "load"):
        raise InputError("save(path) and load(path) go together: the agent has only one")
    if bool(getattr(agent, "privileged", False)) != hasattr(agent, "inspect"):
        raise InputError("privileged = True and inspect(network) go together: it has only one")


def _train(agent: Any, task: Task) -> np.ndarray:
    """Train briefly, and return the actions that follow."""
    from vr_agents.loops.training import BudgetedTraining

    if not isinstance(agent, Trainer):
        learning = _actions(agent, task, learning=True)
        return np.concatenate([learning, _actions(agent, task, learning=False)])
    with _blaming("train"):
        BudgetedTraining(task.config, 0, _SLOTS, max_envs=1, one_episode=False).run(agent)
    return _actions(agent, task, learning=False)


def _check_checkpoint(trained: Any, fresh: Any, task: Task) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "agent.checkpoint")
        with _blaming("save"):
            trained.save(path)
        if not path.is_file():
            raise InputError("save(path) should write one file at exactly that path")
        with _blaming("load"):
            fresh.load(path)
    if not np.array_equal(
        _actions(trained, task, learning=False), _actions(fresh, task, learning=False)
    ):
        raise InputError("with explore=False, a loaded agent acts unlike the one that was saved")


def _actions(agent: Any, task: Task, *, learning: bool) -> np.ndarray:
    from vr_envs.simulator import Simulator

    simulator = Simulator(task.config)
    watched = _Watched(agent, simulator)
    play(watched, simulator, simulator.reset([0]), _SLOTS, learning=learning)
    return np.array(watched.actions)


class _Watched:
    """Passes calls on to an agent, keeps its actions and explains its faults."""

    def __init__(self, agent: Any, simulator: Simulator) -> None:
        self.privileged = getattr(agent, "privileged", False)
        self.actions: list[np.ndarray] = []
        self._agent, self._task = agent, simulator.task
        self._act = bind_act(agent, simulator)

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        with _blaming("act"):
            actions = np.array(self._act(observations, explore))
        space = self._task.action_space
        assert space.shape is not None
        shape = (self._task.num_sbs, *space.shape)
        if actions.shape != shape:
            raise InputError(f"act should return shape {shape}, a row an SBS, not {actions.shape}")
        if not np.can_cast(actions.dtype, space.dtype, "same_kind"):
            raise InputError(f"act should return {space.dtype} values, not {actions.dtype}")
        for row in actions.astype(space.dtype):
            if row not in space:
                raise InputError(f"act returned {row.tolist()}, which is outside {space}")
        self.actions.append(actions)
        return actions

    def learn(self, step: Any) -> None:
        self._call("learn", step)

    def inspect(self, network: Any) -> None:
        self._call("inspect", network)

    def reset(self) -> None:
        if hasattr(self._agent, "reset"):
            self._call("reset")

    def _call(self, method: str, *arguments: Any) -> Any:
        with _blaming(method):
            return getattr(self._agent, method)(*arguments)


@contextmanager
def _blaming(method: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{method} raised {type(error).__name__}: {error}") from error

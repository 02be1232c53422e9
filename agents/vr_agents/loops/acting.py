"""How an agent is asked for its actions, and given what it asks for beside its observations."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vr_agents.protocol import Step

if TYPE_CHECKING:
    from vr_envs.simulator import Simulator

INPUTS = ("user_ids", "cross_gains", "action_masks")  # each is a method of the batch view


class FrozenPolicy:
    """Calls `policy(observations)` each slot, and learns nothing."""

    learns = False

    def __init__(self, policy: Callable[..., Any], hyperparameters: Mapping[str, Any]) -> None:
        self.policy, self.inputs = partial(policy, **hyperparameters), asked_inputs(policy)

    def act(self, observations: np.ndarray, explore: bool, **inputs: np.ndarray) -> np.ndarray:
        return self.policy(observations, **inputs)

    def learn(self, step: Step) -> None:
        pass


def asked_inputs(function: Callable[..., Any]) -> tuple[str, ...]:
    """The INPUTS that an `act` method or a policy function names as parameters."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # compiled code may have no signature
        return ()
    return tuple(name for name in INPUTS if name in parameters)


def input_reader(simulator: Simulator, names: Collection[str]) -> Callable[[], dict[str, Any]]:
    """A function that gives these INPUTS as they are now, for a batch of one."""
    from vr_envs.views.batch import BatchEnv

    view = BatchEnv(simulator)
    return lambda: {name: getattr(view, name)()[0] for name in names}


def bind_act(agent: Any, simulator: Simulator) -> Callable[[np.ndarray, bool], Any]:
    """`act(observations, explore)`, with whatever else it asks for taken from `simulator`."""
    act = agent.act
    names = agent.inputs if isinstance(agent, FrozenPolicy) else asked_inputs(act)
    if not names:
        return act
    read = input_reader(simulator, names)
    return lambda observations, explore: act(observations, explore, **read())

"""The loop in which an agent plays a network, slot by slot."""

from __future__ import annotations

from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from vr_agents.builtin.base import BuiltinAgent
from vr_agents.loops.acting import bind_act
from vr_agents.protocol import Step
from vr_envs.network.arrays import by_place

if TYPE_CHECKING:
    from vr_envs.simulator import Simulator


def play(
    agent: Any,
    simulator: Simulator,
    observations: np.ndarray,
    slots: int,
    *,
    learning: bool = True,
    seed: int = 0,
) -> float:
    """Play `slots` slots of a batch of one, and return the seconds that the agent spent deciding.

    `observations` is what the simulator last returned. An episode that ends is followed by the
    next. `seed` gives a privileged agent's copies of the network their own draws.
    """
    privileged = getattr(agent, "privileged", False)
    reset = getattr(agent, "reset", None)
    fork_seeds = np.random.default_rng([seed, 1])
    act, learn, advance = bind_act(agent, simulator), agent.learn, simulator.step
    wants_steps = learning and getattr(learn, "__func__", None) is not BuiltinAgent.learn
    outcome, new = simulator.outcome, tuple.__new__
    rewards, user_ids = outcome.rewards[0], outcome.user_ids[0]
    own = [(name, values[0].copy) for name, values in by_place(outcome).items()]

    seen = observations[0]
    deciding_s = 0.0
    starting = True
    truncated = False
    for _ in range(slots):
        if truncated:
            seen = simulator.reset()[0]
            starting = True
        if starting and reset is not None:
            reset()
        started = perf_counter()
        if privileged and (starting or simulator.deployment_changed[0]):
            agent.inspect(simulator.fork(1, int(fork_seeds.integers(2**31))))
        actions = np.array(act(seen, learning))
        deciding_s += perf_counter() - started
        starting = False
        following = advance(actions[None])[0]
        had_event = simulator.had_event
        truncated = had_event and simulator.truncated.item()
        if wants_steps:
            played = {}
            for name, copy in own:  # quicker than a comprehension, as `new` is than Step(...)
                played[name] = copy()
            new_period = had_event and simulator.new_period.item()
            step = (
                seen, actions, rewards.copy(), following, new_period, truncated,
                user_ids.copy(), played,
            )  # fmt: skip
            learn(new(Step, step))
        seen = following
    return deciding_s

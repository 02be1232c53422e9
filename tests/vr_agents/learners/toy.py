"""A bandit with the interface of a task, so that the learners are tested apart from any network."""

from types import SimpleNamespace

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete

from vr_agents.protocol import Step

SEEN = np.zeros((3, 2), np.float32)


class Catalogue:
    def __init__(self, length):
        self.length = length

    def __len__(self):
        return self.length

    def actions(self, indices, observations):
        return indices[:, None].copy()


def toy_task(num_sbs=3, num_actions=7, unit="users"):
    return SimpleNamespace(
        num_sbs=num_sbs,
        config=SimpleNamespace(action_form="native", reward="own", num_periods=5),
        scoring=SimpleNamespace(unit=unit),
        catalogue=Catalogue(num_actions),
        observation_space=Box(0, 1, (2,)),
        action_space=MultiDiscrete([num_actions]),
    )


def feedback(rewards, new_period=False, truncated=False):
    blank = Step(*[None] * len(Step._fields))
    return blank._replace(rewards=rewards, new_period=new_period, truncated=truncated)


def play(agent, means, slots, explore=True, end_period=False, noise=0.2):
    """The choices of `slots` slots, in which SBS j's action a pays about means[j, a]."""
    choices = np.zeros((slots, len(means)), int)
    for slot, error in enumerate(np.random.default_rng(0).normal(0, noise, choices.shape)):
        choices[slot] = agent.act(SEEN, explore)[:, 0]
        rewards = means[np.arange(len(means)), choices[slot]] + error
        agent.learn(feedback(rewards, new_period=end_period and slot == slots - 1))
    return choices

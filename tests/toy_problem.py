"""A problem unlike the shipped ones: queues that last, and a score that may be below 0."""

from contextlib import contextmanager
from typing import NamedTuple

import gymnasium
import numpy as np
import pettingzoo

from vr_envs import registry
from vr_envs.config import NetworkConfig
from vr_envs.jit.decorators import BoundKernel, kernel
from vr_envs.network import shared_features
from vr_envs.network.arrays import SCORE
from vr_envs.network.catalogue import Catalogue
from vr_envs.network.deployment import update_gains
from vr_envs.network.observation_layout import CANDIDATE
from vr_envs.network.scoring import Measure, Scoring
from vr_envs.network.stages import advance, total_infos
from vr_envs.physics.randomness import stream_key, uniform
from vr_envs.problems.base import Problem
from vr_envs.settings import with_defaults

TOY = "ToyQueues-v0"
ARRIVALS = 100  # a purpose of random draws that no other problem has
SERVICE, CAPACITY, WAITING_COST = 0.75, 2.0, 0.2


@contextmanager
def registered():
    registry.register(TOY, f"{__name__}:ToyConfig")
    try:
        yield TOY
    finally:
        del registry.ENVIRONMENTS[TOY], gymnasium.registry[TOY]
        del pettingzoo.parallel_registry[TOY], pettingzoo.aec_registry[TOY]


@with_defaults(num_sbs=2, num_users=5, max_candidates=3, slots_per_period=40)
class ToyConfig(NetworkConfig):
    """Each SBS works off its candidates' queues, or rests, while the users circle the origin."""

    problem = f"{__name__}:ToyProblem"
    moving = property(lambda self: True)
    slots_per_second = property(lambda self: 4.0)


class State(NamedTuple):
    queues: np.ndarray  # (SBSs, users)


class ToyOutcome(NamedTuple):
    rewards: np.ndarray
    team_rewards: np.ndarray
    infos: np.ndarray
    sbs_infos: np.ndarray
    user_ids: np.ndarray
    profit: np.ndarray
    backlog: np.ndarray


class ToyProblem(Problem):
    lasting_features = ("work",)

    def __init__(self, config, num_envs, *extras):
        super().__init__(config, num_envs, *extras)
        self.state = State(np.zeros((num_envs, config.num_sbs, config.num_users), np.float32))

    def scoring(self):
        longest = Measure("longest_backlog", "Longest backlog", "backlog", np.max)
        per_user = 4.0 / self.config.num_users
        return Scoring("profit", "Profit a user and second", "coins", per_user, 4.0, (longest,))

    def extend_outcome(self, shared):
        return ToyOutcome(*shared, *(np.zeros(shared.user_ids.shape, "f") for _ in range(2)))

    def declare_features(self):
        yield from shared_features.FEATURES
        yield "queue", CANDIDATE, "Work that waits"
        yield "work", CANDIDATE, "Work done for the user in the last slot"

    def choices(self):
        return [2] * self.config.max_candidates

    def catalogue(self):
        """Entry n works for the n strongest candidates."""
        size = self.config.max_candidates
        return Catalogue.of_actions(np.tri(size + 1, size, -1), self.observation_size)

    def slot_kernel(self):
        offsets = tuple(self.features[name].slice.start for name in ("queue", "work"))
        return BoundKernel(play_slot, self.network, self.outcome, self.state, offsets)

    def move(self, rows, elapsed_s):
        positions = self.deployment.user_positions
        positions[rows] = positions[rows] @ np.array([[0.96, 0.28], [-0.28, 0.96]])
        update_gains(self.config, self.deployment, rows)

    def describe(self, rows):
        users = self.network.candidates[rows]
        queues = np.take_along_axis(self.state.queues[rows], users, axis=2) * (users >= 0)
        self.network.observations[rows, :, self.features["queue"].slice] = queues


@kernel
def play_slot(network, outcome, state, offsets, actions, start, stop):
    events = 0
    for env in range(start, stop):
        key = stream_key(network.keys[env], ARRIVALS, network.slots[env])
        for sbs in range(actions.shape[1]):
            seen, total = network.observations[env, sbs], 0.0
            for place in range(actions.shape[2]):
                user, queue, work = network.candidates[env, sbs, place], 0.0, 0.0
                if user >= 0:
                    queue = min(state.queues[env, sbs, user] + uniform(key, user), CAPACITY)
                    work = min(queue, SERVICE * actions[env, sbs, place])
                    queue = state.queues[env, sbs, user] = queue - work
                outcome.backlog[env, sbs, place] = seen[offsets[0] + place] = queue
                outcome.profit[env, sbs, place] = work - WAITING_COST * queue
                seen[offsets[1] + place] = work
                total += outcome.profit[env, sbs, place]
            outcome.sbs_infos[env, sbs, SCORE] = total
        total_infos(outcome, env)
        events += advance(network, env)
    return events

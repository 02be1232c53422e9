"""Simulated annealing over VRCorrelation actions, scored by the block model."""

from typing import Any

import numpy as np
from numpy import uint64

from vr_agents.planning.correlation.model import NOBODY, BlockModel
from vr_agents.planning.correlation.scoring import bit, forget, score
from vr_envs.jit.decorators import BoundKernel, kernel, stage
from vr_envs.jit.intrinsics import count_bits, flat, lowest_bit
from vr_envs.physics.randomness import below, stream_key, uniform

_COOLING = 0.03  # the last temperature, over the first
_LEAST_GAIN = 1e-6
_ADMIT, _REPLACE, _GIVE_DOWN, _GIVE_UP, _SWAP_DOWN, _SWAP_UP, _SET_POWER = range(7)
# The kinds of move are drawn from these, which sets how often each is tried.
_AT_FULL_POWER = [_ADMIT, _ADMIT, _REPLACE, _GIVE_DOWN, _GIVE_UP, _GIVE_UP, _SWAP_UP]
_WITH_POWER_CONTROL = [*_AT_FULL_POWER, _GIVE_DOWN, _SWAP_DOWN, *[_SET_POWER] * 4]
_ON_REPORTS = [_ADMIT, _REPLACE, _GIVE_DOWN, _GIVE_DOWN, _SWAP_DOWN, _SWAP_DOWN]


class Annealer:
    """Improves native actions in place."""

    def __init__(
        self,
        model: BlockModel,
        action_size: int,
        *,
        power_control: bool = False,
        on_reports: bool = False,
    ) -> None:
        kinds = _WITH_POWER_CONTROL if power_control else _AT_FULL_POWER
        if on_reports:
            kinds = _ON_REPORTS + [_SET_POWER] * 2 * power_control
        self.model = model
        copies = np.zeros((2, len(model.cells.users), action_size), np.int64)
        self._anneal = BoundKernel(anneal, model, np.array(kinds), copies)

    def improve(self, actions: np.ndarray, moves: int, temperature: float, seed: int) -> float:
        """Try `moves` changes, and return the best score met. A temperature of 0 only climbs."""
        return self._anneal.call(actions, int(moves), float(temperature), int(seed))

    def score(self, actions: np.ndarray) -> float:
        return self.improve(actions, 0, 0, 0)


def follow_users(blocks: np.ndarray, before: np.ndarray, now: np.ndarray) -> None:
    """Keep each block, (SBSs, blocks), with its user where the candidates have changed places."""
    same = np.take_along_axis(before, blocks, 1)[..., None] == now[:, None]
    blocks[:] = np.where(same.any(axis=2), same.argmax(axis=2), blocks)


@kernel
def anneal(
    model: Any,
    kinds: np.ndarray,
    copies: np.ndarray,
    actions: np.ndarray,
    moves: int,
    temperature: float,
    seed: int,
) -> float:
    present, trial = copies[0], copies[1]
    _copy(actions, present)
    _copy(actions, trial)
    forget(model.work)
    best_score = present_score = -np.inf
    cooling = _COOLING ** (1 / max(moves, 1))
    for move in range(moves + 1):
        key = stream_key(uint64(seed), 0, move)
        if move > 0:
            _copy(present, trial)
            _change(model, trial, kinds[below(len(kinds), key, 0)], key)
            if _equal(trial, present):
                continue
        trial_score = score(model, trial)
        if trial_score >= present_score + temperature * cooling**move * np.log(uniform(key, 1)):
            present_score = trial_score
            _copy(trial, present)
            if trial_score > best_score + _LEAST_GAIN:
                best_score = trial_score
                _copy(trial, actions)
    return best_score


@stage
def _change(model: Any, actions: np.ndarray, kind: int, key: uint64) -> None:
    num_down, num_up = model.work.listeners.shape[1], model.work.talkers.shape[1]
    sbs = below(len(actions), key, 2)
    action, blocks = actions[sbs], actions[sbs, : num_down + num_up]
    down, other_down = below(num_down, key, 3), below(num_down, key, 4)
    up, other_up = num_down + below(num_up, key, 5), num_down + below(num_up, key, 6)
    coin = below(2, key, 7)
    # Any place, with the stronger ones likelier.
    place = int(np.float64(uniform(key, 8)) ** 1.5 * model.cells.users.shape[1])
    has_levels = len(action) > len(blocks)
    if kind == _ADMIT:
        _take_from_others(model, actions, sbs, place, key)
        action[down] = action[up] = place
        if coin:
            action[other_down] = place
        if has_levels:
            action[len(blocks) + down] = 0
    elif kind == _REPLACE:
        _take_from_others(model, actions, sbs, place, key)
        _replace(blocks, action[down], place)
    elif kind == _GIVE_DOWN:
        action[down] = action[other_down]
    elif kind == _GIVE_UP:
        # A block given to a place without a downlink block stays silent.
        action[up] = action[down] if coin else _idle_place(model, action[:num_down], key)
    elif kind == _SWAP_UP:
        action[up], action[other_up] = action[other_up], action[up]
    elif kind == _SWAP_DOWN:
        action[down], action[other_down] = action[other_down], action[down]
        if has_levels and coin:
            levels = action[len(blocks) :]
            levels[down], levels[other_down] = levels[other_down], levels[down]
    else:
        action[len(blocks) + down] = below(len(model.needs.power_levels), key, 9)
        if coin:
            action[down] = action[other_down]


@stage
def _take_from_others(model: Any, actions: np.ndarray, sbs: int, place: int, key: uint64) -> None:
    """Any other SBS that has this user passes its blocks to another of its own."""
    users, num_down = model.cells.users, model.work.listeners.shape[1]
    if users[sbs, place] == NOBODY:
        return
    for other in range(len(actions)):
        for theirs in range(users.shape[1]):
            if other != sbs and users[other, theirs] == users[sbs, place]:
                heir = actions[other, below(num_down, key, 10)]
                if heir == theirs:
                    heir = below(users.shape[1], key, 11)
                _replace(actions[other, : num_down + model.work.talkers.shape[1]], theirs, heir)


@stage
def _idle_place(model: Any, downlink: np.ndarray, key: uint64) -> int:
    idle = ~uint64(0) >> uint64(64 - model.cells.users.shape[1])
    for place in downlink:
        idle &= ~bit(place)
    for _ in range(below(count_bits(idle), key, 12)):
        idle &= idle - uint64(1)
    return lowest_bit(idle) if idle else 0


@stage
def _replace(blocks: np.ndarray, old: int, new: int) -> None:
    for block in range(len(blocks)):
        if blocks[block] == old:
            blocks[block] = new


@stage
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    source_parts, target_parts = flat(source), flat(target)
    for part in range(len(source_parts)):
        target_parts[part] = source_parts[part]


@stage
def _equal(first: np.ndarray, second: np.ndarray) -> bool:
    first_parts, second_parts, differences = flat(first), flat(second), 0
    for part in range(len(first_parts)):
        differences |= first_parts[part] ^ second_parts[part]
    return differences == 0

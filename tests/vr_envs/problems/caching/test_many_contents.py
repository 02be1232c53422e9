import numpy as np
import pytest

import vr_envs
from vr_envs.jit.decorators import kernel
from vr_envs.problems.caching.arrays import PANORAMA, VISIBLE, Constants, Scratch
from vr_envs.problems.caching.cache import item_bits
from vr_envs.problems.caching.placement import solve_knapsack
from vr_envs.problems.caching.sorting import sort_descending


@kernel
def _solve(constants, num_users, sack, wanted):
    solve_knapsack(constants, num_users, sack, wanted)


@pytest.mark.parametrize("count", [0, 1, 15, 16, 17, 32, 33, 100, 1000])
def test_sorting_is_stable(count):
    values = np.random.default_rng(count).integers(20, size=count).astype(float)
    items = np.arange(count, dtype=np.uint32)
    sort_descending(values, items, np.zeros_like(items))
    assert items.tolist() == np.argsort(-values, kind="stable").tolist()


@pytest.mark.parametrize("seed", range(20))
def test_the_best_cache_is_worth_what_dynamic_programming_finds(seed):
    rng = np.random.default_rng(seed)
    config = vr_envs.make_config("UAVCaching-v0", contents_per_uav=int(rng.integers(4, 30)))
    room, panorama, num_users = rng.integers(1, (200, 9, 9)).tolist()
    constants = Constants.of(config)._replace(
        cache_bits=room, visible_item_bits=1, panorama_item_bits=panorama
    )
    sack, wanted = Scratch.allocate(config).knapsack, np.zeros(config.num_contents, np.int32)
    sack.values[1:] = rng.normal(0.5, 1, sack.values[1:].shape).round(seed % 3)  # with many ties
    best = np.zeros(room + 1)  # by the space that may be used
    for values in sack.values.T:
        before = best.copy()
        for entry, size in ((VISIBLE, num_users), (PANORAMA, panorama)):
            best[size:] = np.maximum(best[size:], before[:-size] + values[entry])
    _solve(constants, num_users, sack, wanted)
    cached = np.flatnonzero(wanted)
    assert item_bits(constants, wanted, num_users).sum() <= room
    assert sack.values[wanted[cached], cached].sum() == pytest.approx(best[-1])


def test_scores_cache_by_falling_priority_whatever_still_fits():
    batch = vr_envs.batch_env("UAVCaching-v0", 4, contents_per_uav=20, action_form="scores")
    observations, constants = batch.reset(seed=0)[0], Constants.of(batch.config)
    scores = np.random.default_rng(0).uniform(-1, 1, batch.simulator.action_shape).round(1)
    actions = batch.task.native_actions(scores, observations)
    for action, own in zip(np.concatenate(actions), np.concatenate(scores), strict=True):
        claims, cache = np.split(action, [batch.config.max_candidates])
        formats, priorities = own[len(claims) :].reshape(2, -1)
        free_bits, expected = constants.cache_bits, np.zeros_like(cache)
        for content in np.argsort(-priorities, kind="stable"):
            entry = PANORAMA if formats[content] > 0 else VISIBLE
            size_bits = item_bits(constants, entry, claims.sum())
            if priorities[content] > 0 and 0 < size_bits <= free_bits:
                expected[content], free_bits = entry, free_bits - size_bits
        assert cache.tolist() == expected.tolist()

from itertools import product

import numpy as np
import pytest

from tests.reference import caching as reference
from tests.reference.common import Network, assert_same_slot
from tests.vr_envs.support import (
    KNOWN_NETWORK,
    everywhere,
    info,
    mean_score,
    random_actions,
    random_network,
    started,
)

PAPER, DYNAMIC = "UAVCaching-v0", "UAVCachingDynamic-v0"


@pytest.mark.parametrize("env_id", [PAPER, DYNAMIC])
@pytest.mark.parametrize("mode", ["cache", "format"])
@pytest.mark.parametrize("seed", range(16))
def test_agrees_with_the_reference_on_the_same_draws(env_id, mode, seed):
    rng = np.random.default_rng(seed)
    settings = random_network(rng) | {
        "action_mode": mode,
        "num_uavs": int(rng.integers(1, 5)),
        "contents_per_uav": int(rng.choice([1, 2, 5])),
        "cache_bits": float(rng.choice([0, 60e6, 130e6])),
        "random_format": bool(rng.random() < 0.25),
        "feed_bandwidth_hz": float(rng.choice([2e9, 2e10])),
    }
    if env_id == PAPER:
        settings["random_cache"] = bool(rng.random() < 0.25 and settings["cache_bits"])
    else:
        settings |= {"refresh_s": 0.04, "uav_speed_mps": 300}
        settings["segment_s"] = 0.125 if settings["cache_bits"] else 1.0
        settings["cache_bits"] /= 8
    simulator = started(env_id, 2, seed, **settings)
    state, stores = simulator.problem.state, reference.Stores(Network(simulator, 1))
    actions = random_actions(simulator, rng)
    for _ in range(13):
        net, uavs = Network(simulator, 1), state.uav_positions[1].copy()
        actions = np.where(rng.random(actions.shape) < 0.1, random_actions(simulator, rng), actions)
        simulator.step(actions)
        frames, totals = reference.play(net, actions[1], stores, uavs, state.cache[1])
        assert_same_slot(simulator, 1, frames, totals)


@pytest.mark.parametrize(("choice", "expected"), [(0, 7.515), (1, 7.621), (2, 7.579)])
def test_a_known_network_scores_what_independent_models_give(choice, expected):
    simulator = started(
        PAPER, 1000, uav_positions=[(0, 0, 100)], contents_per_uav=1, **KNOWN_NETWORK
    )
    assert mean_score(simulator, [1, 1, 1, 0, choice], 200) == pytest.approx(expected, abs=0.005)


def test_the_papers_printed_sizes_deliver_nothing():
    assert mean_score(started(PAPER, 200, frame_rate_hz=1), [1] + [0] * 7 + [1] * 15, 50) == 0


@pytest.mark.parametrize("settings", [{}, {"action_mode": "format"}, {"random_cache": True}])
def test_no_action_overfills_the_cache(settings):
    simulator, rng = started(PAPER, 40, cache_bits=175e6, **settings), np.random.default_rng(0)
    fullest_bits = 0
    for _ in range(50):
        simulator.step(random_actions(simulator, rng))
        cache, users = simulator.problem.state.cache, simulator.outcome.served.sum(axis=2)
        used_bits = (cache == 1).sum(axis=2) * users * 12.5e6 + (cache == 2).sum(axis=2) * 50e6
        fullest_bits = max(fullest_bits, used_bits.max())
    assert fullest_bits == 175e6


def _lone_cell(seed, **settings):
    """One SBS, so that Theorem 2 leaves out nothing: it ignores uplink interference."""
    rng = np.random.default_rng(seed)
    settings |= {
        "sbs_positions": [(0, 0)],
        "num_users": int(rng.integers(3, 8)),
        "num_uavs": 2,
        "contents_per_uav": 2,
        "cache_bits": float(rng.choice([50e6, 100e6, 140e6])),
        "noise_dbm": -95,
    }
    return started(PAPER, 1, seed, action_mode="format", **settings), rng


@pytest.mark.parametrize("seed", range(30))
def test_theorem_2_finds_the_best_of_all_caches(seed):
    simulator, rng = _lone_cell(seed)
    formats, state, config = rng.integers(2, size=4), simulator.problem.state, simulator.config
    simulator.step([[[1] * 8 + list(formats)]])
    users = simulator.candidates[0, 0, : config.num_users]
    requests = simulator.problem.requests.probabilities[0, users]
    cached, fed = (t[0, 0, :, len(users) - 1] for t in (state.cached_success, state.fed_success))

    on_time = np.zeros((4, 3))  # expected users on time, by content and entry
    for content, asking in product(range(4), product([False, True], repeat=len(users))):
        chance = np.where(asking, requests[:, content], 1 - requests[:, content]).prod()
        places = np.flatnonzero(asking)
        on_time[content, 0] += (
            chance * fed[places, content // 2, len(places) * formats[content]].sum()
        )
        on_time[content, 1:] += chance * cached[places].sum(axis=0)
    fitting = [
        cache
        for cache in product(range(3), repeat=4)
        if sum(reference.item_bits(config, entry, len(users)) for entry in cache)
        <= config.cache_bits
    ]
    best = max(on_time[range(4), cache].sum() for cache in fitting)
    assert tuple(state.cache[0, 0]) in fitting
    assert on_time[range(4), state.cache[0, 0]].sum() == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize(
    ("seed", "settings"),
    [
        *((seed, {}) for seed in range(4)),
        (0, {"frame_rate_hz": 120}),
        (1, {"deadline_s": 1}),
        (2, {"rician_k": 5}),
        (3, {"sbs_antennas": 4, "frame_rate_hz": 90, "visible_bps": 25e6}),
    ],
)
def test_theorem_2s_chances_are_the_simulated_ones(seed, settings):
    settings = settings | {"action_mode": "format", "contents_per_uav": 1, "cache_bits": 90e6}
    simulator = started(PAPER, 1, seed, **settings)
    copies, tables = simulator.fork(3000, seed), simulator.problem.state
    actions = np.zeros(copies.action_shape, int)
    actions[:, 0, :3] = actions[:, 0, 9::2] = 1  # the other SBSs only interfere, on the downlink
    predicted, observed = np.zeros((2, 3))
    for _ in range(10):
        copies.step(actions)
        contents, cache = copies.outcome.contents[:, 0, :3], copies.problem.state.cache[0, 0]
        sharers = (contents[:, :, None] == contents[:, None]).sum(axis=2) * (contents % 2)
        fed = tables.fed_success[0, 0, range(3), 2, contents, sharers]
        cached = tables.cached_success[0, 0, range(3), 2, cache[contents].astype(int) - 1]
        predicted += np.where(cache[contents] > 0, cached, fed).mean(axis=0) / 10
        observed += copies.outcome.on_time[:, 0, :3].mean(axis=0) / 10
    np.testing.assert_allclose(predicted, observed, atol=0.015)


def test_a_lasting_entry_is_of_no_use_until_it_has_arrived_and_then_costs_nothing():
    simulator = started(DYNAMIC, uav_positions=[(0, 0, 100)], contents_per_uav=1, **KNOWN_NETWORK)
    arrived_bits, hits, shares = 0, [], []
    for _ in range(130):
        seen = simulator.step(everywhere(simulator, [1, 0, 0, 0, 2]))
        hits.append(info(simulator, "cache_hits")[0])
        shares.append(simulator.task.feature(seen[0], "cached_360")[:, 0])
        arrived_bits += info(simulator, "fill_bits")[0]
    assert arrived_bits == pytest.approx(3 * 50e6)
    assert hits[0] == 0
    assert hits[-1] == 3
    assert hits[1:] == [np.isclose(share, 1).sum() for share in shares[:-1]]
    assert (np.diff(shares, axis=0) >= 0).all()

from itertools import product

import numpy as np
import pytest

from tests.vr_envs.support import started
from vr_agents import make_agent, record_episode
from vr_agents.rules.streaming.viewers import Audience, Ladder, read_audience
from vr_envs.errors import InputError
from vr_envs.problems.streaming import features
from vr_envs.traces import ThroughputTraces

ENV = "VRStreaming-v0"
PANORAMA_RULES = ["buffer-based", "rate-based", "bola", "robust-mpc"]
LEVEL_BPS = 3.125e6 * 2.0 ** np.arange(6)


def alone(rates_bps, **settings):
    """One user, on a link whose rate changes every three seconds."""
    times_s = 3.0 * np.arange(len(rates_bps) + 1)
    traces = ThroughputTraces.of({"link": (times_s, [0, *rates_bps])})
    one = {"num_sbs": 1, "num_users": 1, "max_candidates": 1, "stagger": False}
    return one | {"throughput_traces": traces, "slots_per_period": 400} | settings


def decisions(agent, **hyperparameters):
    """At each panorama's start: its level, the last level, the buffer, throughputs and sizes."""
    rates_bps = 20e6 * np.random.default_rng(0).lognormal(0, 0.9, 14)
    episode = record_episode(agent, ENV, settings=alone(rates_bps), hyperparameters=hyperparameters)
    throughputs_bps, levels = [], set()
    for seen, action in zip(episode.observations[:, 0], episode.actions[:, 0], strict=True):
        value = {name: episode.task.feature(seen, name)[0] for name in episode.task.features}
        if value["finished"]:
            throughputs_bps.append(features.from_rate_units(value["throughput"], LEVEL_BPS[0]))
        if value["can_panorama"] and not value["panorama_left"] and action[0] and throughputs_bps:
            levels.add(action[2])
            last, buffer_s = round(5 * value["last_level"]), round(100 * value["buffer"]) / 10
            yield action[2], last, buffer_s, np.array(throughputs_bps), value["sizes"]
    assert len(levels) >= 3


def harmonic_mean(values):
    return len(values) / np.sum(1 / values)


def test_buffer_based_follows_its_map():
    for level, _, buffer_s, *_ in decisions(
        "buffer-based", reservoir_s=1, cushion_s=5, hysteresis=0
    ):
        assert level == np.clip(np.floor(buffer_s - 1 + 1e-9), 0, 5)


def test_rate_based_stays_under_the_harmonic_mean():
    for level, _, _, rates_bps, _ in decisions("rate-based", window=5, safety=1, hysteresis=0):
        assert level == max(np.sum(harmonic_mean(rates_bps[-5:]) >= LEVEL_BPS) - 1, 0)


@pytest.mark.parametrize("capped", [False, True])
def test_bola_maximises_its_ratio(capped):
    cap = {"window": 1, "safety": 1} if capped else {}
    played = decisions("bola", gamma_p=2, target_share=1, capped=capped, **cap)
    for level, last, buffer_s, rates_bps, _ in played:
        best = np.argmax((9.1 / 7 * (np.arange(6) + 2) - buffer_s) / LEVEL_BPS)
        carried = max(np.sum(rates_bps[-1] >= LEVEL_BPS) - 1, last)
        assert level == (min(best, carried) if capped else best)


def test_robust_mpc_finds_the_best_of_all_plans():
    plans = np.array(list(product(range(6), repeat=5)))
    played = decisions("robust-mpc", window=5, safety=1, reserve_s=0, steadiness=1)
    for level, last, buffer_s, rates_bps, sizes in played:
        errors = [
            abs(harmonic_mean(rates_bps[:count][-5:]) / rates_bps[count] - 1)
            for count in range(1, len(rates_bps))
        ]
        rate_bps = harmonic_mean(rates_bps[-5:]) / (1 + max(errors[-5:], default=0))
        qoe = plans.sum(axis=1) - np.abs(np.diff(plans, prepend=last)).sum(axis=1) + 0.0
        for ahead in range(5):
            left_s = buffer_s - sizes[ahead] * LEVEL_BPS[plans[:, ahead]] / rate_bps
            qoe, buffer_s = qoe + 5 * np.minimum(left_s, 0), np.maximum(left_s, 0) + 1
        assert qoe[plans[:, 0] == level].max() == pytest.approx(qoe.max(), abs=1e-4)


@pytest.mark.parametrize("agent", [*PANORAMA_RULES, "two-tier"])
def test_a_client_takes_an_equal_share_at_full_power(agent):
    episode = record_episode(agent, ENV, settings={"slots_per_period": 100})
    assert episode.actions[..., :8].max() == 1
    assert not episode.actions[..., -1].any()
    assert episode.actions[..., 8:16].any() == (agent == "two-tier")


@pytest.mark.parametrize("agent", [*PANORAMA_RULES, "two-tier", "greedy", "planner"])
def test_on_an_ample_link_it_reaches_the_top_and_on_a_poor_one_it_never_stalls(agent):
    within_buffer = {"cushion_s": 8} if agent == "buffer-based" else {}
    settings = alone([5e9], segment_size_spread=0)
    ample = record_episode(agent, ENV, settings=settings, hyperparameters=within_buffer)
    assert ample.outcome["quality"][-100:].mean() > 3.9
    poor = record_episode(agent, ENV, settings=alone([4e6], segment_size_spread=0))
    assert not poor.outcome["stalled"].any()


def test_patches_and_then_prices_each_bring_more():
    def score(agent):
        episodes = (
            record_episode(agent, ENV, seed=seed, settings={"slots_per_period": 600})
            for seed in range(4)
        )
        return np.mean([episode.score for episode in episodes])

    assert max(map(score, PANORAMA_RULES)) < score("two-tier") < score("greedy") - 0.1


def test_greedy_decides_for_a_cell_from_its_row_alone():
    episode = record_episode("greedy", ENV, settings={"slots_per_period": 50})
    for seen, actions in zip(episode.observations, episode.actions, strict=True):
        own = np.where(np.arange(7)[:, None] == 3, seen, 0)
        np.testing.assert_array_equal(
            make_agent("greedy", episode.task, 0).act(own, False)[3], actions[3]
        )


@pytest.mark.parametrize(
    "sizes", [None, np.random.default_rng(0).uniform(0.8, 1.2, (9, 6)) * LEVEL_BPS]
)
def test_viewers_are_read_in_plain_units(sizes):
    simulator = started(ENV, segment_sizes=sizes)
    config, players = simulator.config, simulator.problem.state.players[0]
    agent, seen = make_agent("two-tier", simulator.task, 0), simulator.observe()[0]
    for _ in range(45):
        seen = simulator.step([agent.act(seen, False)])[0]
    audience = Audience.allocate(config)
    layout = features.Units.of(config), features.offsets(simulator.task.features)
    read_audience(audience, Ladder.of(config), *layout, seen)
    viewers = audience.viewers
    np.testing.assert_array_equal(audience.users, simulator.candidates[0])
    np.testing.assert_array_equal(viewers["slots_left"], 10 - players["slot"])
    np.testing.assert_array_equal(viewers["next_level"], players["next_level"])
    np.testing.assert_allclose(viewers["buffer_s"], simulator.users()["buffer_s"][0], rtol=1e-5)
    np.testing.assert_allclose(viewers["throughput_bps"], players["throughput_bps"], rtol=1e-4)
    busy = np.flatnonzero(players["panorama"]["left_bits"])
    panoramas = players["panorama"][busy]
    assert len(busy)
    read_bits = audience.panorama_bits[busy, 0, panoramas["level"]]
    np.testing.assert_allclose(read_bits, panoramas["size_bits"], rtol=1e-5)


def test_what_a_client_cannot_play_is_refused_by_name():
    with pytest.raises(InputError, match="bola is not made for VRCorrelation-v0"):
        record_episode("bola", "VRCorrelation-v0")
    with pytest.raises(InputError, match="two-tier needs patches"):
        record_episode("two-tier", ENV, settings={"patch_widths_deg": []})
    with pytest.raises(InputError, match="robust-mpc takes up to 16 levels"):
        record_episode("robust-mpc", ENV, settings={"level_bps": np.arange(1, 18) * 1e6})

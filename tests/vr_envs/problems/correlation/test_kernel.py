from itertools import combinations

import numpy as np
import pytest

from tests.reference import correlation as reference
from tests.reference import draws
from tests.reference.common import DOWN, Network, assert_same_slot, watts
from tests.vr_envs.support import (
    KNOWN_NETWORK,
    everywhere,
    info,
    mean_score,
    random_actions,
    random_network,
    started,
)
from vr_envs.physics.randomness import REPORT_ERRORS

PAPER, MOBILE = "VRCorrelation-v0", "VRCorrelationMobile-v0"
HUDDLE = {"sbs_positions": [(0, 0)], "user_positions": [(20 + 5 * k, 10) for k in range(8)]}


@pytest.mark.parametrize("env_id", [PAPER, MOBILE])
@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_the_reference_on_the_same_draws(env_id, seed):
    rng = np.random.default_rng(seed)
    settings = random_network(rng) | {
        "num_contents": int(rng.choice([1, 2, 3, 10, 19])),
        "num_downlink_blocks": int(rng.integers(1, 11)),
        "num_uplink_blocks": int(rng.integers(1, 11)),
        "data_correlation": bool(rng.random() < 0.7),
        "panorama_bps": float(rng.choice([20e6, 50e6])),
        "frame_size_spread": float(rng.choice([0, 0, 0.3])),
        "viewport_width_deg": int(rng.choice([105, 120])),
        "correlation_exponent": float(rng.choice([1, 2])),
    }
    if env_id == MOBILE:
        settings |= {"refresh_s": 0.04, "walking_speed_mps": 90, "content_dwell_s": 0.1}
        settings["coherence_time_s"] = float(rng.choice([0.01, 0.045, 1]))
    simulator = started(env_id, 2, seed, **settings)
    attachments = reference.Attachments(Network(simulator, 1))
    for _ in range(13):
        net, actions = Network(simulator, 1), random_actions(simulator, rng)
        simulator.step(actions)
        assert_same_slot(simulator, 1, *reference.play(net, actions[1], attachments))


def test_a_known_network_scores_what_independent_models_give():
    simulator = started(PAPER, 1000, num_contents=1, data_correlation=False, **KNOWN_NETWORK)
    score = mean_score(simulator, [0, 0, 1, 1, 1, 1, 1, 1, 0, 0], slots=100)
    assert score == pytest.approx(5.980, abs=0.004)


@pytest.mark.parametrize("distance_m", [500, 900, 1300])
def test_one_link_succeeds_as_rayleighs_closed_form_says(distance_m):
    simulator = started(
        PAPER,
        1000,
        sbs_positions=[(0, 0)],
        user_positions=[(distance_m, 0)],
        coverage_radius_m=2000,
        num_downlink_blocks=1,
        tracking_bits=1,
        user_power_dbm=80,
    )
    left_s = 0.02 - 200e3 / 10e9
    needed_snr = 2 ** (200e3 / left_s / 1.8e6) - 1
    expected = np.exp(-needed_snr * watts(-105) / (watts(30) * distance_m**-3.67))
    assert 0.3 < expected < 0.99
    assert mean_score(simulator, 0, slots=200) == pytest.approx(expected, abs=0.004)


def test_the_papers_printed_sizes_deliver_nothing():
    assert mean_score(started(PAPER, 200, frame_rate_hz=1), 0, slots=50) == 0


def _first_users_slots(action, **settings):
    """User 0's outcomes in a cell of its own, where other allocations cannot touch it."""
    simulator = started(PAPER, 4000, num_contents=2, noise_dbm=-30, **HUDDLE, **settings)
    simulator.step(everywhere(simulator, action))
    return {name: values[:, 0] for name, values in simulator.users().items()}


@pytest.mark.parametrize(
    ("part", "more"),
    [("downlink", [0, 0, 0, 1, 1, 0, 0, 1, 1, 1]), ("uplink", [0, 0, 1, 1, 1, 0, 0, 0, 1, 1])],
)
def test_theorem_1_gives_the_gain_from_another_block(part, more):
    before, after = _first_users_slots([0, 0, 1, 1, 1] * 2), _first_users_slots(more)
    # Rates and their threshold γ, each over the bits to be sent.
    rate, new_rate = 1 / before[f"{part}_delay_s"], 1 / after[f"{part}_delay_s"]
    slack_s = 0.02 - (before["delay_s"] - before[f"{part}_delay_s"])
    threshold = np.where(slack_s > 0, 1 / slack_s, np.inf)
    predicted = (threshold - (new_rate - rate) <= rate) & (rate < threshold)
    assert predicted.mean() > 0.01
    assert after["on_time"].sum() - before["on_time"].sum() == predicted.sum()


def test_theorem_1_gives_the_gain_from_the_format():
    settings = {"backhaul_bps": 1e9, "correlation_distance_m": 1e-3}  # so only the format differs
    visible = _first_users_slots([0, 0, 0, 1, 1] * 2, **settings)
    panorama = _first_users_slots([0, 0, 0, 1, 1] * 2, data_correlation=False, **settings)
    slack_s = 0.02 - visible["downlink_delay_s"] - visible["uplink_delay_s"]
    predicted = (visible["backhaul_delay_s"] <= slack_s) & (slack_s < panorama["backhaul_delay_s"])
    assert predicted.mean() > 0.01
    assert visible["on_time"].sum() - panorama["on_time"].sum() == predicted.sum()


def test_theorem_2_sends_the_smaller_of_the_union_and_the_panorama():
    simulator = started(PAPER, 60, num_contents=1, panorama_bps=26e6, **HUDDLE)
    nets = [Network(simulator, row) for row in range(60)]
    simulator.step(everywhere(simulator, [0, 1, 2, 3, 3] * 2))
    for row, net in enumerate(nets):
        seen = reference.viewports(net, 0, 0, 4)
        groups = (group for size in range(1, 5) for group in combinations(seen, size))
        tiles = sum((-1) ** (len(group) - 1) * len(set.intersection(*group)) for group in groups)
        union_bits = tiles / 64 * 12e6 / 60
        assert info(simulator, "backhaul_bits")[row] == pytest.approx(min(union_bits, 26e6 / 60))
        assert info(simulator, "sent_360")[row] == (union_bits > 26e6 / 60)
    assert 0 < info(simulator, "sent_360").mean() < 1


@pytest.mark.parametrize(
    "radio", [{}, {"report_error_db": 3}, {"rician_k": 2, "sbs_antennas": 4, "report_error_db": 1}]
)
def test_channel_reports_are_the_last_slots_fading_of_the_present_candidates(radio):
    fast = {"refresh_s": 0.05, "walking_speed_mps": 100, "coherence_time_s": 0.045}
    simulator = started(MOBILE, coverage_radius_m=200, **fast, **radio)
    config = simulator.config
    for _ in range(8):
        net = Network(simulator, 0)
        reports = simulator.task.feature(simulator.observe()[0], "reports")
        expected = np.zeros(reports.shape)
        for sbs, place, block in np.ndindex(reports.shape):
            if (user := net.user_at(sbs, place)) is not None:
                link = draws.link_number(user, sbs, DOWN, block)
                power = draws.fading(net.key, net.slot - 1, link, config, serving=True)
                error_db = config.report_error_db * draws.normal(
                    net.key, REPORT_ERRORS, net.slot, link
                )
                expected[sbs, place, block] = power / config.sbs_antennas * 10 ** (error_db / 10)
        np.testing.assert_allclose(reports, np.minimum(expected / 2, 5), rtol=1e-4, atol=1e-5)
        simulator.step(everywhere(simulator, 0))


def test_a_handover_costs_its_slots_once_and_is_observed():
    simulator = started(MOBILE, sbs_positions=[(0, 0), (30, 0)], user_positions=[(14, 0)])
    silent_and_idle, serving = [1] * 10 + [3] * 5, [0] * 15
    story = []
    for _ in range(5):
        seen = simulator.step([[silent_and_idle, serving]])[0]
        attached, waiting = (
            simulator.task.feature(seen, n)[1, 0] for n in ("attached", "interrupted")
        )
        story.append(
            (
                info(simulator, "on_time")[0],
                info(simulator, "handovers")[0],
                attached,
                round(waiting * 3),
            )
        )
    assert story == [(0, 1, 1, 2), (0, 0, 1, 1), (0, 0, 1, 0), (1, 0, 1, 0), (1, 0, 1, 0)]

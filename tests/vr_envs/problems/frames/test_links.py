import numpy as np
import pytest
from scipy import stats

from tests.reference.common import watts
from tests.vr_envs.support import mean_score, random_actions, started

A, B = "VRCorrelation-v0", "UAVCaching-v0"
SERVE_THREE = {A: [0, 1, 1, 2, 2] * 2, B: [1] * 3 + [0] * 5 + [1] * 15}
# One user, whose frame takes no time but on one link, which must carry 200 kbit over 1.8 MHz.
LONE_LINKS = {
    (A, "downlink"): {"tracking_bits": 1, "user_power_dbm": 80},
    (A, "uplink"): {"tracking_bits": 200e3, "visible_bps": 1, "sbs_power_dbm": 80},
    (B, "downlink"): {"tracking_bps": 1, "user_power_dbm": 80, "visible_bps": 12e6},
    (B, "uplink"): {"tracking_bps": 12e6, "visible_bps": 1, "sbs_power_dbm": 80},
}
LONE_LINK_SETTINGS = {
    A: {"num_downlink_blocks": 1, "num_uplink_blocks": 1, "backhaul_bps": 1e15},
    B: {"downlink_bandwidth_hz": 1.8e6, "uplink_bandwidth_hz": 1.8e6, "num_uavs": 1},
}


def rician(k):
    return lambda power: stats.rice.sf(power**0.5, (2 * k) ** 0.5, scale=(2 * k + 2) ** -0.5)


@pytest.mark.parametrize(("env_id", "link"), LONE_LINKS)
@pytest.mark.parametrize(
    ("radio", "needed_power", "tail"),
    [
        ({"rician_k": 4}, 0.6, rician(4)),
        ({"rician_k": 20}, 1.2, rician(20)),
        ({"sbs_antennas": 2}, 0.5, stats.gamma(2).sf),
        ({"sbs_antennas": 16}, 17, stats.gamma(16).sf),
    ],
)
def test_one_link_succeeds_as_the_closed_forms_say(env_id, link, radio, needed_power, tail):
    needed_snr = 2 ** (200e3 / 0.02 / 1.8e6) - 1
    gain = needed_snr / needed_power * watts(-105) / watts(30 if link == "downlink" else 20)
    settings = LONE_LINKS[env_id, link] | LONE_LINK_SETTINGS[env_id] | radio
    simulator = started(env_id, 500, mean_gains=[[gain]], **settings)
    action = 0 if env_id == A else 1
    assert mean_score(simulator, action, 200) == pytest.approx(tail(needed_power), abs=0.005)


@pytest.mark.parametrize("env_id", [A, B])
def test_antennas_add_their_gain_to_the_observed_ratios_and_to_nothing_else(env_id):
    one, many = started(env_id), started(env_id, sbs_antennas=10)
    expected, present = one.observe(), one.task.feature(one.observe(), "present")
    for name in ("snr", "sinr", "uplink_sinr"):
        expected[..., one.task.features[name].slice] += present / 3
    np.testing.assert_allclose(many.observe(), expected, atol=1e-6)


@pytest.mark.parametrize("env_id", [A, B])
@pytest.mark.parametrize("settings", [{"frame_rate_hz": 120}, {"deadline_s": 0.1}])
def test_a_link_too_slow_for_the_video_is_late_within_any_deadline(env_id, settings):
    simulator = started(env_id, 200, **settings)
    simulator.step(random_actions(simulator, np.random.default_rng(0)))
    users, config = simulator.users(), simulator.config
    slots = np.maximum(users["downlink_delay_s"], users["uplink_delay_s"]) * config.frame_rate_hz
    in_deadline = users["delay_s"] <= config.deadline_s
    assert (in_deadline & (slots > 1.2)).sum() > 50
    np.testing.assert_array_equal(users["on_time"], in_deadline & (slots <= 1.2))


@pytest.mark.parametrize("env_id", [A, B])
def test_no_frame_rate_scores_more_than_the_links_can_carry(env_id):
    def score(**settings):
        return mean_score(started(env_id, 100, **settings), SERVE_THREE[env_id], 20)

    carried = score(deadline_s=10)
    assert score() <= carried
    assert max(score(frame_rate_hz=rate) for rate in (90, 120, 240)) <= carried

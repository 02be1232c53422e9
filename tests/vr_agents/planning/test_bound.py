import numpy as np
import pytest

from tests.vr_agents.planning.measuring import DYNAMIC, MOBILE, A, B, network, planned, values
from vr_agents.planning.bound import check_bound, upper_bound
from vr_agents.planning.bound_links import Link
from vr_envs.errors import InputError
from vr_envs.registry import make_config

NO_UPLINK_TO_SPEAK_OF = {A: {"tracking_bits": 1}, B: {"tracking_bps": 1}}
WEAK = {"num_sbs": 1, "sbs_power_dbm": 0, "user_power_dbm": -10}


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        (A, WEAK),
        (A, WEAK | {"frame_size_spread": 0.4, "num_downlink_blocks": 7, "num_uplink_blocks": 3}),
        (A, WEAK | {"data_correlation": False, "backhaul_bps": 1e9, "num_contents": 2}),
        (A, NO_UPLINK_TO_SPEAK_OF[A]),
        (A, WEAK | {"frame_rate_hz": 120, "frame_size_spread": 0.2}),
        (B, WEAK | {"frame_rate_hz": 120}),
        (B, WEAK | {"deadline_s": 0.05, "tracking_bps": 2e6}),
        (B, WEAK),
        (B, WEAK | {"cache_bits": 0, "contents_per_uav": 1, "feed_bandwidth_hz": 8e9}),
        (B, WEAK | {"action_mode": "format"}),
        (B, NO_UPLINK_TO_SPEAK_OF[B]),
    ],
)
def test_without_uplink_interference_the_bound_is_all_but_reached(env, settings):
    simulator = network(env, **settings)
    reached = values(simulator, [planned(simulator, effort=0.5)], 100_000)[0]
    assert reached > 1
    assert reached - 0.015 < upper_bound(simulator) < reached * 1.015 + 0.015  # 0.015 is 3 s.e.


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        (A, {"power_step_db": 10}),
        (A, {"backhaul_bps": 3e8, "num_contents": 2}),
        (B, {"random_cache": True, "random_format": True}),
    ],
)
def test_the_bound_holds_where_it_is_loose(env, settings):
    simulator = network(env, **settings)
    assert (
        0.5 < values(simulator, [planned(simulator, effort=0.2)], 5000)[0] < upper_bound(simulator)
    )


def test_delay_distributions_err_only_upwards_and_by_little():
    fading = np.random.default_rng(0).exponential(size=(3, 2, 400_000))
    efficiencies = np.log2(1 + 30 * fading[0] / (1 + 2 * fading[1] + 5 * fading[2])).cumsum(axis=0)
    times = np.linspace(0.1, 1, 10)
    measured = (2 / efficiencies[:, None] <= times[:, None]).mean(axis=2)
    errors = Link(30.0, np.array([2.0, 5.0])).delay_cdfs(2.0, times, 2) - measured
    assert -0.002 < errors.min() <= errors.max() < 0.005


@pytest.mark.parametrize("env", [A, B])
@pytest.mark.parametrize("settings", [{"frame_rate_hz": 1}, {"coverage_radius_m": 1}])
def test_a_hopeless_network_has_a_bound_of_nothing(env, settings):
    assert upper_bound(network(env, **settings)) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("env", "settings", "reason"),
    [
        (MOBILE, {}, "no bound holds"),
        (DYNAMIC, {}, "no bound holds"),
        (A, {"coherence_time_s": 0.1}, "no bound holds"),
        (B, {"cache_fill_s": 0.001}, "no bound holds"),
        (A, {"rician_k": 1}, "Rayleigh fading only"),
        (B, {"sbs_antennas": 2}, "Rayleigh fading only"),
        (A, {"max_candidates": 13}, "max_candidates up to 8,192"),
        (A, {"num_uplink_blocks": 17}, "num_uplink_blocks up to 16"),
    ],
)
def test_the_bound_is_refused_where_it_cannot_be_given(env, settings, reason):
    with pytest.raises(InputError, match=reason):
        check_bound(make_config(env, **settings))

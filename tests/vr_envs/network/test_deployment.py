import numpy as np
import pytest

import vr_envs
from tests.vr_envs.support import (
    EVERY_SLOT_A_SECOND,
    everywhere,
    history,
    mean_score,
    random_actions,
    started,
)
from vr_envs.physics.tr38901 import indoor_loss_db, urban_micro_loss_db

MOBILE, DYNAMIC = "VRCorrelationMobile-v0", "UAVCachingDynamic-v0"
SWITCHES = {
    (
        MOBILE,
        "VRCorrelation-v0",
    ): "walking_speed_mps coherence_time_s handover_s power_step_db content_dwell_s",
    (
        DYNAMIC,
        "UAVCaching-v0",
    ): "cache_fill_s popularity_drift_s flash_crowd_interval_s uav_speed_mps",
}


@pytest.mark.parametrize(("env_ids", "switches"), SWITCHES.items())
def test_with_every_mechanism_off_each_equals_its_papers_environment(env_ids, switches):
    off = dict.fromkeys(switches.split(), 0) | {"slots_per_period": 70, "num_periods": 2}
    changing, paper = (started(env_id, 3, **off) for env_id in env_ids)
    rng = np.random.default_rng(0)
    for _ in range(140):
        actions = random_actions(paper, rng)
        np.testing.assert_array_equal(changing.step(actions), paper.step(actions))
        np.testing.assert_equal(tuple(changing.outcome), tuple(paper.outcome))


def test_tastes_average_to_zipf_and_are_drawn_anew_each_period():
    simulator = started("VRCorrelation-v0", num_users=5000, slots_per_period=2, num_periods=2)
    tastes = history(simulator, 3, lambda: simulator.problem.requests.probabilities[0])
    zipf = 1 / np.arange(1, 11) / (1 / np.arange(1, 11)).sum()
    np.testing.assert_allclose(np.sort(tastes[0].mean(axis=0))[::-1], zipf, atol=0.01)
    assert tastes[0].var(axis=0).max() == pytest.approx(zipf[0] * (1 - zipf[0]) / 6, rel=0.1)
    assert [np.array_equal(*tastes[slot : slot + 2]) for slot in range(3)] == [True, False, True]


def test_requests_follow_each_users_own_distribution():
    wishes = [[0.5, 0.0, 0.1, 0.15, 0.25], [0.0, 0.0, 1.0, 0.0, 0.0]]
    simulator = started(
        "VRCorrelation-v0", 20_000, num_sbs=1, area_radius_m=100, request_model=wishes
    )
    simulator.step(everywhere(simulator, [0, 1, 1, 1, 1] * 2))
    shares = [np.bincount(each, minlength=5) / 20_000 for each in simulator.users()["content"].T]
    np.testing.assert_allclose(shares, wishes, atol=0.012)


def test_more_sbss_or_users_leave_the_others_where_they_were():
    small = started("UAVCaching-v0", num_sbs=3, num_users=7).deployment
    large = started("UAVCaching-v0", num_sbs=6, num_users=12).deployment
    np.testing.assert_array_equal(small.mean_gains[0], large.mean_gains[0, :7, :3])


def test_a_gain_matrix_scores_as_the_positions_that_give_it():
    placed = started("UAVCaching-v0", coverage_radius_m=1e4)
    given = started("UAVCaching-v0", mean_gains=placed.deployment.mean_gains[0])
    action = [1, 1] + [0] * 6 + [1] * 15
    assert mean_score(given, action, 200) == mean_score(placed, action, 200)


def test_users_stay_with_a_content_for_the_stated_time():
    simulator = started(MOBILE, 20, request_model=np.full((25, 10), 0.1), **EVERY_SLOT_A_SECOND)
    contents = history(simulator, 200, lambda: simulator.problem.requests.probabilities.argmax(-1))
    changed = (np.diff(contents, axis=0) != 0).mean()
    assert changed == pytest.approx(0.9 / 30, rel=0.06)


def test_uavs_fly_at_their_speed_and_their_feeds_are_foreseen():
    simulator = started(DYNAMIC, **EVERY_SLOT_A_SECOND)
    positions = history(simulator, 10, lambda: simulator.problem.state.uav_positions)
    np.testing.assert_allclose(np.linalg.norm(np.diff(positions, axis=0), axis=-1), 15, rtol=1e-3)
    seen = history(simulator, 10, simulator.observe)
    now, ahead = (simulator.task.feature(seen, name) for name in ("feed_snr", "feed_snr_ahead"))
    np.testing.assert_allclose(ahead[:-5], now[5:], atol=1e-5)
    assert np.ptp(now, axis=0).max() > 0.05


def test_popularity_drifts_and_crowds_come_as_stated():
    simulator = started(DYNAMIC, 100, **EVERY_SLOT_A_SECOND)
    state = simulator.problem.state
    drift, crowds = history(simulator, 300, lambda: np.array([state.drift, state.crowds])).swapaxes(
        0, 1
    )
    assert drift.std() == pytest.approx(1, rel=0.05)
    kept = np.corrcoef(drift[60:].ravel(), drift[:-60].ravel())[0, 1]
    assert kept == pytest.approx(np.exp(-1), abs=0.05)
    assert (np.diff(crowds, axis=0) > 0).sum() / 100 == pytest.approx(300 / 30, rel=0.1)


def test_drifting_popularity_is_seen_only_through_requests():
    simulator = started(
        DYNAMIC, popularity_drift_s=1e9, flash_crowd_interval_s=0, request_memory_s=1e9
    )
    strongest = simulator.candidates[0, 0, 0]
    np.testing.assert_allclose(
        simulator.task.feature(simulator.observe(), "requests")[0, 0, 0], 1 / 15
    )
    for _ in range(3000):
        seen = simulator.step(everywhere(simulator, [1] + [0] * 22))
    truth = simulator.problem.requests.probabilities[0, strongest]
    np.testing.assert_allclose(simulator.task.feature(seen, "requests")[0, 0, 0], truth, atol=0.04)


def test_real_head_traces_change_the_unions_and_nothing_else(shared):
    traces = shared / "head_traces" / "nasrabadi2019"
    outcomes = []
    for head_traces in (None, traces, vr_envs.load_traces(traces)):
        simulator = started("VRCorrelation-v0", 300, num_contents=1, head_traces=head_traces)
        simulator.step(everywhere(simulator, [0, 0, 1, 1, 1] * 2))
        outcomes.append(simulator.users())
    synthetic, by_path, loaded = outcomes
    np.testing.assert_equal(by_path, loaded)
    np.testing.assert_array_equal(synthetic["downlink_delay_s"], by_path["downlink_delay_s"])
    means_s = [np.nanmean(each["backhaul_delay_s"]) for each in (synthetic, by_path)]
    assert means_s[0] != means_s[1]
    assert means_s[0] == pytest.approx(means_s[1], rel=0.1)


@pytest.mark.parametrize(
    ("path_loss", "loss_db"), [("urban-micro", urban_micro_loss_db), ("indoor", indoor_loss_db)]
)
def test_a_standard_path_loss_gives_each_link_its_own_distance_and_draws(path_loss, loss_db):
    settings = {"path_loss": path_loss, "area_radius_m": 70, "carrier_hz": 28e9}
    places = started("VRCorrelation-v0", 3, **settings).deployment
    offsets_m = places.user_positions[:, :, None] - places.sbs_positions[:, None]
    draws = np.moveaxis(places.link_draws, -1, 0)
    expected_db = loss_db(np.linalg.norm(offsets_m, axis=-1), 28e9, *draws)
    np.testing.assert_allclose(-10 * np.log10(places.mean_gains), expected_db, atol=1e-4)

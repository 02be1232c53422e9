import numpy as np
import pytest

from tests.vr_envs.support import EVERY_SLOT_A_SECOND, everywhere, history, started
from vr_envs import InputError, make_config

PAPER, MOBILE = "VRCorrelation-v0", "VRCorrelationMobile-v0"
# time, user, x, y: user 0 goes east at 2 m/s, and user 1 north at 4 m/s
ROWS = [(0, 0, 10, 5), (10, 0, 30, 5), (0, 1, -40, 0), (5, 1, -40, 20), (10, 1, -40, 40)]


def circling(count, time_s, rng):
    """At 3 m/s, from random points of a circle."""
    angles = rng.uniform(0, 2 * np.pi, count) + time_s * 3 / 60
    return 60 * np.column_stack([np.cos(angles), np.sin(angles)])


def positions(simulator, slots):
    return history(simulator, slots, lambda: simulator.deployment.user_positions)


def test_users_walk_at_their_speed_with_the_stated_memory_and_stay_in_the_disc():
    simulator = started(MOBILE, 20, area_radius_m=1e5, **EVERY_SLOT_A_SECOND)
    velocities = np.diff(
        history(simulator, 300, lambda: simulator.deployment.user_positions), axis=0
    )
    deviations = velocities - simulator.problem.walkers.mean_velocities
    assert np.linalg.norm(velocities.mean(axis=0), axis=-1).mean() == pytest.approx(1.4, rel=0.03)
    assert deviations.std() == pytest.approx(0.3 * 1.4, rel=0.05)
    kept = np.corrcoef(deviations[10:].ravel(), deviations[:-10].ravel())[0, 1]
    assert kept == pytest.approx(np.exp(-1), abs=0.04)

    simulator = started(MOBILE, 20, area_radius_m=30, **EVERY_SLOT_A_SECOND)
    positions = history(simulator, 300, lambda: simulator.deployment.user_positions)
    assert np.linalg.norm(positions, axis=-1).max() <= 30
    assert (np.diff(positions, axis=0) != 0).mean() == 1


def test_the_user_feature_follows_a_user_whose_place_changes():
    simulator = started(MOBILE, walking_speed_mps=20, **EVERY_SLOT_A_SECOND)
    first = simulator.candidates.copy()
    for _ in range(20):
        chosen = simulator.candidates.copy()
        seen = simulator.step(everywhere(simulator, 0))
        np.testing.assert_array_equal(simulator.outcome.user_ids, chosen)
        users = np.rint(simulator.task.feature(seen, "user") * 25).astype(int) - 1
        np.testing.assert_array_equal(users, simulator.candidates)
        served_here = simulator.users()["sbs"][0][users] == np.arange(5)[:, None]
        np.testing.assert_array_equal(
            simulator.task.feature(seen, "served"), served_here & (users >= 0)
        )
    assert (first != simulator.candidates).any()


@pytest.mark.parametrize("speed_mps", [3, 30, 100])
def test_a_step_of_any_length_bounces_as_many_short_ones_do(speed_mps):
    settings = {"walking_speed_mps": speed_mps, "walking_spread": 0, "area_radius_m": 20}
    coarse = started(PAPER, 4, frame_rate_hz=1, **settings)
    fine = started(PAPER, 4, frame_rate_hz=1000, refresh_s=0.001, slots_per_period=3000, **settings)
    path = positions(fine, 2000)
    np.testing.assert_allclose(positions(coarse, 2), path[::1000], atol=1e-6)
    speeds_mps = np.linalg.norm(np.diff(path, axis=0), axis=-1) * 1000
    assert speeds_mps.max() == pytest.approx(speed_mps)
    assert speeds_mps.mean() == pytest.approx(speed_mps, rel=0.002)
    assert np.linalg.norm(path, axis=-1).max() <= 20


def test_walkers_stay_uniform_in_the_disc():
    simulator = started(MOBILE, 400, area_radius_m=20, walking_speed_mps=10, **EVERY_SLOT_A_SECOND)
    areas = np.square(positions(simulator, 30)[-1] / 20).sum(axis=-1)
    np.testing.assert_allclose(np.quantile(areas, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.02)


@pytest.mark.parametrize("radio", [{}, {"path_loss": "urban-micro"}, {"shadowing_db": 6}])
def test_replayed_tracks_give_the_gains_of_the_same_fixed_positions(tmp_path, radio):
    file = tmp_path / "walks.csv"
    file.write_text("time,user,x,y\n" + "\n".join(",".join(map(str, row)) for row in ROWS))
    replayed = started(MOBILE, 2, user_tracks=file, **radio)
    gains = history(replayed, 480, lambda: replayed.deployment.mean_gains)
    for time_s in (0, 3, 8):
        places = [(10 + 2 * time_s, 5), (-40, 4 * time_s)]
        fixed = started(PAPER, 2, user_positions=places, **radio).deployment.mean_gains
        np.testing.assert_allclose(gains[60 * time_s], fixed, rtol=1e-5)


def test_tracks_that_run_out_play_backwards_and_their_velocities_are_observed():
    simulator = started(PAPER, user_tracks=ROWS, sbs_positions=[(0, 0)], **EVERY_SLOT_A_SECOND)
    assert simulator.config.typical_speed_mps() == 3
    seen = history(simulator, 22, simulator.observe)[:, 0, 0]
    east_m, east_mps = (simulator.task.feature(seen, name)[:, 0] for name in ("x", "velocity_x"))
    np.testing.assert_allclose(east_m[[0, 10, 13, 20, 22]] * 500, [10, 30, 24, 10, 14], rtol=1e-6)
    np.testing.assert_allclose(east_mps[[0, 9, 10, 19, 20]] * 3, [2, 2, -2, -2, 2], rtol=1e-6)


def test_a_function_moves_users_with_one_episodes_draws():
    simulator = started(MOBILE, 2, user_tracks=circling, **EVERY_SLOT_A_SECOND)
    path = positions(simulator, 5)
    np.testing.assert_allclose(np.linalg.norm(np.diff(path, axis=0), axis=-1), 3, rtol=1e-3)
    assert not np.allclose(path[:, 0], path[:, 1])
    alone = started(MOBILE, 1, seed=1, user_tracks=circling, **EVERY_SLOT_A_SECOND)
    np.testing.assert_array_equal(positions(alone, 5)[:, 0], path[:, 1])


@pytest.mark.parametrize(
    ("settings", "expected_s"),
    [
        ({}, 0.045),
        ({"walking_speed_mps": 30}, 0.0021),
        ({"walking_speed_mps": 0}, 1e4),
        ({"walking_speed_mps": 30, "coherence_time_s": 0.045}, 0.045),
        ({"path_loss": "urban-micro", "carrier_hz": 20e9}, 0.009),
        ({"user_tracks": ROWS}, 0.021),
        ({"user_tracks": circling}, 0.021),
    ],
)
def test_coherence_follows_speed_unless_it_is_given(settings, expected_s):
    assert make_config(MOBILE, **settings).coherence_time_s == pytest.approx(expected_s, rel=1e-5)


def test_reports_change_as_often_as_the_speed_says():
    for speed_mps, share in ((0.7, 1 / 5.4), (1.4, 1 / 2.7), (10, 1)):
        simulator = started(MOBILE, 20, walking_speed_mps=speed_mps, coverage_radius_m=1e4)
        reports = simulator.task.feature(history(simulator, 50, simulator.observe), "reports")
        assert (np.diff(reports, axis=0) != 0).mean() == pytest.approx(share, abs=0.005)


def test_one_observation_can_serve_every_speed():
    still, walking = (started(MOBILE, walking_speed_mps=v, observe_velocity=True) for v in (0, 5))
    assert still.task.features == walking.task.features == started(MOBILE).task.features
    assert not still.task.feature(still.observe(), "velocity_x").any()
    users = still.task.feature(still.observe(), "user") * 25 - 1
    np.testing.assert_allclose(users, still.candidates, atol=1e-5)


@pytest.mark.parametrize(
    ("env_id", "settings", "words"),
    [
        (MOBILE, {"num_users": 5}, "user_tracks is for num_users=2, but num_users is 5"),
        (MOBILE, {"walking_speed_mps": 3}, "walking_speed_mps has no effect with user_tracks"),
        (PAPER, {"user_layout": "stadium"}, "user_layout has no effect with user_tracks"),
        (PAPER, {"sbs_positions": [(0, 0)], "area_radius_m": 9}, "area_radius_m has no effect"),
        (PAPER, {"mean_gains": [[0.1], [0.1]]}, "cannot follow users who walk"),
        (PAPER, {"user_tracks": lambda *_: [0, 0]}, r"user_tracks should return the shape \(25, 2"),
        ("UAVCaching-v0", {}, "user_tracks: in the caching environments users stand still"),
    ],
)
def test_tracks_are_refused_where_they_cannot_apply(env_id, settings, words):
    with pytest.raises(InputError, match=words):
        started(env_id, **{"user_tracks": ROWS} | settings)

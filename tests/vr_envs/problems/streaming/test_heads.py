import numpy as np
import pytest

from tests.vr_envs.problems.streaming.scenes import STREAMING
from tests.vr_envs.support import everywhere, started
from vr_envs import InputError
from vr_envs.problems.streaming.heads import head_poses
from vr_envs.traces import HeadTraces, Track, synthetic_traces

TIMES_S = np.arange(300) / 10
TURNING = HeadTraces({"1": {"1": Track.of(TIMES_S, 40 * TIMES_S + 1, 0 * TIMES_S)}})
ALONE = {"mean_gains": [[1e-6]], "walking_speed_mps": 0, "stagger": False, "head_traces": TURNING}


def straight_on(yaw_deg, pitch_deg, ahead_s):
    return yaw_deg[:, -1] + (yaw_deg[:, -1] - yaw_deg[:, -2]) * ahead_s / 0.1, pitch_deg[:, -1]


def mean_coverage(**settings):
    """Of the narrowest patches, each begun a whole segment before it is due."""
    simulator, covered = started(STREAMING, **ALONE, **settings), []
    for slot in range(200):
        simulator.step(everywhere(simulator, [1] * 8 + [slot % 10 < 5] * 8 + [0] * 9))
        covered.append(simulator.users()["coverage"].item())
    return np.mean(covered[20:])


def test_a_predictor_that_leads_a_turning_head_covers_what_a_patch_at_the_last_pose_misses():
    """At 40°/s the head turns 58° on average between a patch's start and its slots, of 120°."""
    assert mean_coverage() == pytest.approx(1 - 58 / 120, abs=0.02)
    assert mean_coverage(viewport_predictor=straight_on) == pytest.approx(1 - 10 / 120, abs=0.02)


def test_a_predictor_sees_the_past_in_order_and_is_never_called_by_a_step():
    calls = []

    def listen(yaw_deg, pitch_deg, ahead_s):
        calls.append((yaw_deg[0], ahead_s))
        return yaw_deg[:, -1], pitch_deg[:, -1]

    assert mean_coverage(viewport_predictor=listen) == mean_coverage()
    assert len(calls) == 600
    for slot, (yaw_deg, ahead_s) in enumerate(calls[:300]):
        past_deg = 4 * np.arange(slot - 50, slot + 1).clip(0) + 1
        np.testing.assert_allclose(yaw_deg, past_deg - 360 * round(past_deg[-1] / 360), atol=1e-3)
        assert ahead_s == pytest.approx(1.5 - slot % 10 / 10)


@pytest.mark.parametrize(
    ("returned", "words"), [(0.0, "should return the shape"), ([[np.nan], [0]], "returned NaN")]
)
def test_a_predictors_bad_answer_is_refused(returned, words):
    with pytest.raises(InputError, match=f"viewport_predictor {words}"):
        started(STREAMING, **ALONE, viewport_predictor=lambda *past: returned)


def test_speeds_are_of_the_past_alone():
    poses = head_poses(TURNING, 0.1, 10, None).poses
    assert poses["speed_dps"][:7].tolist() == [0, 8, 16, 24, 32, 40, 40]
    assert poses["motion_dps"][[0, 27, 60, 299]].tolist() == [0, 20, 40, 40]


def test_a_head_never_jumps_where_its_trace_turns_round():
    columns = head_poses(TURNING, 0.1, 10, None).poses["left"]
    assert set((np.roll(columns, 1) - columns) % 24) == {23, 0, 1}


def test_too_many_poses_are_refused_before_they_are_made():
    endless = HeadTraces({"1": {str(v): Track.of([0, 3e3], [0, 0], [0, 0]) for v in range(99)}})
    with pytest.raises(InputError, match=r"head_traces have 29,700,000 slots .* limit"):
        head_poses(endless, 0.01, 100, None)


def test_users_are_spread_over_videos_viewers_and_moments():
    players = started(STREAMING, 200).problem.state.players
    viewings = len(synthetic_traces().videos) * 30
    assert len(np.unique(players["loop_start"])) == viewings
    assert set((players["pose"] - players["loop_start"]).ravel().tolist()) == set(range(600))

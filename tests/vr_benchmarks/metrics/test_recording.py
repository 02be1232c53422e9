import numpy as np
import pytest

from tests import toy_problem
from vr_benchmarks.metrics.delays import NUM_BINS, upper_edges_s
from vr_benchmarks.metrics.recording import Recorder
from vr_benchmarks.metrics.training_curve import TrainingCurve
from vr_envs import make_config
from vr_envs.simulator import Simulator

SLOTS, FINAL = 60, 6


def play(simulator, watcher):
    """Random actions. Each slot's arrays by user, and its delays."""
    simulator.after_step = watcher
    simulator.reset(range(simulator.num_envs))
    choices, random = simulator.task.action_space.nvec, np.random.default_rng(0)
    slots = []
    for _ in range(SLOTS):
        simulator.step((random.random(simulator.action_shape) ** 3 * choices).astype(int))
        slots.append({name: each.copy() for name, each in simulator.users().items()})
    return {name: np.array([slot[name] for slot in slots], float) for name in slots[0]}


def record(env, **settings):
    simulator = Simulator(make_config(env, slots_per_period=SLOTS, num_periods=1, **settings))
    recorder = Recorder(simulator.task, SLOTS)
    users = {name: each[:, 0] for name, each in play(simulator, recorder).items()}
    return *recorder.record(), users, simulator.config


def assert_scored(summary, arrays, curve, user_slots):
    """Against the network's score and each user's, slot by slot."""
    close = {"rtol": 1e-5, "atol": 1e-5}
    users = user_slots.mean(axis=0)
    np.testing.assert_allclose(arrays["curve"], curve, **close)
    np.testing.assert_allclose(arrays["user_scores"], users, **close)
    np.testing.assert_allclose(arrays["final_user_scores"], user_slots[-FINAL:].mean(0), **close)
    found = [summary[name] for name in ("score", "final_score", "worst_user", "p5_user")]
    expected = curve.mean(), curve[-FINAL:].mean(), users.min(), np.percentile(users, 5)
    np.testing.assert_allclose(found, expected, **close)


def test_a_fractional_scaled_score_that_falls_below_0_is_recorded_as_it_is():
    with toy_problem.registered() as env:
        summary, arrays, users, _ = record(env)
    per_second = 4 * users["profit"]
    assert per_second.mean(axis=1).min() < 0
    assert (per_second % 1).any()
    assert_scored(summary, arrays, per_second.mean(axis=1), per_second)
    assert summary["longest_backlog"] == pytest.approx(4 * users["backlog"].mean(axis=0).max())
    assert summary["scoring"]["unit"] == "coins"
    assert not {"jain_fairness", "delay_counts", "user_success"} & {*summary, *arrays}


def test_streaming_is_scored_by_a_users_qoe_in_a_second():
    summary, arrays, users, config = record("VRStreaming-v0")
    per_second = users["qoe"] * config.slots_per_second
    assert per_second.min() < 0 < per_second.max()
    assert_scored(summary, arrays, per_second.mean(axis=1), per_second)
    assert summary["infos"]["stalled"] == pytest.approx(users["stalled"].sum(axis=1).mean())
    assert summary["scoring"]["deadline_s"] is None


@pytest.mark.parametrize("frame_rate_hz", [60, 240])
def test_frames_are_scored_by_the_users_on_time_and_keep_their_delays(frame_rate_hz):
    summary, arrays, users, config = record("VRCorrelation-v0", frame_rate_hz=frame_rate_hz)
    assert users["on_time"].any()
    late_on_a_link = (users["served"] > users["on_time"]) & (users["delay_s"] < config.deadline_s)
    assert late_on_a_link.any() == (frame_rate_hz > 60)
    assert_scored(summary, arrays, users["on_time"].sum(axis=1), users["on_time"])
    np.testing.assert_array_equal(arrays["user_success"], arrays["user_scores"])
    bins = np.searchsorted(upper_edges_s(config.deadline_s), users["delay_s"][users["served"] > 0])
    np.testing.assert_array_equal(arrays["delay_counts"], np.bincount(bins, minlength=NUM_BINS))


def test_a_training_curve_is_in_the_scores_unit():
    with toy_problem.registered() as env:
        simulator = Simulator(make_config(env, slots_per_period=SLOTS), num_envs=3)
    curve = TrainingCurve(3 * SLOTS)
    profits = play(simulator, curve)["profit"]
    np.testing.assert_allclose(curve.points()[:, 1], 4 * profits.mean(axis=(1, 2)), atol=1e-5)

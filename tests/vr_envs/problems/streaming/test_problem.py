import gymnasium as gym
import numpy as np
import pytest

import vr_envs
from tests.vr_envs.problems.streaming.scenes import STEADY_LINK, STREAMING, lively_actions, played
from tests.vr_envs.support import everywhere, info, random_actions, started
from vr_envs.problems.streaming.picture import MARKS
from vr_envs.traces import ThroughputTraces, load_throughput_traces


def test_random_actions_score_what_an_independent_model_gave():
    simulator, rng, totals = started(STREAMING, 30), np.random.default_rng(0), 0.0
    for _ in range(1200):
        simulator.step(random_actions(simulator, rng))
        totals += simulator.outcome.infos.mean(axis=0) / 1200
    assert simulator.truncated.all()
    per_second = totals[:4] * simulator.task.scoring.network_scale
    assert per_second == pytest.approx([-3.25, 0.82, -5 * 0.73, -0.42], abs=0.07)


def test_the_measures_are_the_worst_users_and_those_who_never_stall():
    worst, never_stalled = started(STREAMING).task.scoring.measures
    assert worst.compute(np.arange(35.0)[::-1] - 3) == -2.5
    assert never_stalled.compute(np.array([0, 0.01, 0, 0])) == 0.75


def test_a_reset_leaves_nothing_of_the_last_episode():
    used, fresh = played(started(STREAMING, seed=5), 70), started(STREAMING)
    np.testing.assert_array_equal(used.reset([0]), fresh.observe())
    np.testing.assert_array_equal(played(used, 70).observe(), played(fresh, 70).observe())
    np.testing.assert_equal(tuple(used.outcome), tuple(fresh.outcome))


def test_empty_places_hold_nothing():
    simulator, rng = started(STREAMING, 4), np.random.default_rng(0)
    for _ in range(45):
        seen = simulator.step(lively_actions(simulator, rng))
        for name, feature in simulator.task.features.items():
            if "candidate" in feature.axes:
                assert not simulator.task.feature(seen, name)[simulator.candidates < 0].any(), name
        for name, values in list(simulator.outcome._asdict().items())[5:]:
            nothing = -1 if name.endswith("level") else 0
            assert (values[simulator.outcome.user_ids < 0] == nothing).all(), name


def test_an_observation_has_one_size_in_any_network_and_a_network_takes_at_most_48_kilobytes():
    default, large = started(STREAMING), started(STREAMING, num_sbs=19, num_users=95)
    assert default.task.features == large.task.features
    assert default.bytes_per_env + default.observe().nbytes <= 48_000


def test_a_fork_starts_where_the_original_is_and_tells_nothing_that_is_to_come():
    original = played(started(STREAMING, 2), 83)
    copies, actions = original.fork(2, seed=0, row=1), np.array([1] * 8 + [0] * 17)
    np.testing.assert_array_equal(copies.observe()[0], original.observe()[1])
    futures = []
    for simulator, rows in ((original, [1]), (copies, [0, 1])):
        simulator.step(everywhere(simulator, actions))
        first_qoe, motion = simulator.outcome.qoe[rows], []
        for _ in range(100):
            simulator.step(everywhere(simulator, actions))
            motion.append(
                simulator.problem.video.poses["left"][simulator.problem.state.players["pose"]]
            )
        turns = np.diff(motion, axis=0).swapaxes(0, 1)[rows] % 24
        factors = simulator.problem.state.segments["factor"][rows].reshape(len(rows), -1)
        futures += zip(first_qoe, turns, factors, strict=True)
    for (qoe, turns, factors), other in zip(futures, futures[1:] + futures[:1], strict=True):
        np.testing.assert_array_equal(qoe, other[0])
        assert (turns != other[1]).any(axis=0).all()
        assert np.isin(factors, other[2]).mean() < 0.5
    assert (copies.deployment.mean_gains[0] != original.deployment.mean_gains[1]).all()


def test_a_fork_keeps_each_viewport_where_it_was_in_its_patch():
    still = vr_envs.traces.HeadTraces(
        {
            "1": {
                str(v): vr_envs.traces.Track.of([0, 9], [50 * v] * 2, [9 * v - 30] * 2)
                for v in range(7)
            }
        }
    )
    copies = played(started(STREAMING, head_traces=still), 60).fork(8, seed=0)
    for _ in range(15):
        copies.step(everywhere(copies, [1] * 8 + [0] * 17))
        users = copies.users()
        assert (users["coverage"] == (users["patch_level"] >= 0)).all()
        if copies.slots[0] == 2:
            assert users["coverage"].any()


def test_a_fork_draws_recorded_throughput_and_real_sizes_anew():
    rng = np.random.default_rng(0)
    traces = ThroughputTraces.of({"noise": (np.arange(999), rng.uniform(1e8, 2e8, 999))})
    sizes = rng.uniform(1e6, 2e6, (999, 1))
    original = started(STREAMING, throughput_traces=traces, segment_sizes=sizes, stagger=False)
    copies = original.fork(1, seed=0)
    ours, theirs = (
        each.task.feature(each.step(everywhere(each, [1] * 8 + [0] * 17)), "sizes")[
            each.candidates >= 0
        ]
        for each in (original, copies)
    )
    np.testing.assert_array_equal(ours[:, :4], theirs[:, :4])
    assert (ours[:, 4] != theirs[:, 4]).mean() > 0.9
    assert (original.users()["rate_bps"] != copies.users()["rate_bps"]).all()


def test_on_a_steady_link_a_download_that_fits_its_slots_exactly_takes_just_those():
    """Three users share 12.5 Mbit/s, so 6.25 Mbit take 15 slots."""
    settings = {"num_sbs": 1, "num_users": 3, "segment_size_spread": 0}
    simulator, arrivals = started(STREAMING, throughput_traces=STEADY_LINK, **settings), []
    for _ in range(45):
        seen = simulator.step(everywhere(simulator, [1] * 8 + [0] * 8 + [1] * 8 + [0]))
        arrivals.append((simulator.users()["arrived_level"] == 1).sum())
    assert arrivals == ([0] * 14 + [3]) * 3
    assert simulator.task.native_action_space.nvec[-1] == 1
    assert not simulator.task.feature(seen, "sinr").any()
    assert not info(simulator, "energy_j").any()


def test_a_buffer_based_client_scores_what_pensieve_published(shared):
    data, rates_mbps = shared / "streaming_data", np.array([0.3, 0.75, 1.2, 1.85, 2.85, 4.3])
    simulator = started(
        STREAMING,
        throughput_traces=load_throughput_traces(data / "norway_3g").scaled(0.95),
        segment_sizes=data / "envivio",
        level_bps=rates_mbps * 1e6,
        segment_s=4,
        buffer_s=64,
        patch_widths_deg=[],
        stagger=False,
        num_sbs=142,
        num_users=142,
        max_candidates=1,
        slots_per_period=10**4,
    )
    assert len(set(simulator.problem.state.links["trace_index"][0])) == 142
    actions, seen = everywhere(simulator, [1, 0, 0, 0]).copy(), simulator.observe()
    qoe, last_mbps, arrived = np.zeros(142), np.full(142, 0.3), np.zeros(142)
    while (counts := arrived < 47).any():
        buffer_s = np.round(64 * simulator.task.feature(seen, "buffer")[0, :, 0], 3)
        actions[0, :, 2] = ((buffer_s - 5) // 2).clip(0, 5)
        seen = simulator.step(actions)
        levels, stalled = simulator.outcome.arrived_level.ravel(), simulator.outcome.stalled.ravel()
        mbps = np.where(levels >= 0, rates_mbps[levels], last_mbps)
        qoe += counts * ((levels >= 0) * mbps - abs(mbps - last_mbps) - 4.3 * 0.1 * stalled)
        last_mbps, arrived = mbps, arrived + (levels >= 0)
    assert qoe.mean() / 47 == pytest.approx(0.639, rel=0.03)


def test_the_public_data_sets_play_as_they_are(shared):
    simulator = started(
        STREAMING,
        head_traces=shared / "head_traces/corbillon2017",
        throughput_traces=shared / "streaming_data/lumos_5g",
        segment_sizes=shared / "streaming_data/sabre360/movie360.json",
        stagger=False,
    )
    sizes = simulator.task.feature(simulator.observe(), "sizes")[0, 0, 0]
    expected_bits = simulator.config.segment_sizes.bits[1:6]
    np.testing.assert_allclose(sizes * simulator.config.nominal_bits, expected_bits, rtol=1e-6)
    assert played(simulator, 50).users()["coverage"].any()


def test_masks_leave_an_empty_place_one_choice():
    simulator = started(STREAMING, num_sbs=1, num_users=1, max_candidates=2)
    by_part = [[1] * size + [1] + [0] * (size - 1) for size in (4, 5, 6)]
    assert simulator.action_masks()[0, 0].tolist() == [*np.concatenate(by_part), 1, 1, 1]


def test_scores_divide_each_part_evenly():
    simulator = started(STREAMING, num_sbs=1, num_users=1, max_candidates=1, action_form="scores")
    simulator.step([[[0.4, -1, 1, 0]]])
    assert simulator.last_actions.tolist() == [[[2, 0, 5, 1]]]


def test_the_catalogues_entries_all_stream_and_differ():
    simulator, totals = started(STREAMING, 36, action_form="catalogue"), 0.0
    simulator.reset([0] * 36)
    for _ in range(400):
        simulator.step(np.arange(36).repeat(7).reshape(36, 7))
        totals += info(simulator, "qoe") * simulator.task.scoring.network_scale / 400
    assert simulator.action_masks().all()
    assert len(set(totals)) >= 30
    assert 0.3 < totals.min() < 1.5 < totals.max()
    with pytest.raises(vr_envs.InputError, match="from 0 to 35"):
        simulator.step(everywhere(simulator, 36))
    plain = started(
        STREAMING, throughput_traces=STEADY_LINK, patch_widths_deg=[], action_form="catalogue"
    )
    assert len(played(plain, 50, lambda each, _: everywhere(each, 5)).task.catalogue) == 6


def test_users_functions_see_the_slot_by_place():
    env = gym.make(
        STREAMING,
        reward=lambda batch: batch.qoe.sum(axis=2) - batch.infos["energy_j"],
        extra_observations=lambda batch: batch.buffer_s.max(axis=2, keepdims=True) / 10,
        extra_metrics=lambda batch: {"airtime": batch.airtime.sum(axis=2)},
    )
    env.reset(seed=0)
    observation, reward, _, _, infos = env.step(np.tile([1] * 8 + [0] * 17, 7))
    assert reward == pytest.approx(infos["qoe"] - infos["energy_j"])
    assert infos["airtime"] == pytest.approx(env.unwrapped.users()["airtime"].sum())
    assert observation[-1] == pytest.approx(
        env.unwrapped.simulator.outcome.buffer_s[0, -1].max() / 10
    )


def test_the_team_reward_gives_each_sbs_the_sum():
    simulator = played(started(STREAMING, 3, reward="team"), 40)
    assert (simulator.outcome.rewards == info(simulator, "qoe")[:, None]).all()
    np.testing.assert_array_equal(simulator.outcome.team_rewards, info(simulator, "qoe"))


def test_the_picture_shows_the_stalls_the_buffers_and_the_viewports():
    simulator = played(started(STREAMING, 2), 95)
    picture = simulator.problem.picture(1, simulator.last_actions[1])
    users = {name: values[1] for name, values in simulator.users().items()}
    assert [mark == MARKS["stalled"] for mark in picture.user_marks] == users["stalled"].tolist()
    assert all(count for _, count in picture.legend.values())
    heights = [sum(share for share, _ in column) for column in picture.stacks.columns]
    assert heights == pytest.approx(users["buffer_s"] / 10)
    for inset, player in zip(
        picture.insets.frames, simulator.problem.state.players[1], strict=False
    ):
        if len(inset.boxes) == 3:
            _, patch, view = inset.boxes
            columns = [
                set(np.arange(round(24 * b.width)) + round(24 * b.left)) for b in (patch, view)
            ]
            across = len({c % 24 for c in columns[0]} & {c % 24 for c in columns[1]}) / 8
            assert across * (1 - abs(patch.bottom - view.bottom) * 1.5) == pytest.approx(
                player.coverage
            )
    assert any(len(inset.boxes) == 3 for inset in picture.insets.frames)


@pytest.mark.parametrize(
    "settings",
    [
        {"num_sbs": 40, "num_users": 300, "level_bps": np.arange(1, 20) * 1e6},
        {"throughput_traces": STEADY_LINK, "num_sbs": 1, "num_users": 1, "level_bps": 1e6},
        {"buffer_s": 1000, "patch_widths_deg": [15, 360]},
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_unusual_networks_are_drawn(settings):
    env = gym.make(STREAMING, render_mode="rgb_array", **settings)
    env.reset(seed=0)
    played(env.unwrapped.simulator, 30)
    assert env.render().shape == (560, 896, 3)

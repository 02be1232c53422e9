import numpy as np
import pytest

from tests.reference import streaming as reference
from tests.vr_envs.problems.streaming.scenes import (
    EXACT_CASE,
    STREAMING,
    exact_actions,
    lively_actions,
    random_settings,
)
from tests.vr_envs.support import everywhere, info, random_actions, started
from vr_envs.problems.streaming.features import from_rate_units


def expected_features(net, sbs, user, slot):
    """Of one user, after a slot that the reference has played."""
    config, viewer = net.config, net.viewers[user]
    top, top_bits = max(len(config.level_bps) - 1, 1), config.nominal_bits[-1]
    utility = np.abs(config.utilities).max() or 1
    panorama, patch = viewer.panorama, viewer.patches.get(viewer.segment + 1)
    unplayed = np.repeat(viewer.levels, viewer.n)[viewer.position :]
    ahead = [level / top for level in viewer.levels[viewer.segment :]] + [-1, -1]
    slots_left = viewer.n - viewer.position % viewer.n
    levels = range(1 if config.segment_sizes is None else len(config.level_bps))

    def sizes(segment):
        return [viewer.size_bits(segment, level) / config.nominal_bits[level] for level in levels]

    def rate(bps):
        return np.log2(1 + bps / config.level_bps[0]) / 5

    features = {
        "present": 1,
        "user": user / 8192,
        "rate": rate(slot["rate_bps"]),
        "full_rate": rate(slot["rate_bps"]),
        "airtime": slot["airtime"],
        "throughput": rate(viewer.throughput_bps),
        "finished": slot["finished"],
        "buffer": viewer.buffer_s / config.buffer_s,
        "buffer_level": unplayed.mean() / top if len(unplayed) else 0,
        "until_next": slots_left / viewer.n,
        "can_panorama": panorama is not None or viewer.has_room(),
        "can_patch": patch is None or patch.left > 0,
        "panorama_left": panorama.left / top_bits if panorama else 0,
        "panorama_level": panorama.level / top if panorama else 0,
        "playing_level": ahead[0],
        "next_level": ahead[1],
        "last_level": viewer.levels[-1] / top,
        "patch_left": patch.left / top_bits if patch else 0,
        "patch_level": patch.level / top if patch else 0,
        "patch_width": len(patch.tiles) / 8 / 24 if patch else 0,
        "quality": np.mean(viewer.seen + [viewer.view()[0]] * slots_left) / utility,
        "last_quality": (viewer.last_mean or 0) / utility,
        "patch_sizes": sizes(viewer.segment + 1),
        "sizes": [sizes(len(viewer.levels) + each) for each in range(5)],
    }
    if config.has_radio:
        sinr = net.sinr(user, sbs, 1, [1] * config.num_sbs)
        features["sinr"] = np.log10(sinr) / 3
        features["full_rate"] = rate(reference.rate_bps(sinr, config.bandwidth_hz))
    return features


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_the_reference_on_the_same_draws(seed):
    rng = np.random.default_rng(seed)
    simulator = started(STREAMING, 2, seed, **random_settings(rng))
    net, task = reference.Network(simulator, 1), simulator.task
    for number in range(60):
        places = [[-1 if user is None else user for user in held] for held in net.places]
        assert simulator.candidates[1].tolist() == places
        actions = lively_actions(simulator, rng)
        users, infos = net.step(actions[1])
        seen = simulator.step(actions)[1]
        for name, values in simulator.users().items():
            tolerance = 300 if name == "received_bits" else 1e-4
            expected = np.array([user[name] for user in users], float)
            np.testing.assert_allclose(values[1], expected, 1e-3, tolerance, err_msg=name)
        expected = [[each[name] for name in task.info_names] for each in infos]
        np.testing.assert_allclose(simulator.outcome.sbs_infos[1], expected, 1e-3, 1e-4)
        if simulator.config.moving and simulator.deployment_changed[1]:
            net.refresh()
        assert not task.feature(seen, "sizes")[simulator.candidates[1] < 0].any()
        for sbs, place in np.argwhere(simulator.candidates[1] >= 0)[number % 7 :: 7]:
            user = simulator.candidates[1, sbs, place]
            for name, value in expected_features(net, sbs, user, users[user]).items():
                observed = task.feature(seen, name)[sbs, place]
                assert np.allclose(
                    np.ravel(observed), np.minimum(np.ravel(value), 5), 1e-3, 1e-4
                ), name


def test_the_known_case_gives_what_two_independent_models_give():
    simulator, totals = started(STREAMING, **EXACT_CASE), 0.0
    for slot in range(300):
        simulator.step(exact_actions(slot))
        totals += simulator.outcome.infos[0, :4].astype(float)
    assert simulator.task.info_names[:4] == ("qoe", "qoe_quality", "qoe_stalls", "qoe_switching")
    assert totals == pytest.approx([157.9, 348.9, -10.0, -181.0], abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_bits_sent_equal_bits_played_buffered_and_dropped(seed):
    """Segments have their nominal sizes, so that what was played can be counted from outside."""
    simulator = started(STREAMING, 1, seed, segment_size_spread=0, stagger=False)
    rng, sizes_bits = np.random.default_rng(seed), simulator.config.nominal_bits
    players, segments = simulator.problem.state.players[0], simulator.problem.state.segments[0]
    sent, played, dropped = 35 * sizes_bits[0], 0.0, 0.0  # each user is given its first segment

    def shown_bits():
        return sizes_bits[players["shown_patch"]["level"]] * players["shown_patch"]["width"] / 36

    for _ in range(300):
        patch_bits = shown_bits()
        simulator.step(lively_actions(simulator, rng))
        levels = simulator.users()["level"][0]
        played += ((sizes_bits[levels] + patch_bits) / 10)[levels >= 0].sum()
        sent += float(info(simulator, "sent_bits")[0])
        dropped += float(info(simulator, "dropped_bits")[0])
    buffered = (shown_bits() * (1 - players["slot"] / 10)).sum()
    for player, ring in zip(players, segments, strict=True):
        levels = ring["level"][np.arange(player.segment, player.arrived) % len(ring)]
        buffered += np.repeat(sizes_bits[levels] / 10, 10)[player.slot :].sum()
        buffered += player.patch.size_bits - player.patch.left_bits
        if player.panorama.left_bits:
            buffered += player.panorama.size_bits - player.panorama.left_bits
    assert min(played, buffered, dropped) > 0.01 * sent
    assert played + buffered + dropped == pytest.approx(sent, rel=1e-5)


def test_no_policy_changes_the_channels_the_sizes_or_where_a_head_points_in_the_video():
    rng, runs = np.random.default_rng(0), []
    for policy in (lively_actions, random_actions):
        simulator, gains, by_position = started(STREAMING, 1, 3), [], {}
        players, poses = simulator.problem.state.players[0], simulator.problem.video.poses
        for _ in range(200):
            simulator.step(policy(simulator, rng))
            gains.append(
                (simulator.deployment.mean_gains.tobytes(), simulator.candidates.tobytes())
            )
            for user, player in enumerate(players):
                size = simulator.problem.state.segments[0, user, player.segment % 16].factor
                by_position[user, player.segment, player.slot] = poses[player.pose].item(), size
        runs.append((gains, by_position))
    (gains, first), (other_gains, second) = runs
    assert gains == other_gains
    assert len(set(gains)) == 21
    assert 1000 < len(first.keys() & second.keys()) < len(first)
    assert all(first[position] == second[position] for position in first.keys() & second.keys())


def test_a_lone_user_gets_the_attenuated_shannon_rate_of_its_antennas():
    snrs = np.array([0.049, 0.051, 1.5, 499, 5000])
    for snr, bits_per_hertz in zip(snrs, np.log2([1, 1.102, 4, 999, 1001]), strict=True):
        gains = [[snr / 10**12.2]]
        simulator = started(STREAMING, mean_gains=gains, walking_speed_mps=0, sbs_antennas=2)
        seen = simulator.step(everywhere(simulator, [1] * 8 + [0] * 17))
        rate_bps = 0.6 * 40e6 * bits_per_hertz
        assert simulator.users()["rate_bps"][0, 0] == pytest.approx(rate_bps, rel=1e-5)
        observed = simulator.task.feature(seen, "rate")[0, 0, 0]
        assert from_rate_units(observed, 3.125e6) == pytest.approx(rate_bps, rel=1e-4)
        assert info(simulator, "energy_j")[0] == pytest.approx(0.19953, rel=1e-4)

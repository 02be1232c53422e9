import math

import numpy as np
import pytest
from scipy.stats import norm

from tests.reference import streaming as reference
from tests.vr_envs.problems.streaming.scenes import STREAMING, lively_actions
from tests.vr_envs.support import everywhere, info, started


def test_the_default_network_has_the_stated_sinrs_and_handovers():
    simulator, handovers = started(STREAMING, 100), 0.0
    for _ in range(301):
        seen = simulator.step(everywhere(simulator, 0))
        handovers += info(simulator, "handovers").mean()
    sinrs_db = 30 * simulator.task.feature(seen, "sinr")[simulator.candidates >= 0]
    assert np.percentile(sinrs_db, [5, 50, 95]) == pytest.approx([-2, 10, 33], abs=1)
    assert 2 * handovers / 35 == pytest.approx(6, abs=0.5)


def test_shadowing_and_sight_fade_with_the_distance_walked():
    """Half of the users walk 13 m in all, and half stand."""
    tracks = [(t, user, 20.0 * user, 1.3 * t * (user % 2)) for t in (0, 10) for user in range(8)]
    simulator = started(STREAMING, 300, user_tracks=tracks)
    draws = simulator.deployment.link_draws

    def normals():
        return np.stack((norm.ppf(draws[..., 0].clip(1e-7, 1 - 1e-7)), draws[..., 1]))

    before = normals()
    for _ in range(100):
        simulator.step(everywhere(simulator, 0))
    for first, last, distance_m in zip(before, normals(), (50, 13), strict=True):
        np.testing.assert_allclose(norm.cdf(last[:, ::2]), norm.cdf(first[:, ::2]), atol=1e-5)
        first, last = first[:, 1::2], last[:, 1::2]
        assert np.mean(first * last) / first.var() == pytest.approx(
            math.exp(-13 / distance_m), abs=0.03
        )
        assert (last.mean(), last.std()) == pytest.approx((0, 1), abs=0.03)
        assert abs(np.mean(last[..., 0] * last[..., 1])) < 0.08


def test_a_user_stays_until_another_sbs_is_3_db_stronger_and_takes_its_buffer_along():
    simulator = started(
        STREAMING,
        sbs_positions=[(0, 0), (100, 0)],
        user_tracks=[(0, 0, 40.5, 0), (40, 0, 80.5, 0)],
        path_loss="power-law",
        path_loss_exponent=2,
    )
    while simulator.candidates[0, 0, 0] == 0:
        seen = simulator.step(everywhere(simulator, [1] * 8 + [0] * 17))
    assert simulator.deployment.user_positions[0, 0, 0] == 59.5  # (58.6 / 41.4)² is 2
    assert simulator.candidates[0, :, 0].tolist() == [-1, 0]
    assert simulator.task.feature(seen, "buffer")[0, 1, 0] > 0.89
    simulator.step(everywhere(simulator, 0))
    assert simulator.outcome.sbs_infos[0, :, -1].tolist() == [0, 1]
    assert simulator.outcome.buffer_s[0, 0, 0] == 0


@pytest.mark.parametrize("settings", [{}, {"num_sbs": 3, "max_candidates": 13, "sbs_antennas": 2}])
def test_relief_and_harm_are_the_airtime_that_less_power_would_save_other_cells(settings):
    simulator, rng = started(STREAMING, **settings), np.random.default_rng(0)
    net, num_sbs = reference.Network(simulator, 0), simulator.config.num_sbs
    seen = simulator.step(lively_actions(simulator, rng))[0]
    airtimes = simulator.users()["airtime"][0]

    def saved(source, power, weight):
        total, lower = 0.0, np.where(np.arange(num_sbs) == source, power, 1)
        for sbs, held in enumerate(net.places):
            users = [user for user in held if user is not None and sbs != source]
            for user in users:
                before, after = (net.rate_bps(user, sbs, 1, p) for p in ([1] * num_sbs, lower))
                total += weight(user, users) * (1 - before / after if after else 0)
        return total

    for sbs in range(num_sbs):
        relief = [saved(sbs, power, lambda _, users: 1 / len(users)) for power in (0.1, 0.01, 0)]
        harm = saved(sbs, 1 - 1e-6, lambda user, _: airtimes[user]) / 1e-6
        assert simulator.task.feature(seen, "relief")[sbs] == pytest.approx(relief, abs=1e-3)
        assert simulator.task.feature(seen, "harm")[sbs] == pytest.approx(harm, abs=1e-3)
        assert simulator.task.feature(seen, "power")[sbs] == simulator.last_actions[0, sbs, -1] / 2


def test_the_trend_is_the_sinr_less_its_running_mean_wherever_the_user_is():
    simulator = started(STREAMING, num_periods=9, slots_per_period=13)

    def by_user(name):
        values = simulator.task.feature(simulator.observe(), name).ravel()
        return values[np.argsort(simulator.candidates.ravel())[-35:]]

    mean = by_user("sinr")
    for slot in range(1, 100):
        simulator.step(everywhere(simulator, 0))
        if slot % 10 == 0:
            mean += (1 - math.exp(-0.1)) * (by_user("sinr") - mean)
        np.testing.assert_allclose(by_user("sinr_trend"), by_user("sinr") - mean, atol=1e-4)

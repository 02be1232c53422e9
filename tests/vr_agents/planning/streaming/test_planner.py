from itertools import product

import numpy as np
import pytest

import vr_envs
from tests.vr_envs.support import started
from vr_agents import make_agent, record_episode
from vr_agents.planning.streaming.coverage import Coverages
from vr_agents.planning.streaming.powers import SILENT, Air, choose_powers, share_fairly
from vr_envs.errors import InputError

ENV = "VRStreaming-v0"


def rates_bps(air, levels):
    powers = np.array([1, 0.1, 0.01, 0])[list(levels)]
    heard = air.link_snrs * powers[None, :, None]
    signal = np.einsum("iik->ik", heard)
    sinr = signal / (1 + heard.sum(axis=1) - signal)
    return np.where(sinr < 0.1, 0, 0.6 * 40e6 * np.log2(1 + np.minimum(sinr, 1000)))


def air_of(link_snrs):
    cells, _, places = link_snrs.shape
    config = vr_envs.make_config(ENV, num_sbs=cells, num_users=cells, max_candidates=places)
    air = Air.allocate(config)
    air.link_snrs[:] = link_snrs
    return air


def test_no_sbs_gains_by_another_power_and_the_best_of_all_is_near():
    rng, shares = np.random.default_rng(0), []
    for _ in range(30):
        air = air_of(10 ** rng.uniform(0, 3, (4, 4, 2)) * (1 + 20 * np.eye(4))[..., None])
        air.worths[:], air.bits[:] = rng.uniform(0.2, 1, (4, 2)), np.inf
        choose_powers(air, 10)
        worths = {
            levels: (air.worths * rates_bps(air, levels)).max(axis=1).sum()
            for levels in product(range(SILENT + 1), repeat=4)
        }
        chosen = worths[tuple(air.levels)]
        neighbours = (
            worth for levels, worth in worths.items() if (air.levels != levels).sum() == 1
        )
        assert chosen > max(neighbours) * (1 - 1e-4)
        shares.append(chosen / max(worths.values()))
    assert np.mean(shares) > 0.96


def test_cells_that_drown_each_other_take_turns():
    air = air_of(np.full((2, 2, 1), 1e3))
    throughputs_bps, served_bps = np.zeros((2, 2))
    share_fairly(air, np.array([[0], [1]], np.int32), 2, throughputs_bps, served_bps)
    alone_bps = 0.6 * 40e6 * np.log2(1001)
    np.testing.assert_allclose(served_bps, alone_bps, rtol=1e-4)
    np.testing.assert_allclose(throughputs_bps, alone_bps / 2, rtol=1e-4)


def test_expected_coverage_is_what_patches_then_have():
    simulator, covered = started(ENV, num_envs=8, bandwidth_hz=1e10), []
    coverages = Coverages.allocate(10, 4)
    coverages.measure(simulator.problem.video)
    expected, players = [], simulator.problem.state.players
    for slot in range(300):
        seen = simulator.observe()
        due = np.round(10 * simulator.task.feature(seen, "until_next")) == 3
        actions = np.zeros(simulator.action_shape, int)
        actions[..., :8], actions[..., 8:16] = 1, 2 * due
        speeds_dps = 60 * simulator.task.feature(seen, "head_speed")[due]
        speeds = np.searchsorted([2.5, 6.5, 12.5, 25.5, 50.5, 100.5], speeds_dps)
        expected.extend(coverages.means[speeds, 2, 1])
        simulator.step(actions)
        covered.extend(players["coverage"][(players["shown_patch"]["width"] > 0) & (slot > 20)])
    assert np.mean(covered) == pytest.approx(np.mean(expected), abs=0.01)
    assert (np.diff(coverages.means, axis=2) > 0).all()


def test_coordination_beats_the_best_rule_on_less_energy():
    settings = {"slots_per_period": 300}
    greedy, planner = (
        record_episode(name, ENV, settings=settings) for name in ("greedy", "planner")
    )
    alone = record_episode("planner", ENV, settings=settings, hyperparameters={"sweeps": 0})
    assert planner.score > max(greedy.score, alone.score) + 0.2
    assert planner.infos["energy_j"].sum() < 0.7 * greedy.infos["energy_j"].sum()
    assert not alone.actions[..., -1].any()


def test_its_actions_do_not_depend_on_a_forks_draws():
    simulator, actions = started(ENV), []
    for seed in range(2):
        planner = make_agent("planner", simulator.task, 0)
        with pytest.raises(InputError, match="inspect"):
            planner.act(simulator.observe()[0], False)
        planner.inspect(simulator.fork(1, seed))
        actions.append(planner.act(simulator.observe()[0], False))
    np.testing.assert_array_equal(*actions)

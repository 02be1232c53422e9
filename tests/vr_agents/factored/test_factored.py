from copy import deepcopy

import numpy as np
import pytest

from tests.vr_agents.planning.measuring import (
    DYNAMIC,
    EVERY_SHAPE,
    MOBILE,
    A,
    B,
    mean_score,
    network,
    planned,
    played,
    values,
)
from vr_agents import check_agent, make_agent
from vr_agents.loops.playing import play
from vr_envs.errors import InputError


def _trained(simulator, slots, **hyperparameters):
    agent = make_agent("factored", simulator.task, 0, **hyperparameters)
    played(simulator, agent, slots)
    return agent


@pytest.mark.parametrize(("env", "settings"), EVERY_SHAPE)
def test_it_plays_every_shape_of_network(env, settings):
    check_agent("factored", env, settings=settings)


@pytest.mark.parametrize("env", [A, B])
def test_within_150_slots_it_is_near_the_planner_and_above_greedy(env):
    rows = []
    for seed in range(4):
        simulator = network(env, seed)
        greedy = make_agent("greedy", simulator.task, 0).act(simulator.observe()[0], False)
        actions = [greedy, _trained(simulator, 150).team.plan, planned(simulator, effort=0.2)]
        rows.append(values(simulator, actions, 10_000))
    greedy, factored, planner = np.mean(rows, axis=0)
    assert factored > max(greedy, 0.97 * planner)


@pytest.mark.parametrize("env", [MOBILE, DYNAMIC])
def test_it_beats_greedy_where_things_move(env):
    assert mean_score(env, "factored", 900, 2) > mean_score(env, "greedy", 900, 2)


def test_it_learns_of_a_weak_uplink_that_its_prior_leaves_out():
    weak = {"tracking_bps": 5e6}
    learning, frozen = (
        mean_score(B, "factored", 800, 2, weak, learning=each) for each in (True, False)
    )
    assert learning > 1.05 * frozen


def test_it_learns_how_loud_the_users_are_that_it_cannot_see():
    errors = []
    for seed in range(3):
        simulator = network(A, seed, max_candidates=3, slots_per_period=2000)
        team = _trained(simulator, 1000).team
        fresh = type(team.estimates)(simulator.task, team.settings)
        fresh.observe(simulator.observe()[0])
        true = simulator.deployment.mean_gains[0].T * simulator.config.user_snr
        talkers = team.talkers[team.talkers >= 0]
        errors.append(
            [
                np.abs(
                    np.log(
                        each.uplink_snrs(team.users)[:, talkers].sum(1) / true[:, talkers].sum(1)
                    )
                )
                for each in (team.estimates, fresh)
            ]
        )
    learned, prior = np.mean(errors, axis=(0, 2))
    assert learned < prior


@pytest.mark.parametrize("env", [A, B])
def test_without_broadcasts_an_sbs_depends_on_no_other(env):
    class Misinformed:
        """Garbles all that SBSs 1 and up see and meet."""

        def __init__(self, agent):
            self.agent = agent

        def act(self, observations, explore):
            honest = twin.act(observations, explore)
            garbled = self.agent.act(
                np.concatenate([observations[:1], observations[:0:-1]]), explore
            )
            assert garbled[0].tolist() == honest[0].tolist()
            assert garbled[1:].tolist() != honest[1:].tolist()
            return honest

        def learn(self, step):
            twin.learn(step)
            parts_s = np.concatenate([step.delay_parts_s[:1], 3 * step.delay_parts_s[1:]])
            self.agent.learn(step._replace(outcome=step.outcome | {"delay_parts_s": parts_s}))

    simulator = network(env)
    twin, other = (make_agent("factored", simulator.task, 0, prices=False) for _ in range(2))
    play(Misinformed(other), simulator, simulator.observe(), 60)


@pytest.mark.parametrize("env", [A, B, MOBILE, DYNAMIC])
def test_a_loaded_agent_goes_on_as_the_saved_one(env, tmp_path):
    simulator = network(env)
    saved = _trained(simulator, 100, prior_slots=30)
    saved.save(tmp_path / "agent")
    loaded = make_agent("factored", simulator.task, 5)
    loaded.load(tmp_path / "agent")
    theirs = played(deepcopy(simulator), loaded, 100)
    assert loaded.slot == 200
    np.testing.assert_equal(played(simulator, saved, 100), theirs)


def test_a_file_for_another_network_is_refused(tmp_path):
    _trained(network(A), 5).save(tmp_path / "agent")
    with pytest.raises(InputError, match="num_users=25"):
        make_agent("factored", network(A, num_users=30).task, 0).load(tmp_path / "agent")


def test_a_new_deployment_wipes_what_it_knew_of_users():
    agent = _trained(network(A), 50)
    assert agent.team.estimates.corrections.any()
    agent.reset()
    agent.act(network(A, seed=1).observe()[0], False)
    assert not agent.team.estimates.corrections.any()

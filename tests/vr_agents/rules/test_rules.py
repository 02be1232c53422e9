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
)
from vr_agents import check_agent, make_agent
from vr_agents.loops.playing import play
from vr_envs.errors import InputError

ONE_CELL = {
    "sbs_positions": [[0, 0]],
    "user_positions": [[50, 0], [0, 100], [-150, 0], [0, -200], [250, 0]],
}


@pytest.mark.parametrize(("env", "settings"), EVERY_SHAPE)
@pytest.mark.parametrize(
    "rule", ["random", "greedy", "round-robin", "max-sinr", "proportional-fair"]
)
def test_rules_play_every_shape_of_network(rule, env, settings):
    check_agent(rule, env, settings=settings)


@pytest.mark.parametrize("form", ["native", "catalogue", "scores"])
def test_random_covers_its_action_space(form):
    simulator = network(A, action_form=form)
    agent = make_agent("random", simulator.task, 0)
    actions = np.concatenate([agent.act(simulator.observe()[0], True) for _ in range(200)])
    ends = {"native": (0, 7), "catalogue": (0, 30), "scores": (-1, 1)}[form]
    assert (actions.min(), actions.max()) == pytest.approx(ends, abs=0.01)


@pytest.mark.parametrize("env", [A, B, MOBILE, DYNAMIC])
def test_greedy_beats_random_and_serving_one_user(env):
    greedy, random, one = (
        mean_score(env, each, 300, 3) for each in ("greedy", "random", "max-sinr")
    )
    assert greedy > 1.5 * random
    assert greedy > 1.2 * one


def test_max_sinr_gives_every_block_to_the_best_user():
    simulator = network(A, **ONE_CELL)
    agent = make_agent("max-sinr", simulator.task, 0)
    assert not agent.act(simulator.observe()[0], False).any()


def _turns(rule, env=A, slots=500, **hyperparameters):
    """How often each user is served, with no call of `learn`."""
    simulator, served = network(env, **ONE_CELL), []
    simulator.after_step = lambda played: served.append(played.users()["served"][0].copy())
    agent = make_agent(rule, simulator.task, 0, **hyperparameters)
    play(agent, simulator, simulator.observe(), slots, learning=False)
    return np.sum(served, axis=0)


@pytest.mark.parametrize("env", [A, B, MOBILE])
def test_round_robin_gives_equal_turns(env):
    assert _turns("round-robin", env, users_per_slot=2).tolist() == [200] * 5


def test_proportional_fair_shares_steady_channels_equally():
    assert _turns("proportional-fair", users_per_slot=1) == pytest.approx(100, abs=3)


def test_proportional_fair_gives_ties_to_the_stronger_whatever_the_rounding():
    simulator = network(A, **ONE_CELL)

    def schedule(nudge):
        agent = make_agent("proportional-fair", simulator.task, 0, users_per_slot=3)
        observations = simulator.observe()[0]
        simulator.task.feature(observations, "sinr")[:] += nudge
        return [agent.act(observations, False).tolist() for _ in range(20)]

    assert all(schedule(nudge) == schedule(0) for nudge in np.arange(1, 20) * 1e-6)


def test_a_headroom_that_would_be_ignored_is_refused():
    with pytest.raises(InputError, match="headroom has no effect"):
        make_agent("max-sinr", network(A).task, 0, headroom=2)


@pytest.mark.parametrize(("rule", "kept"), [("lru", [1, 2]), ("lfu", [0, 2])])
def test_eviction_keeps_the_recent_or_the_frequent(rule, kept):
    simulator = network(DYNAMIC, sbs_positions=[[0, 0]], user_positions=[[9, 0]], cache_bits=25e6)
    task = simulator.task
    agent = make_agent(rule, task, 0)
    for content in (0, 0, 0, 1, 2):
        observations = simulator.observe()[0]
        task.feature(observations, "requested")[0, content] = 0.25
        action = agent.act(observations, False)
    assert np.flatnonzero(action[0, 8:]).tolist() == kept


def test_lfu_finds_the_favourites_where_requests_are_not_observed():
    assert mean_score(B, "lfu", 400, 2) > 0.97 * mean_score(B, "greedy", 400, 2)


@pytest.mark.parametrize("rule", ["lru", "lfu"])
@pytest.mark.parametrize(
    ("env", "settings"), [(A, {}), (B, {"action_mode": "format"}), (B, {"random_cache": True})]
)
def test_eviction_is_refused_without_a_cache_to_choose(rule, env, settings):
    with pytest.raises(InputError, match=r"cache|only for UAVCaching"):
        make_agent(rule, network(env, **settings).task, 0)


@pytest.mark.parametrize("env", [A, B])
@pytest.mark.parametrize("faster", [{"frame_rate_hz": 240}, {"deadline_s": 0.08}])
def test_a_deadline_of_several_slots_makes_greedy_take_on_no_more_users(env, faster):
    def loads(**settings):
        simulator = network(env, **settings)
        agent = make_agent("greedy", simulator.task, 0)
        agent.act(simulator.observe()[0], False)
        return agent.loads.tolist()

    assert loads(**faster) == loads()

"""A new problem needs nothing outside its own code."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import vr_envs
from tests import toy_problem
from tests.toy_problem import CAPACITY, SERVICE, WAITING_COST
from tests.vr_envs.support import started
from vr_envs.physics.randomness import batch_draws

SLOTS = 30


@pytest.fixture(scope="module")
def toy():
    with toy_problem.registered() as env_id:
        yield env_id


@pytest.fixture(scope="module")
def episode(toy):
    """Actions, and each SBS's rewards as worked out here from the problem's draws."""
    simulator = started(toy, seed=3)
    actions = (
        np.random.default_rng(0).random((SLOTS, 2, 3)) < np.linspace(0, 1, SLOTS)[:, None, None]
    )
    queues, rewards, sbs = np.zeros((2, 5)), [], np.arange(2)[:, None]
    for action in actions:
        users = simulator.candidates[0].copy()
        arrivals = simulator.problem.draws([0], toy_problem.ARRIVALS, 5)[0]
        waiting = np.minimum(queues[sbs, users] + arrivals[users], CAPACITY)
        work = np.minimum(waiting, SERVICE * action)
        queues[sbs, users] = waiting - work
        rewards.append((work - WAITING_COST * (waiting - work)).sum(axis=1))
        simulator.step([action])
    assert np.min(np.sum(rewards, axis=1)) < 0 < np.max(rewards)
    return actions.astype(int), np.array(rewards)


def close_to(expected):
    return pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("reward", ["own", "team"])
def test_one_controller_earns_the_networks_score(toy, episode, reward):
    env, vector = gym.make(toy, reward=reward), gym.make_vec(toy, 2, num_threads=2, reward=reward)
    env.reset(seed=3)
    vector.reset(seed=2)
    for action, rewards in zip(*episode, strict=True):
        _, earned, _, _, info = env.step(action.ravel())
        assert earned == info["profit"] == close_to(rewards.sum())
        assert env.unwrapped.users()["profit"].sum() == close_to(rewards.sum())
        assert vector.step([action.ravel()] * 2)[1][1] == earned


def test_each_sbs_earns_its_share(toy, episode):
    parallel, batch = vr_envs.parallel_env(toy), vr_envs.batch_env(toy)
    turns = vr_envs.aec_env(toy)
    for view in (parallel, batch, turns):
        view.reset(seed=3)
    for action, rewards in zip(*episode, strict=True):
        earned = parallel.step(dict(zip(parallel.agents, action, strict=True)))[1]
        for own in action:
            turns.step(own)
        assert earned == turns.rewards
        assert list(earned.values()) == batch.step([action])[1][0].tolist() == close_to(rewards)


@pytest.mark.parametrize("control", ["central", "shared"])
def test_sb3_gets_the_same_rewards(toy, episode, control):
    from vr_envs.views.sb3 import sb3_env

    env = sb3_env(toy, control=control)
    env.seed(3)
    env.reset()
    for action, rewards in zip(*episode, strict=True):
        earned = env.step(action.reshape(env.num_envs, -1))[1]
        assert earned == close_to(rewards.reshape(env.num_envs, -1).sum(axis=1))


def test_a_refresh_keeps_the_state_and_the_lasting_features_with_their_users(toy):
    simulator, moves = started(toy, seed=3), 0
    feature, outcome = simulator.task.feature, simulator.outcome
    for _ in range(SLOTS):
        seen = simulator.step(np.ones((1, 2, 3), int))[0]
        work = outcome.profit[0] + WAITING_COST * outcome.backlog[0]
        for sbs, place in np.ndindex(2, 3):
            user = simulator.candidates[0, sbs, place]
            was_here = outcome.user_ids[0, sbs] == user
            moves += was_here.any() and not was_here[place]
            assert feature(seen, "work")[sbs, place] == close_to(work[sbs, was_here].sum())
            assert (
                feature(seen, "queue")[sbs, place] == simulator.problem.state.queues[0, sbs, user]
            )
    assert moves


def test_a_reset_empties_the_state(toy):
    simulator = started(toy, seed=3)
    first = simulator.observe()
    simulator.step(np.eye(2, 3, dtype=int)[None])
    np.testing.assert_array_equal(simulator.reset([3]), first)
    assert not simulator.problem.state.queues.any()


@pytest.mark.parametrize(("form", "action"), [("catalogue", 2), ("scores", [0.1, 1.0, -0.1])])
def test_the_other_action_forms_work(toy, form, action):
    other, native = started(toy, action_form=form), started(toy)
    np.testing.assert_array_equal(other.step([[action] * 2]), native.step([[[1, 1, 0]] * 2]))


def test_hooks_see_the_problems_own_arrays(toy):
    env = gym.make(toy, reward=lambda batch: -batch.backlog.sum(axis=-1))
    env.reset(seed=0)
    reward = env.step(np.zeros(6, int))[1]
    assert reward == close_to(-env.unwrapped.users()["backlog"].sum())
    assert reward < 0


def test_it_passes_gymnasiums_checks_with_its_picture_and_pickles(toy):
    env = gym.make(toy, render_mode="rgb_array").unwrapped
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    frames = [env.step(np.zeros(6, int)) and env.render() for _ in range(2)]
    assert not np.array_equal(*frames)
    assert env.state() in env.state_space
    assert env.action_masks().all()
    twin = pickle.loads(pickle.dumps(env))
    assert twin.step(np.ones(6, int))[1] == env.step(np.ones(6, int))[1]


def test_no_two_purposes_or_slots_share_their_draws():
    keys, slots = np.full(40, 7, np.uint64), np.arange(40)
    draws = np.concatenate([batch_draws(keys, slots, purpose, 3) for purpose in range(70)])
    assert len(np.unique(draws, axis=0)) == 40 * 70

import pickle
from dataclasses import dataclass

import gymnasium as gym
import numpy as np
import pytest

import vr_envs
from tests.vr_envs.support import FRAME_ENVS, everywhere, info, started
from vr_envs import InputError

A = "VRCorrelation-v0"


def late_penalty(batch):
    return batch.on_time.sum(axis=2) - 0.5 * (batch.served & ~batch.on_time).sum(axis=2)


def clock(batch):
    return np.broadcast_to(batch.slots[:, None, None] / 1000, (*batch.candidates.shape[:2], 1))


def lateness(batch):
    return {"late": (batch.served & ~batch.on_time).sum(axis=2), "slot": batch.slots}


OWN = {"reward": late_penalty, "extra_observations": clock, "extra_metrics": lateness}


@pytest.mark.parametrize("env_id", FRAME_ENVS)
def test_users_functions_reach_every_view_and_leave_the_score_alone(env_id):
    plain, central = gym.make(env_id), gym.make(env_id, **OWN)
    parallel, batch = vr_envs.parallel_env(env_id, **OWN), vr_envs.batch_env(env_id, 2, **OWN)
    for env in (plain, central, parallel, batch):
        env.reset(seed=1)
    central = pickle.loads(pickle.dumps(central))
    plain.action_space.seed(0)
    for slot in range(1, 20):
        action = plain.action_space.sample()
        by_sbs = action.reshape(5, -1)
        score = plain.step(action)[1]
        observation, reward, _, _, infos = central.step(action)
        _, rewards, _, _, sbs_infos = parallel.step(dict(zip(parallel.agents, by_sbs, strict=True)))
        batch_rewards = batch.step([by_sbs, by_sbs])[1]
        assert infos["on_time"] == score
        assert (
            infos["late"] == infos["served"] - score == sum(i["late"] for i in sbs_infos.values())
        )
        assert (
            reward == score - 0.5 * infos["late"] == sum(rewards.values()) == batch_rewards[0].sum()
        )
        assert observation[-1] == pytest.approx(slot / 1000)
        assert infos["slot"] == sbs_infos["sbs_2"]["slot"] == slot


def test_the_team_reward_gives_each_sbs_the_sum_and_one_controller_no_more():
    simulator = started(A, 3, reward="team")
    simulator.step(everywhere(simulator, 0))
    assert (simulator.outcome.rewards == info(simulator, "on_time")[:, None]).all()
    np.testing.assert_array_equal(simulator.outcome.team_rewards, info(simulator, "on_time"))


def test_the_fair_reward_prefers_taking_turns_and_shows_each_users_success():
    def play(turns):
        simulator = started(
            A, reward="fair", sbs_positions=[(0, 0)], user_positions=[(20, 0), (0, 30)]
        )
        for slot in range(1000):
            seen = simulator.step(everywhere(simulator, slot % turns))
        return simulator.outcome.team_rewards[0], simulator.task.feature(seen, "success")[0, 0, :2]

    (favouring, favoured), (sharing, shared) = play(1), play(2)
    assert favouring == pytest.approx(0.1 / 1.1, rel=0.02)
    assert sharing == pytest.approx(0.1 / 0.6, rel=0.02)
    np.testing.assert_allclose([favoured, shared], [[1, 0], [0.5, 0.5]], atol=0.01)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"reward": lambda batch: batch.slots}, r"reward should return the shape \(1, 5\)"),
        ({"reward": lambda batch: np.full((1, 5), np.nan)}, "reward returned NaN"),
        ({"extra_observations": lambda batch: batch.candidates * 9.0}, "within ±5"),
        ({"extra_metrics": lambda batch: {"served": batch.slots}}, "cannot be named 'served'"),
        ({"path_loss": lambda distance_m: distance_m**-3}, "losses in dB"),
        ({"user_layout": lambda count, radius_m, rng: np.zeros((2, count))}, "user_layout should"),
        ({"request_model": lambda users, contents, rng: np.ones((users, contents))}, "sum to 1"),
    ],
)
def test_a_function_that_returns_the_wrong_thing_is_named(settings, words):
    with pytest.raises(InputError, match=words):
        started(A, **settings).step(np.zeros((1, 5, 10), int))


def test_users_functions_cannot_change_the_simulation():
    def meddle(batch):
        batch.mean_gains[:] = 1

    with pytest.raises(ValueError, match="read-only"):
        started(A, reward=meddle).step(np.zeros((1, 5, 10), int))


def test_a_function_may_be_an_object_with_parameters():
    @dataclass
    class Slope:
        exponent: float

        def __call__(self, distance_m):
            return 10 * self.exponent * np.log10(np.maximum(distance_m, 10))

    own, built_in = started(A, path_loss=Slope(3.67)), started(A)
    np.testing.assert_allclose(own.deployment.mean_gains, built_in.deployment.mean_gains, rtol=1e-6)

import pickle

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.test.state_test import state_test

import vr_envs
from tests.vr_envs.support import FRAME_ENVS
from vr_envs import InputError

pytestmark = [
    pytest.mark.parametrize("env_id", vr_envs.ENVIRONMENTS),
    # PettingZoo says this of every MultiDiscrete space.
    pytest.mark.filterwarnings("error", "ignore:Action space for each agent probably should be"),
]
SMALL = {"num_sbs": 3, "num_users": 20, "max_candidates": 7, "slots_per_period": 40}


@pytest.mark.parametrize("action_form", ["native", "catalogue", "scores"])
def test_pettingzoos_own_tests_pass(env_id, action_form):
    def make(kind):
        return pettingzoo.make(kind, env_id, action_form=action_form, **SMALL)

    api_test(make("aec"), num_cycles=50)
    parallel_api_test(make("parallel"), num_cycles=50)
    seed_test(lambda: make("aec"), num_cycles=50)
    parallel_seed_test(lambda: make("parallel"), num_cycles=50)
    state_test(make("aec"), make("parallel"), num_cycles=5)


def test_the_three_views_play_the_same_episode_even_after_pickling(env_id):
    views = (
        gym.make(env_id, **SMALL),
        vr_envs.parallel_env(env_id, **SMALL),
        vr_envs.aec_env(env_id, **SMALL),
    )
    for env in views:
        env.reset(seed=2)
    central, parallel, aec = pickle.loads(pickle.dumps(views))
    while parallel.agents:
        actions = {name: parallel.action_space(name).sample() for name in parallel.agents}
        observation, reward, _, _, info = central.step(np.concatenate(list(actions.values())))
        observations, rewards, _, _, infos = parallel.step(actions)
        for action in actions.values():
            aec.step(action)
        np.testing.assert_array_equal(observation, np.concatenate(list(observations.values())))
        np.testing.assert_array_equal(aec.observe("sbs_1"), observations["sbs_1"])
        assert rewards == aec.rewards
        assert reward == pytest.approx(sum(rewards.values()), abs=1e-4)
        if env_id not in FRAME_ENVS:
            continue
        assert info["served"] == sum(each["served"] for each in infos.values())
        waited_s = sum(each["served"] * each["uplink_delay_s"] for each in infos.values())
        assert info["served"] * info["uplink_delay_s"] == pytest.approx(waited_s, rel=1e-5)


def test_a_missing_or_unknown_sbs_is_named(env_id):
    env = vr_envs.parallel_env(env_id, **SMALL)
    env.reset(seed=0)
    action = env.action_space("sbs_0").sample()
    with pytest.raises(InputError, match="no action for sbs_2"):
        env.step({"sbs_0": action, "sbs_1": action})
    with pytest.raises(InputError, match="'sbs_7' is not an agent"):
        env.step(dict.fromkeys([*env.agents, "sbs_7"], action))
    assert env.simulator.slots[0] == 0


def test_a_wrong_turn_is_refused_at_once_and_can_be_taken_again(env_id):
    env = vr_envs.aec_env(env_id, **SMALL)
    env.reset(seed=0)
    action = env.action_space("sbs_0").sample()
    with pytest.raises(InputError, match="sbs_0"):
        env.step(action + 99)
    for _ in range(3):
        env.step(action)
    assert env.unwrapped.simulator.slots[0] == 1


def test_max_cycles_sets_the_episodes_length(env_id):
    assert pettingzoo.make("parallel", env_id, max_cycles=9).unwrapped.config.slots_per_period == 9

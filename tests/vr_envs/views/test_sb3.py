import warnings

import gymnasium as gym
import numpy as np
import pytest

pytest.importorskip("stable_baselines3")

from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import vr_envs
from vr_envs import ENVIRONMENTS, InputError
from vr_envs.views.sb3 import sb3_env

A = "VRCorrelation-v0"
SMALL = {"num_sbs": 3, "num_users": 7, "max_candidates": 6, "slots_per_period": 4}


def sampled(env):
    return np.array([env.action_space.sample() for _ in range(env.num_envs)])


@pytest.mark.parametrize("action_form", ["native", "catalogue", "scores"])
@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_sb3s_checker_has_nothing_to_say(env_id, action_form):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(env_id, action_form=action_form).unwrapped)


@pytest.mark.parametrize("settings", [{}, {"reward": "team"}, {"action_form": "scores"}])
@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_central_rows_match_sb3s_own_vec_env_across_episodes(env_id, settings):
    ours = sb3_env(env_id, 2, **SMALL, **settings)
    theirs = make_vec_env(env_id, 2, seed=5, env_kwargs=SMALL | settings)
    ours.seed(5)
    ours.action_space.seed(0)
    np.testing.assert_array_equal(ours.reset(), theirs.reset())
    for slot in range(1, 10):
        actions = sampled(ours)
        *got, infos = ours.step(actions)
        *expected, expected_infos = theirs.step(actions)
        np.testing.assert_equal(got, expected)
        assert got[2].all() == (slot % 4 == 0)
        for info, expected_info in zip(infos, expected_infos, strict=True):
            expected_info.pop("episode", None)
            info.pop("terminal_state", None)
            np.testing.assert_equal({"TimeLimit.truncated": False} | info, expected_info)


def test_shared_rows_are_the_pettingzoo_agents_of_each_network():
    env, second = sb3_env(A, 2, "shared", **SMALL), vr_envs.parallel_env(A, **SMALL)
    env.seed(5)
    np.testing.assert_array_equal(env.reset()[3:], list(second.reset(seed=6)[0].values()))
    np.testing.assert_array_equal(get_action_masks(env)[3:], list(second.action_masks().values()))
    for _ in range(4):
        actions = np.zeros((6, 10), int)
        _, rewards, dones, infos = env.step(actions)
        final, expected, _, _, expected_infos = second.step(
            dict(zip(second.agents, actions[3:], strict=True))
        )
        assert rewards[3:].tolist() == list(expected.values())
        for info, expected_info in zip(infos[3:], expected_infos.values(), strict=True):
            assert {name: info[name] for name in expected_info} == expected_info
    assert dones.all()
    assert rewards.any()
    for info, observation in zip(infos[3:], final.values(), strict=True):
        assert info["TimeLimit.truncated"]
        np.testing.assert_array_equal(info["terminal_observation"], observation)
        np.testing.assert_array_equal(info["terminal_state"], second.state())


def test_a_seed_is_used_once():
    env = sb3_env(A, 2, **SMALL)
    env.seed(1)
    first = env.reset()
    assert not np.array_equal(env.reset(), first)
    env.seed(1)
    np.testing.assert_array_equal(env.reset(), first)


def test_a_models_seed_reaches_the_environment_through_sb3s_wrappers():
    def returns(seed):
        env = VecNormalize(VecMonitor(sb3_env(A, 2, "shared", **SMALL)))
        model = PPO("MlpPolicy", env, n_steps=8, batch_size=48, n_epochs=1, seed=seed, device="cpu")
        return [episode["r"] for episode in model.learn(1).ep_info_buffer]

    assert returns(1) == returns(1) != returns(2)


def test_only_the_named_infos_are_built():
    env = sb3_env(A, 2, info_names=["served"], **SMALL)
    env.reset()
    assert [list(info) for info in env.step(sampled(env))[3]] == [["served"]] * 2


def test_attributes_are_found_by_row_and_unknown_ones_are_not():
    env = sb3_env(A, 2, "shared", **SMALL)
    env.reset()
    assert is_masking_supported(env)
    assert [config.num_users for config in env.get_attr("config", [0, 5])] == [7, 7]
    np.testing.assert_array_equal(env.env_method("state", indices=4), env.batch.state()[1:])
    assert not env.has_attr("nothing")
    with pytest.raises(AttributeError, match="nothing"):
        env.env_method("nothing")
    with pytest.raises(InputError, match="fixed"):
        env.set_attr("num_users", 3)


def test_a_picture_is_drawn_for_each_network():
    env = sb3_env(A, 2, "shared", render_mode="rgb_array", **SMALL)
    env.reset()
    first, second = env.get_images()
    assert not np.array_equal(first, second)
    assert env.render().size == 2 * first.size
    env.close()


def test_bad_input_is_named():
    with pytest.raises(InputError, match="did you mean 'shared'"):
        sb3_env(A, control="share")
    with pytest.raises(InputError, match="did you mean 'on_time'"):
        sb3_env(A, info_names=["ontime"])
    env = sb3_env(A, 2, "shared", **SMALL)
    env.reset()
    with pytest.raises(InputError, match=r"shape \(6, 10\)"):
        env.step(np.zeros((10, 6), int))


def test_seeds_options_and_users_work_as_in_the_other_views():
    env, twin = (sb3_env("VRCorrelation-v0", 2, "shared") for _ in range(2))
    first = env.reset()
    twin.seed(env.get_attr("np_random_seed")[0])
    np.testing.assert_array_equal(twin.reset(), first)
    assert env.users()["served"].shape == (2, 25)
    env.set_options({"num_users": 3})
    with pytest.raises(InputError, match="reset cannot change num_users"):
        env.reset()


def test_observations_that_a_step_overwrites_are_refused():
    with pytest.raises(InputError, match="copy=False does not suit SB3"):
        sb3_env(A, 2, copy=False)

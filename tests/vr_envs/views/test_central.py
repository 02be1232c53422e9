import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import vr_envs
from vr_envs import InputError

pytestmark = [
    pytest.mark.parametrize("env_id", vr_envs.ENVIRONMENTS),
    pytest.mark.filterwarnings("error", "ignore:there is no screen"),
]


@pytest.mark.parametrize("action_form", ["native", "catalogue", "scores"])
def test_gymnasiums_checker_passes(env_id, action_form):
    env = gym.make(env_id, action_form=action_form, num_sbs=3, num_users=20, max_candidates=7)
    check_env(env.unwrapped, skip_render_check=action_form != "native")


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_its_episode_and_the_next(env_id, clone):
    env = gym.make(env_id, slots_per_period=70, num_periods=2, action_form="catalogue")
    env.reset(seed=3)
    for _ in range(20):
        env.step(env.action_space.sample())
    twin = clone(env)
    for _ in range(120):
        action = env.action_space.sample()
        np.testing.assert_equal(twin.step(action), env.step(action))
    np.testing.assert_equal(twin.reset(), env.reset())


def test_outputs_are_fresh_in_bounds_and_of_one_type(env_id):
    env = gym.make(env_id, slots_per_period=130)
    steps = [env.reset(seed=0)]
    kept = copy.deepcopy(steps)
    for _ in range(130):
        steps.append(env.step(env.action_space.sample()))
        kept.append(copy.deepcopy(steps[-1]))
        assert steps[-1][0] in env.observation_space
        assert env.unwrapped.state() in env.unwrapped.state_space
        assert {name: type(v) for name, v in steps[-1][-1].items()} == dict.fromkeys(
            steps[0][1], float
        )
        score = env.unwrapped.task.scoring.name
        assert steps[-1][1] == steps[-1][-1][score]
        assert steps[-1][1] == pytest.approx(env.unwrapped.users()[score].sum(), abs=1e-4)
    np.testing.assert_equal(steps, kept)
    assert [step[3] for step in steps[1:]] == [False] * 129 + [True]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda action: action[:-1], "shape"),
        (lambda action: action.reshape(5, -1), "shape"),
        (lambda action: [*action[:-1], 99], "of SBS 4 is 99"),
        (lambda action: [*action[:-1], -1], "of SBS 4 is -1"),
        (lambda action: [*action[:-1], np.iinfo(np.int64).min], "of SBS 4"),
        (lambda action: [*action[:-1], np.nan], "whole numbers"),
        (lambda action: [*action[:-1], 0.5], "whole numbers"),
        (lambda action: [*action[:-1], None], "whole numbers"),
    ],
)
def test_a_wrong_action_raises_and_leaves_the_episode_as_it_was(env_id, spoil, words):
    env, twin = (gym.make(env_id, num_sbs=5).unwrapped for _ in range(2))
    env.reset(seed=0)
    twin.reset(seed=0)
    action = env.action_space.sample()
    with pytest.raises(InputError, match=words):
        env.step(spoil(action))
    np.testing.assert_equal(env.step(action), twin.step(action))


@pytest.mark.parametrize("dtype", [np.int32, np.uint8, np.float32, ">i8"])
def test_actions_of_any_numeric_type_and_stride_mean_the_same(env_id, dtype):
    env, twin = gym.make(env_id), gym.make(env_id)
    env.reset(seed=0)
    twin.reset(seed=0)
    action = env.action_space.sample()
    np.testing.assert_equal(env.step(action.astype(dtype)), twin.step(action.repeat(2)[::2]))

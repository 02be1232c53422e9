"""What users of Gymnasium and PettingZoo expect of any environment, in every view."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, parallel_api_test

import vr_envs
from vr_envs import InputError

ENV = "VRCorrelation-v0"
FEW_USERS = {"num_sbs": 3, "num_users": 4, "max_candidates": 7, "slots_per_period": 9}
VIEWS = {
    "central": lambda **settings: gym.make(ENV, **settings),
    "vector": lambda **settings: gym.make_vec(ENV, 2, **settings),
    "parallel": lambda **settings: vr_envs.parallel_env(ENV, **settings),
    "aec": lambda **settings: vr_envs.aec_env(ENV, **settings),
    "batch": lambda **settings: vr_envs.batch_env(ENV, 2, **settings),
}
every_view = pytest.mark.parametrize("make", VIEWS.values(), ids=VIEWS)


def episode(env, **seed):
    env.reset(**seed)
    return getattr(env, "unwrapped", env).state().tolist()


@every_view
def test_np_random_seed_replays_a_run_that_was_given_no_seed(make):
    env, twin = make(), make()
    first, second = episode(env), episode(env)
    assert first != second != episode(twin)
    assert [episode(twin, seed=env.np_random_seed), episode(twin)] == [first, second]


@every_view
def test_an_assigned_generator_decides_the_episodes_until_a_seed_is_given(make):
    env, twin = make(), make()
    seeded = [episode(env, seed=3), episode(env)]
    env.np_random, twin.np_random = np.random.default_rng(5), np.random.default_rng(5)
    assert episode(env) == episode(twin) not in seeded
    assert env.np_random_seed == -1
    saved, following = copy.deepcopy(env.np_random), episode(env)
    assert episode(env) != following
    env.np_random = saved
    assert episode(env) == following
    assert [episode(env, seed=3), episode(env)] == seeded


@every_view
def test_np_random_follows_the_seed_and_drawing_from_it_changes_no_episode(make):
    env, twin = make(), make()
    assert episode(env, seed=3) == episode(twin, seed=np.int32(3))
    assert env.np_random.random() == np.random.default_rng(3).random()
    assert episode(env) == episode(twin)


@every_view
@pytest.mark.parametrize("seed", [-1, 0.5, "7", [1, 2, 3]])
def test_a_wrong_seed_is_refused(make, seed):
    env = make()
    with pytest.raises(InputError, match="seed"):
        getattr(env, "unwrapped", env).reset(seed=seed)


@pytest.mark.parametrize("view", ["central", "vector", "parallel", "aec"])
def test_no_option_of_reset_is_ignored_in_silence(view):
    env = VIEWS[view]()
    env.reset()
    with pytest.raises(InputError, match="reset cannot change num_users"):
        env.reset(options={"num_users": 3})
    with pytest.warns(UserWarning, match="'difficulty' has no effect"):
        env.reset(options={"difficulty": 3})


@pytest.mark.parametrize("limit", [4, 30])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_max_episode_steps_acts_on_a_native_batch_as_time_limit_does(mode, limit):
    settings = {"max_episode_steps": limit, "slots_per_period": 3, "num_periods": 2}
    native = gym.make_vec(ENV, 2, autoreset_mode=mode, **settings)
    wrapped = gym.make_vec(ENV, 2, "sync", {"autoreset_mode": mode}, **settings)
    np.testing.assert_equal(native.reset(seed=1)[0], wrapped.reset(seed=1)[0])
    native.action_space.seed(0)
    for _ in range(15):
        actions = native.action_space.sample()
        np.testing.assert_equal(native.step(actions)[:4], wrapped.step(actions)[:4])


def test_the_other_views_take_a_limit_too():
    batch = VIEWS["batch"](max_episode_steps=2)
    batch.reset()
    idle = np.zeros(batch.simulator.action_shape, int)
    assert [batch.step(idle)[3].all() for _ in range(4)] == [False, True, False, True]

    parallel, aec = VIEWS["parallel"](max_episode_steps=2), VIEWS["aec"]()
    parallel.reset()
    for _ in range(2):
        truncations = parallel.step(dict.fromkeys(parallel.agents, idle[0, 0]))[3]
    assert all(truncations.values())
    assert not parallel.agents
    aec.max_cycles = 2
    assert aec.unwrapped.max_cycles == parallel.max_cycles == 2
    with pytest.raises(InputError, match="above 0"):
        VIEWS["vector"](max_episode_steps=0)


@pytest.mark.parametrize("env_id", vr_envs.ENVIRONMENTS)
@pytest.mark.parametrize("action_form", ["native", "catalogue"])
def test_the_infos_masks_are_the_flat_ones_as_sample_takes_them(env_id, action_form):
    settings = FEW_USERS | {"action_form": action_form, "action_mask": True}
    parallel, central = vr_envs.parallel_env(env_id, **settings), gym.make(env_id, **settings)
    infos, info = parallel.reset(seed=0)[1], central.reset(seed=0)[1]
    while parallel.agents:
        masks = {name: infos[name]["action_mask"] for name in parallel.agents}
        flat = {name: np.hstack(mask) for name, mask in masks.items()}
        np.testing.assert_equal(flat, parallel.action_masks())
        np.testing.assert_equal(np.hstack(info["action_mask"]), np.hstack([*flat.values()]))
        actions = {name: parallel.action_space(name).sample(mask) for name, mask in masks.items()}
        infos = parallel.step(actions)[-1]
        central.action_space.sample(info["action_mask"])
        info = central.step(np.hstack([*actions.values()]))[-1]


@pytest.mark.filterwarnings("ignore:Action space for each agent probably should be")
def test_pettingzoos_tests_pass_with_masks():
    parallel_api_test(VIEWS["parallel"](action_mask=True, **FEW_USERS), num_cycles=20)
    api_test(VIEWS["aec"](action_mask=True, **FEW_USERS), num_cycles=20)


def test_masks_that_cannot_be_given_are_refused():
    with pytest.raises(InputError, match="no action masks"):
        VIEWS["parallel"](action_mask=True, action_form="scores")
    with pytest.raises(InputError, match=r"call its action_masks\(\)"):
        VIEWS["vector"](action_mask=True)


def test_the_aec_view_has_masks_and_users_and_either_can_keep_fewer_infos():
    aec, parallel = VIEWS["aec"](info_names=["served", "on_time"]), VIEWS["parallel"]()
    aec.reset(seed=0)
    parallel.reset(seed=0)
    actions = dict.fromkeys(parallel.agents, np.zeros(parallel.task.action_space.shape, int))
    infos = parallel.step(actions)[-1]["sbs_1"]
    for action in actions.values():
        aec.step(action)
    assert aec.users()["served"].any()
    np.testing.assert_equal(aec.users(), parallel.users())
    np.testing.assert_equal(aec.action_masks(), parallel.action_masks())
    assert aec.infos["sbs_1"] == {"served": infos["served"], "on_time": infos["on_time"]}


def test_a_view_goes_on_with_the_seed_that_its_simulator_was_given():
    env, twin = VIEWS["batch"](), VIEWS["batch"]()
    env.simulator.reset([3, 4])
    twin.reset(seed=3)
    assert episode(env) == episode(twin)

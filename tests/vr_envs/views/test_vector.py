import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import vr_envs
from vr_envs import InputError

pytestmark = pytest.mark.parametrize("env_id", vr_envs.ENVIRONMENTS)


def assert_same(native, synced):
    """Gymnasium's infos hold object arrays and nested dicts."""
    if isinstance(synced, dict):
        assert native.keys() == synced.keys()
        native, synced = ([each[key] for key in synced] for each in (native, synced))
    if isinstance(synced, tuple | list) or getattr(synced, "dtype", None) == object:  # noqa: E721
        for pair in zip(native, synced, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(native, synced, strict=True)


@pytest.mark.parametrize(("num_threads", "copy"), [(1, True), (3, True), (1, False)])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_trajectories_are_those_of_sync_vector_env(env_id, mode, num_threads, copy):
    settings = {"num_sbs": 3, "num_users": 20, "slots_per_period": 31, "num_periods": 2}
    native = gym.make_vec(
        env_id, 5, num_threads=num_threads, autoreset_mode=mode, copy=copy, **settings
    )
    synced = SyncVectorEnv([lambda: gym.make(env_id, **settings)] * 5, autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] == mode
    assert (native.action_space, native.observation_space) == (
        synced.action_space,
        synced.observation_space,
    )
    assert_same(native.reset(seed=7), synced.reset(seed=7))
    native.action_space.seed(0)
    for slot in range(135):
        actions = native.action_space.sample()
        expected = synced.step(actions)
        assert_same(native.step(actions), expected)
        # An early reset of some puts the episodes out of step with each other.
        chosen = (
            np.arange(5) % 2 == 1 if slot == 9 else expected[3] & (mode == AutoresetMode.DISABLED)
        )
        if chosen.any():
            assert_same(*(each.reset(options={"reset_mask": chosen}) for each in (native, synced)))
            native = pickle.loads(pickle.dumps(native))


@pytest.mark.parametrize("make", [gym.make_vec, vr_envs.batch_env])
def test_only_observations_that_were_not_copied_are_overwritten(env_id, make):
    safe, shared = make(env_id, 2), make(env_id, 2, copy=False)
    actions = np.ones(safe.simulator.action_shape, int)
    actions = actions.reshape(2, -1) if make is gym.make_vec else actions
    kept, overwritten = safe.reset(seed=0)[0], shared.reset(seed=0)[0]
    first = kept.copy()
    with pytest.raises(ValueError, match="read-only"):
        overwritten[:] = 0
    expected, got = safe.step(actions), shared.step(actions)
    assert_same(overwritten, expected[0])
    assert_same(kept, first)
    assert (first != expected[0]).any()
    safe.reset()
    shared.reset()
    assert_same(got[1:], expected[1:])


@pytest.mark.parametrize("kind", ["int8", "uint8", "int16", "int32", "uint16", "uint64"])
def test_narrow_actions_play_as_wide_ones_and_are_checked_too(env_id, kind):
    narrow, wide = gym.make_vec(env_id, 3), gym.make_vec(env_id, 3)
    narrow.reset(seed=0)
    wide.reset(seed=0)
    wide.action_space.seed(0)
    limits = np.iinfo(kind)
    # 256 and its like would be a legal 0 if only their low bytes were read.
    wrongs = {limits.max, limits.min, limits.max // 2 + 1, wide.single_action_space.nvec[-1]} - {0}
    for wrong in sorted(wrongs):
        actions = wide.action_space.sample()
        refused = actions.astype(kind)
        refused[2, -1] = wrong
        with pytest.raises(InputError, match="of network 2"):
            narrow.step(refused)
        assert_same(narrow.step(actions.astype(kind)), wide.step(actions))


def test_one_wrong_action_stops_every_thread_from_playing(env_id):
    envs = gym.make_vec(env_id, 4, num_threads=2)
    envs.reset(seed=0)
    actions = envs.action_space.sample()
    actions[3, 0] = 99
    with pytest.raises(InputError, match="SBS 0 of network 3"):
        envs.step(actions)
    assert not envs.simulator.slots.any()


@pytest.mark.parametrize("copy", [True, False])
def test_the_batch_view_keeps_the_last_slot_of_an_episode(env_id, copy):
    batch = vr_envs.batch_env(env_id, 3, copy=copy, slots_per_period=30)
    envs = gym.make_vec(env_id, 3, slots_per_period=30, autoreset_mode=AutoresetMode.SAME_STEP)
    envs.reset(seed=4)
    observations, _ = batch.reset(seed=4)
    for _ in range(30):
        user_ids, actions = batch.user_ids(), batch.task.catalogue.actions(5, observations)
        observations, rewards, _, truncated, infos = batch.step(actions)
        flat, total, _, _, vector_infos = envs.step(actions.reshape(3, -1))
    assert truncated.all()
    np.testing.assert_array_equal(observations.reshape(3, -1), flat)
    np.testing.assert_array_equal(
        infos["final_observations"][1].ravel(), vector_infos["final_obs"][1]
    )
    np.testing.assert_array_equal(batch.outcome().user_ids, user_ids)
    assert total.all()
    score = batch.task.scoring.name
    for counted in (rewards.sum(axis=1), infos[score], batch.users()[score].sum(axis=1)):
        np.testing.assert_allclose(counted, total, atol=1e-4)
    assert batch.state().shape == (3, *batch.state_space.shape)
    user = batch.user_ids()[2, 1, 0]
    np.testing.assert_array_equal(
        batch.cross_gains()[2, 1, 0], batch.simulator.deployment.mean_gains[2, user]
    )

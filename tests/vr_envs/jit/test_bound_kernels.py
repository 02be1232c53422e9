"""A bound kernel reads raw memory, so every public entry must put users' arrays in order first."""

import gymnasium as gym
import numpy as np
import pytest

import vr_envs

SMALL = {"num_sbs": 3, "num_users": 11}
LAYOUTS = {
    "fortran": np.asfortranarray,
    "sliced": lambda array: array.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "doubles": lambda array: array.astype(np.float64, order="F"),
    "swapped": lambda array: array.astype(array.dtype.newbyteorder()),
}
pytestmark = pytest.mark.parametrize("env_id", vr_envs.ENVIRONMENTS)


def in_turn(count):
    """The plain layout first, since a kernel is bound to what its first call is given."""
    return [np.ascontiguousarray, *LAYOUTS.values()] * count


@pytest.mark.parametrize("action_form", ["native", "catalogue", "scores"])
def test_steps_and_decoders_take_any_layout(env_id, action_form):
    envs, twins = (gym.make_vec(env_id, 4, action_form=action_form, **SMALL) for _ in range(2))
    batch = vr_envs.batch_env(env_id, 4, 2, action_form=action_form, **SMALL)
    observations = batch.reset(seed=0)[0]
    envs.reset(seed=0)
    twins.reset(seed=0)
    envs.action_space.seed(0)
    for lay_out in in_turn(2):
        actions = envs.action_space.sample()
        by_sbs = actions.reshape(batch.simulator.action_shape)
        np.testing.assert_equal(
            batch.task.native_actions(lay_out(by_sbs), lay_out(observations)),
            twins.task.native_actions(by_sbs, observations),
        )
        expected, observations = twins.step(actions), batch.step(lay_out(by_sbs))[0]
        np.testing.assert_equal(envs.step(lay_out(actions)), expected)
        np.testing.assert_equal(observations.reshape(4, -1), expected[0])


def test_settings_arrays_take_any_layout(env_id):
    rng = np.random.default_rng(0)
    places = {"sbs_positions": (3, 2), "user_positions": (11, 2)}
    arrays = {name: rng.integers(-150, 150, shape).astype(float) for name, shape in places.items()}
    played = []
    for lay_out in in_turn(1):
        env = gym.make(env_id, **{name: lay_out(array) for name, array in arrays.items()})
        env.action_space.seed(0)
        played.append([env.reset(seed=0), env.step(env.action_space.sample())])
        np.testing.assert_equal(played[-1], played[0])

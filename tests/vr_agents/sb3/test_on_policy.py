"""The quick forms of PPO and A2C against Stable-Baselines3's own."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import ActorCriticPolicy

from tests.vr_agents.sb3.support import A
from vr_agents.sb3.on_policy import BatchA2c, BatchBuffer, BatchPpo, PartsPolicy
from vr_envs.views.sb3 import sb3_env


@pytest.mark.parametrize(
    ("stock", "quick", "options"),
    [(PPO, BatchPpo, {"batch_size": 32, "n_epochs": 2}), (A2C, BatchA2c, {})],
)
def test_training_ends_at_the_weights_that_sb3s_own_loop_gives(stock, quick, options):
    def weights(algorithm, steps, **own):
        env = sb3_env(A, 2, "shared", num_sbs=2, slots_per_period=5, action_form="scores")
        model = algorithm("MlpPolicy", env, n_steps=8, seed=0, device="cpu", **options, **own)
        model.set_logger(Logger(None, []))
        return model.learn(steps).policy.parameters_to_vector()

    expected = weights(stock, 96)  # three rollouts, over four ends of an episode
    assert np.abs(expected - weights(stock, 0)).max() > 1e-3
    found = weights(quick, 96, rollout_buffer_class=BatchBuffer)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("space", [spaces.Discrete(7), spaces.MultiDiscrete([4, 2, 6, 1, 3])])
def test_one_softmax_for_all_parts_gives_sb3s_chances_values_and_gradients(space):
    torch.manual_seed(0)
    stock, quick = (
        kind(spaces.Box(-5, 5, (9,)), space, lambda _: 0.0, ortho_init=False)
        for kind in (ActorCriticPolicy, PartsPolicy)
    )
    stock.action_net.weight.data *= 10
    quick.load_state_dict(stock.state_dict())
    observations = torch.randn(50, 9)
    actions, _, drawn_log_probability = quick(observations)
    assert all(space.contains(action) for action in actions.numpy())

    def figures(policy):
        values, log_probability, entropy = policy.evaluate_actions(observations, actions)
        loss = (values.flatten() + log_probability + entropy).mean()
        gradients = torch.autograd.grad(loss, list(policy.parameters()))
        return log_probability, values, entropy, gradients, policy._predict(observations, True)

    torch.testing.assert_close(figures(quick), figures(stock), atol=1e-5, rtol=1e-4)
    torch.testing.assert_close(drawn_log_probability, figures(stock)[0])


def test_a_pass_holds_every_row_once_and_keeps_runs_of_rows_together():
    box = spaces.Box(0, 99, (1,))
    buffer = BatchBuffer(4, box, box, "cpu", n_envs=6, rows_together=3)
    buffer.observations[..., 0] = buffer.returns[:] = np.arange(24).reshape(4, 6)
    np.random.seed(0)  # noqa: NPY002
    batches = list(buffer.get(6))
    order = np.array([batch.returns.numpy() for batch in batches])
    assert order.shape == (4, 6)
    assert order.ravel().tolist() != sorted(order.ravel()) == list(range(24))
    assert (order.reshape(8, 3) % 3 == [0, 1, 2]).all()
    assert (np.diff(order.reshape(8, 3)) == 1).all()
    assert all((batch.observations[:, 0] == batch.returns).all() for batch in batches)

"""SB3's PPO and A2C, with the same updates and no Python work for each row or part of an action."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from torch import Tensor, nn

from vr_agents.sb3.choosing import BARRED, Chooser

ADAM_OPTIONS: dict[str, Any] = {"eps": 1e-5, "fused": True}  # SB3's epsilon


class BatchBuffer(RolloutBuffer):
    """Copies a rollout once a pass, and keeps each run of `rows_together` in one minibatch."""

    def __init__(self, *arguments: Any, rows_together: int = 1, **options: Any) -> None:
        self._rows_together = rows_together
        super().__init__(*arguments, **options)

    def get(self, batch_size: int | None = None) -> Any:
        num_rows = self.buffer_size * self.n_envs
        order = np.random.permutation(num_rows // self._rows_together)  # noqa: NPY002 (SB3 seeds it)
        for runs in np.split(order, num_rows // (batch_size or num_rows)):
            yield RolloutBufferSamples(*self._take(runs, len(order)))

    def _take(self, runs: np.ndarray, num_runs: int) -> Iterator[Tensor]:
        figures = self.values, self.log_probs, self.advantages, self.returns
        for array in (self.observations, self.actions, *figures):
            taken = array.reshape(num_runs, -1).take(runs, axis=0).reshape(-1, *array.shape[2:])
            yield torch.as_tensor(taken, device=self.device)


class BatchRollouts(OnPolicyAlgorithm):
    """Collects from an environment whose rows all meet a time limit in the same step."""

    def collect_rollouts(
        self, env: Any, callback: Any, rollout_buffer: Any, n_rollout_steps: int
    ) -> bool:
        callback.on_rollout_start()
        rollout_buffer.reset()
        space = self.action_space
        with torch.no_grad():
            for _ in range(n_rollout_steps):
                seen, starts = self._last_obs, self._last_episode_starts
                actions, values, log_probs = self.policy(self._on_device(seen))
                played = actions = actions.cpu().numpy()
                if isinstance(space, spaces.Box):
                    played = actions.clip(space.low, space.high)
                self._last_obs, rewards, dones, infos = env.step(played)
                if dones[0]:
                    final = np.stack([info["terminal_observation"] for info in infos])
                    rewards = rewards + self.gamma * self._values(final).cpu().numpy().ravel()
                rollout_buffer.add(seen, actions, rewards, starts, values, log_probs)
                self._last_episode_starts = dones
                self.num_timesteps += env.num_envs
            rollout_buffer.compute_returns_and_advantage(self._values(self._last_obs), dones)
        return True

    def _values(self, observations: Any) -> Tensor:
        return self.policy.predict_values(self._on_device(observations))

    def _on_device(self, observations: Any) -> Tensor:
        return torch.as_tensor(observations, device=self.device)


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor) -> Tensor:
        outputs = (2 * inputs).sigmoid_().mul_(2).sub_(1)
        context.save_for_backward(outputs)
        return outputs

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return torch.ops.aten.tanh_backward(*gradients, *context.saved_tensors)


class QuickTanh(nn.Module):
    """tanh by way of the sigmoid, which torch computes several times faster on a CPU."""

    def forward(self, inputs: Tensor) -> Tensor:
        return _Tanh.apply(inputs)


class PartsPolicy(ActorCriticPolicy):
    """SB3's MLP policy for discrete actions, which takes all their parts in one softmax."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options["activation_fn"] = QuickTanh
        super().__init__(*arguments, **options)
        space: Any = self.action_space
        sizes = torch.tensor([space.n] if isinstance(space, spaces.Discrete) else space.nvec)
        columns = torch.arange(int(sizes.max()))
        exists = columns < sizes[:, None]
        outputs = (sizes.cumsum(0) - sizes)[:, None] + columns * exists
        self._outputs: Tensor  # the rows of `action_net`, with every part padded to one length
        self._padding: Tensor
        self.register_buffer("_outputs", outputs.flatten(), persistent=False)
        self.register_buffer("_padding", BARRED * ~exists[..., None], persistent=False)

    def forward(self, obs: Any, deterministic: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        chooser = Chooser(explore=not deterministic)
        return self._choose(obs, chooser), self.predict_values(obs), chooser.log_probability()

    def evaluate_actions(self, obs: Any, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        chooser = Chooser(given=actions)
        self._choose(obs, chooser)
        return self.predict_values(obs), chooser.log_probability(), chooser.entropy()

    def predict_values(self, obs: Any) -> Tensor:
        return self.value_net(self.mlp_extractor.forward_critic(obs))

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        return self._choose(observation.float(), Chooser(explore=not deterministic))

    def _choose(self, observations: Tensor, chooser: Chooser) -> Tensor:
        hidden = self.mlp_extractor.forward_actor(observations)
        layer: Any = self.action_net
        weight, bias = (each.index_select(0, self._outputs) for each in (layer.weight, layer.bias))
        logits = torch.addmm(bias[:, None] + self._padding.view(-1, 1), weight, hidden.T)
        picks = chooser.pick(logits.view(*self._padding.shape[:2], -1))
        return picks.T.reshape(-1, *self.action_space.shape or ())


class BatchPpo(BatchRollouts, PPO):
    pass


class BatchA2c(BatchRollouts, A2C):
    pass

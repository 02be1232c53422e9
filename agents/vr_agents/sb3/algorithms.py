"""Stable-Baselines3's algorithms with their own MLP policies, central or shared by the SBSs."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, SAC, TD3
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.utils import ConstantSchedule

from vr_agents.checkpoints.saving import network_sizes
from vr_agents.protocol import Training
from vr_agents.sb3.base import PpoSettings, Sb3Agent
from vr_agents.sb3.continuing import Checkpoints
from vr_agents.sb3.on_policy import ADAM_OPTIONS, BatchA2c, BatchBuffer, BatchPpo, PartsPolicy
from vr_envs.errors import InputError
from vr_envs.settings import setting
from vr_envs.task import Task
from vr_envs.views.sb3 import BatchVecEnv, Control, control_spaces

DYNAMIC_GAMMA = 0.9


class MlpAgent(Sb3Agent):
    """An algorithm as SB3 ships it. Hyperparameters of SB3's keep their names."""

    algorithm: ClassVar[Any]

    class Hyperparameters(Sb3Agent.Hyperparameters):
        control: Control = setting(
            "shared", "shared: one policy that every SBS runs; central: one for the whole network"
        )
        gamma: float | None = setting(
            None, f"Discount; unset, 0 where slots are independent and else {DYNAMIC_GAMMA}",
            ge=0, lt=1,
        )  # fmt: skip

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        actions, _ = self.network.predict(
            self._in_rows(observations), deterministic=not explore, **self._masks(observations)
        )
        return actions.reshape(self.task.num_sbs, *self.task.action_space.shape)

    def train(self, training: Training) -> None:
        settings = self.settings
        batch = training.batch_env(settings.affordable_envs(training, self._slots_per_update()))
        env = self._view(BatchVecEnv(batch, settings.control, info_names=()))
        usual_gamma = 0.0 if self.task.config.static else DYNAMIC_GAMMA
        model = self._new_model(
            training,
            self.algorithm,
            self._policy_class(),
            env,
            policy_kwargs=self._policy_options(),
            learning_rate=settings.learning_rate,
            gamma=usual_gamma if settings.gamma is None else settings.gamma,
            **self._options(env),
        )
        model.policy.load_state_dict(self.network.state_dict())
        self.network = model.policy
        num_steps = (training.slots - training.spent) // batch.num_envs
        self._count_trained(num_steps * batch.num_envs)
        model.num_timesteps = training.spent // batch.num_envs * env.num_envs  # for its schedules
        if hasattr(model, "learning_starts"):  # a checkpoint holds no replay buffer
            model.learning_starts += model.num_timesteps
        model.learn(num_steps * env.num_envs, Checkpoints(training), reset_num_timesteps=False)

    def _view(self, env: BatchVecEnv) -> Any:
        """The environment that the algorithm learns from."""
        return env

    @abstractmethod
    def _slots_per_update(self) -> int: ...

    @abstractmethod
    def _options(self, env: BatchVecEnv) -> dict[str, Any]:
        """The algorithm's own arguments."""

    def _new_network(self) -> Any:
        spaces = control_spaces(self.task, self.settings.control)
        return self._policy_class()(*spaces, ConstantSchedule(0.0), **self._policy_options())

    def _policy_class(self) -> Any:
        return self.algorithm.policy_aliases["MlpPolicy"]

    def _policy_options(self) -> dict[str, Any]:
        return {"net_arch": [self.settings.hidden_size] * 2}

    def _sizes(self) -> dict[str, Any]:
        sizes: dict[str, Any] = {
            "control": self.settings.control,
            "action_form": self.task.config.action_form,
            "hidden_size": self.settings.hidden_size,
            **network_sizes(self.task),
        }
        if self.settings.control == "shared":
            del sizes["num_sbs"]
        return sizes

    def _masks(self, observations: np.ndarray) -> dict[str, np.ndarray]:
        return {}

    def _in_rows(self, by_sbs: np.ndarray) -> np.ndarray:
        return by_sbs.reshape(1, -1) if self.settings.control == "central" else by_sbs

    def _chosen(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self.settings, name) for name in names}


class A2c(MlpAgent):
    """Advantage actor-critic, from Stable-Baselines3."""

    name = "a2c"
    algorithm: ClassVar[Any] = BatchA2c
    action_forms: ClassVar[tuple[str, ...]] = ("catalogue", "native", "scores")
    buffer: ClassVar[dict[str, Any]] = {"rollout_buffer_class": BatchBuffer}

    class Hyperparameters(MlpAgent.Hyperparameters):
        n_steps: int = setting(5, "Slots of each network between updates", "slots", ge=2, le=10**4)
        gae_lambda: float = setting(0.9, "λ of the advantage estimate", ge=0, le=1)
        ent_coef: float = setting(0.01, "Weight of the entropy bonus", ge=0)

    def _slots_per_update(self) -> int:
        return self.settings.n_steps

    def _options(self, env: BatchVecEnv) -> dict[str, Any]:
        return self._chosen("n_steps", "gae_lambda", "ent_coef") | self.buffer

    def _policy_class(self) -> Any:
        return super()._policy_class() if self.task.config.action_form == "scores" else PartsPolicy


class Ppo(A2c):
    """Proximal policy optimisation, from Stable-Baselines3."""

    name = "ppo"
    algorithm: ClassVar[Any] = BatchPpo

    class Hyperparameters(PpoSettings, A2c.Hyperparameters):
        pass

    def _options(self, env: BatchVecEnv) -> dict[str, Any]:
        return super()._options(env) | self.settings.ppo_options(env.num_envs)

    def _policy_options(self) -> dict[str, Any]:
        return super()._policy_options() | {"optimizer_kwargs": ADAM_OPTIONS}


class MaskablePpo(Ppo):
    """PPO that never picks an empty place, from sb3-contrib."""

    name, algorithm = "maskable-ppo", MaskablePPO
    action_forms = ("catalogue", "native")
    buffer: ClassVar[dict[str, Any]] = {}  # its own, which keeps the masks

    def _policy_class(self) -> Any:
        return MlpAgent._policy_class(self)

    def _masks(self, observations: np.ndarray) -> dict[str, np.ndarray]:
        return {"action_masks": self._in_rows(self.task.action_masks(observations))}


class ReplayAgent(MlpAgent):
    """An algorithm that learns from a replay buffer."""

    class Hyperparameters(MlpAgent.Hyperparameters):
        buffer_size: int = setting(50_000, "Transitions kept for replay", ge=1, le=10**7)
        batch_size: int = setting(128, "Transitions in a gradient step", ge=1, le=10**5)
        train_freq: int = setting(4, "Slots of each network between those steps", "slots", ge=1)
        learning_starts: int = setting(200, "Random transitions before the first", ge=0)

    def _slots_per_update(self) -> int:
        return self.settings.train_freq * self.settings.num_envs  # one step learns from few rows

    def _options(self, env: BatchVecEnv) -> dict[str, Any]:
        return self._chosen("buffer_size", "batch_size", "train_freq", "learning_starts")


class Dqn(ReplayAgent):
    """Deep Q-learning over the catalogue, from Stable-Baselines3."""

    name, algorithm = "dqn", DQN
    action_forms = ("catalogue",)

    class Hyperparameters(ReplayAgent.Hyperparameters):
        exploration_fraction: float = setting(0.2, "Share of training in which ε falls", gt=0, le=1)
        exploration_final_eps: float = setting(0.02, "ε from then on", ge=0, le=1)
        target_update_interval: int = setting(1000, "Transitions between target copies", ge=1)

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        super()._check(task, settings)
        if settings.control == "central":
            raise InputError(
                "dqn needs control=shared: it picks one catalogue entry, "
                "and a central controller must pick one for each SBS"
            )

    def _options(self, env: BatchVecEnv) -> dict[str, Any]:
        own = ("exploration_fraction", "exploration_final_eps", "target_update_interval")
        return super()._options(env) | self._chosen(*own)


class Sac(ReplayAgent):
    """Soft actor-critic on scores, from Stable-Baselines3."""

    name, algorithm = "sac", SAC
    action_forms = ("scores",)

    class Hyperparameters(ReplayAgent.Hyperparameters):
        ent_coef: float = setting(0.01, "Weight of the entropy bonus", ge=0)

    def _options(self, env: BatchVecEnv) -> dict[str, Any]:
        return super()._options(env) | self._chosen("ent_coef")


class Td3(ReplayAgent):
    """Twin delayed deterministic policy gradients on scores, from Stable-Baselines3."""

    name, algorithm = "td3", TD3
    action_forms = ("scores",)

    class Hyperparameters(ReplayAgent.Hyperparameters):
        action_noise: float = setting(0.3, "Deviation of the noise on scores in training", ge=0)

    def _options(self, env: BatchVecEnv) -> dict[str, Any]:
        zeros = np.zeros(env.action_space.shape or ())
        noise = NormalActionNoise(zeros, zeros + self.settings.action_noise)
        return super()._options(env) | {"action_noise": noise}

"""PPO with one small policy that any SBS of any network can run."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.utils import ConstantSchedule

from vr_agents.protocol import Training
from vr_agents.sb3.base import FEWEST_UPDATES, PpoSettings, Sb3Agent
from vr_agents.sb3.blocks import BlockNetwork
from vr_agents.sb3.caches import CacheNetwork
from vr_agents.sb3.set_training import CentredBuffer, HeldChoices, PricedView, SetPolicy, TeamView
from vr_agents.sb3.sets import SetNetwork
from vr_envs.settings import Unused, setting, with_defaults
from vr_envs.task import Task

AVERAGING_HOLD_SLOTS = 32
FILLING_HOLD_SLOTS = 240  # long enough for a cache to fill and pay its way


class SetAgent(Sb3Agent):
    """Trains a SetNetwork with PPO. Subclasses say what an SBS is rewarded for."""

    action_forms = ("native",)

    @with_defaults(learning_rate=6e-3, hidden_size=32, num_envs=64, n_steps=8, n_epochs=1)
    class Hyperparameters(PpoSettings):
        hold_slots: int | None = setting(
            None, "How long a choice is played in training; unset, it suits the environment",
            "slots", ge=1, le=1000,
        )  # fmt: skip
        rollouts_per_deployment: int = setting(3, "Rollouts between new deployments", ge=1)
        ent_coef: float = setting(0.002, "First weight of the entropy bonus", ge=0)
        gamma: float = setting(0.0, "Discount from one choice to the next", ge=0, lt=1)

    @torch.inference_mode()
    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        seen = torch.tensor(observations, dtype=torch.float32)
        choices = self.network.choose(seen, self.network.encode(seen)[0], explore)
        return self.network.arrange(observations, choices.numpy())

    def train(self, training: Training) -> None:
        """The step size and the entropy bonus fall to 0 in a straight line."""
        settings = self.settings
        fills = bool(getattr(self.task.config, "cache_fill_s", 0))
        hold_slots = settings.hold_slots or self._usual_hold_slots(training, fills)
        slots_per_rollout = hold_slots * settings.n_steps
        batch = training.batch_env(self._num_envs(training, slots_per_rollout))
        env = self._view(HeldChoices(batch, self.network, hold_slots, settles=fills))
        model = self._new_model(
            PPO,
            SetPolicy,
            env,
            policy_kwargs={"network": self.network},
            rollout_buffer_class=CentredBuffer,
            gamma=settings.gamma,
            **settings.ppo_options(env.num_envs),
        )
        num_rollouts = training.slots // (slots_per_rollout * batch.num_envs)
        for rollout in range(num_rollouts):
            remaining = 1 - rollout / num_rollouts
            model.lr_schedule = ConstantSchedule(settings.learning_rate * remaining)
            model.ent_coef = settings.ent_coef * remaining
            redraw = training.max_envs > 1 and rollout % settings.rollouts_per_deployment == 0
            model.learn(settings.n_steps * env.num_envs, reset_num_timesteps=redraw)

    @abstractmethod
    def _view(self, env: HeldChoices) -> Any:
        """The environment that PPO learns from."""

    def _usual_hold_slots(self, training: Training, fills: bool) -> int:
        if "reports" in self.task.features:
            return 1  # they go stale within a few slots
        affordable = training.slots // (self.settings.n_steps * FEWEST_UPDATES)
        if fills:
            return max(1, min(FILLING_HOLD_SLOTS, affordable))
        # More deployments teach more than longer holds do, so the batch is filled first.
        num_envs = self._num_envs(training, self.settings.n_steps)
        return max(1, min(AVERAGING_HOLD_SLOTS, affordable // num_envs))

    def _new_network(self) -> SetNetwork:
        kind = CacheNetwork if "requests" in self.task.features else BlockNetwork
        return kind(self.task, self.settings.hidden_size)

    def _sizes(self) -> dict[str, Any]:
        return {"hidden_size": self.settings.hidden_size, **self.network.sizes()}


class SetPpo(SetAgent):
    """PPO with a shared policy over sets of candidates, which runs on networks of any size."""

    name = "set-ppo"

    class Hyperparameters(SetAgent.Hyperparameters):
        uplink_price: float = setting(
            0.2, "Reward that an SBS gives up in training to use all its uplink blocks", ge=0
        )
        power_price: float = setting(
            0.6, "The same for full power on all its downlink blocks, where it has levels", ge=0
        )

    @classmethod
    def check(cls, task: Task, **hyperparameters: Any) -> None:
        super().check(task)
        settings = cls.Hyperparameters.checked(hyperparameters, "hyperparameter")
        settings.refuse_unused(_unused_prices(task), "hyperparameter")

    def _view(self, env: HeldChoices) -> Any:
        if not isinstance(self.network, BlockNetwork) or self.task.config.reward == "team":
            return env
        prices = self.settings.model_dump(include={"uplink_price", "power_price"})
        return PricedView(env, partial(self.network.airtime_costs, **prices))


class Mappo(SetAgent):
    """set-ppo trained on the team's reward, with a critic that sees the whole network."""

    name = "mappo"

    @with_defaults(ent_coef=0.012)
    class Hyperparameters(SetAgent.Hyperparameters):
        """With less entropy, some trainings never find that silence helps the team."""

    def _view(self, env: HeldChoices) -> Any:
        return TeamView(env)


def _unused_prices(task: Task) -> Iterator[Unused]:
    config, both = task.config, "uplink_price power_price"
    yield "requests" in task.features, "where an SBS chooses no blocks", both
    yield config.reward == "team", "with reward=team, which counts interference itself", both
    yield not getattr(config, "power_step_db", 0), "without power levels", "power_price"

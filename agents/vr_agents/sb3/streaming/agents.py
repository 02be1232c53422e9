"""What the names of the on-policy agents stand for on VRStreaming."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from stable_baselines3.common.vec_env import VecNormalize

from vr_agents.protocol import Training
from vr_agents.sb3.algorithms import A2c, MaskablePpo, MlpAgent, Ppo
from vr_agents.sb3.base import PpoSettings
from vr_agents.sb3.choice_agent import ChoiceAgent, Course
from vr_agents.sb3.streaming.network import NetworkCritic, StreamNetwork
from vr_agents.sb3.streaming.training import Shaping, SharedCredit, ViewerRows
from vr_agents.sb3.streaming.viewers import Viewers
from vr_envs.settings import Unused, setting, with_defaults
from vr_envs.views.sb3 import BatchVecEnv

GAMMA = 0.99  # at the usual slot, a horizon as long as the buffer


@with_defaults(learning_rate=2e-3, num_envs=64, n_steps=32, n_epochs=1, num_minibatches=16)
class StreamingSettings(PpoSettings):
    """PPO's, and those of the rewards that it learns from."""

    gamma: float = setting(GAMMA, "Discount from one slot to the next", ge=0, lt=1)
    gae_lambda: float = setting(0.85, "λ of the advantage estimate", ge=0, le=1)
    ent_coef: float = setting(0.008, "First weight of the entropy bonus", ge=0)
    panorama_advance: float = setting(
        0.33, "Share of a panorama's utility that is paid on arrival and taken back as it plays",
        ge=0, le=1,
    )  # fmt: skip
    warm_up_slots: int = setting(
        300_000, "Training in which credit for others' QoE takes the place of airtime_price",
        "slots", ge=0,
    )  # fmt: skip
    airtime_price: float = setting(
        1.0, "First price of a second of airtime, for each other viewer in the cell", "QoE", ge=0
    )

    def unused(self, config: Any) -> Iterator[Unused]:
        yield not self.warm_up_slots, "with warm_up_slots=0", "airtime_price"


class ViewerAgent(ChoiceAgent):
    """A row is a viewer, with a reward and a value of its own that follow it from cell to cell."""

    sees_network: ClassVar[bool]  # whether the critic does

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        viewers = Viewers(self.task, observations)
        return viewers.actions(self.network.choices(viewers.inputs(), explore))

    def _course(self, training: Training) -> Course:
        settings = self.settings
        batch = training.batch_env(settings.affordable_envs(training, settings.n_steps))
        for_team = self.sees_network or self.task.config.reward == "team"
        shaping = Shaping(
            settings.panorama_advance,
            settings.airtime_price,
            0.0 if for_team else settings.interference_price,
            settings.warm_up_slots,
            self.trained_slots or 0,
        )
        credit = {"shaping": shaping, "team_size": self.task.config.num_users if for_team else None}
        buffer = {"rollout_buffer_class": SharedCredit, "rollout_buffer_kwargs": credit}
        return Course(
            ViewerRows(batch, shaping, settings.gamma),
            settings.n_steps * batch.num_envs,
            buffer | {"gae_lambda": settings.gae_lambda},
            NetworkCritic(self.task, settings.hidden_size) if self.sees_network else None,
        )

    def _new_network(self) -> StreamNetwork:
        return StreamNetwork(self.task, self.settings.hidden_size)


class StreamingSetPpo(ViewerAgent):
    """PPO with one policy for every viewer, which is credited with its whole cell's QoE."""

    name, sees_network = "set-ppo", False

    class Hyperparameters(StreamingSettings):
        interference_price: float = setting(
            10.0, "Price of each second of airtime that an SBS costs other cells", "QoE", ge=0
        )

        def unused(self, config: Any) -> Iterator[Unused]:
            yield from super().unused(config)
            yield not config.has_radio, "with throughput_traces", "interference_price"
            why = "with reward=team, which counts interference itself"
            yield config.reward == "team", why, "interference_price"


class StreamingMappo(ViewerAgent):
    """set-ppo in which a viewer is credited with the whole network's QoE, and not its cell's."""

    name, sees_network = "mappo", True
    Hyperparameters = StreamingSettings


class NativeAgent(MlpAgent):
    """It takes native actions unless told otherwise, since the catalogue's entries are rules."""

    action_forms: ClassVar[tuple[str, ...]] = ("native", "catalogue", "scores")

    def _view(self, env: BatchVecEnv) -> Any:
        """Unscaled, the critic's gradients would crowd the actor's out of their common limit."""
        return VecNormalize(env, norm_obs=False, gamma=self.settings.gamma or 0.0)


class StreamingA2c(NativeAgent, A2c):
    """Advantage actor-critic, from Stable-Baselines3."""

    @with_defaults(gamma=GAMMA)
    class Hyperparameters(A2c.Hyperparameters):
        pass


class StreamingPpo(NativeAgent, Ppo):
    """Proximal policy optimisation, from Stable-Baselines3."""

    @with_defaults(gamma=GAMMA)
    class Hyperparameters(Ppo.Hyperparameters):
        pass


class StreamingMaskablePpo(NativeAgent, MaskablePpo):
    """PPO that never gives airtime to an empty place, from sb3-contrib."""

    action_forms = ("native", "catalogue")

    class Hyperparameters(StreamingPpo.Hyperparameters):
        pass

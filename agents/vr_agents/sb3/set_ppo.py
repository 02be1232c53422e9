"""PPO with one small policy that any SBS of any network can run."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np

from vr_agents.builtin.parts import find_part
from vr_agents.protocol import Training
from vr_agents.sb3.base import FEWEST_UPDATES, PpoSettings
from vr_agents.sb3.choice_agent import ChoiceAgent, Course
from vr_agents.sb3.held import CentredBuffer, HeldChoices, PricedView, StateCritic, StateView
from vr_agents.sb3.sets import SetNetwork
from vr_envs.settings import Unused, setting, with_defaults

AVERAGING_HOLD_SLOTS = 32
FEWEST_WHOLE_NETWORKS = 32
FILLING_HOLD_SLOTS = 240  # long enough for a cache to fill and pay its way


class SetAgent(ChoiceAgent):
    """A row is an SBS, which learns from the mean reward of a choice that it holds for a while."""

    part = "set_network"
    for_team: ClassVar[bool]

    @with_defaults(learning_rate=6e-3, hidden_size=32, num_envs=64, n_steps=8, n_epochs=1)
    class Hyperparameters(PpoSettings):
        hold_slots: int | None = setting(
            None, "How long a choice is played in training; unset, it suits the environment",
            "slots", ge=1, le=1000,
        )  # fmt: skip
        rollouts_per_deployment: int = setting(3, "Rollouts between new deployments", ge=1)
        ent_coef: float = setting(0.002, "First weight of the entropy bonus", ge=0)
        gamma: float = setting(0.0, "Discount from one choice to the next", ge=0, lt=1)

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        return self.network.arrange(observations, self.network.choices(observations, explore))

    def _course(self, training: Training) -> Course:
        settings, network, for_team = self.settings, self.network, self.for_team
        hold_slots = settings.hold_slots or self._usual_hold_slots(training)
        slots_per_update = hold_slots * settings.n_steps
        batch = training.batch_env(settings.affordable_envs(training, slots_per_update))
        env = HeldChoices(batch, network, hold_slots, network.fills_slowly, for_team)
        # A network's rows share one advantage, so a minibatch of a few networks teaches little.
        networks_a_minibatch = batch.num_envs * settings.n_steps // settings.num_minibatches
        keeps_together = for_team and networks_a_minibatch >= FEWEST_WHOLE_NETWORKS
        together = self.task.num_sbs if keeps_together else 1
        buffer_options = {"rows_together": together}
        return Course(
            StateView(env, together) if for_team else self._priced(env),
            slots_per_update * batch.num_envs,
            {"rollout_buffer_class": CentredBuffer, "rollout_buffer_kwargs": buffer_options},
            StateCritic(self.task, settings.hidden_size, together) if for_team else None,
            settings.rollouts_per_deployment if training.max_envs > 1 else None,
        )

    def _priced(self, env: HeldChoices) -> Any:
        if self.task.config.reward == "team":
            return env
        prices = self.settings.model_dump(include={"uplink_price", "power_price"})
        return PricedView(env, partial(self.network.airtime_costs, **prices))

    def _usual_hold_slots(self, training: Training) -> int:
        if self.network.goes_stale:
            return 1
        affordable = training.slots // (self.settings.n_steps * FEWEST_UPDATES)
        if self.network.fills_slowly:
            return max(1, min(FILLING_HOLD_SLOTS, affordable))
        # More deployments teach more than longer holds do, so the batch is filled first.
        num_envs = self.settings.affordable_envs(training, self.settings.n_steps)
        return max(1, min(AVERAGING_HOLD_SLOTS, affordable // num_envs))

    def _new_network(self) -> SetNetwork:
        return self._own_part()(self.task, self.settings.hidden_size)


class SetPpo(SetAgent):
    """PPO with a shared policy over sets of candidates, which runs on networks of any size."""

    name, for_team = "set-ppo", False

    class Hyperparameters(SetAgent.Hyperparameters):
        uplink_price: float = setting(
            0.2, "Reward that an SBS gives up in training to use all its uplink blocks", ge=0
        )
        power_price: float = setting(
            0.6, "The same for full power on all its downlink blocks, where it has levels", ge=0
        )

        def unused(self, config: Any) -> Iterator[Unused]:
            yield from find_part(config, SetAgent.part).unused_prices(config)
            why = "with reward=team, which counts interference itself"
            yield config.reward == "team", why, "uplink_price power_price"


class Mappo(SetAgent):
    """set-ppo trained on the team's reward, with a critic that sees the whole network."""

    name, for_team = "mappo", True

    @with_defaults(ent_coef=0.012)
    class Hyperparameters(SetAgent.Hyperparameters):
        """With less entropy, some trainings never find that silence helps the team."""

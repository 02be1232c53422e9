"""PPO with one small policy that any SBS of any network can run."""

from typing import Any, ClassVar

import numpy as np
from stable_baselines3.common.utils import ConstantSchedule

from vr_agents.protocol import Training
from vr_agents.sb3.base import PpoSettings, Sb3Agent, seeded
from vr_agents.sb3.on_policy import BatchPpo
from vr_agents.sb3.recipe import ChoiceNetwork, ChoicePolicy, Recipe
from vr_envs.settings import setting, with_defaults
from vr_envs.task import Task

PRICES = "uplink_price power_price airtime_price interference_price"
_SUITS = "; unset, it suits the environment"


def find_recipe(task):
    import pkgutil

    name = (
        "streams:StreamRecipe"
        if "buffer" in task.features
        else "caches:CacheRecipe"
        if "requests" in task.features
        else "blocks:BlockRecipe"
    )
    return pkgutil.resolve_name("vr_agents.sb3." + name)


class SetAgent(Sb3Agent):
    """Trains the network of its problem's Recipe with PPO."""

    action_forms = ("native",)
    for_team: ClassVar[bool]

    @with_defaults(num_envs=64, n_epochs=1)
    class Hyperparameters(PpoSettings):
        learning_rate: float | None = setting(None, f"Adam's first step size{_SUITS}", gt=0, le=1)
        hidden_size: int | None = setting(
            None, f"Width of the hidden layers{_SUITS}", ge=1, le=4096
        )
        n_steps: int | None = setting(None, f"Decisions in a rollout{_SUITS}", ge=2, le=10**4)
        num_minibatches: int | None = setting(
            None, f"Gradient steps in a pass{_SUITS}", ge=1, le=5000
        )
        ent_coef: float | None = setting(None, f"First weight of the entropy bonus{_SUITS}", ge=0)
        gamma: float | None = setting(None, f"Discount for each decision{_SUITS}", ge=0, lt=1)
        gae_lambda: float | None = setting(None, f"λ of the advantage{_SUITS}", ge=0, le=1)
        hold_slots: int | None = setting(
            None, f"How long a choice is played in training{_SUITS}", "slots", ge=1, le=1000
        )
        rollouts_per_deployment: int = setting(3, "Rollouts between new deployments", ge=1)

    @classmethod
    def check(cls, task: Task, **hyperparameters: Any) -> None:
        super().check(task, **hyperparameters)
        settings = cls.Hyperparameters.checked(hyperparameters, "hyperparameter")
        team = task.config.reward == "team", "with reward=team, which counts others' losses", PRICES
        own = type(settings).model_fields
        rules = [
            (holds, circumstance, " ".join(name for name in names.split() if name in own))
            for holds, circumstance, names in (*find_recipe(task).unused(task.config), team)
        ]
        settings.refuse_unused(rules, "hyperparameter")
        cls._completed(task, settings)

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        return self.recipe.act(observations, explore)

    def train(self, training: Training) -> None:
        """The step size and the entropy bonus fall to 0 in a straight line."""
        settings = self.recipe.settings
        with seeded(self.seed):
            course = self.recipe.course(training, self.for_team)
        model = self._new_model(
            BatchPpo,
            ChoicePolicy,
            course.env,
            policy_kwargs={"network": self.network, "state_critic": course.state_critic},
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            **course.buffer,
            **settings.ppo_options(course.env.num_envs),
        )
        num_rollouts = training.slots // course.slots_per_rollout
        for rollout in range(num_rollouts):
            remaining = 1 - rollout / num_rollouts
            model.lr_schedule = ConstantSchedule(settings.learning_rate * remaining)
            model.ent_coef = settings.ent_coef * remaining
            redraws = rollout % (course.rollouts_per_deployment or num_rollouts) == 0
            model.learn(settings.n_steps * course.env.num_envs, reset_num_timesteps=redraws)

    @classmethod
    def _completed(cls, task: Task, settings: Any) -> Any:
        """The settings, with the recipe's values for those that are unset."""
        recipe = find_recipe(task)
        usual = recipe.usual | (recipe.usual_for_team if cls.for_team else {})
        return cls.Hyperparameters.checked(
            usual | settings.model_dump(exclude_none=True), "hyperparameter"
        )

    def _new_network(self) -> ChoiceNetwork:
        settings = self._completed(self.task, self.settings)
        self.recipe: Recipe = find_recipe(self.task)(self.task, settings)
        return self.recipe.network

    def _sizes(self) -> dict[str, Any]:
        return {"hidden_size": self.recipe.settings.hidden_size, **self.network.sizes()}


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
        airtime_price: float = setting(
            1.0, "QoE that a viewer gives up in training for a second of airtime, times the "
            "other viewers in its cell", ge=0,
        )  # fmt: skip
        interference_price: float = setting(
            2.0, "The same for each second of airtime that its SBS's power costs other cells", ge=0
        )


class Mappo(SetAgent):
    """set-ppo trained on the team's reward, with a critic that sees the whole network."""

    name, for_team = "mappo", True

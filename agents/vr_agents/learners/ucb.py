"""A stateless bandit: the control that shows what the papers' reservoirs add."""

import numpy as np

from vr_agents.learners.base import CatalogueLearner, LearnerSettings
from vr_agents.learners.policies import most_optimistic, update_strategies
from vr_agents.learners.values import ActionValues, train_table
from vr_envs.settings import setting, with_defaults


class Ucb(CatalogueLearner):
    """Upper confidence bounds on each catalogue action, with no state: a control."""

    name = "ucb"

    @with_defaults(learning_rate=0.0)
    class Hyperparameters(LearnerSettings):
        confidence: float = setting(0.6, "Weight of the exploration bonus", "users", ge=0)

    def _restart(self) -> None:
        super()._restart()
        self.table = ActionValues.empty(*self.shape)

    def _predict(self) -> None:
        update_strategies(self.table.values, self.strategies)

    def _explore(self) -> None:
        most_optimistic(*self.table, self.settings.confidence, self._uniforms, self.choices)

    def _train(self, rewards: np.ndarray) -> None:
        train_table(*self.table, self.choices, rewards, self.settings.learning_rate, 1.0)

    def _arrays(self) -> dict[str, np.ndarray]:
        return super()._arrays() | {
            "table.values": self.table.values,
            "table.visits": self.table.visits,
        }

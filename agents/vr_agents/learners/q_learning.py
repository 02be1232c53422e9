"""The papers' baseline: a table over the SBSs' joint strategies."""

import numpy as np

from vr_agents.checkpoints.saving import Saved
from vr_agents.learners.base import CatalogueLearner, EpsilonSettings
from vr_agents.learners.policies import update_strategies
from vr_agents.learners.values import ActionValues, train_table
from vr_envs.settings import setting, with_defaults


class QLearning(CatalogueLearner):
    """Tabular Q-learning whose state is every SBS's strategy (paper A, section IV)."""

    name = "q-learning"

    @with_defaults(
        at_new_period="restart",
        learning_rate=0.003,
        first_step=0.7,
        exploration_slots=10.0,
        epsilon=0.01,
    )
    class Hyperparameters(EpsilonSettings):
        inherit_values: bool = setting(
            False, "A new state starts with the last one's values, not with zeros, as a control"
        )

    def _restart(self) -> None:
        super()._restart()
        self.tables: dict[tuple[int, ...], ActionValues] = {}
        self._table = ActionValues.empty(*self.shape)
        self._enter_state()

    def _predict(self) -> None:
        if update_strategies(self._table.values, self.strategies):
            self._enter_state()

    def _train(self, rewards: np.ndarray) -> None:
        settings = self.settings
        train_table(
            *self._table, self.choices, rewards, settings.learning_rate, settings.first_step
        )

    def _enter_state(self) -> None:
        state = tuple(self.strategies.tolist())
        if state not in self.tables:
            start = np.copy if self.settings.inherit_values else np.zeros_like
            self.tables[state] = ActionValues(start(self._table.values), start(self._table.visits))
        self._table = self.tables[state]

    def _arrays(self) -> dict[str, np.ndarray]:
        values, visits = map(np.array, zip(*self.tables.values(), strict=True))
        tables = {"states": np.array(list(self.tables)), "values": values, "visits": visits}
        return super()._arrays() | tables

    def _restore(self, saved: Saved) -> None:
        count = saved.array("states").size // self.task.num_sbs
        states = np.zeros((count, self.task.num_sbs), np.int64)
        values, visits = (np.zeros((count, *self.shape), each.dtype) for each in self._table)
        saved.fill({"states": states, "values": values, "visits": visits})
        tables = map(ActionValues, values, visits)
        self.tables = dict(zip(map(tuple, states.tolist()), tables, strict=True)) or self.tables
        super()._restore(saved)
        self._enter_state()

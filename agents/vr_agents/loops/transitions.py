"""Keeping all that an agent sees and does in an episode."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from vr_agents.loops.acting import INPUTS, bind_act, input_reader
from vr_agents.protocol import Step
from vr_envs.errors import InputError, unknown_name
from vr_envs.network.arrays import by_place

if TYPE_CHECKING:
    from vr_envs.simulator import Simulator

MAX_BYTES = 8 * 2**30


class Transitions:
    """Stands in for an agent, which may be frozen, and copies each slot before the agent has it."""

    def __init__(
        self,
        agent: Any,
        simulator: Simulator,
        seen: np.ndarray,
        slots: int,
        learning: bool,
        inputs: Collection[str],
    ) -> None:
        for name in (inputs := [inputs] if isinstance(inputs, str) else inputs):
            if name not in INPUTS:
                raise unknown_name("input", name, INPUTS)
        for optional in ("privileged", "inspect", "reset"):
            if hasattr(agent, optional):
                setattr(self, optional, getattr(agent, optional))
        self._act, self._learn = bind_act(agent, simulator), agent.learn
        self._read_inputs = input_reader(simulator, inputs)
        self._simulator, self._learning, self._slot = simulator, learning, 0

        task, outcome, self._seen = simulator.task, simulator.outcome, seen.copy()
        steps = {
            "observations": seen,
            "actions": np.zeros(simulator.action_shape[1:], task.action_space.dtype),
            "rewards": outcome.rewards[0],
            "next_observations": seen,
            "new_period": simulator.new_period[0],
            "truncated": simulator.truncated[0],
            "user_ids": outcome.user_ids[0],
        }
        own = {name: values[0] for name, values in by_place(outcome).items()}
        groups = [steps, own, self._read_infos(), self._read_inputs()]
        size = slots * sum(row.nbytes for group in groups for row in group.values())
        if size > MAX_BYTES:
            raise InputError(
                f"an episode of {slots:,} slots needs {size / 2**30:,.1f} GiB at this network "
                f"size; the limit is {MAX_BYTES // 2**30} GiB"
            )
        self.steps, self.outcome, self.infos, self.inputs = (
            {name: np.empty((slots, *row.shape), row.dtype) for name, row in group.items()}
            for group in groups
        )

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        self._keep(self.inputs, self._read_inputs())
        return self._act(observations, self._learning)

    def learn(self, step: Step) -> None:
        shown = step._replace(observations=self._seen)  # the agent may have written on its own
        self._keep(self.steps, {name: getattr(shown, name) for name in self.steps})
        self._seen = step.next_observations.copy()
        self._keep(self.outcome, step.outcome)
        self._keep(self.infos, self._read_infos())
        self._slot += 1
        if self._learning:
            self._learn(step)

    def _read_infos(self) -> dict[str, Any]:
        simulator = self._simulator
        return dict(zip(simulator.task.info_names, simulator.outcome.infos[0], strict=True))

    def _keep(self, arrays: dict[str, np.ndarray], rows: Mapping[str, Any]) -> None:
        for name, row in rows.items():
            arrays[name][self._slot] = row

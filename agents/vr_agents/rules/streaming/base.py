"""What every streaming rule shares: observations in, a compiled decision, actions out."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from vr_agents.rules.base import Rule
from vr_agents.rules.streaming.viewers import Ladder, read_audience, write_actions
from vr_envs.jit.decorators import BoundKernel
from vr_envs.network.arrays import record
from vr_envs.problems.streaming import features


class StreamingRule(Rule):
    """`decide` is a kernel of (knobs, ladder, audience, *memory) that sets each viewer's choice.

    `knobs` is a record of the hyperparameters, as floats.
    """

    part = "audience"
    decide: ClassVar[Callable[..., None]]

    def reset(self) -> None:
        config = self.task.config
        ladder, audience = Ladder.of(config), self._own_part().allocate(config)
        values = {name: float(value) for name, value in self.settings}
        fields = record(**dict.fromkeys(values, float))
        knobs = np.array([tuple(values.values())], fields)[0]
        layout = features.Units.of(config), features.offsets(self.task.features)
        self._read = BoundKernel(read_audience, audience, ladder, *layout)
        self._decide = BoundKernel(type(self).decide, knobs, ladder, audience, *self._new_memory())
        self._write = BoundKernel(write_actions, audience)
        self._action_shape = (config.num_sbs, len(self.task.native_action_space.nvec))

    def _new_memory(self) -> tuple[Any, ...]:
        return ()

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        actions = np.empty(self._action_shape, np.int64)
        self._read.call(observations)
        self._decide.call()
        self._write.call(actions)
        return actions

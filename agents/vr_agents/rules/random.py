"""The floor of every comparison."""

import numpy as np

from vr_agents.rules.base import Rule


class RandomAgent(Rule):
    """Uniformly random actions."""

    name = "random"
    action_forms = ("native", "catalogue", "scores")

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        space, form = self.task.action_space, self.task.config.action_form
        uniforms = self.random.random((self.task.num_sbs, *space.shape))
        if form == "scores":
            return (2 * uniforms - 1).astype(np.float32)
        return (uniforms * (space.nvec if form == "native" else space.n)).astype(np.int64)

"""What all the views share: building a simulator, pictures, and per-user figures."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from vr_envs.errors import unknown_name
from vr_envs.registry import make_config
from vr_envs.rendering import FRAMES_PER_SECOND
from vr_envs.simulator import Simulator
from vr_envs.task import Task

RENDER_MODES = ["rgb_array", "human"]
METADATA = {"render_modes": RENDER_MODES, "render_fps": FRAMES_PER_SECOND}


def make_simulator(
    env_id: str, settings: dict[str, Any], num_envs: int = 1, num_threads: int = 1
) -> Simulator:
    return Simulator(make_config(env_id, **settings), num_envs, num_threads)


def central_spaces(task: Task) -> tuple[spaces.Box, spaces.Space]:
    """One controller's observation and action spaces: the SBSs' own, end to end."""

    def repeated(box: spaces.Box) -> spaces.Box:
        return spaces.Box(np.tile(box.low, task.num_sbs), np.tile(box.high, task.num_sbs))

    own = task.action_space
    if isinstance(own, spaces.Box):
        return repeated(task.observation_space), repeated(own)
    choices = np.tile(own.n if isinstance(own, spaces.Discrete) else own.nvec, task.num_sbs)
    return repeated(task.observation_space), spaces.MultiDiscrete(choices)


def batch_seeds(seed: Any, num_envs: int) -> Any:
    """As in Gymnasium and SB3, one seed stands for seed, seed + 1, ..."""
    return [seed + env for env in range(num_envs)] if isinstance(seed, int | np.integer) else seed


class View:
    """A simulator behind some interface."""

    def __init__(self, simulator: Simulator, render_mode: str | None) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise unknown_name("render_mode", render_mode, RENDER_MODES)
        self.simulator = simulator
        self.task = simulator.task
        self.config = simulator.config
        self.render_mode = render_mode
        self._renderers: dict[int, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_renderers": {}}

    @cached_property
    def state_space(self) -> spaces.Box:
        return self.task.state_space

    def draw(self, row: int = 0) -> Any:
        """One network's picture in `render_mode`."""
        if self.render_mode is None:
            return None
        if row not in self._renderers:
            from vr_envs.rendering.renderer import Renderer

            self._renderers[row] = Renderer(self.simulator, self.render_mode, row)
        return self._renderers[row].render()

    def shown(self, observations: np.ndarray) -> np.ndarray:
        """Pass on a reset's or a step's observations, having drawn them if a human is watching."""
        if self.render_mode == "human":
            self.draw()
        return observations

    def close_pictures(self) -> None:
        while self._renderers:
            self._renderers.popitem()[1].close()


class SingleView(View):
    """A view of one network."""

    def state(self) -> np.ndarray:
        """For a critic: every observation, every link's mean SNR, and what the problem adds."""
        return self.simulator.state()[0]

    def users(self) -> dict[str, np.ndarray]:
        """The last slot by user. Each environment's page lists the arrays."""
        return {name: values[0] for name, values in self.simulator.users().items()}

    def render(self) -> Any:
        return self.draw()

    def close(self) -> None:
        self.close_pictures()

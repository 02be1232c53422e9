"""What all the views share: building a simulator, pictures, and per-user figures."""

import warnings
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import spaces

from vr_envs.errors import InputError, unknown_name
from vr_envs.registry import make_config
from vr_envs.rendering import FRAMES_PER_SECOND
from vr_envs.simulator import Simulator
from vr_envs.task import Task
from vr_envs.views.seeding import Seeded

RENDER_MODES = ["rgb_array", "human"]
METADATA = {"render_modes": RENDER_MODES, "render_fps": FRAMES_PER_SECOND}


def make_simulator(
    env_id: str,
    settings: dict[str, Any],
    num_envs: int = 1,
    num_threads: int = 1,
    copy: bool = True,
) -> Simulator:
    if "action_mask" in settings:
        raise InputError("a batch has no action_mask in its infos: call its action_masks()")
    return Simulator(make_config(env_id, **settings), num_envs, num_threads, copy)


def central_spaces(task: Task) -> tuple[spaces.Box, spaces.Space]:
    """One controller's observation and action spaces: the SBSs' own, end to end."""

    def repeated(box: spaces.Box) -> spaces.Box:
        return spaces.Box(np.tile(box.low, task.num_sbs), np.tile(box.high, task.num_sbs))

    own = task.action_space
    if isinstance(own, spaces.Box):
        return repeated(task.observation_space), repeated(own)
    choices = np.tile(own.n if isinstance(own, spaces.Discrete) else own.nvec, task.num_sbs)
    return repeated(task.observation_space), spaces.MultiDiscrete(choices)


def sample_masks(space: spaces.Space, flat_masks: np.ndarray) -> Iterable[Any]:
    """Each SBS's flat mask in the form that its `space.sample(mask=)` takes."""
    masks = flat_masks.astype(np.int8)
    if isinstance(space, spaces.MultiDiscrete):
        ends = space.nvec.cumsum().tolist()
        return zip(*(masks[:, start:end] for start, end in pairwise([0, *ends])), strict=True)
    return masks


class View(Seeded):
    """A simulator behind some interface."""

    def __init__(
        self, simulator: Simulator, render_mode: str | None, max_episode_steps: int | None = None
    ) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise unknown_name("render_mode", render_mode, RENDER_MODES)
        self.simulator = simulator
        self.task = simulator.task
        self.config = simulator.config
        self.render_mode = render_mode
        self._renderers: dict[int, Any] = {}
        self.limit_episodes(max_episode_steps)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_renderers": {}}

    @cached_property
    def state_space(self) -> spaces.Box:
        return self.task.state_space

    def limit_episodes(self, max_steps: Any) -> None:
        """Truncate episodes as Gymnasium's `TimeLimit` does. None and -1 set no limit."""
        steps = None if max_steps in (None, -1) else max_steps
        if steps is not None and not (isinstance(steps, int | np.integer) and steps > 0):
            raise InputError(
                f"an episode's steps should be a whole number above 0, not {max_steps!r}"
            )
        self._max_steps = steps

    def truncations(self) -> np.ndarray:
        """For each network, whether its episode has just ended."""
        if self._max_steps is None:
            return self.simulator.truncated.copy()
        return self.simulator.truncated | (self.simulator.slots >= self._max_steps)

    def check_options(self, options: dict[str, Any] | None, *known: str) -> None:
        """Other options may be meant for a wrapper, so only a setting among them is an error."""
        for name in (options or {}).keys() - known:
            if name == "scenario" or name in type(self.config).model_fields:
                raise InputError(
                    f"reset cannot change {name}: give it when you make the environment"
                )
            warnings.warn(
                f"reset's option {name!r} has no effect on this environment", stacklevel=3
            )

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
    """A view of one network. With `action_mask`, its infos hold a mask for the next action."""

    def __init__(
        self,
        simulator: Simulator,
        render_mode: str | None,
        action_mask: bool,
        max_episode_steps: int | None = None,
    ) -> None:
        super().__init__(simulator, render_mode, max_episode_steps)
        if action_mask and self.config.action_form == "scores":
            raise InputError("action_form='scores' has no action masks")
        self._infos_hold_masks = action_mask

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

"""Puts a frame together, and returns it or shows it."""

from typing import TYPE_CHECKING

import numpy as np

from vr_envs.network.arrays import ON_TIME
from vr_envs.rendering.canvas import GREY, Canvas
from vr_envs.rendering.network_map import NetworkMap
from vr_envs.rendering.panel import LEFT, RunningScore, draw_legend
from vr_envs.rendering.resources import draw_grid, read_grid
from vr_envs.rendering.scene import read_scene
from vr_envs.simulator import Simulator
from vr_envs.views.base import METADATA

if TYPE_CHECKING:
    from vr_envs.rendering.window import Window

WIDTH, HEIGHT = 896, 560  # multiples of 16, as video encoders like


class Renderer:
    """Pictures of network `row` of a simulator, in the mode "rgb_array" or "human"."""

    def __init__(
        self,
        simulator: Simulator,
        mode: str,
        row: int = 0,
        title: str = "",
        frames_per_second: float = METADATA["render_fps"],  # type: ignore[assignment]
    ) -> None:
        self._simulator, self._mode, self._row = simulator, mode, row
        self._title, self._frames_per_second = title, frames_per_second
        self._window: Window | None = None
        self._start_episode()

    @property
    def is_dismissed(self) -> bool:
        """Whether the user has closed the window, or there is no screen for one."""
        return self._window is not None and not self._window.is_open

    def count_slot(self) -> None:
        """Add the last slot to the running score. `render` does, so call this for one not drawn."""
        simulator, row = self._simulator, self._row
        slot = int(simulator.slots[row])
        if slot < self._score.slot or not slot or self._key != simulator.problem.network.keys[row]:
            self._start_episode()
        self._score.add(slot, int(simulator.outcome.infos[row, ON_TIME]))

    def render(self) -> np.ndarray | None:
        """The last slot as (height, width, 3) bytes; in "human" mode, shown and not returned."""
        if self.is_dismissed:
            return None
        frame = self._frame()
        if self._mode != "human":
            return frame
        if self._window is None:
            from vr_envs.rendering.window import Window

            self._window = Window(frame, self._title or "vr-envs", self._frames_per_second)
        if self._window.is_open:
            self._window.show(frame)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()

    def _start_episode(self) -> None:
        self._key = self._simulator.problem.network.keys[self._row]
        self._map, self._score = NetworkMap(self._simulator.config), RunningScore()

    def _frame(self) -> np.ndarray:
        self.count_slot()
        canvas, scene = Canvas(WIDTH, HEIGHT), read_scene(self._simulator, self._row)
        self._map.draw(canvas, scene)
        canvas.text((12, 14), self._title, 12)
        time_s = scene.slot / self._simulator.config.frame_rate_hz
        canvas.text((LEFT, 14), f"slot {scene.slot:,}, {time_s:.2f} s", 12, GREY)
        self._score.draw(canvas, top=36)
        legend_bottom = draw_legend(canvas, scene, top=156)
        grid = read_grid(self._simulator, self._row, scene)
        draw_grid(canvas, grid, legend_bottom + 12, HEIGHT - 10)
        return canvas.pixels()

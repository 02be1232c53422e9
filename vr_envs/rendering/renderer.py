"""Puts a frame together, and returns it or shows it."""

from typing import TYPE_CHECKING

import numpy as np

from vr_envs.network.arrays import SCORE
from vr_envs.network.picture import GREY
from vr_envs.rendering import FRAMES_PER_SECOND
from vr_envs.rendering.canvas import Canvas
from vr_envs.rendering.grid import draw_grid
from vr_envs.rendering.network_map import NetworkMap
from vr_envs.rendering.panel import LEFT, RunningScore, draw_legend
from vr_envs.rendering.shaded import draw_insets, draw_stacks
from vr_envs.simulator import Simulator

if TYPE_CHECKING:
    from vr_envs.rendering.window import Window

WIDTH, HEIGHT = 896, 560  # multiples of 16, as video encoders like
INSETS_TOP = 410


class Renderer:
    """Pictures of network `row` of a simulator, in the mode "rgb_array" or "human"."""

    def __init__(
        self,
        simulator: Simulator,
        mode: str,
        row: int = 0,
        title: str = "",
        frames_per_second: float = FRAMES_PER_SECOND,
    ) -> None:
        self._simulator, self._mode, self._row = simulator, mode, row
        self._title, self._frames_per_second = title, frames_per_second
        self._scoring = simulator.task.scoring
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
        score = simulator.outcome.infos.item(row, SCORE)
        self._score.add(slot, score * self._scoring.network_scale)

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
        self._map, self._score = (
            NetworkMap(self._simulator.config),
            RunningScore(self._scoring.wording),
        )

    def _frame(self) -> np.ndarray:
        self.count_slot()
        simulator, row, slot = self._simulator, self._row, self._score.slot
        played = simulator.last_actions if slot else None
        picture = simulator.problem.picture(row, None if played is None else played[row])
        canvas, places = Canvas(WIDTH, HEIGHT), simulator.deployment
        self._map.draw(canvas, picture, places.sbs_positions[row], places.user_positions[row])
        canvas.text((12, 14), self._title, 12)
        time_s = slot / simulator.config.slots_per_second
        canvas.text((LEFT, 14), f"slot {slot:,}, {time_s:.2f} s", 12, GREY)
        self._score.draw(canvas, top=36)
        legend_bottom = draw_legend(canvas, picture, top=156)
        if picture.grid:
            draw_grid(canvas, picture.grid, legend_bottom + 12, HEIGHT - 10)
        if picture.stacks:
            draw_stacks(canvas, picture.stacks, legend_bottom + 8, INSETS_TOP - 16)
        if picture.insets:
            draw_insets(canvas, picture.insets, INSETS_TOP)
        return canvas.pixels()

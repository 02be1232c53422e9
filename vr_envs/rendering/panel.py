"""The running score and the legend, beside the map."""

from collections import deque

import numpy as np

from vr_envs.network.picture import BLUE, FAINT, GREY, INK, NOT_SERVED, Picture
from vr_envs.rendering.canvas import Canvas
from vr_envs.rendering.network_map import SBS

LEFT, WIDTH, LINE_HEIGHT = 572, 310, 19
CHARTED_SLOTS = 200


class RunningScore:
    """The score in each slot of one episode that the renderer has seen."""

    def __init__(self, wording: str) -> None:
        self._wording = wording
        self.slot, self.count, self.total = 0, 0, 0.0
        self._recent: deque[tuple[float, float]] = deque(maxlen=CHARTED_SLOTS)

    def add(self, slot: int, score: float) -> None:
        if slot > self.slot:
            self.slot, self.count, self.total = slot, self.count + 1, self.total + score
            self._recent.append((score, self.total / self.count))

    def draw(self, canvas: Canvas, top: float, height: float = 58) -> None:
        if not self.count:
            canvas.text((LEFT, top), "No slot has been played yet", 14)
            return
        scores, means = np.array(self._recent).T
        canvas.text((LEFT, top - 4), self._wording, 11, GREY)
        canvas.text((LEFT, top + 11), f"{scores[-1]:.3g} now, {means[-1]:.2f} on average", 14)
        over = "the episode" if self.count == self.slot else f"the {self.count:,} slots drawn"
        canvas.text((LEFT, top + 26), f"blue: each slot; black: mean over {over}", 10, GREY)
        floor = 5 * (min(scores.min(), means.min(), 0) // 5)
        ceiling = 5 * (max(scores.max(), means.max()) // 5 + 1)
        left, bottom = LEFT + 26, top + 37 + height
        canvas.box((left, bottom - height), (WIDTH - 26, height), None, FAINT)
        for value, y in ((floor, bottom), (ceiling, bottom - height)):
            canvas.text((left - 4, y), f"{value:.0f}", 10, GREY, "rm")
        xs = left + np.arange(len(scores)) * (WIDTH - 26) / max(len(scores) - 1, 40)
        for values, colour, width in ((scores, BLUE, 1), (means, INK, 2)):
            ys = bottom - height * (values - floor) / (ceiling - floor)
            canvas.line(np.column_stack((xs, ys)), colour, width)


def draw_legend(canvas: Canvas, picture: Picture, top: float) -> float:
    """Returns the height at which it ends."""
    canvas.text((LEFT, top), picture.legend_title, 12)
    for line, (name, (mark, count)) in enumerate(picture.legend.items(), 1):
        y = top + line * LINE_HEIGHT
        canvas.mark((LEFT + 9, y), mark, 4 if mark == NOT_SERVED else 6)
        canvas.text((LEFT + 24, y), name)
        canvas.text((LEFT + 156, y), str(count), anchor="rm")
    x, ys = LEFT + 190, top + LINE_HEIGHT * np.arange(1, 5)
    canvas.mark((x, ys[0]), SBS, 7)
    canvas.line([(x - 10, ys[1]), (x + 10, ys[1])], BLUE, 2)
    names = ["SBS", "link to a user"]
    if picture.stations:
        canvas.mark((x, ys[2]), picture.stations.mark, 7)
        canvas.dashes((x - 10, ys[3]), (x + 10, ys[3]), GREY)
        names += [picture.stations.name, picture.stations.link_name]
    for name, y in zip(names, ys, strict=False):
        canvas.text((x + 18, y), name)
    return top + (max(len(picture.legend), len(names)) + 1) * LINE_HEIGHT

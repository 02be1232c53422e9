"""Smooth lines, marks and text, placed in pixels from the top left."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from vr_envs.network.picture import INK, PAPER, Mark

Point = tuple[float, float] | np.ndarray

OVERSAMPLING = 2  # Pillow draws shapes with hard edges, so frames are drawn large and shrunk


def _polygon(corners: int, turn_deg: float, *radii: float) -> np.ndarray:
    angles = np.radians(turn_deg + np.arange(corners) * 360 / corners)
    return np.resize(radii, corners)[:, None] * np.column_stack((np.sin(angles), -np.cos(angles)))


_SHAPES = {
    "circle": _polygon(16, 0, 1.0),
    "square": _polygon(4, 45, 1.3),
    "diamond": _polygon(4, 0, 1.35),
    "up": _polygon(3, 0, 1.45),
    "down": _polygon(3, 180, 1.45),
    "star": _polygon(10, 0, 1.6, 0.75),
    "cross": _polygon(8, 45, 1.6, 0.55),
    "hexagon": _polygon(6, 30, 1.15),
}


class Canvas:
    """One frame."""

    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width * OVERSAMPLING, height * OVERSAMPLING), PAPER)
        self._draw = ImageDraw.Draw(self._image)

    def pixels(self) -> np.ndarray:
        return np.array(self._image.reduce(OVERSAMPLING))

    def line(self, points: list[Point] | np.ndarray, colour: str, width: float = 1) -> None:
        self._draw.line(_scaled(points), colour, round(width * OVERSAMPLING))

    def dashes(self, start: Point, end: Point, colour: str) -> None:
        num_dashes = 1 + int(np.hypot(*np.subtract(end, start)) / 9)
        for dash in np.linspace(start, end, 2 * num_dashes).reshape(-1, 2, 2):
            self.line(dash, colour)

    def box(self, corner: Point, size: Point, fill: str | None, outline: str | None = None) -> None:
        self._draw.rectangle(_scaled([corner, np.add(corner, size)]), fill, outline, OVERSAMPLING)

    def ring(self, centre: Point, radius: float, colour: str) -> None:
        bounds = _scaled([np.subtract(centre, radius), np.add(centre, radius)])
        self._draw.ellipse(bounds, None, colour, 2 * OVERSAMPLING)

    def mark(self, centre: Point, mark: Mark, radius: float) -> None:
        self._draw.polygon(_scaled(centre + radius * _SHAPES[mark.shape]), mark.fill, mark.outline)

    def text(
        self, at: Point, text: str, size: int = 12, colour: str = INK, anchor: str = "lm"
    ) -> None:
        """`anchor` is Pillow's: left, middle or right, then middle."""
        stencil, left, top = _stencil(text, size * OVERSAMPLING, anchor)
        x, y = _scaled([at])
        self._draw.bitmap((round(x) + left, round(y) + top), stencil, colour)


def _scaled(points: list[Point] | np.ndarray) -> list[float]:
    return (np.asarray(points, float) * OVERSAMPLING).ravel().tolist()


@lru_cache(maxsize=2048)
def _stencil(text: str, size: int, anchor: str) -> tuple[Image.Image, int, int]:
    font = _font(size)
    left, top, right, bottom = map(int, font.getbbox(text, anchor=anchor))
    stencil = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(stencil).text((-left, -top), text, 255, font, anchor)
    return stencil, left, top


@lru_cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)

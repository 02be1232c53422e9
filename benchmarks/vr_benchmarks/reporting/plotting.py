"""How every figure's panels, bands and files look."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vr_benchmarks.intervals import mean_band

SCORE_AXIS = "users on time per slot"


def style_panel(axes: Axes) -> None:
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def draw_band(axes: Axes, x: np.ndarray, samples: np.ndarray, color: str, **line: Any) -> None:
    """The mean of samples (seeds, points), with its 95% interval."""
    mean, half_width = mean_band(samples)
    axes.plot(x, mean, color=color, linewidth=1.5, **line)
    axes.fill_between(x, mean - half_width, mean + half_width, color=color, alpha=0.12, linewidth=0)


def image(figure: Figure, file_format: str) -> bytes:
    figure.savefig(stream := io.BytesIO(), format=file_format, dpi=130)
    figure.set_layout_engine("none")  # laid out once: it is most of the cost
    return stream.getvalue()

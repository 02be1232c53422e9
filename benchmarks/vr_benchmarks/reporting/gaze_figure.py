"""A picture of where viewers look: over all videos, and in each through time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from vr_envs.traces import HeadTraces
from vr_envs.traces.statistics import RATE_HZ, first_minute

MAX_VIDEOS, COLUMNS = 12, 4
_YAW_EDGES_DEG, _PITCH_EDGES_DEG = np.arange(-180, 181, 5), np.arange(-90, 91, 5)


def draw_gaze(traces: HeadTraces) -> Figure:
    """The first minute of every video on one map, then yaw against time for the first twelve."""
    directions = {video: first_minute(traces, video) for video in traces.videos}
    shown = traces.videos[:MAX_VIDEOS]
    columns = min(COLUMNS, len(shown))
    rows = -(-len(shown) // columns)
    figure = Figure(figsize=(10, 4.6 + 1.9 * rows), layout="constrained")
    halves = figure.add_gridspec(2, height_ratios=(4.4, 0.2 + 1.9 * rows))
    above, below = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    _draw_map(above.subplots(), list(directions.values()))
    part = f", in the first {len(shown)} videos" * (len(shown) < len(traces.videos))
    below.suptitle(f"Each viewer's yaw{part}")
    below.supxlabel("time in the video, s", fontsize="medium")
    below.supylabel("yaw, °", fontsize="medium")
    for number, video in enumerate(shown, 1):
        axes = below.add_subplot(rows, columns, number)
        yaw_deg = directions[video][0].copy()
        yaw_deg[:, 1:][np.abs(np.diff(yaw_deg)) > 180] = np.nan  # no line across the seam
        times_s = traces.sample_times(video, RATE_HZ)[: yaw_deg.shape[1]]
        axes.plot(times_s, yaw_deg[:60].T, color="#0072b2", alpha=0.5, linewidth=0.8)
        axes.set(ylim=(-180, 180), yticks=(-180, 0, 180))
        axes.set_title(video[:32], fontsize="small", parse_math=False)
    return figure


def _draw_map(axes: Axes, directions: list[tuple[np.ndarray, np.ndarray]]) -> None:
    yaw_deg, pitch_deg = np.concatenate([np.reshape(each, (2, -1)) for each in directions], axis=1)
    counts = np.histogram2d(pitch_deg, yaw_deg, (_PITCH_EDGES_DEG, _YAW_EDGES_DEG))[0]
    percents = 100 * counts / max(counts.sum(), 1)
    mesh = axes.pcolormesh(_YAW_EDGES_DEG, _PITCH_EDGES_DEG, percents, norm=PowerNorm(0.5))
    axes.figure.colorbar(mesh, label="% of the time, by 5° square")
    axes.set(title="Where people look in the first minute", aspect="equal")
    axes.set(xlabel="yaw, ° to the right", xticks=range(-180, 181, 60))
    axes.set(ylabel="pitch, ° up", yticks=range(-90, 91, 30))

"""`vr-bench traces`: what a folder of head traces holds, and where its viewers look."""

import math
import os
import warnings
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table

from vr_envs.errors import InputError

if TYPE_CHECKING:
    from vr_envs.traces.statistics import Statistics

_NAMED_FILES = 3


def traces(
    path: Annotated[str, typer.Argument(help="A data set's folder, an inner folder or one file.")],
    out: Annotated[Path, typer.Option(help="The picture: .png, .pdf or .svg.")] = Path(
        "traces.png"
    ),
) -> None:
    """Show what is in head traces, their statistics, and a picture of where people look."""
    from vr_benchmarks.reporting.gaze_figure import draw_gaze
    from vr_envs.traces import load_traces, synthetic_traces
    from vr_envs.traces.statistics import trace_statistics

    if out.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"--out {out}: the name should end in .png, .pdf or .svg")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "skipped ")  # they are listed below
        found = load_traces(path)
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    files = ", ".join(f"{count:,} {name}" for name, count in found.formats.items())
    viewings = sum(len(found.viewers(video)) for video in found.videos)
    console.print(f"Videos: {len(found.videos):,}. Viewings: {viewings:,}. Files read: {files}.")
    videos = _table("video", "viewers", "from, s", "to, s")
    for video in found.videos:
        span = (f"{time_s:.1f}" for time_s in found.span_s(video))
        videos.add_row(_printable(video), str(len(found.viewers(video))), *span)
    console.print(videos)
    _print_skipped(console, found.skipped, Path(os.path.abspath(os.path.expanduser(path))))

    table = _table("first 60 s, at 10 Hz", "these traces", "synthetic default")
    columns = [_figures(trace_statistics(each)) for each in (found, synthetic_traces())]
    for name in columns[0]:
        table.add_row(name, *(column[name] for column in columns))
    console.print(table)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        draw_gaze(found).savefig(out)
    except OSError as error:
        raise InputError(f"--out {out}: {error.strerror}") from None
    console.print(f"Where people look: {out}")


def _table(first: str, *numeric: str) -> Table:
    table = Table(first)
    for name in numeric:
        table.add_column(name, justify="right")
    return table


def _print_skipped(console: Console, skipped: dict[Path, str], root: Path) -> None:
    by_reason = defaultdict(list)
    for path, reason in skipped.items():
        by_reason[reason].append(str(path.relative_to(root) if root in path.parents else path))
    console.print(f"Files skipped: {len(skipped):,}.")
    for reason, names in by_reason.items():
        more = f" and {len(names) - _NAMED_FILES:,} more" * (len(names) > _NAMED_FILES)
        console.print(_printable(f"  {', '.join(names[:_NAMED_FILES])}{more}: {reason}"))


def _figures(statistics: "Statistics") -> dict[str, str]:
    figures = {
        "pitch s.d., °": (statistics.pitch_sd_deg, 1),
        "R, agreement in yaw": (statistics.resultant_length, 2),
        "median speed, °/s": (statistics.median_speed_deg_s, 1),
        "90th-percentile speed, °/s": (statistics.p90_speed_deg_s, 0),
        "τ, memory of yaw, s": (statistics.memory_s, 1),
        "pair overlap, viewports": (statistics.pair_overlap, 2),
    } | {f"union of {size}, viewports": (area, 2) for size, area in statistics.unions.items()}
    return {
        name: "too few" if math.isnan(value) else f"{value:.{decimals}f}"
        for name, (value, decimals) in figures.items()
    }


def _printable(text: str) -> str:
    """Names come from files, and may hold a terminal's control codes."""
    return text if text.isprintable() else ascii(text)

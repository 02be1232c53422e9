"""What `vr-bench run` shows when it ends."""

from pathlib import Path

import pandas as pd

from vr_benchmarks.reporting.columns import Metric
from vr_benchmarks.reporting.conditions import common_ground
from vr_benchmarks.reporting.figures import Charts
from vr_benchmarks.reporting.plotting import images
from vr_benchmarks.reporting.summary import summarise
from vr_benchmarks.reporting.tables import score_table
from vr_benchmarks.storage.outputs import publish


def show_results(results: pd.DataFrame, folder: Path) -> None:
    """Print the scores, and draw the learning curves if any agent has one."""
    if results.empty:
        return
    summary = summarise(results, results["agent"].iloc[0])
    table = score_table(summary, Metric.of(results, "score"))
    table._replace(title=common_ground(results)).print()
    written = [folder / "results.csv"]
    if panels := list(Charts(results, folder).learning_curves().panels.values()):
        picture = images(panels, ["png"], columns=2 if len(panels) == 4 else 3)["png"]
        written += publish(folder, {"learning_curves.png": picture}).values()
    print(f"Wrote {' and '.join(map(str, written))}. For more: vr-bench report {folder}")

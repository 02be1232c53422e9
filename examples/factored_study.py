"""Measure the factored agent against the planner and its rivals, at three sizes.

python examples/factored_study.py benchmarks/planning/factored.toml results/factored
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import vr_benchmarks
from vr_benchmarks.intervals import mean_interval, paired_interval

SIZES = [{}, {"num_sbs": 3, "num_users": 12}, {"num_sbs": 10, "num_users": 50}]
PAPERS_AGENTS = ["q-learning", "esn", "esn-transfer", "elsm"]
EARLY = slice(100, 200)
WINDOW_SLOTS = 10


def main(sweep_file: str | Path, out: str | Path, **changes: object) -> pd.DataFrame:
    rows = []
    for number, size in enumerate(SIZES):
        folder = Path(out, f"size-{number}")
        results = vr_benchmarks.run(sweep_file, settings=size, out=folder, **changes)
        for env, runs in results.sort_values("seed").groupby("env", sort=False):
            curves = {
                agent: np.array(
                    [vr_benchmarks.load_run(folder, run).arrays["curve"] for run in own], float
                )
                for agent, own in runs.groupby("agent").run
            }
            finals = runs.pivot(index="seed", columns="agent", values="final_score")
            label = ", ".join(map(str, size.values())) or "default"
            rows.append({"environment": env, "SBSs, users": label, **figures(curves, finals)})
    return pd.DataFrame(rows).sort_values("environment", ascending=False, kind="stable")


def figures(curves: dict[str, np.ndarray], finals: pd.DataFrame) -> dict[str, str]:
    """From each agent's (seeds, slots) scores, and its final score by seed."""
    best = finals[PAPERS_AGENTS].mean().idxmax()
    level = (finals[best] - finals.planner).mean()
    early = {agent: curve[:, EARLY].mean(axis=1) for agent, curve in curves.items()}
    slots = [slots_to(level, curves[agent] - curves["planner"]) for agent in ("factored", best)]
    return {
        "% of planner, early": percent(early["factored"], early["planner"]),
        "% at the end": percent(finals.factored.to_numpy(), finals.planner.to_numpy()),
        "- greedy": paired_interval(finals.factored, finals.greedy).text("+.3f"),
        "- learning off": paired_interval(finals.factored, finals["learning off"]).text("+.3f"),
        "- papers' best": paired_interval(finals.factored, finals[best]).text("+.3f"),
        "which is": best,
        "slots to its final score, factored": slots[0],
        "slots to its final score, itself": slots[1],
    }


def percent(ours: np.ndarray, planner: np.ndarray) -> str:
    return mean_interval(100 + 100 * (ours - planner) / planner.mean()).text(".1f")


def slots_to(level: float, gaps: np.ndarray) -> str:
    """When the moving mean of (seeds, slots) `gaps` first reaches `level`."""
    moving = pd.Series(gaps.mean(axis=0)).rolling(WINDOW_SLOTS).mean()
    reached = np.flatnonzero(moving >= level)
    return str(reached[0] + 1) if len(reached) else "never"


if __name__ == "__main__":
    print(main(*sys.argv[1:]).to_string(index=False))

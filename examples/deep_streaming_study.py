"""Train deep agents on VRStreaming-v0, and score them frozen against its two best rules.

python examples/deep_streaming_study.py benchmarks/deep/streaming.toml results/deep/streaming

A third argument names head traces. The same policies are then scored on those too.
"""

import sys
from pathlib import Path

import pandas as pd

import vr_benchmarks
from vr_benchmarks.intervals import mean_interval, paired_interval

RULES = ["two-tier", "greedy"]
LARGER = {"num_sbs": 19, "num_users": 95, "area_radius_m": 458}


def main(
    sweep_file: str | Path, out: str | Path, head_traces: str | None = None, **changes: object
) -> pd.DataFrame:
    sweep = vr_benchmarks.Sweep.read(sweep_file, **changes)
    (trained,) = vr_benchmarks.run_sweeps([sweep], out=Path(out, "training"))
    checkpoints = trained.dropna(subset="checkpoint").groupby("agent").checkpoint.first()
    loaded = [
        {"agent": spec.agent, "label": spec.name, "checkpoint": checkpoints[spec.name]}
        for spec in sweep.agents
    ]
    conditions: dict[str, dict] = {"as trained": {}, "19 SBSs": LARGER}
    if head_traces is not None:
        traces = {"head_traces": head_traces}
        conditions |= {"traces": traces, "traces, 19 SBSs": traces | LARGER}
    rows = []
    for condition, settings in conditions.items():
        results = vr_benchmarks.run(
            env=sweep.env, agents=RULES + loaded, protocol="holdout", seeds=sweep.seeds,
            split=sweep.split, settings=sweep.settings | settings, out=Path(out, "frozen"),
        )  # fmt: skip
        scores = results.pivot(index="seed", columns="agent", values="score")
        for name in [*RULES, *(spec.name for spec in sweep.agents)]:
            row = {"condition": condition, "agent": name}
            row["score"] = mean_interval(scores[name]).text()
            for rule in RULES:
                row[f"- {rule}"] = paired_interval(scores[name], scores[rule]).text("+.2f")
            row["over two-tier"] = f"{scores[name].mean() / scores['two-tier'].mean() - 1:+.1%}"
            rows.append(row)
    return pd.DataFrame(rows)


if __name__ == "__main__":
    print(main(*sys.argv[1:]).to_string(index=False))

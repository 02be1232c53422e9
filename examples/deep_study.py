"""Train set-ppo and mappo, and score them frozen against their rivals at two sizes.

python examples/deep_study.py benchmarks/deep/caching.toml results/deep/caching
"""

import sys
from pathlib import Path

import pandas as pd

import vr_benchmarks
import vr_envs
from vr_benchmarks.intervals import paired_interval

RULES = ["planner", "greedy"]
PAPERS_AGENTS = ["q-learning", "esn", "esn-transfer", "elsm"]
STATIC_ONLINE_SLOTS = 5000


def main(sweep_file: str | Path, out: str | Path, **changes: object) -> pd.DataFrame:
    sweep = vr_benchmarks.Sweep.read(sweep_file, **changes)
    (trained,) = vr_benchmarks.run_sweeps([sweep], out=out)
    checkpoints = trained.dropna(subset="checkpoint").groupby("agent").checkpoint.first()
    loaded = [
        {"agent": spec.agent, "label": spec.name, "checkpoint": checkpoints[spec.name]}
        for spec in sweep.agents
    ]
    config = vr_envs.make_config(sweep.env[0], **sweep.settings)
    rows = []
    for scale in (1, 2):
        size = {"num_sbs": scale * config.num_sbs, "num_users": scale * config.num_users}
        shared = {"env": sweep.env, "seeds": sweep.seeds, "split": sweep.split}
        frozen = vr_benchmarks.run(
            agents=RULES + (loaded if scale > 1 else []), protocol="holdout",
            settings=sweep.settings | size, out=Path(out, f"frozen-{scale}"), **shared,
        )  # fmt: skip
        frozen = pd.concat([frozen, trained]) if scale == 1 else frozen
        online = vr_benchmarks.run(
            agents=PAPERS_AGENTS, settings=size, out=Path(out, f"online-{scale}"), **shared,
            steps=STATIC_ONLINE_SLOTS if config.static else config.slots_per_period,
        )  # fmt: skip
        scores = by_seed(frozen, "score")
        # The papers' agents learn on the deployment itself, and only their last tenth counts.
        # Where things move, ours are then measured over those same slots.
        theirs = by_seed(online, "final_score")
        ours = scores if config.static else by_seed(frozen, "final_score")
        best = theirs.mean().idxmax()
        for name in (spec.name for spec in sweep.agents):
            rows.append(
                {
                    "SBSs": size["num_sbs"],
                    "agent": name,
                    "score": f"{scores[name].mean():.2f}",
                    "of planner": f"{scores[name].mean() / scores.planner.mean():.1%}",
                    "- planner": paired_interval(scores[name], scores.planner).text("+.2f"),
                    "- greedy": paired_interval(scores[name], scores.greedy).text("+.2f"),
                    "- papers' best": paired_interval(ours[name], theirs[best]).text("+.2f"),
                    "which is": best,
                }
            )
    return pd.DataFrame(rows)


def by_seed(results: pd.DataFrame, column: str) -> pd.DataFrame:
    return results.pivot(index="seed", columns="agent", values=column)


if __name__ == "__main__":
    print(main(*sys.argv[1:]).to_string(index=False))

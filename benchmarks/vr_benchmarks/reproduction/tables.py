"""The scorecard, and the tables that explain it: ablations, and the constants left unstated."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from vr_benchmarks.intervals import mean_interval
from vr_benchmarks.reporting.markup import TextTable, shown_name, shown_value
from vr_benchmarks.reproduction.claims import RULE, Claim, percent_change
from vr_benchmarks.reproduction.runs import Runs


def scorecard(claims: Mapping[str, Sequence[Claim]]) -> TextTable:
    rows = [
        [name, claim.text, claim.paper_text, claim.our_text, claim.verdict]
        for name, of_figure in claims.items()
        for claim in of_figure
    ]
    counts = pd.Series([row[-1] for row in rows]).value_counts()
    tally = "; ".join(f"{verdict}: {count}" for verdict, count in counts.items())
    header = ["figure", "claim", "paper", "ours", "verdict"]
    return TextTable("Scorecard", f"Of {len(rows)} claims, {tally}. {RULE}", header, rows, 2)


def scorecard_frame(claims: Mapping[str, Sequence[Claim]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"figure": name, "claim": claim.text, "unit": claim.unit, "paper": claim.paper}
        | {"ours": claim.ours.mean, "low": claim.ours.low, "high": claim.ours.high}
        | {"deployments": claim.ours.seeds, "verdict": claim.verdict}
        for name, of_figure in claims.items()
        for claim in of_figure
    )


def ablation(sweeps: Sequence[Runs]) -> TextTable:
    """Every agent of one sweep, less its first."""
    (runs,) = sweeps
    first, *others = (spec.name for spec in runs.sweep.agents)

    def measures(label: str) -> list:
        return [runs.score(label), runs.final(label), runs.convergence(label, runs.num_periods)]

    base, digits = measures(first), (".2f", ".2f", ".0f")
    rows = [[first, *(mean_interval(each).text(d) for each, d in zip(base, digits, strict=True))]]
    for label in others:
        columns = zip(measures(label), base, digits, strict=True)
        cells = (mean_interval(own - theirs).text(f"+{d}") for own, theirs, d in columns)
        rows.append([shown_name(label, runs.privileged(label)), *cells])
    note = (
        f"The first row is {first} itself. The others are paired differences from it, in users on "
        "time per slot, and in slots to converge in the last period."
    )
    header = ["agent", "whole run", "last tenth", "slots to converge"]
    return TextTable(f"Ablations of {first}", note, header, rows, 1)


def sensitivity(headline: Callable[[Runs], list[Claim]], sweeps: Sequence[Runs]) -> TextTable:
    """A paper's headline claims at each point of each sweep, and its agent against `ucb`."""
    agent = sweeps[0].sweep.agents[0].name
    rows = [
        [
            runs.setting,
            shown_value(x),
            *(f"{claim.our_text}, {claim.verdict}" for claim in headline(point)),
            percent_change(point.final(agent), point.final("ucb")).text("+.1f") + "%",
        ]
        for runs in sweeps
        for x, point in zip(runs.xs, runs.points, strict=True)
    ]
    names = (f"{claim.text} ({claim.paper_text})" for claim in headline(sweeps[0].points[0]))
    note = "One constant moves at a time. The learners keep their defaults."
    header = ["setting", "value", *names, f"{agent} over ucb"]
    return TextTable(f"Sensitivity of the claims for {agent}", note, header, rows, 2)

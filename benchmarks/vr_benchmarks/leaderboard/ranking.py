"""The leaderboard's tables, from rows that hold an agent's scores by seed on one task."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from vr_benchmarks.intervals import mean_interval
from vr_benchmarks.leaderboard.suite import ENVS, SEEDS, STEPS, VERSION
from vr_benchmarks.reporting.markup import TextTable, shown_name

_BUDGETS = {
    "online": f"over the {STEPS['online']:,} slots in which the agent learns",
    "holdout": f"frozen, after one training of {STEPS['holdout']:,} slots",
}


def overview_tables(scores: pd.DataFrame) -> Iterator[TextTable]:
    """For each protocol, every agent on every environment, the best on average first."""
    for protocol, budget in _BUDGETS.items():
        rows = scores[scores["protocol"] == protocol]
        if rows.empty:
            continue
        envs = [env for env in ENVS if env in set(rows["env"])]
        means = rows["score"].map(np.mean)
        standing = (
            (means / means.groupby(rows["env"]).transform("max")).groupby(rows["agent"]).mean()
        )
        cells = []
        for agent in standing.sort_values(ascending=False).index:
            own = rows[rows["agent"] == agent]
            texts = {row.env: mean_interval(row.score).text() for row in own.itertuples()}
            cells.append([_name(own.iloc[0]), *(texts.get(env, "n/a") for env in envs)])
        note = (
            f"Each environment's score, {budget}: the mean of {SEEDS} seeds, with its 95% interval."
        )
        yield TextTable(f"Suite {VERSION}, {protocol}", note, ["agent", *envs], cells, 1)


def room_table(scores: pd.DataFrame) -> TextTable:
    """For each task, how far the best agent that learns is from the planner."""
    cells = []
    for (protocol, env), ranked in _tasks(scores):
        planner = next((row for row in ranked if row.agent == "planner"), None)
        learner = next((row for row in ranked if row.learns and not row.privileged), None)
        if planner is not None and learner is not None:
            room = mean_interval(np.subtract(planner.score, learner.score))
            share = np.mean(learner.score) / np.mean(planner.score)
            cells.append([protocol, env, learner.agent, f"{share:.1%}", room.text("+.2f")])
    note = "Room is the planner's score minus the best learner's, with its paired 95% interval."
    header = ["protocol", "env", "best learner", "share of planner", "room"]
    return TextTable("Room left", note, header, cells, 3)


def placing_tables(scores: pd.DataFrame, label: str) -> Iterator[TextTable]:
    """For each task that `label` played, the ranking and its paired difference from each agent."""
    for (protocol, env), ranked in _tasks(scores):
        own = next((row for row in ranked if row.agent == label), None)
        if own is None:
            continue
        cells = []
        for rank, row in enumerate(ranked, 1):
            lead = mean_interval(np.subtract(own.score, row.score))
            comparison = ["", ""] if row is own else [lead.text("+.2f"), lead.verdict]
            estimates = (mean_interval(each).text() for each in (row.score, row.final_score))
            cells.append([f"{rank}. {_name(row)}", *estimates, *comparison])
        title = f"{env}, {protocol}: {label} is {ranked.index(own) + 1} of {len(ranked)}"
        note = f"Scored {_BUDGETS[protocol]}. The lead is of {label} over the row, seed by seed."
        yield TextTable(
            title, note, ["agent", "score", "final score", "your lead", "yours is"], cells, 1
        )


def _tasks(scores: pd.DataFrame) -> Iterator[tuple[tuple[str, str], list[Any]]]:
    """Each task with its rows, the best first."""
    for protocol in STEPS:
        for env in ENVS:
            rows = scores[(scores["protocol"] == protocol) & (scores["env"] == env)]
            yield (protocol, env), sorted(rows.itertuples(), key=lambda row: -np.mean(row.score))


def _name(row: Any) -> str:
    return shown_name(row.agent, row.privileged)

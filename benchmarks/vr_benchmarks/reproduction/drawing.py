"""The papers' kinds of figure, from a sweep's runs. An agent's variants share its colour."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from vr_benchmarks.intervals import mean_interval
from vr_benchmarks.reporting import panels
from vr_benchmarks.reporting.columns import LAST_TENTH, Swept
from vr_benchmarks.reporting.looks import Look, agent_colours, agent_looks
from vr_benchmarks.reporting.panels import Panel
from vr_benchmarks.reporting.wording import Quantity, score_quantity
from vr_benchmarks.reproduction.claims import Claim
from vr_benchmarks.reproduction.runs import Runs

_CURVE_POINTS = 50

Reading = Callable[[Runs, str], np.ndarray]  # an agent's value for each seed


class Finding(NamedTuple):
    """One of the papers' figures, drawn from our runs, and the claims that rest on it."""

    title: str
    panels: list[Panel]
    claims: list[Claim]


def looks(runs: Runs) -> dict[str, Look]:
    specs = runs.sweep.agents
    colours = agent_colours(spec.agent for spec in specs)
    privileged = {spec.name: runs.privileged(spec.name) for spec in specs}
    return agent_looks(privileged, {spec.name: colours[spec.agent] for spec in specs})


def across(runs: Runs, label: str, reading: Reading) -> np.ndarray:
    """(seeds, points): a reading at each value of the swept setting."""
    return np.column_stack([reading(point, label) for point in runs.points])


def against_setting(runs: Runs, readings: Mapping[Quantity, Reading] | None = None) -> list[Panel]:
    """A panel for each reading of the run's last tenth; by default, for the score."""
    swept = Swept.of(runs.setting, runs.xs)
    drawn = []
    for quantity, reading in (readings or {score_quantity(runs.scoring): Runs.final}).items():
        samples = {spec.name: across(runs, spec.name, reading) for spec in runs.sweep.agents}
        drawn.append(against(runs, swept, samples, quantity.label(LAST_TENTH)))
    return drawn


def against(runs: Runs, swept: Swept, samples: Mapping[str, np.ndarray], y_label: str) -> Panel:
    """From each agent's (seeds, points)."""
    estimates = {
        look: list(map(mean_interval, samples[label].T)) for label, look in looks(runs).items()
    }
    return panels.against(swept, estimates, y_label)


def success_cdf(runs: Runs) -> list[Panel]:
    scores = {look: runs.user_success(label) for label, look in looks(runs).items()}
    x_label = Quantity(runs.scoring["user_wording"]).label(LAST_TENTH)
    return [panels.user_distribution(scores, x_label)._replace(marks=(0.5,))]


def learning_curves(runs: Runs, period: int = 1) -> Panel:
    curves = {
        look: np.array(
            [panels.bin_means(each, _CURVE_POINTS) for each in runs.curves(label, period)]
        )
        for label, look in looks(runs).items()
    }
    x_label = f"Slot of period {period}" if runs.num_periods > 1 else "Slot"
    return panels.learning_curves(curves, x_label, score_quantity(runs.scoring).label())

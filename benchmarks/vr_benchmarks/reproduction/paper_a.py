"""Paper A's figures 5 to 13. Each function reads the runs of the sweep file of the same name."""

import numpy as np

from vr_benchmarks.intervals import mean_band
from vr_benchmarks.reporting.columns import LAST_TENTH, Swept
from vr_benchmarks.reporting.panels import Line, Panel
from vr_benchmarks.reporting.wording import Quantity
from vr_benchmarks.reproduction import drawing
from vr_benchmarks.reproduction.claims import Claim, fewer, more, positive
from vr_benchmarks.reproduction.drawing import Finding, across, against_setting
from vr_benchmarks.reproduction.runs import Runs

ESN = "esn-transfer"
Q = "q-learning"
Q_BLIND = "q-learning, no correlation"


def headline(point: Runs) -> list[Claim]:
    """The gains of the paper's abstract, which it measures at 9 SBSs."""
    return [
        more(f"{ESN} over {Q}", point.final(ESN), point.final(Q), 15.8),
        more(f"{ESN} over {Q} without correlation", point.final(ESN), point.final(Q_BLIND), 29.4),
    ]


def a5(runs: Runs) -> Finding:
    few, *_, many = runs.points
    claims = [more("success rises with SBSs", many.final(ESN), few.final(ESN)), *headline(many)]
    return Finding("Success against the number of SBSs", against_setting(runs), claims)


def a6(runs: Runs) -> Finding:
    few, *_, many = runs.points
    claims = [
        more("success rises with users", many.final(ESN), few.final(ESN)),
        positive(f"the lead of {ESN} widens", many.gap(ESN, Q) - few.gap(ESN, Q), "users"),
        positive("correlation gains more", many.gap(Q, Q_BLIND) - few.gap(Q, Q_BLIND), "users"),
    ]
    return Finding("Success against the number of users", against_setting(runs), claims)


def a7(runs: Runs) -> Finding:
    slow, *_, fast = runs.points
    claims = [
        more("success rises with the backhaul rate", fast.final(ESN), slow.final(ESN)),
        positive(f"the lead of {ESN} shrinks", slow.gap(ESN, Q) - fast.gap(ESN, Q), "users"),
    ]
    return Finding("Success against the backhaul rate", against_setting(runs), claims)


def a8(runs: Runs) -> Finding:
    above = runs.users_above_half
    claims = [
        more(f"more users above 0.5 than {Q}", above(ESN), above(Q), 45),
        more(f"more than {Q} without correlation", above(ESN), above(Q_BLIND), 56),
    ]
    return Finding("Success by user", drawing.success_cdf(runs), claims)


def a9(runs: Runs) -> Finding:
    few, *_, many = runs.points
    claims = [
        positive("uplink correlation rises with users", _rho(many, ESN) - _rho(few, ESN), ""),
        positive("so does the downlink's L", _union(many, ESN) - _union(few, ESN), "viewports"),
        positive("uplink correlation is below 1, by", 1 - _rho(many, ESN), ""),
        positive("L is above 1, by", _union(few, ESN) - 1, "viewports"),
    ]
    readings = {
        Quantity("Uplink correlation ρ"): _rho,
        Quantity("Downlink union L", "viewports"): _union,
    }
    return Finding("Correlation of served users", against_setting(runs, readings), claims)


def a10(runs: Runs) -> Finding:
    panorama_mbps = runs.config("panorama_bps") / 1e6
    lines = []
    for label, look in drawing.looks(runs).items():
        sizes, shares = across(runs, label, _union_mbps), across(runs, label, _percent_in_360)
        lines.append(Line(look, sizes.mean(axis=0), *mean_band(shares)))
    x_label = Quantity("Mean size L of the union", "Mbit/s").label(LAST_TENTH)
    y_label = Quantity("Contents sent in 360°", "%").label(LAST_TENTH)
    panel = Panel("joined", x_label, y_label, lines, marks=(panorama_mbps,))

    by_seed = zip(across(runs, ESN, _percent_in_360), across(runs, ESN, _union_mbps), strict=True)
    switches = np.array([np.interp(50, shares, sizes) for shares, sizes in by_seed])
    blind = across(runs, Q_BLIND, _percent_in_360).mean(axis=1)
    claims = [
        positive("the format switches where L is", switches, "Mbit/s", panorama_mbps),
        positive("without correlation, 360° is always sent", blind, "%", 100),
    ]
    return Finding("The backhaul's format", [panel], claims)


def a11(runs: Runs) -> Finding:
    weak, *_, strong = runs.points
    shrinkage = strong.gap(Q, Q_BLIND) - weak.gap(Q, Q_BLIND)
    claims = [
        fewer("success falls with uplink correlation", weak.final(ESN), strong.final(ESN)),
        positive("correlation then gains less", shrinkage, "users"),
    ]
    readings = {Quantity("Mean share of a user's frames on time"): _success_per_user}
    return Finding("Success against uplink correlation", against_setting(runs, readings), claims)


def a12(runs: Runs) -> Finding:
    slots = runs.convergence
    claims = [
        fewer(f"period 3: fewer slots to converge than {Q}", slots(ESN, 3), slots(Q, 3), 33),
        fewer("fewer than in period 1", slots(ESN, 3), slots(ESN, 1), 33),
    ]
    return Finding(
        "Convergence", [drawing.learning_curves(runs, period) for period in (1, 3)], claims
    )


def a13(runs: Runs) -> Finding:
    periods = range(1, runs.num_periods + 1)
    slots = {
        spec.name: np.column_stack([runs.convergence(spec.name, period) for period in periods])
        for spec in runs.sweep.agents
    }
    panel = drawing.against(runs, Swept.of("period", periods), slots, "Slots to converge")

    first, last = ({label: each[:, end] for label, each in slots.items()} for end in (0, -1))
    extra_fall = (first[ESN] - last[ESN]) - (first[Q] - last[Q])
    claims = [
        fewer("slots to converge fall with the period", last[ESN], first[ESN]),
        positive(f"they fall more than for {Q}", extra_fall, "slots"),
        fewer(f"period {runs.num_periods}: fewer than {Q}", last[ESN], last[Q], 9.6),
        fewer(f"fewer than {Q} without correlation", last[ESN], last[Q_BLIND], 14.3),
    ]
    return Finding("Convergence by period", [panel], claims)


def _rho(point: Runs, label: str) -> np.ndarray:
    return point.info(label, "tracking_correlation")


def _union(point: Runs, label: str) -> np.ndarray:
    return point.info(label, "union_viewports")


def _union_mbps(point: Runs, label: str) -> np.ndarray:
    return _union(point, label) * point.config("visible_bps") / 1e6


def _percent_in_360(point: Runs, label: str) -> np.ndarray:
    in_360 = point.info(label, "sent_360")
    return 100 * in_360 / (in_360 + point.info(label, "sent_visible"))


def _success_per_user(point: Runs, label: str) -> np.ndarray:
    return point.final(label) / point.config("num_users")

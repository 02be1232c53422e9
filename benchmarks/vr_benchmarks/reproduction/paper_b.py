"""Paper B's figures 4 to 8. Each function reads the runs of the sweep file of the same name."""

import numpy as np

from vr_benchmarks.reporting.wording import Quantity
from vr_benchmarks.reproduction import drawing
from vr_benchmarks.reproduction.claims import Claim, fewer, more, positive
from vr_benchmarks.reproduction.drawing import Finding, against_setting
from vr_benchmarks.reproduction.runs import Runs

ELSM = "elsm"
ESN = "esn"
LSM = "lsm"
Q = "q-learning"
WARM, HOT = "elsm, κ = 1.25", "elsm, κ = 5"


def headline(point: Runs) -> list[Claim]:
    """The gains of figure 4."""
    return _over_rivals(point) + _over_ablations(point)


def b4a(runs: Runs) -> Finding:
    few, *_, many = runs.points
    rises = more("reliability rises with SBSs", many.final(ELSM), few.final(ELSM))
    claims = [rises, *_over_rivals(many)]
    return Finding("Reliability against the number of SBSs", against_setting(runs), claims)


def b4b(runs: Runs) -> Finding:
    claims = _over_ablations(runs.points[-1])
    return Finding("Random caches and formats", against_setting(runs), claims)


def b5(runs: Runs) -> Finding:
    slots, final = runs.convergence, runs.final
    claims = [
        fewer("κ = 5 converges sooner than κ = 1.25", slots(HOT), slots(WARM)),
        fewer("κ = 5 ends lower", final(HOT), final(WARM)),
        fewer(f"κ = 5: fewer slots than {LSM}", slots(HOT), slots(f"{LSM}, κ = 5"), 16.1),
        more(f"κ = 1.25: more slots than {ESN}", slots(WARM), slots(ESN), 13),
        more(f"κ = 1.25: ends above {ESN}", final(WARM), final(ESN), 12),
        fewer(f"tuned κ: fewer slots than {LSM}", slots(ELSM), slots(LSM), 16.1),
        more(f"tuned κ: more slots than {ESN}", slots(ELSM), slots(ESN), 13),
        more(f"tuned κ: ends above {ESN}", final(ELSM), final(ESN), 12),
    ]
    return Finding("Convergence", [drawing.learning_curves(runs)], claims)


def b6(runs: Runs) -> Finding:
    narrow, *_, wide = runs.points
    claims = [more("reliability rises with the bandwidth", wide.final(ELSM), narrow.final(ELSM))]
    for rival in (ESN, Q):
        shrinkage = narrow.gap(ELSM, rival) - wide.gap(ELSM, rival)
        claims.append(positive(f"the lead over {rival} shrinks", shrinkage, "users"))
    panels = [panel._replace(log_x=True) for panel in against_setting(runs)]
    return Finding("Reliability against the backhaul bandwidth", panels, claims)


def b7(runs: Runs) -> Finding:
    above = runs.users_above_half
    claims = [
        more(f"more users above 0.5 than {ESN}", above(ELSM), above(ESN), 30),
        more(f"more than {Q}", above(ELSM), above(Q), 48.8),
    ]
    return Finding("Reliability by user", drawing.success_cdf(runs), claims)


def b8(runs: Runs) -> Finding:
    small, *_, large = runs.points
    visible, in_360 = (cached(large, ELSM) - cached(small, ELSM) for cached in (_visible, _in_360))
    claims = [
        positive("cached visible contents rise with the cache", visible, "contents"),
        positive("so do cached 360° contents", in_360, "contents"),
        positive("visible ones rise faster", visible - in_360, "contents"),
    ]
    readings = {
        Quantity("Visible contents in a cache"): _visible,
        Quantity("360° contents in a cache"): _in_360,
    }
    return Finding("What Theorem 2 caches", against_setting(runs, readings), claims)


def _over_rivals(point: Runs) -> list[Claim]:
    return [
        more(f"{ELSM} over {rival}", point.final(ELSM), point.final(rival), paper)
        for rival, paper in ((ESN, 14.8), (Q, 25.4))
    ]


def _over_ablations(point: Runs) -> list[Claim]:
    return [
        more(f"{ELSM} over a {lack}", point.final(ELSM), point.final(f"{ELSM}, {lack}"), paper)
        for lack, paper in (("random cache", 14.7), ("random format", 20.2))
    ]


def _visible(point: Runs, label: str) -> np.ndarray:
    return point.info(label, "cached_visible") / point.config("num_sbs")


def _in_360(point: Runs, label: str) -> np.ndarray:
    return point.info(label, "cached_360") / point.config("num_sbs")

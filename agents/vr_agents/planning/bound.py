"""An upper bound on the expected score of any policy. docs/planner.md has the proof."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy import optimize, sparse

from vr_agents.builtin.parts import find_part, require_part
from vr_envs.errors import InputError
from vr_envs.simulator import Simulator

MAX_SUBSETS = 8192
_ROUNDING = 1e-4  # the simulator's float32 arithmetic is good to about 1e-6
_NEGLIGIBLE, _MOST_NODES = 1e-9, 1000


def check_bound(config: Any) -> None:
    """Raise an InputError where the bound does not hold, or would take too long."""
    require_part(config, "ceilings", "the bound")
    if not config.static:
        raise InputError("no bound holds where anything moves or lasts from one slot to the next")
    if not config.rayleigh:
        raise InputError("the bound holds for Rayleigh fading only: rician_k=0 and sbs_antennas=1")
    if (subsets := config.num_sbs * 2**config.max_candidates) > MAX_SUBSETS:
        raise InputError(
            f"the bound takes num_sbs × 2^max_candidates up to {MAX_SUBSETS:,}, not {subsets:,}"
        )
    for name, limit in find_part(config, "traits").BOUND_LIMITS.items():
        if getattr(config, name) > limit:
            raise InputError(f"the bound takes {name} up to {limit}, not {getattr(config, name)}")


def upper_bound(network: Simulator) -> float:
    """No policy can expect more users on time a slot, in the first network's present period."""
    config = network.config
    check_bound(config)
    ceilings_class = find_part(config, "ceilings")
    values: list[np.ndarray] = []  # of each option: an SBS with a subset of its candidates
    rows: list[list[int]] = []  # what it uses up: the SBS, and the users
    for sbs, candidates in enumerate(network.candidates[0]):
        users = candidates[candidates >= 0]
        if not len(users):
            continue
        ceilings = ceilings_class(network, sbs, users)
        for size in range(1, ceilings.most_users + 1):
            subsets = np.array(list(combinations(range(len(users)), size)))
            values.extend(ceilings.of(subsets))
            rows.extend([config.num_users + sbs, *members] for members in users[subsets])
    if not values:
        return 0.0
    starts = np.cumsum([0, *map(len, rows)])
    uses = sparse.csc_array((np.ones(starts[-1]), np.concatenate(rows), starts))
    cases = np.stack(values, axis=-1)  # by how many SBSs have an uplink block to themselves
    best = max(_best_packing(case, uses, loners) for loners, case in enumerate(cases))
    return best * (1 + _ROUNDING)


def _best_packing(values: np.ndarray, uses: sparse.csc_array, loners: int) -> float:
    """The most that options with no row in common can be worth.

    Each is worth `values[0]`, but for `loners` of them that may be worth `values[1]` instead.
    """
    as_loner, options = np.nonzero(values > _NEGLIGIBLE)
    neglected = _NEGLIGIBLE * uses.shape[0]
    if not len(options):
        return neglected
    result = optimize.milp(
        -values[as_loner, options],
        integrality=np.ones(len(options)),
        bounds=optimize.Bounds(0, 1),
        constraints=[
            optimize.LinearConstraint(uses[:, options], ub=1),
            optimize.LinearConstraint(as_loner, ub=loners),
        ],
        options={"node_limit": _MOST_NODES, "presolve": False},
    )
    return neglected - result.mip_dual_bound  # which holds even if the search stops early

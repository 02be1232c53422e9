"""Local search over which users each SBS serves, judged by the real simulator."""

from collections.abc import Callable, Sequence

import numpy as np

from vr_agents.planning.subsets import Subsets
from vr_agents.planning.trials import Trials

SWEEPS = 3  # turns of each SBS in a thorough search


def contest_slots(effort: float, thorough: bool) -> float:
    """What each stage of a contest between options may spend."""
    return effort * (3000 if thorough else 500)


def climb(
    subsets: Subsets,
    turns: Sequence[int],
    options: Callable[[Subsets, int], list[Subsets]],
    complete: Callable[[Subsets], np.ndarray],
    trials: Trials,
) -> Subsets:
    """In each of its `turns`, an SBS takes the best of its `options` if that proves better.

    It ends early once every SBS has had a turn with no change.
    """
    quiet_turns = 0
    for sbs in turns:
        quiet_turns += 1
        if choices := options(subsets, sbs):
            actions = [complete(each) for each in choices]
            best = trials.best(actions)
            if trials.beats(actions[best], complete(subsets)):
                subsets, quiet_turns = choices[best], 0
        if quiet_turns == len(subsets):
            break
    return subsets

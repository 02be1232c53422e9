"""How a problem is scored, as data for the recorder, the reports and the pictures."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Measure(NamedTuple):
    """A figure of how a run's users fared."""

    name: str  # its column in the results
    wording: str
    of: str  # an (SBSs, candidates) array of the outcome
    compute: Callable[[np.ndarray], float]  # from each user's mean of that, times `user_scale`


class Delays(NamedTuple):
    """Says that the outcome has `delays_s` where it has `served`, and `on_time` as the verdict."""

    parts: tuple[str, ...]
    deadline_s: float


class Scoring(NamedTuple):
    """The score is a float that may be negative. An SBS's own reward is its share of it."""

    name: str  # of the first info, and of the outcome's (SBSs, candidates) array that it sums
    wording: str  # to label an axis
    unit: str
    network_scale: float = 1.0  # turns the network's mean a slot into the reported score
    user_scale: float = 1.0  # does the same for one user's
    measures: tuple[Measure, ...] = ()
    delays: Delays | None = None
    user_wording: str = "A user's score"  # labels an axis of single users' scores

"""What one run leaves."""

from typing import Any, NamedTuple

import numpy as np


class Record(NamedTuple):
    summary: dict[str, Any]  # what JSON can hold
    arrays: dict[str, np.ndarray]

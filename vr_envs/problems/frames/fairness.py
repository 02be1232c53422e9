"""How a network's service is spread over its users."""

import numpy as np

SATISFIED_SUCCESS = 0.99  # 3GPP's XR measure: the share of a user's frames that must be on time


def jain_fairness(user_success: np.ndarray) -> float:
    """(Σx)² / (n Σx²): 1 if all users fare alike, 1/n if one has it all, NaN with no service."""
    squares = float(np.square(user_success).sum())
    return float(user_success.sum()) ** 2 / (len(user_success) * squares) if squares else np.nan


def satisfied_share(user_success: np.ndarray) -> float:
    """The share of users whose frames are on time often enough."""
    return float(np.mean(user_success >= SATISFIED_SUCCESS))

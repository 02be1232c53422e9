"""From each earlier format of saved agents to the present one."""

from typing import Any

import numpy as np

_LEARNERS_IN_1 = {
    "QLearning": "q-learning",
    "Ucb": "ucb",
    "Esn": "esn",
    "EsnTransfer": "esn-transfer",
    "Elsm": "elsm",
    "Lsm": "lsm",
}


def from_format_1(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """It named agents by their class, and did not say how long they were trained."""
    name, values = header["agent"], header["values"]
    header["agent"] = (_LEARNERS_IN_1 | {"Factored": "factored"}).get(name, name)
    header["hyperparameters"], header["trained_slots"] = values.pop("hyperparameters", {}), None
    if name in _LEARNERS_IN_1:  # they took rewards as they came, as these scales do
        arrays["reward_scales"] = np.tile([300, 1.0, 0.5], (len(arrays["choices"]), 1))
        values["survey_slots_left"] = 0

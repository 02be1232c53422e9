"""Users marked by what became of their frames."""

from collections.abc import Sequence

import numpy as np

from vr_envs.network.picture import (
    BLUE,
    GREEN,
    NOT_SERVED,
    ORANGE,
    PURPLE,
    VERMILION,
    YELLOW,
    Mark,
    Picture,
)

ON_TIME = Mark("circle", BLUE)
LATE = {
    "downlink": Mark("down", VERMILION),
    "uplink": Mark("up", YELLOW),
    "backhaul": Mark("diamond", PURPLE),
    "feed": Mark("diamond", PURPLE),
    "handover": Mark("star", ORANGE),
    "extraction": Mark("star", ORANGE),
    "relay": Mark("cross", GREEN),
}


def mark_users(users: dict[str, np.ndarray], row: int, parts: Sequence[str]) -> Picture:
    """A late user is marked by the longest of these parts of its delay."""
    longest = np.nan_to_num([users[f"{part}_delay_s"][row] for part in parts]).argmax(axis=0)
    kinds = np.select(
        [users["on_time"][row], users["served"][row]], [0, 1 + longest], len(parts) + 1
    )
    names = ["on time", *(f"late: {part}" for part in parts), "not served"]
    marks = [ON_TIME, *(LATE[part] for part in parts), NOT_SERVED]
    totals = np.bincount(kinds, minlength=len(marks)).tolist()
    return Picture(
        users["sbs"][row],
        [marks[kind] for kind in kinds],
        "Users, and the longest delay of each late one",
        dict(zip(names, zip(marks, totals, strict=True), strict=True)),
    )

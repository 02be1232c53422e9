"""Rows of infos as dicts, which cost more than the slot that they describe."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from vr_envs.errors import unknown_name


class InfoDicts:
    """Makes a dict of each row of a table whose columns are `known`: all, or those `wanted`."""

    def __init__(self, known: tuple[str, ...], wanted: Sequence[str] | None = None) -> None:
        self.names = known if wanted is None else tuple(wanted)
        for name in self.names:
            if name not in known:
                raise unknown_name("info", name, known)
        columns = [known.index(name) for name in self.names]
        self._columns = slice(None) if self.names == known else np.array(columns, int)

    def __call__(self, table: np.ndarray) -> list[dict[str, Any]]:
        if not self.names:
            return [{} for _ in range(len(table))]
        return _dict_maker(len(self.names))(table[:, self._columns].tolist(), *self.names)


@cache
def _dict_maker(size: int) -> Callable[..., list[dict[str, Any]]]:
    """`[dict(zip(names, row)) for row in rows]` written out, which takes half the time."""
    names, values = ([f"{kind}{place}" for place in range(size)] for kind in ("name", "value"))
    items = ", ".join(f"{name}: {value}" for name, value in zip(names, values, strict=True))
    return eval(f"lambda rows, {', '.join(names)}: [{{{items}}} for [{', '.join(values)}] in rows]")

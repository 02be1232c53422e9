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
        return dict_maker(self.names)(table[:, self._columns].tolist())


_MAKER = """
def make_dicts(rows):
    dicts = []
    for row in rows:
        holder = Holder()
        [{attributes}] = row
        dicts.append(holder.__dict__)
    return dicts
"""


@cache
def dict_maker(names: tuple[str, ...]) -> Callable[..., list[dict[str, Any]]]:
    """`[dict(zip(names, row)) for row in rows]`, in a fraction of the time.

    The ordinary dicts that hold the attributes of one class's objects share a table of their keys,
    so filling one hashes nothing. Names go into the compiled code, since they need not be Python.
    """
    stand_ins = [f"column{place}" for place in range(len(names))]
    scope: dict[str, Any] = {"Holder": type("Holder", (), {})}
    exec(_MAKER.format(attributes=", ".join(f"holder.{each}" for each in stand_ins)), scope)
    make_dicts, real = scope["make_dicts"], dict(zip(stand_ins, map(str, names), strict=True))
    code = make_dicts.__code__
    make_dicts.__code__ = code.replace(co_names=tuple(real.get(n, n) for n in code.co_names))
    return make_dicts

"""Finding a header's columns by name, however they are spelt."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Column(NamedTuple):
    """A column that a header names, and the unit that the name carries, or ''."""

    position: int
    unit: str


def find_columns(
    header: Sequence[str], spellings: Mapping[str, Sequence[str]], units: Sequence[str] = ()
) -> dict[str, list[Column]]:
    """For each key of `spellings`, the columns so named in any case and punctuation, best first."""
    names = [re.sub(r"[\W_]", "", re.sub(r"°|\\xb0", "deg", cell.lower())) for cell in header]
    found = {}
    for key, options in spellings.items():
        for option in options:
            endings = {option + joint + unit: unit for unit in units for joint in ("", "in")}
            endings[option] = ""
            columns = [
                Column(at, endings[name]) for at, name in enumerate(names) if name in endings
            ]
            if columns:
                found[key] = columns
                break
    return found

"""Finding a file's header below any title, and the header's columns by name and unit."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText, filled_width, is_number, split

DELIMITERS = ("\t", ";", ",", "|", " ")
MAX_TITLE_LINES = 50
SECONDS = dict.fromkeys(("", "s", "sec", "seconds"), 1.0)
SECONDS |= dict.fromkeys(("ms", "milliseconds"), 1e-3)
METRES = dict.fromkeys(("", "m", "metres", "meters"), 1.0)
METRES |= {"km": 1e3, "cm": 1e-2, "mm": 1e-3, "ft": 0.3048, "feet": 0.3048}
TIME_NAMES = ("time", "t", "timestamp")
USER_NAMES = ("user", "userid", "ue")

_LETTER = re.compile(r"[a-df-z]", re.IGNORECASE)  # one that no number holds
_MISSING = re.compile(r"[+-]?(nan|inf|infinity)|n/?a|<na>|null|none|missing|#\S+[!?a]", re.I)

Spellings = Mapping[str, Sequence[str]]


class Column(NamedTuple):
    """A column that a header names, and the unit that the name carries, or ''."""

    position: int
    unit: str


def under_header(
    text: DelimitedText, is_header: Callable[[list[str]], bool]
) -> DelimitedText | None:
    """The rows below the first line that `is_header` accepts."""
    for row, line in enumerate(text.lines[:MAX_TITLE_LINES]):
        for delimiter in DELIMITERS if _LETTER.search(line, 0, 1000) else ():
            header = split(line.removeprefix("# "), delimiter) if delimiter in line[:1000] else []
            if header and is_header(header):
                return below(replace(text, delimiter=delimiter), row, header)
    return None


def from_first_numbers(text: DelimitedText) -> DelimitedText | None:
    """The rows from the first that is mostly values, under the header above it if there is one."""
    for row, line in enumerate(text.lines[:MAX_TITLE_LINES]):
        start = line[:1000]
        delimiters = [each for each in DELIMITERS if each in start.strip()] or [","]
        shares = {each: _share_of_values(split(start, each)) for each in delimiters}
        delimiter = max(shares, key=shares.__getitem__)
        if shares[delimiter] > 0.5 and not line.startswith("# "):
            return _from_row(replace(text, delimiter=delimiter), row)
    return None


def below(text: DelimitedText, row: int, header: Sequence[str]) -> DelimitedText:
    """The rows below `row`, which is their header."""
    header_line = text.line_numbers[row]
    blank = {number: line for number, line in text.blank_lines.items() if number > header_line}
    return _tidied(replace(text[row + 1 :], header=tuple(header), blank_lines=blank))


def is_missing(cell: str) -> bool:
    """Whether a cell is what programs write in place of a number."""
    return _MISSING.fullmatch(cell) is not None


def names_in(header: Sequence[str], spellings: Spellings, units: Collection[str] = ()) -> set[str]:
    """The keys of `spellings` that the header has a column for."""
    return set(_matches(header, spellings, units))


def find_columns(
    text: DelimitedText, spellings: Spellings, units: Collection[str] = ()
) -> dict[str, Column]:
    """The column of each key of `spellings` that has one, in any letter case and punctuation."""
    found = _matches(text.header, spellings, units)
    for columns in found.values():
        if len(columns) > 1:
            names = " and ".join(repr(text.header[each.position]) for each in columns[:2])
            raise InputError(f"{text.path}: the columns {names} mean the same; keep one")
    return {key: columns[0] for key, columns in found.items()}


def scale_of(text: DelimitedText, column: Column, units: Mapping[str, float]) -> float:
    """What turns a column's numbers into the unit whose factor in `units` is 1."""
    if column.unit not in units:
        raise InputError(f"{text.path}: column {text.header[column.position]!r} has a wrong unit")
    return units[column.unit]


def _matches(
    header: Sequence[str], spellings: Spellings, units: Collection[str]
) -> dict[str, list[Column]]:
    """For each key, the columns that have the first of its spellings that any has."""
    names = [re.sub(r"[\W_]", "", re.sub(r"°|\\xb0", "deg", cell.lower())) for cell in header]
    found = {}
    for key, options in spellings.items():
        for option in options:
            unit_of = {option + unit: unit for unit in ("", *units)}
            if columns := [Column(at, unit_of[n]) for at, n in enumerate(names) if n in unit_of]:
                found[key] = columns
                break
    return found


def _from_row(text: DelimitedText, row: int) -> DelimitedText:
    width = filled_width(text.cells(row))
    for above in reversed(range(row)):
        # NumPy writes a header as a comment, but a comment of one cell is just that.
        is_comment = text.lines[above].startswith("# ")
        header = split(text.lines[above].removeprefix("# "), text.delimiter)
        if filled_width(header) == width and not (is_comment and width == 1):
            has_values = any(is_missing(c) or (is_number(c) and not c.isdigit()) for c in header)
            has_names = any(re.search(r"\w", cell) for cell in header)
            if has_names and not has_values:
                return below(text, above, header)
            if not is_comment:
                row = above  # a damaged first row, which must not pass for a header or a title
    return _tidied(text[row:])


def _tidied(text: DelimitedText) -> DelimitedText:
    """Without comments, and without the spaces before quotes that NumPy would keep."""
    if "#" in text.symbols and text:
        width = text.width
        kept = [row for row in range(len(text)) if not _is_comment(text, row, width)]
        lines, numbers = [text.lines[row] for row in kept], [text.line_numbers[row] for row in kept]
        text = replace(text, lines=lines, line_numbers=numbers)
    if '"' in text.symbols and text.delimiter != " ":
        padded = re.compile(f'(^|{re.escape(text.delimiter)}) +"')
        text = replace(text, lines=[padded.sub(r'\1"', line) for line in text.lines])
    return text


def _is_comment(text: DelimitedText, row: int, width: int) -> bool:
    line = text.lines[row]
    # A full row that starts "#3" may be somebody's name, and "#N/A" is a missing value.
    return line[0] == "#" and (line.startswith("# ") or len(text.cells(row)) < width)


def _share_of_values(cells: list[str]) -> float:
    filled = [cell for cell in cells if cell]
    return sum(is_number(cell) or is_missing(cell) for cell in filled) / max(len(filled), 1)

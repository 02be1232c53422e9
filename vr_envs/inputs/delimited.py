"""Delimited text as people save it: titles, blank rows, any usual delimiter, decimal commas."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.files import checked_file, read_text
from vr_envs.inputs.headers import Column

DELIMITERS = ("\t", ";", ",", "|", " ")
MAX_TITLE_LINES = 50
_BLANK = ' \t,;|"\xa0\x1a'
_MAYBE_BLANK = re.compile(f"\n[\n{_BLANK}]")
_NUMBER = re.compile(r"[+\-−]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+\-−]?[0-9]+)?")
_LETTER = re.compile(r"[a-df-z]", re.IGNORECASE)  # one that no number holds
_GROUPED = re.compile(r"[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line, without their quotes and padding."""
    if delimiter == " " and '"' not in line:
        return line.split()
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:  # a cell longer than any name or number
        return [line]
    return [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


@dataclass(frozen=True)
class Table:
    """The rows of a file, kept as text until a column is asked for."""

    path: Path
    lines: list[str]
    line_numbers: Sequence[int]
    ends_in_newline: bool
    may_have_comments: bool
    delimiter: str = ","
    header: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: str | Path, max_bytes: int) -> Self:
        """Every line of the file that is not blank."""
        path = checked_file(path, max_bytes)
        text = read_text(path)
        lines = text.rstrip("\n").split("\n")
        numbers: Sequence[int] = range(1, len(lines) + 1)
        if _MAYBE_BLANK.search(f"\n{text}") or not text:
            numbers = [number for number, line in enumerate(lines, 1) if line.strip(_BLANK)]
            lines = [lines[number - 1] for number in numbers]
        return cls(path, lines, numbers, text.endswith("\n"), "#" in text)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, lines=self.lines[rows], line_numbers=self.line_numbers[rows])

    def under_header(self, is_header: Callable[[list[str]], bool]) -> Self | None:
        """The rows below the first line that `is_header` accepts, less comments and repeats."""
        for row, line in enumerate(self.lines[:MAX_TITLE_LINES]):
            for delimiter in DELIMITERS if _LETTER.search(line, 0, 1000) else ():
                header = split(line, delimiter) if delimiter in line[:1000] else []
                if header[:1] == ["#"] and delimiter == " ":
                    del header[0]
                if header and is_header(header):
                    below = replace(self[row + 1 :], delimiter=delimiter, header=tuple(header))
                    return below._without_remarks(line)
        return None

    def from_first_numbers(self) -> Self | None:
        """The rows from the first that is mostly numbers, under the line above it as a header."""
        for row, line in enumerate(self.lines[:MAX_TITLE_LINES]):
            shares = {each: _share_of_numbers(split(line[:1000], each)) for each in DELIMITERS}
            delimiter = max(shares, key=shares.__getitem__)
            if shares[delimiter] > 0.5 and not line.startswith("#"):
                return replace(self, delimiter=delimiter)._starting_at(row)
        return None

    @property
    def width(self) -> int:
        """The number of columns, less empty ones on the right."""
        return len(_trimmed(self.header or self.cells(0)))

    def cells(self, row: int) -> list[str]:
        """One row's cells."""
        return split(self.lines[row], self.delimiter)

    def error(self, row: int, cause: str) -> InputError:
        """An error that names the file and a row's line."""
        return InputError(f"{self.path}, line {self.line_numbers[row]}: {cause}")

    def require(self, holds: np.ndarray, cause: str) -> None:
        """Raise, naming the first row in which `holds` is false."""
        if not holds.all():
            raise self.error(int(np.argwhere(~holds)[0, 0]), cause)

    def only(self, columns: list[Column]) -> Column:
        """The one column of a name, which a header may not give twice."""
        if len(columns) > 1:
            names = " and ".join(repr(self.header[each.position]) for each in columns[:2])
            raise InputError(f"{self.path}: the columns {names} mean the same; keep one")
        return columns[0]

    def _words(self, columns: Sequence[int]) -> Iterator[list[str]]:
        """Each row's cells in `columns`, none of them empty."""
        width = self.width
        for row in range(len(self)):
            cells = self.cells(row)
            if len(cells) < width or any(cells[width:]):
                hint = "; with decimal commas, use ';'" * (len(cells) > width)
                hint *= self.delimiter == ","
                raise self.error(row, f"{len(cells)} values where {width} are expected{hint}")
            chosen = [cells[column] for column in columns]
            if "" in chosen:
                raise self.error(row, f"{self._name(columns[chosen.index('')])} is empty")
            yield chosen

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """The finite numbers in `columns`, as (rows, columns)."""
        if not self.lines:
            raise InputError(f"{self.path}: no rows below the header")
        self._refuse_ambiguous_marks(columns)
        values = self._plain_numbers(columns)
        return self._numbers_by_cell(columns) if values is None else values

    def names(self, columns: Sequence[int]) -> np.ndarray:
        """The text in `columns`, as (rows, columns) of strings."""
        names = self._at_speed(columns, object)
        if names is None or any(not name or name != name.strip() for name in set(names.flat)):
            return np.array(list(self._words(columns)), object)
        return names

    def row_numbers(self, row: int) -> np.ndarray:
        """Every number of one row, in a file whose rows differ in length."""
        alone = replace(self[row : row + 1], header=())
        return alone.numbers(range(alone.width))[0]

    def _plain_numbers(self, columns: Sequence[int]) -> np.ndarray | None:
        """NumPy's fast reading, or None if some row needs a closer look."""
        table = self
        if self.delimiter != "," and "," in self.lines[-1]:
            # Points become commas, which NumPy refuses: a file may not mix the two.
            swapped = "\n".join(self.lines).translate(str.maketrans(",.", ".,"))
            table = replace(self, lines=swapped.split("\n"))
        values = table._at_speed(columns, float)
        return values if values is not None and np.isfinite(values).all() else None

    def _at_speed(self, columns: Sequence[int], kind: type) -> np.ndarray | None:
        wanted = set(columns)
        fields = np.dtype([(str(at), kind if at in wanted else "U1") for at in range(self.width)])
        delimiter = None if self.delimiter == " " else self.delimiter
        try:
            rows = np.loadtxt(
                self.lines, fields, delimiter=delimiter, comments=None, quotechar='"', ndmin=1
            )
        except ValueError:
            return None
        # A stray quote joins lines.
        return (
            np.column_stack([rows[str(at)] for at in columns]) if len(rows) == len(self) else None
        )

    def _numbers_by_cell(self, columns: Sequence[int]) -> np.ndarray:
        values = []
        decimal_mark = ""
        for row, cells in enumerate(self._words(columns)):
            for column, cell in zip(columns, cells, strict=True):
                plain = cell.replace(",", ".").replace("−", "-")
                value = float(plain) if is_number(cell) else math.nan
                if not math.isfinite(value):
                    cause = f"{self._name(column)} is {cell[:40]!r}, not a plain finite number"
                    raise self.error(row, cause)
                mark = "," if "," in cell else "." if "." in cell else decimal_mark
                if decimal_mark and mark != decimal_mark:
                    cause = f"{cell[:40]!r} has {mark!r} where earlier numbers have"
                    raise self.error(row, f"{cause} {decimal_mark!r}; use one decimal mark")
                decimal_mark = mark
                values.append(value)
        return np.array(values).reshape(len(self), len(columns))

    def _refuse_ambiguous_marks(self, columns: Sequence[int]) -> None:
        """Refuse 1,200 among whole numbers, or 1.200 between semicolons: it may be 1200."""
        suspect_mark = "." if self.delimiter == ";" else ","
        suspect, has_whole_numbers = None, False
        for row, cells in enumerate(self._words(columns)):
            for cell in cells:
                if suspect_mark in cell and _GROUPED.fullmatch(cell):
                    suspect = suspect or (row, cell)
                elif "." in cell or "," in cell:
                    return
                else:
                    has_whole_numbers = True
        if suspect and has_whole_numbers:
            row, cell = suspect
            whole = cell.replace(suspect_mark, "")
            raise self.error(row, f"{cell!r} is ambiguous; write {whole}, or {cell}0 if a fraction")

    def _starting_at(self, row: int) -> Self:
        widths = [len(_trimmed(self.cells(each))) for each in range(row + 1)]
        as_wide = [above for above in range(row) if widths[above] == widths[row]]
        header = self.cells(as_wide[-1]) if as_wide else []
        if any(is_number(cell) and not cell.isdigit() for cell in header):
            row, header = as_wide[-1], []  # a damaged first row, which must not pass for a header
        below = replace(self[row:], header=tuple(header))
        return below._without_remarks(self.lines[as_wide[-1]] if header else "")

    def _without_remarks(self, header_line: str) -> Self:
        if header_line not in self.lines and not self.may_have_comments:
            return self
        width = self.width
        kept = [
            row
            for row, line in enumerate(self.lines)
            if line != header_line and not (line[0] == "#" and self._is_comment(row, width))
        ]
        lines, numbers = [self.lines[row] for row in kept], [self.line_numbers[row] for row in kept]
        return replace(self, lines=lines, line_numbers=numbers)

    def _is_comment(self, row: int, width: int) -> bool:
        # A full row that starts "#3" may be somebody's name.
        return self.lines[row].startswith("# ") or len(self.cells(row)) < width

    def _name(self, column: int) -> str:
        named = self.header and self.header[column]
        return f"column {self.header[column][:40]!r}" if named else f"column {column + 1}"


def _trimmed(cells: Sequence[str]) -> list[str]:
    kept = list(cells)
    while kept and not kept[-1]:
        kept.pop()
    return kept


def _share_of_numbers(cells: list[str]) -> float:
    filled = [cell for cell in cells if cell]
    return sum(map(is_number, filled)) / max(len(filled), 1)

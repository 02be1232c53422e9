"""The rows of a delimited file, whose columns one call of `numpy.loadtxt` reads."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import length_hint
from pathlib import Path
from typing import Self

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.files import checked_file, read_text

_BLANK = ' \t,;|"\xa0\x1a'
_MAYBE_BLANK = re.compile(f"\n[\n{_BLANK}]")
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SUMMARIES = ("total", "totals", "sum", "mean", "average")


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line, without their quotes and padding."""
    if '"' not in line:
        return line.split() if delimiter == " " else [c.strip() for c in line.split(delimiter)]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:  # a cell longer than any name or number
        return [line]
    return [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells, less empty ones on the right."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1]), 0)


@dataclass(frozen=True)
class DelimitedText:
    """The lines of a file that are not blank, kept as text until columns are asked for."""

    path: Path
    lines: list[str]
    line_numbers: Sequence[int]
    blank_lines: dict[int, str]  # by line number
    symbols: str  # those of a comma, a quote and "#" that the file holds
    ends_in_newline: bool
    delimiter: str = ","
    header: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: str | Path, max_bytes: int) -> Self:
        """The whole file, in which `headers` then finds where the rows begin."""
        path = checked_file(path, max_bytes)
        text = read_text(path).replace("−", "-")
        lines = text.rstrip("\n").split("\n")
        numbers: Sequence[int] = range(1, len(lines) + 1)
        blank = {}
        if _MAYBE_BLANK.search(f"\n{text}") or not text:
            blank = {at: line for at, line in enumerate(lines, 1) if not line.strip(_BLANK)}
            numbers = [number for number in numbers if number not in blank]
            lines = [lines[number - 1] for number in numbers]
        if not lines:
            raise InputError(f"{path}: the file is empty")
        symbols = "".join(symbol for symbol in ',"#' if symbol in text)
        return cls(path, lines, numbers, blank, symbols, text.endswith("\n"))

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, lines=self.lines[rows], line_numbers=self.line_numbers[rows])

    @property
    def width(self) -> int:
        """The number of columns, less empty ones on the right."""
        return filled_width(self.header or self.cells(0))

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

    def refuse_gaps(self) -> None:
        """Refuse a row of empty cells, for a file in which a row's place is its only name."""
        is_one_column = len(self.cells(0)) == 1
        for number, line in self.blank_lines.items():
            is_row = len(split(line, self.delimiter)) > 1 or '"' in line
            is_row |= is_one_column and number > self.line_numbers[0]
            if is_row and number < self.line_numbers[-1]:
                cause = "a row with no values, which would shift the later ones; fill or remove it"
                raise InputError(f"{self.path}, line {number}: {cause}")

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """The finite numbers in `columns`, as (rows, columns)."""
        cells_may_hold_commas = ('"' if self.delimiter == "," else ",") in self.symbols
        has_commas = (cells_may_hold_commas or self.delimiter == ";") and self._has_commas(columns)
        values = self._load(columns, float, has_commas)
        for row in np.flatnonzero(~np.isfinite(values).all(axis=1))[:1]:
            raise self._bad_cell(row, columns)
        return values

    def names(self, columns: Sequence[int]) -> np.ndarray:
        """The text in `columns`, as (rows, columns) of strings, none of them empty."""
        names = np.frompyfunc(str.strip, 1, 1)(self._load(columns, object))
        for row, column in np.argwhere(names == "")[:1]:
            raise self.error(row, f"{self._name(columns[column])} is empty")
        return names

    def _load(self, columns: Sequence[int], kind: type, has_commas: bool = False) -> np.ndarray:
        self._check_rows()
        unread = iter(self.lines)
        try:
            return np.loadtxt(
                unread,
                kind,
                comments=None,
                delimiter=None if self.delimiter == " " else self.delimiter,
                converters=(lambda cell: float(cell.replace(",", "."))) if has_commas else None,
                usecols=list(columns),
                ndmin=2,
                quotechar='"',
            )
        except ValueError:
            raise self._bad_cell(len(self) - length_hint(unread) - 1, columns) from None

    def _check_rows(self) -> None:
        """Refuse what NumPy would let pass: ragged rows, an open quote, a row of totals."""
        if not self.lines:
            raise InputError(f"{self.path}: no rows below the header")
        width, delimiter = self.width, self.delimiter
        can_count = delimiter != " " and '"' not in self.symbols
        for row, line in enumerate(self.lines):
            if can_count and line.count(delimiter) == width - 1:
                continue
            if line.count('"') % 2 and split(f"{line}{delimiter}.", delimiter)[-1] != ".":
                raise self.error(row, "a quote is not closed on its line")
            cells = split(line, delimiter)
            if len(cells) < width or any(cells[width:]):
                hint = "; with decimal commas, use ';'" * (len(cells) > width and delimiter == ",")
                raise self.error(row, f"{len(cells)} values where {width} are expected{hint}")
        for cell in self.cells(-1)[:2]:
            if cell.lower().rstrip(":") in _SUMMARIES and sum(cell in r for r in self.lines) == 1:
                raise self.error(-1, f"{cell!r} sums up the other rows; remove it")

    def _has_commas(self, columns: Sequence[int]) -> bool:
        """Whether the decimal mark is a comma. Both marks, or one that may group, are refused."""
        cells = self.names(columns)
        first_with: dict[str, tuple[int, str]] = {}
        may_group = True
        for at, cell in enumerate(cells.flat):
            mark = "," if "," in cell else "." if "." in cell else ""
            first_with.setdefault(mark, (at // len(columns), cell))
            may_group = may_group and (not mark or bool(_GROUPED.fullmatch(cell)))
        if "," in first_with and "." in first_with:
            (_, other), (row, cell) = sorted([first_with[","], first_with["."]])
            cause = f"{other[:40]!r} and {cell[:40]!r} have different marks"
            raise self.error(row, f"{cause}; use one decimal mark, and none between thousands")
        grouping = "." if self.delimiter == ";" else ","
        if may_group and "" in first_with and grouping in first_with:
            row, cell = first_with[grouping]
            whole = cell.replace(grouping, "")
            raise self.error(row, f"{cell!r} is ambiguous; write {whole}, or {cell}0 if a fraction")
        return "," in first_with

    def _bad_cell(self, row: int, columns: Sequence[int]) -> InputError:
        cells = self.cells(row)
        for column in columns:
            cell = cells[column]
            if not is_number(cell) or not np.isfinite(float(cell.replace(",", "."))):
                what = f"{cell[:40]!r}, not a plain finite number" if cell else "empty"
                return self.error(row, f"{self._name(column)} is {what}")
        return self.error(row, f"cannot be read: {self.lines[row][:60]!r}")

    def _name(self, column: int) -> str:
        named = self.header and self.header[column]
        return f"column {self.header[column][:40]!r}" if named else f"column {column + 1}"

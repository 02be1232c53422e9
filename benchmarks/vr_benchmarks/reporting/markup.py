"""A table of text, written for a terminal or as Markdown. Its cells stay text in both."""

import html
import math
import re
from itertools import pairwise
from typing import NamedTuple

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text


class TextTable(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    label_columns: int  # how many columns name the row; the rest are figures

    def group_starts(self) -> set[int]:
        """The rows at which a label before the last one changes."""
        groups = (row[: self.label_columns - 1] for row in self.rows)
        return {row for row, (last, this) in enumerate(pairwise(groups), 1) if last != this}

    def print(self) -> None:
        table = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False)
        for column, name in enumerate(self.header):
            justify: rich.console.JustifyMethod = "left" if column < self.label_columns else "right"
            table.add_column(Text(name), justify=justify, overflow="fold")
        for row in self.rows:
            table.add_row(*map(Text, row))
        console = Console()
        if not console.is_terminal:
            console.width = 1000  # a file or a pipe has no edge at which to fold
        console.print(Text(self.title, style="bold"), table)
        console.print(Text(f"{self.note}\n" if self.note else "", style="dim"))

    def markdown(self) -> str:
        figures = len(self.header) - self.label_columns
        rule = [":--"] * self.label_columns + ["--:"] * figures
        cells = [list(map(_markdown, row)) for row in (self.header, *self.rows)]
        return "".join(f"| {' | '.join(row)} |\n" for row in (cells[0], rule, *cells[1:]))

    def section(self) -> str:
        """Markdown, under the title and the note."""
        return f"### {_markdown(self.title)}\n\n{_markdown(self.note)}\n\n{self.markdown()}"


def shown_name(label: str, privileged: bool) -> str:
    """An agent's label, marked if it sees the deployment."""
    return f"{label} (privileged)" if privileged else label


def shown_value(value: object) -> str:
    """Numbers in their shortest exact form, as in 5 or 1e+10, and NaN as nothing."""
    if isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, float) and float(short := f"{value:g}") == value:
        return short
    return str(value)


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", " ".join(text.split()))
    return html.escape(escaped, quote=False)

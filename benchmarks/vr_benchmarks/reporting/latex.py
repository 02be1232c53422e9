"""Tables for a two-column paper, in LaTeX with the booktabs package. Users' text stays text."""

import re
import unicodedata
from typing import NamedTuple

_GREEK = {
    letter: name.capitalize() if letter.isupper() else name
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
_ESCAPES = str.maketrans(
    {special: "\\" + special for special in "&%$#_{}"}
    | {special: f"{{{special}}}" for special in "[]*"}  # after \\, these would be its options
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "µ": r"$\mu$",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "\N{PRIME}": r"$'$",
        "\N{MINUS SIGN}": r"$-$",
    }
)
_SIGN = re.compile(r"(?<![\w).-])-(?=\.?\d)")
# In points, for 8-point Times: one column of an IEEE page, both, a letter, and a gap between cells.
_COLUMN, _PAGE, _LETTER, _GAP = 252, 516, 3.7, 7


class Cell(NamedTuple):
    text: str
    bold: bool = False


class PaperTable(NamedTuple):
    """A row for each method."""

    label: str
    caption: str
    note: str
    heading: str  # over all the columns of figures
    columns: list[str]
    rows: dict[str, list[Cell]]

    def latex(self) -> str:
        """In one column of the page if it fits, else in both, and else in several blocks."""
        names = _LETTER * max(map(len, ["Method", *self.rows]))
        widths = [
            _GAP + _LETTER * max(len(column), *(len(row[index].text) for row in self.rows.values()))
            for index, column in enumerate(self.columns)
        ]
        kind = "table" if names + sum(widths) <= _COLUMN else "table*"
        fitting = max(1, int((_PAGE - names) // max(widths)))
        blocks = (slice(start, start + fitting) for start in range(0, len(widths), fitting))
        lines = [
            f"\\begin{{{kind}}}",
            f"\\caption{{{_text(self.caption)}}}",
            f"\\label{{tab:{self.label}}}",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            "\n\\par\\medskip\n".join(map(self._tabular, blocks)),
            r"\par\smallskip\scriptsize",
            _text(self.note),
            f"\\end{{{kind}}}",
        ]
        return "\n".join(lines) + "\n"

    def _tabular(self, block: slice) -> str:
        columns = self.columns[block]
        count = len(columns)
        lines = [f"\\begin{{tabular}}{{@{{}}l{'r' * count}@{{}}}}", r"\toprule"]
        if self.heading:
            lines.append(f" & \\multicolumn{{{count}}}{{c}}{{{_text(self.heading)}}} \\\\")
            lines.append(f"\\cmidrule(l){{2-{count + 1}}}")
        centred = (f"\\multicolumn{{1}}{{c}}{{{_text(column)}}}" for column in columns)
        lines += [" & ".join(["Method", *centred]) + r" \\", r"\midrule"]
        for name, cells in self.rows.items():
            lines.append(" & ".join([_text(name), *map(_cell, cells[block])]) + r" \\")
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _cell(cell: Cell) -> str:
    return f"{{\\bfseries\\boldmath {_text(cell.text)}}}" if cell.bold else _text(cell.text)


def _text(text: str) -> str:
    signed = _SIGN.sub("\N{MINUS SIGN}", " ".join(text.split()))
    return signed.translate(_ESCAPES)

"""Clean comma-separated text, written again as people save it, or damaged at random."""

import numpy as np


def _cells(text, change, delimiter=","):
    rows = (delimiter.join(map(change, line.split(","))) for line in text.splitlines())
    return "\n".join(rows) + "\n"


def _decimal_comma(cell):
    return cell if cell[0].isalpha() else cell.replace(".", ",")


def _first_line(text, change):
    first, rest = text.split("\n", 1)
    return f"{change(first)}\n{rest}"


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "semicolons, decimal commas": lambda text: _cells(text, _decimal_comma, ";"),
    "quoted decimal commas": lambda text: _cells(text, lambda cell: f'"{_decimal_comma(cell)}"'),
    "tabs": lambda text: text.replace(",", "\t"),
    "padded": lambda text: text.replace(",", " , "),
    "upper-case header": lambda text: _first_line(text, str.upper),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "empty rows at the end": lambda text: text + ",,,\n,,,\n",
    "padded quotes": lambda text: _cells(text, lambda cell: f'"{cell}"', ", "),
    "spaces, decimal commas": lambda text: _cells(text, _decimal_comma, " "),
    "bars": lambda text: text.replace(",", "|"),
    "title": lambda text: "Field trial, Leeds, March 2024, second day\n\n" + text,
    "padded title": lambda text: "Field trial" + "," * text.split("\n")[0].count(",") + "\n" + text,
    "comments": lambda text: _first_line(text, lambda line: line + "\n# checked"),
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "no last newline": str.rstrip,
}

_JUNK = [
    b"",
    b",",
    b";",
    b'"',
    b"\n",
    b"\r",
    b" ",
    b"#",
    b"-",
    b".",
    b"\0",
    b"\xff",
    b"nan",
    b"1e999",
]
_JUNK += [b"e300", b"9" * 400, b"[", b"=", b"\t"]


def damaged(content: bytes, seed: int) -> bytes:
    """`content` with a few spans replaced by junk, lines moved, or its end cut off."""
    rng = np.random.default_rng(seed)
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(len(content) + 1)
        kind = rng.random()
        if kind < 0.15:
            content = content[:at]
        elif kind < 0.3:
            lines = content.split(b"\n")
            lines.insert(rng.integers(len(lines)), lines.pop(rng.integers(len(lines))))
            content = b"\n".join(lines)
        else:
            junk = _JUNK[rng.integers(len(_JUNK))]
            content = content[:at] + junk + content[at + rng.geometric(0.3) - 1 :]
    return content

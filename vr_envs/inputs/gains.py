"""A file of mean gains, with a row a user and a column an SBS."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText, is_number
from vr_envs.inputs.files import checked_file
from vr_envs.inputs.headers import (
    USER_NAMES,
    below,
    from_first_numbers,
    is_missing,
    names_in,
    under_header,
)

MAX_GAINS_BYTES = 100_000_000
MAX_REAL_GAIN = 1e-3

_RULE = "a gain is a linear power ratio from 0 to 1; convert decibels with 10 ** (dB / 10)"
_LABELS = {"label": ["", *USER_NAMES, "id", "name"]}
_ONE_GAIN_WITH_A_COMMA = re.compile(r"[1-9],[0-9]+[eE]-[0-9]+|0,0[0-9]+")


def read_gains(path: str | Path) -> np.ndarray:
    """Linear power gains from a .npy or CSV file, as (users, SBSs)."""
    path = checked_file(path, MAX_GAINS_BYTES)
    if path.suffix.lower() == ".npy":
        return _read_npy(path)
    text = _rows_of_gains(DelimitedText.read(path, MAX_GAINS_BYTES))
    has_labels = _has_row_labels(text)
    columns = range(int(has_labels), text.width)
    if not columns:
        raise InputError(f"{path}: no columns of gains")
    gains = text.numbers(columns)
    if not has_labels:
        text.refuse_gaps()
        if len(text) > 1 and _counts_up(text.names([0])[:, 0]):
            raise text.error(0, "the first column counts the users; give it the header 'user'")
    text.require((gains >= 0) & (gains <= 1), _RULE)
    return gains


def _read_npy(path: Path) -> np.ndarray:
    try:
        # Mapped, so that a header that claims a vast shape allocates nothing.
        matrix = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # NumPy's header parser raises many kinds
        raise InputError(f"{path}: not a NumPy array of numbers ({type(error).__name__})") from None
    if matrix.ndim != 2 or matrix.size == 0 or matrix.dtype.kind not in "fiu":
        found = f"{matrix.dtype} of shape {matrix.shape}"
        raise InputError(f"{path}: expected real numbers of shape (users, SBSs), found {found}")
    gains = np.array(matrix, dtype=float)
    for user, sbs in np.argwhere(~((gains >= 0) & (gains <= 1)))[:1]:
        raise InputError(f"{path}: entry [{user}, {sbs}] is {gains[user, sbs]:g}, but {_RULE}")
    return gains


def _rows_of_gains(whole: DelimitedText) -> DelimitedText:
    text = from_first_numbers(whole) or under_header(whole, _starts_with_label)
    if not text:
        raise InputError(f"{whole.path}: no rows of numbers; expected a row a user")
    if text.header:
        return text
    if all(_ONE_GAIN_WITH_A_COMMA.fullmatch(line.strip()) for line in text.lines):
        cause = "may be two gains, or one with a decimal comma; write decimal points"
        raise text.error(0, f"{text.lines[0][:40]!r} {cause}")
    return below(text, 0, text.cells(0)) if _numbers_the_columns(text) else text


def _numbers_the_columns(text: DelimitedText) -> bool:
    """Whether the first row is the header that pandas gives to columns without names."""
    first = text.cells(0)[: text.width]
    if _starts_with_label(first):
        return _counts_up(first[1:])
    if not _counts_up(first):
        return False
    if int(first[-1]) > 1:
        return True
    if first == ["0", "1"] and len(text) > 1 and text[1:].numbers([0, 1]).max() < MAX_REAL_GAIN:
        return True
    raise text.error(0, "this may be a header or gains; remove a header, or write 0.0 and 1.0")


def _has_row_labels(text: DelimitedText) -> bool:
    if _starts_with_label(text.header):
        return True
    labels = (text.cells(row)[0] for row in range(len(text)))
    return all(re.search(r"\w", c) and not is_number(c) and not is_missing(c) for c in labels)


def _starts_with_label(header: Sequence[str]) -> bool:
    return bool(names_in(header[:1], _LABELS))


def _counts_up(cells: Sequence[str] | np.ndarray) -> bool:
    """Whether the cells are 0, 1, 2... or 1, 2, 3..."""
    return any(list(cells) == [str(start + at) for at in range(len(cells))] for start in (0, 1))

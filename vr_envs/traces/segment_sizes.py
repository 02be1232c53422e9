"""The sizes of a real video's segments: from Pensieve's files, Sabre's JSON, or plain CSV."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText
from vr_envs.inputs.files import is_json_number, read_json
from vr_envs.inputs.headers import find_columns, from_first_numbers, names_in, under_header
from vr_envs.inputs.validators import as_table
from vr_envs.traces.folders import MAX_FILE_BYTES, File, data_files
from vr_envs.traces.recording import Recording
from vr_envs.traces.rows import in_order

MAX_SEGMENT_BITS = 1e13

_BITS = {"bits": 1.0, "bytes": 8.0}
_SPELLINGS = {name: [name] for name in ("segment", "level", "tile")} | {"size": ["size", *_BITS]}
_FORMATS = "a header with segment, level and size_bytes, or one level's bytes, a line a segment"


class SegmentSizes(Recording):
    """A video's `bits`, as (segments, levels) from the lowest level up.

    `segment_s` and `level_bps` are None unless the source states them.
    """

    def __init__(
        self,
        bits: ArrayLike,
        segment_s: float | None = None,
        level_bps: Sequence[float] | None = None,
    ) -> None:
        self.bits = np.ascontiguousarray(as_table(bits))
        self.segment_s = None if segment_s is None else float(segment_s)
        self.level_bps = None if level_bps is None else tuple(map(float, level_bps))
        for segment, level in np.argwhere((self.bits <= 0) | (self.bits > MAX_SEGMENT_BITS))[:1]:
            size = f"{self.bits[segment, level]:g} bits"
            raise InputError(f"segment {segment} cannot have {size} at level {level}")
        for level in np.flatnonzero(np.diff(self.bits.mean(axis=0)) <= 0)[:1]:
            cause = f"level {level + 1} is no larger than level {level}, on average"
            raise InputError(f"the ladder does not rise: {cause}")
        if self.segment_s is not None and not self.segment_s > 0:
            raise InputError("a segment's duration should be above 0")
        if self.level_bps is not None and (
            len(self.level_bps) != self.bits.shape[1] or min(np.diff([0, *self.level_bps])) <= 0
        ):
            raise InputError(f"there should be {self.bits.shape[1]} rising bitrates, one a level")

    def __repr__(self) -> str:
        return "SegmentSizes({} segments, {} levels)".format(*self.bits.shape)

    def _content(self) -> Iterator[np.ndarray | tuple[object, ...]]:
        yield from ((self.bits.shape, self.segment_s, self.level_bps), self.bits)


def load_segment_sizes(path: str | os.PathLike[str]) -> SegmentSizes:
    """One video's sizes, from a file or from a folder that holds a file for each level."""
    return _read(*data_files(path))


@lru_cache(maxsize=4)
def _read(root: Path, files: tuple[File, ...]) -> SegmentSizes:
    paths = [Path(name) for name in in_order(str(file.path) for file in files)]
    videos = [_read_sabre(p) if p.suffix.lower() == ".json" else (_read_text(p),) for p in paths]
    shapes = [video[0].shape for video in videos]
    for path, shape in zip(paths, shapes, strict=True):
        if len(paths) > 1 and shape[1] > 1:
            raise InputError(f"{root}: holds several videos; name one file, such as {path.name}")
        if shape[0] != shapes[0][0]:
            raise InputError(f"{path}: {shape[0]} segments, but {paths[0].name} has {shapes[0][0]}")
    try:
        if len(videos) == 1:
            return SegmentSizes(*videos[0])
        return SegmentSizes(np.hstack([video[0] for video in videos]))
    except InputError as error:
        raise InputError(f"{root}: {error}") from None


def _read_sabre(path: Path) -> tuple[Any, ...]:
    """The bits, the segment's duration and the levels' rates."""
    movie = read_json(path, MAX_FILE_BYTES)

    def numbers(key: str, axes: tuple[int, ...], what: str) -> np.ndarray:
        values = np.array(movie.get(key) if isinstance(movie, dict) else None, object)
        if values.ndim not in axes or not all(is_json_number(v) and v >= 0 for v in values.flat):
            raise InputError(f"{path}: {key} should be {what}")
        return values.astype(float)

    bits = numbers("segment_sizes_bits", (2, 3), "sizes by segment, maybe tile, and level")
    segment_s = numbers("segment_duration_ms", (0,), "a number") / 1e3
    level_bps = numbers("bitrates_kbps", (1,), "a list of numbers") * 1e3
    return bits.sum(axis=1) if bits.ndim == 3 else bits, segment_s, level_bps


def _read_text(path: Path) -> np.ndarray:
    whole = DelimitedText.read(path, MAX_FILE_BYTES)
    needed = {"segment", "level", "size"}
    text = under_header(whole, lambda header: names_in(header, _SPELLINGS, _BITS) >= needed)
    if text is not None:
        return _read_plain(text)
    text = from_first_numbers(whole)
    if not text or text.header or text.width != 1:
        raise whole.error(0, f"not a file of segment sizes, which has {_FORMATS}")
    sizes = text.numbers([0])
    text.refuse_gaps()
    text.require((sizes % 1 == 0) & (sizes < 1e15), "a size should be a whole number of bytes")
    return sizes * _BITS["bytes"]


def _read_plain(text: DelimitedText) -> np.ndarray:
    found = find_columns(text, _SPELLINGS, _BITS)
    size = found.pop("size")
    unit = size.unit or text.header[size.position].lower()
    if unit not in _BITS:
        raise InputError(f"{text.path}: the sizes need a unit: name them size_bytes or size_bits")
    values = text.numbers([column.position for column in (*found.values(), size)])
    text.require((values >= 0) & (values < 1e15), "the numbers should be from 0 to 1e15")
    text.require(values[:, :-1] % 1 == 0, f"{' and '.join(found)} should be whole numbers")
    axes, places = zip(*(np.unique(c, return_inverse=True) for c in values.T[:-1]), strict=True)
    for at in np.flatnonzero(np.diff(axes[0]) != 1)[:1]:
        raise InputError(f"{text.path}: segment {axes[0][at] + 1:g} is missing")
    shape = tuple(map(len, axes))
    is_first = np.zeros(len(text), bool)
    is_first[np.unique(np.column_stack(places), axis=0, return_index=True)[1]] = True
    text.require(is_first, f"an earlier row has the same {' and '.join(found)}")
    for at in np.flatnonzero(np.bincount(places[0]) != np.prod(shape[1:]))[:1]:
        lacking = " or ".join(list(found)[1:])
        raise InputError(f"{text.path}: segment {axes[0][at]:g} lacks a {lacking} that others have")
    bits = np.zeros(shape[:2])
    np.add.at(bits, places[:2], values[:, -1] * _BITS[unit])
    return bits

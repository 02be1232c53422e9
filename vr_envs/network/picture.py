"""What a problem wants drawn of a slot, as data: marks on the map, and grids beside it."""

from typing import NamedTuple

import numpy as np

INK, GREY, FAINT, PAPER = "#1a1a1a", "#6b6b6b", "#e4e4e4", "#ffffff"
# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
BLUE, SKY, GREEN, YELLOW = "#0072b2", "#56b4e9", "#009e73", "#f0e442"
ORANGE, VERMILION, PURPLE = "#e69f00", "#d55e00", "#cc79a7"

MAX_ROWS, MAX_COLUMNS = 12, 40  # what a grid has room for
MAX_STACKS, MAX_INSETS = 70, 6


class Mark(NamedTuple):
    """A shape and a colour. Either alone tells one kind of mark from the others."""

    shape: str
    fill: str
    outline: str = INK


NOT_SERVED = Mark("circle", PAPER, GREY)


class Cell(NamedTuple):
    fill: str = FAINT
    text: str = ""
    level: float | None = None  # from 0 to 1: the length of a bar beneath it


class Grid(NamedTuple):
    """Cells with a row for each SBS."""

    title: str
    key: str
    groups: dict[str, list[list[Cell]]]  # side by side, each under its name


class Stations(NamedTuple):
    """Things on the map other than SBSs and users."""

    name: str
    mark: Mark
    positions: np.ndarray  # (x, y) rows in metres
    link_name: str
    links: list[tuple[int, int]]  # (station, SBS) pairs


class Stacks(NamedTuple):
    """Columns of blocks, numbered from 0. A shade runs from 0 to 1 along one scale of colours."""

    title: str
    key: dict[str, float]  # what each shade stands for
    top: str  # what a column of the full height does
    columns: list[list[tuple[float, float]]]  # from the bottom up: a share of that height, a shade


class Box(NamedTuple):
    """A part of an inset, in shares of its width and height. It wraps round at the right edge."""

    left: float
    bottom: float
    width: float
    height: float
    shade: float | None  # None is an outline


class Inset(NamedTuple):
    name: str
    boxes: list[Box]


class Insets(NamedTuple):
    """Small frames, twice as wide as they are high."""

    title: str
    frames: list[Inset]


class Picture(NamedTuple):
    serving_sbs: np.ndarray  # by user; -1 for none
    user_marks: list[Mark]
    legend_title: str
    legend: dict[str, tuple[Mark, int]]  # each kind of user's mark, and how many there are
    grid: Grid | None = None
    stations: Stations | None = None
    stacks: Stacks | None = None  # these two take the room of a grid
    insets: Insets | None = None


def plain_picture(num_users: int) -> Picture:
    legend = {"user": (NOT_SERVED, num_users)}
    return Picture(np.full(num_users, -1), [NOT_SERVED] * num_users, "On the map", legend)


def first_of(name: str, count: int, most: int) -> str:
    """What to call `count` things, of which only the first `most` are drawn."""
    return name if count <= most else f"first {most} {name}"

"""The error for bad input, and the wording that its messages share."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

_NEAR = 0.65  # the likeness of two letters swapped among three
_MOST_LISTED = 10


class InputError(ValueError):
    """A setting, name, file or action is wrong. The message is one line that names the cause."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with a near one, or else all if few."""
    likeness = {option: _likeness(str(name).lower(), option.lower()) for option in known}
    nearest = max(likeness, key=likeness.__getitem__, default=None)
    if nearest is None:
        hint = "; there are none"
    elif likeness[nearest] >= _NEAR:
        hint = f"; did you mean {nearest!r}?"
    elif len(likeness) <= _MOST_LISTED:
        hint = f"; the choices are {', '.join(map(repr, likeness))}"
    else:
        hint = ""
    return InputError(f"unknown {kind} {name!r}{hint}")


def _likeness(name: str, option: str) -> float:
    """From 0 to 1. A name is near one that it misspells, and one that has all of its words."""
    spelling = SequenceMatcher(None, option, name[:200]).ratio()
    words, wholes = (re.findall(r"[^\W_]+", each) for each in (name, option))
    known = {whole[:end] for whole in wholes for end in range(3, len(whole))}.union(wholes)
    return 0.8 + 0.2 * spelling if words and known.issuperset(words) else spelling

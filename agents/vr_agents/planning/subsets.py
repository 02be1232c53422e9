"""Sets of an SBS's places as bit masks, and the changes that a search may make to them."""

from collections.abc import Iterator

import numpy as np

Subsets = tuple[int, ...]  # for each SBS, a bit for each place that it claims


def places_of(subset: int) -> list[int]:
    return [place for place in range(subset.bit_length()) if subset >> place & 1]


def subset_of(chosen: np.ndarray) -> int:
    return sum(1 << place for place in np.flatnonzero(chosen).tolist())


def neighbours(subset: int, allowed: int) -> Iterator[int]:
    """The subsets with one user more, one fewer, or one exchanged."""
    inside, outside = places_of(subset), places_of(allowed & ~subset)
    yield from (subset ^ 1 << place for place in inside + outside)
    yield from (subset ^ 1 << old ^ 1 << new for old in inside for new in outside)


class Places:
    """Where each user stands among each SBS's candidates."""

    def __init__(self, candidates: np.ndarray) -> None:
        self._users = [[user for user in row if user >= 0] for row in candidates.tolist()]
        self._places: dict[int, list[tuple[int, int]]] = {}
        for sbs, users in enumerate(self._users):
            for place, user in enumerate(users):
                self._places.setdefault(user, []).append((sbs, place))

    def occupied(self, sbs: int) -> int:
        return (1 << len(self._users[sbs])) - 1

    def changed(self, subsets: Subsets, sbs: int, subset: int) -> Subsets:
        """`sbs` takes `subset`, and the others give up any user that is new to it."""
        result = list(subsets)
        for place in places_of(subset & ~subsets[sbs] & self.occupied(sbs)):
            for other, theirs in self._places[self._users[sbs][place]]:
                result[other] &= ~(1 << theirs)
        result[sbs] = subset
        return tuple(result)

    def handed_on(self, subsets: Subsets, sbs: int) -> Iterator[Subsets]:
        """Each way in which another SBS takes one of this one's users, and this one takes a new."""
        for place in places_of(subsets[sbs]):
            for other, theirs in self._places[self._users[sbs][place]]:
                if other != sbs:
                    given = self.changed(subsets, other, subsets[other] | 1 << theirs)
                    for new in places_of(self.occupied(sbs) & ~subsets[sbs]):
                        yield self.changed(given, sbs, given[sbs] | 1 << new)

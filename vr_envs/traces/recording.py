"""What all recorded data shares: it is known by its content, so a config can hold it."""

import hashlib
from collections.abc import Iterator
from functools import cached_property

import numpy as np


class Recording:
    """Data that is compared, hashed and described by the digest of its content."""

    @cached_property
    def digest(self) -> str:
        """A hash of the content, whatever files it came from."""
        digest = hashlib.sha256()
        for part in self._content():
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else ascii(part).encode())
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def _content(self) -> Iterator[np.ndarray | tuple[object, ...]]:
        raise NotImplementedError

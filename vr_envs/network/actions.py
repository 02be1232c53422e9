"""From users' arrays of whole numbers to the one type that slot kernels are compiled for."""

from collections.abc import Sequence

import numpy as np

from vr_envs.errors import InputError
from vr_envs.jit.decorators import BoundKernel, kernel
from vr_envs.jit.intrinsics import flat

# Actions of these types are read as they are. Each costs one short loop to compile, on first use.
READABLE_TYPES = frozenset(map(np.dtype, ("int8", "uint8", "int16", "int32", "int64")))


class ActionPacker:
    """One pass over a batch's native actions checks them, and leaves a byte for each part."""

    def __init__(self, choices: Sequence[int], num_envs: int, num_sbs: int) -> None:
        shape, kind = (num_envs, num_sbs, len(choices)), np.min_scalar_type(max(choices) - 1)
        self.packed = np.zeros(shape, kind)
        self._largest = np.full(shape, np.subtract(choices, 1), kind)
        self._kernels = {
            each: BoundKernel(_pack, self._largest, self.packed) for each in READABLE_TYPES
        }

    def pack(self, actions: np.ndarray) -> np.ndarray:
        """`actions` must be contiguous, of the batch's shape, and of a readable type."""
        if self._kernels[actions.dtype].call(actions):
            return self.packed
        place = env, sbs, part = tuple(np.argwhere((actions < 0) | (actions > self._largest))[0])
        where = f"SBS {sbs}" + (f" of network {env}" if len(actions) > 1 else "")
        raise InputError(
            f"part {part} of the action of {where} is {actions[place]}; "
            f"it should be from 0 to {self._largest[place]}"
        )


@kernel
def _pack(largest: np.ndarray, packed: np.ndarray, actions: np.ndarray) -> bool:
    limits, target, given, legal = flat(largest), flat(packed), flat(actions), True
    for index in range(len(given)):
        legal &= (given[index] >= 0) & (given[index] <= limits[index])
        target[index] = given[index]
    return legal

"""The one file format for trained agents: a NumPy archive of arrays with a JSON header."""

from __future__ import annotations

import io
import json
import math
import zipfile
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vr_agents.checkpoints.files import write_atomically
from vr_agents.checkpoints.migrations import from_format_1
from vr_envs.errors import InputError

if TYPE_CHECKING:
    from vr_envs.task import Task

FORMAT_VERSION = 2
_HEADER = "__header__"
_HEADER_TYPES: dict[str, Any] = {
    "agent": str,
    "sizes": dict,
    "values": dict,
    "hyperparameters": dict,
    "trained_slots": int | None,
}
# What zipfile, NumPy and a header of the wrong build raise.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, TokenError, EOFError, RuntimeError,
    AttributeError, KeyError, TypeError, ValueError,
)  # fmt: skip


class Saved(NamedTuple):
    """What one file holds."""

    path: Path
    arrays: dict[str, np.ndarray]
    values: dict[str, Any]
    hyperparameters: dict[str, Any]  # empty where the file does not say
    trained_slots: int | None  # None where it does not say

    def count(self, key: str) -> int:
        """One of the values, which must be a whole number, 0 or more."""
        value = self.values.get(key)
        if not isinstance(value, int) or value < 0:
            raise InputError(f"{self.path} has a malformed header: {key}")
        return value

    def array(self, key: str) -> np.ndarray:
        if key not in self.arrays:
            raise InputError(f"{self.path} holds no array {key!r}")
        return self.arrays[key]

    def fill(self, targets: Mapping[str, np.ndarray]) -> None:
        """Copy the arrays into `targets` by name. If one does not fit, none is changed."""
        for name, target in targets.items():
            array = self.array(name)
            if array.shape != target.shape:
                raise InputError(
                    f"{self.path} holds {name!r} with shape {array.shape}, "
                    f"but this agent's has shape {target.shape}"
                )
            if not np.can_cast(array.dtype, target.dtype):
                raise InputError(f"{self.path} holds {name!r} as {array.dtype}, not {target.dtype}")
        for name, target in targets.items():
            target[...] = self.arrays[name]


def network_sizes(task: Task) -> dict[str, int]:
    """The sizes that tie a team of one policy an SBS to its network."""
    return {
        "num_sbs": task.num_sbs,
        "observation_size": math.prod(task.observation_space.shape or ()),
        "action_size": math.prod(task.action_space.shape or ()),
    }


def write_agent(
    path: str | Path,
    agent: str,
    sizes: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    values: Mapping[str, Any],
    *,
    hyperparameters: Mapping[str, Any] | None = None,
    trained_slots: int | None = None,
) -> None:
    """Write `arrays` and the JSON-able `values`. An existing file is replaced whole or not at all.

    `agent` and `sizes` are what `read_agent` will insist on.
    """
    path = Path(path).expanduser()
    header = {
        "format": FORMAT_VERSION,
        "agent": agent,
        "sizes": {**sizes},
        "values": {**values},
        "hyperparameters": {**(hyperparameters or {})},
        "trained_slots": None if trained_slots is None else int(trained_slots),
    }
    members: dict[str, Any] = {**arrays, _HEADER: np.bytes_(json.dumps(header))}
    archive = io.BytesIO()
    try:
        np.savez(archive, **members)
        write_atomically(path, archive.getvalue())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def read_agent(
    path: str | Path, agent: str, sizes: Mapping[str, Any], may_hold_nan: Collection[str] = ()
) -> Saved:
    """Read a file that any release wrote for the same `agent` and `sizes`, or refuse it."""
    path = Path(path).expanduser()
    header, arrays = _read(path)
    for key, kind in _HEADER_TYPES.items():
        value = header.get(key, ...)
        if not isinstance(value, kind) or (isinstance(value, int) and value < 0):
            raise InputError(f"{path} has a malformed header: {key}")
    if header["agent"] != agent:
        raise InputError(f"{path} belongs to the agent {header['agent']}, not to {agent}")
    for name, size in json.loads(json.dumps({**sizes})).items():
        if (saved_size := header["sizes"].get(name)) != size:
            raise InputError(f"{path} was saved with {name}={saved_size}, but here {name}={size}")
    for key, array in arrays.items():
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
            raise InputError(f"{path} holds something other than numbers in {key!r}")
        if np.isinf(array).any() or (key not in may_hold_nan and np.isnan(array).any()):
            raise InputError(f"{path} holds NaN or infinite values in {key!r}")
    return Saved(path, arrays, header["values"], header["hyperparameters"], header["trained_slots"])


def _read(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and the arrays, in the present format."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop(_HEADER).item())
        version = header["format"]
        if version == 1:
            from_format_1(header, arrays)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except _DAMAGE as error:
        raise InputError(f"{path} is cut short, damaged or not a saved agent") from error
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has format version {version!r}, but this release reads 1 to {FORMAT_VERSION}"
        )
    return header, arrays

"""The one file format for trained agents: a NumPy archive of arrays with a JSON header."""

from __future__ import annotations

import io
import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vr_agents.checkpoints.files import write_atomically
from vr_envs.errors import InputError

if TYPE_CHECKING:
    from vr_envs.task import Task

FORMAT_VERSION = 1
_HEADER = "__header__"


class Saved(NamedTuple):
    """What one file holds."""

    path: Path
    arrays: dict[str, np.ndarray]
    values: dict[str, Any]

    def fill(self, targets: Mapping[str, np.ndarray]) -> None:
        """Copy the arrays into `targets` by name. If one does not fit, none is changed."""
        for name, target in targets.items():
            if name not in self.arrays:
                raise InputError(f"{self.path} holds no array {name!r}")
            if self.arrays[name].shape != target.shape:
                raise InputError(
                    f"{self.path} holds {name!r} with shape {self.arrays[name].shape}, "
                    f"but this agent's has shape {target.shape}"
                )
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
) -> None:
    """Write `arrays` and the JSON-able `values`. An existing file is replaced whole or not at all.

    `agent` and `sizes` are what `read_agent` will insist on.
    """
    path = Path(path).expanduser()
    header = {"format": FORMAT_VERSION, "agent": agent, "sizes": {**sizes}, "values": {**values}}
    members: dict[str, Any] = {**arrays, _HEADER: np.bytes_(json.dumps(header))}
    archive = io.BytesIO()
    try:
        np.savez(archive, **members)
        write_atomically(path, archive.getvalue())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def read_agent(path: str | Path, agent: str, sizes: Mapping[str, Any]) -> Saved:
    """Read a file that `write_agent` wrote for the same `agent` and `sizes`, or refuse it."""
    path = Path(path).expanduser()
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop(_HEADER).item())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise InputError(f"{path} is cut short, damaged or not a saved agent") from error
    if header["format"] != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {header['format']}, but this release reads {FORMAT_VERSION}"
        )
    if header["agent"] != agent:
        raise InputError(f"{path} belongs to the agent {header['agent']}, not to {agent}")
    for name, size in json.loads(json.dumps({**sizes})).items():
        if (saved_size := header["sizes"].get(name)) != size:
            raise InputError(f"{path} was saved with {name}={saved_size}, but here {name}={size}")
    return Saved(path, arrays, header["values"])

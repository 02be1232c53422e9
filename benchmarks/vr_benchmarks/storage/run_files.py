"""One finished run as one file: a NumPy archive, with its summary and its origin as JSON."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vr_benchmarks.metrics.record import Record
from vr_benchmarks.storage import format1
from vr_benchmarks.storage.claims import Claim
from vr_benchmarks.storage.reads import Reads
from vr_envs.errors import InputError

FORMAT_VERSION = 2


class Damaged(InputError):
    """A file of a results folder cannot be read."""


class StoredRun(NamedTuple):
    folder: str  # in runs/
    seed: int
    summary: dict[str, Any]
    reads: Reads  # the files that it read beyond those in its experiment's identity
    claim: Claim | None  # of the command that made it

    @property
    def name(self) -> str:
        return f"{self.folder}/{self.seed}"


def encode(run: StoredRun, arrays: dict[str, np.ndarray]) -> bytes:
    origin = {"reads": run.reads._asdict(), "claim": run.claim and run.claim.to_json()}
    texts = {"summary": run.summary, "origin": origin | {"arrays": list(arrays)}}
    members: dict[str, Any] = {
        name: np.frombuffer(json.dumps(value).encode(), np.uint8) for name, value in texts.items()
    }
    members |= arrays
    np.savez_compressed(stream := io.BytesIO(), **members)
    return stream.getvalue()


def read_record(path: Path) -> Record:
    summary, _, members = _read(path)
    arrays = {name: np.load(io.BytesIO(content)) for name, content in members.items()}
    return Record(summary, arrays)


def read_run(path: Path) -> StoredRun:
    summary, origin, _ = _read(path)
    reads = Reads(**origin["reads"]) if origin else Reads({}, "", "")
    claim = Claim.from_json(origin["claim"]) if origin.get("claim") else None
    return StoredRun(path.parent.name, summary["seed"], summary, reads, claim)


def check_format(version: Any, path: Path) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} is in format {version}; this release reads up to {FORMAT_VERSION}"
        )


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any], dict[str, bytes]]:
    """Every member is read, and so held to its checksum."""
    content = path.read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
        summary = _json(members.pop("summary"))
        version, origin = summary["format"], {}
        if version == FORMAT_VERSION:
            origin = _json(members.pop("origin"))
            members = {name: members[name] for name in origin["arrays"]}
    except Exception as error:  # a flipped byte raises any of a dozen kinds
        raise Damaged(f"{path} is damaged") from error
    check_format(version, path)
    if version == 1:
        summary = format1.upgraded(summary)
        members |= {new: members[old] for new, old in format1.ARRAYS.items() if old in members}
    return summary, origin, members


def _json(member: bytes) -> Any:
    return json.loads(member[member.index(b"\n", 10) + 1 :])  # past the array's header

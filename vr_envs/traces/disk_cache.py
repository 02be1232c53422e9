"""Head traces kept on disk as they were read, so that the next process need not read them again.

A path has one entry, which holds the marks of its files and of the code that read them. An entry
that differs in any of these, or that is damaged, is ignored and replaced.
"""

import hashlib
import json
import os
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from vr_envs.traces.folders import File
from vr_envs.traces.tracks import HeadTraces, Track

MIN_BYTES = 1_000_000  # less text than this is read in a moment
MAX_ENTRIES = 16

Loaded = tuple[HeadTraces, list[str]]  # the traces, and the warnings that go with them


def _reader_digest() -> str:
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("inputs/*.py"), *package.glob("traces/*.py")])
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest() + np.__version__


_READER = _reader_digest()  # on import, so that it describes the code that runs


def cache_folder() -> Path:
    return user_cache_path("vr-envs") / "traces"


def recall(root: Path, files: tuple[File, ...]) -> Loaded | None:
    """What was kept of exactly these files, or None."""
    if sum(file.size for file in files) < MIN_BYTES:
        return None
    try:
        with _entry(root).open("rb") as stream, np.load(stream) as entry:
            index = json.loads(entry["index"].tobytes())
            if index["marks"] != _marks(files):
                return None
            columns = [np.split(entry[name], index["ends"][:-1]) for name in Track._fields]
    except Exception:  # absent, or damaged: zipfile and NumPy raise many kinds
        return None
    tracks: dict[str, dict[str, Track]] = {}
    for (video, viewer), *track in zip(index["viewings"], *columns, strict=True):
        tracks.setdefault(video, {})[viewer] = Track(*track)
    skipped = {Path(path): reason for path, reason in index["skipped"].items()}
    return HeadTraces(tracks, index["formats"], skipped), index["warnings"]


def keep(root: Path, files: tuple[File, ...], loaded: Loaded) -> None:
    """Store what was read from `files`, if the folder can take it."""
    if sum(file.size for file in files) < MIN_BYTES:
        return
    traces, warnings = loaded
    viewings = [(video, viewer) for video in traces.videos for viewer in traces.viewers(video)]
    tracks = [traces.track(*viewing) for viewing in viewings]
    index = {
        "marks": _marks(files),
        "viewings": viewings,
        "ends": np.cumsum([len(track.times_s) for track in tracks]).tolist(),
        "formats": traces.formats,
        "skipped": {str(path): reason for path, reason in traces.skipped.items()},
        "warnings": warnings,
    }
    columns = map(np.concatenate, zip(*tracks, strict=True))
    arrays: dict[str, Any] = dict(zip(Track._fields, columns, strict=True))
    arrays["index"] = np.frombuffer(json.dumps(index).encode(), np.uint8)
    entry = _entry(root)
    # Written aside and then renamed, so that no other process sees half an entry.
    draft = entry.with_name(f"{uuid.uuid4().hex}.npz")
    with suppress(OSError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            np.savez(draft, **arrays)
            draft.replace(entry)
        finally:
            draft.unlink(missing_ok=True)
        for old in sorted(entry.parent.glob("*.npz"), key=os.path.getmtime)[:-MAX_ENTRIES]:
            old.unlink()


def _entry(root: Path) -> Path:
    return cache_folder() / f"{hashlib.sha256(bytes(root)).hexdigest()[:20]}.npz"


def _marks(files: tuple[File, ...]) -> str:
    return hashlib.sha256(ascii((_READER, files)).encode()).hexdigest()

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.vr_envs.traces.trace_files import YAW_DEG, plain, write
from vr_envs.traces import discovery, disk_cache, folders, load_traces


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "MIN_BYTES", 0)
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def study(tmp_path):
    write(tmp_path / "study/b.csv", plain(yaw=YAW_DEG / 2).replace("ann", "bo"))
    return write(tmp_path / "study/a.csv", plain()).parent


@pytest.fixture
def load_anew(cache, monkeypatch):
    """Load as a new process would, and say whether any file was parsed."""
    parsed, read_file = [], discovery.read_file
    monkeypatch.setattr(discovery, "read_file", lambda text: parsed.append(1) or read_file(text))

    def load_anew(path):
        discovery._load.cache_clear()
        parsed.clear()
        return load_traces(path), bool(parsed)

    return load_anew


def test_a_second_load_parses_nothing_and_gives_and_warns_the_same(study, load_anew):
    write(study / "bad.csv", plain().replace("152.500000", "?"))
    loads = []
    for should_parse in (True, False):
        with pytest.warns(UserWarning, match="bad.csv, line 3"):
            traces, parsed = load_anew(study)
        assert parsed == should_parse
        loads.append((traces.digest, traces.formats, traces.skipped))
    assert loads[0] == loads[1]


def test_an_edit_that_keeps_the_size_and_the_date_is_seen(study, load_anew, cache):
    load_anew(study)
    status = (study / "a.csv").stat()
    write(study / "a.csv", plain().replace("150.000000", "140.000000"))
    os.utime(study / "a.csv", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert load_anew(study)[0].direction("reef", "ann", 0)[0] == 140
    (study / "b.csv").unlink()
    assert load_anew(study)[0].viewers("reef") == ["ann"]
    assert len(list(cache.iterdir())) == 1


def test_another_reader_reads_again(study, load_anew, monkeypatch):
    load_anew(study)
    monkeypatch.setattr(disk_cache, "_READER", "edited")
    assert [load_anew(study)[1] for _ in range(2)] == [True, False]


@pytest.mark.parametrize("damage", ["cut", "flipped", "empty"])
def test_a_damaged_entry_is_replaced(study, load_anew, cache, damage):
    traces, _ = load_anew(study)
    (entry,) = cache.iterdir()
    content = entry.read_bytes()
    flipped = content.replace(np.float32(150).tobytes(), np.float32(140).tobytes())
    entry.write_bytes({"cut": content[:900], "flipped": flipped, "empty": b""}[damage])
    assert [load_anew(study) for _ in range(2)] == [(traces, True), (traces, False)]


def test_a_folder_that_cannot_be_made_costs_only_time(study, load_anew, cache):
    cache.write_text("a file in the way")
    assert [load_anew(study)[1] for _ in range(2)] == [True, True]


def test_a_full_disk_leaves_nothing_behind(study, load_anew, cache, monkeypatch):
    def fill_up(path, **_):
        path.write_bytes(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", fill_up)
    assert load_anew(study)[0].viewers("reef") == ["ann", "bo"]
    assert list(cache.iterdir()) == []


def test_writers_at_once_never_show_a_reader_half_an_entry(study, cache):
    traces = load_traces(study)
    listed = folders.list_files(study)

    def write_and_read(_):
        disk_cache.keep(*listed, (traces, []))
        return disk_cache.recall(*listed)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_and_read, range(40))) == [(traces, [])] * 40


def test_only_the_latest_entries_are_kept(study, load_anew, cache, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_ENTRIES", 2)
    for path in (study / "a.csv", study / "b.csv", study):
        load_anew(path)
    assert len(list(cache.iterdir())) == 2


def test_files_are_opened_at_every_load_for_a_runs_identity(study, cache, monkeypatch):
    load_traces(study)
    opened, open_file = [], Path.open
    monkeypatch.setattr(Path, "open", lambda path, *a: opened.append(path) or open_file(path, *a))
    load_traces(study)
    assert opened == [study / "a.csv", study / "b.csv"]

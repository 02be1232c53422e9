import errno
import sys
from collections import namedtuple
from pathlib import Path
from types import ModuleType

import numba
import numpy as np
import pytest

from vr_envs.jit import cache
from vr_envs.jit.decorators import bind
from vr_envs.jit.fingerprints import fingerprint

IMPORTS = "import numpy as np\nfrom vr_envs.jit.decorators import kernel, stage\n"
PHYSICS = """
from typing import NamedTuple
GAIN, TABLE, UNUSED = 2.0, np.array([1.0, 5.0]), 7
class Pair(NamedTuple):
    low: float; high: float
@stage
def inner(x, offset=3.0):
    return Pair(x * GAIN, x + TABLE[1] + offset).low
@stage
def outer(x):
    return inner(x) + 1
"""
KERNEL = """
import toy_physics
@kernel
def play(values, index):
    return toy_physics.outer(values[index])
"""
VALUES = np.array([10.0, 20.0])


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives the toy kernel as a new process would have it, with the same cache folder."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    cache._say_once.cache_clear()

    def start(physics=PHYSICS):
        for name, source in [("toy_physics", physics), ("toy_kernel", KERNEL)]:
            module, file = ModuleType(name), tmp_path / f"{name}.py"
            monkeypatch.setitem(sys.modules, name, module)
            file.write_text(IMPORTS + source)
            exec(compile(IMPORTS + source, file, "exec"), vars(module))
        return module.play

    return start


def was_loaded(play):
    assert play(VALUES, 0) == 21
    return bool(play.stats.cache_hits)


def test_only_a_start_that_compiles_says_so(start, caplog):
    assert not was_loaded(start())
    assert [message[:18] for message in caplog.messages] == ["vr-envs: compiling"]
    cache._say_once.cache_clear()
    assert was_loaded(start())
    assert len(caplog.messages) == 1


def test_an_edit_to_another_file_is_compiled_if_the_kernel_reaches_it(start):
    assert not was_loaded(start())
    assert was_loaded(start("# A comment\n" + PHYSICS.replace("), 7", "), 8")))
    assert start(PHYSICS.replace("2.0, np", "3.0, np"))(VALUES, 0) == 31


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x * GAIN", "x / GAIN"),
        ("+ 1", "+ 1.0"),
        ("2.0, np", "np.float32(2), np"),
        ("5.0]", "6.0]"),
        ("offset=3.0", "offset=4.0"),
        ("low: float; high: float", "high: float; low: float"),
        (").low", ").high"),
    ],
)
def test_every_kind_of_edit_changes_the_fingerprint(start, old, new):
    sources = [PHYSICS, PHYSICS.replace(old, new), PHYSICS]
    first, edited, again = (fingerprint(start(each).py_func, (), ()) for each in sources)
    assert first == again != edited


def test_the_order_of_an_arguments_fields_changes_the_fingerprint(start):
    kinds = [numba.typeof(namedtuple("Pair", fields)(1, 2)) for fields in ("a b", "b a")]
    assert len({fingerprint(start().py_func, (kind,), ()) for kind in kinds}) == 2


def test_another_processor_gets_its_own_code_and_leaves_ours(start, monkeypatch):
    play = start()
    assert not was_loaded(play)
    with monkeypatch.context() as patch:
        patch.setattr(type(play.targetctx.codegen()), "magic_tuple", lambda _: ("other", "", ""))
        assert not was_loaded(start())
    assert was_loaded(start())
    assert len(list(cache.cache_folder().iterdir())) == 2


@pytest.mark.parametrize(
    "damage", [lambda data: data[:900], lambda data: data[:900] + b"ruin" + data[904:]]
)
def test_a_damaged_entry_is_replaced(start, damage):
    was_loaded(start())
    (entry,) = cache.cache_folder().iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert not was_loaded(start())
    assert was_loaded(start())


def test_nothing_is_kept_elsewhere_when_the_folder_cannot_be_made(start, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert not was_loaded(start())
    assert start(PHYSICS.replace("+ 1", "+ 2"))(VALUES, 0) == 22
    assert not (tmp_path / "__pycache__").exists()
    assert sum("cannot write" in message for message in caplog.messages) == 1


def test_a_full_disk_leaves_a_working_kernel_and_no_part_of_a_file(start, monkeypatch, caplog):
    def write_a_part(path, data):
        path.write_text("a part")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_a_part)
    assert not was_loaded(start())
    assert not list(cache.cache_folder().iterdir())
    assert "No space left on device" in caplog.text


def test_bounds_are_checked_on_request_though_the_cache_is_warm(start, monkeypatch):
    was_loaded(start())
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        start()(VALUES, 2)
    with pytest.raises(TypeError, match="bound to array"):
        bind(start(), then=(VALUES, 0))(np.arange(4.0)[::2], 0)

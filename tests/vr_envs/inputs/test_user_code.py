import random
import sys

import numpy as np
import pytest

from vr_envs.errors import InputError
from vr_envs.inputs.user_code import is_reference, load_object, seeded_globals


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize("text", ["a:f", "a.b:f", "a.py:f", r"C:\my work\a.py:f", "/x:y/a.py:f"])
def test_these_name_a_function(text):
    assert is_reference(text)


@pytest.mark.parametrize(
    "text", [r"C:\data", r"C:\a.py", "C:/data", "/a/b:c", "at 10:30", "a:b.csv"]
)
def test_a_path_with_a_colon_names_no_function(text):
    assert not is_reference(text)


def test_each_file_imports_the_helper_beside_it(tmp_path):
    for version in ("v1", "v2"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "its_helper.py").write_text(f"NAME = {version!r}")
        (tmp_path / version / "agent.py").write_text("from its_helper import NAME")
    names = [load_object(f"{tmp_path / each}/agent.py:NAME") for each in ("v1", "v2", "v1")]
    assert names == ["v1", "v2", "v1"]


def test_a_file_that_exits_as_it_loads_is_refused(tmp_path):
    (tmp_path / "script.py").write_text("raise SystemExit(0)")
    with pytest.raises(InputError, match=r"cannot load .*SystemExit"):
        load_object(f"{tmp_path}/script.py:f")


def test_global_generators_are_seeded_for_a_while_and_then_go_on_as_they_were():
    def draws():
        return np.random.random(), random.random()  # noqa: NPY002

    with seeded_globals(1):
        expected = [draws(), draws()]
    with seeded_globals(1):
        first = draws()
        with seeded_globals(2**63, 5):
            inner = draws()
        assert [first, draws()] == expected
    assert inner not in expected

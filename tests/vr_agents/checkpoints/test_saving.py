import os

import numpy as np
import pytest

from vr_agents.checkpoints import saving
from vr_agents.checkpoints.saving import read_agent, write_agent
from vr_envs.errors import InputError

SIZES = {"num_sbs": 3, "layers": (4, 2)}
WEIGHTS = np.arange(6, dtype=np.float32).reshape(3, 2)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "new" / "team.agent"
    write_agent(path, "esn", SIZES, {"weights": WEIGHTS}, {"slots": 2**80})
    return path


def test_arrays_and_values_come_back_from_the_very_path_given(path):
    saved = read_agent(path, "esn", SIZES)
    np.testing.assert_array_equal(saved.arrays["weights"], WEIGHTS, strict=True)
    assert saved.values == {"slots": 2**80}
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
def test_a_file_cut_short_is_refused_by_name(path, share):
    whole = path.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=r"team\.agent is cut short"):
        read_agent(path, "esn", SIZES)


def test_another_agent_size_or_version_is_refused_by_name(path, monkeypatch):
    with pytest.raises(InputError, match=r"team\.agent belongs to the agent esn, not to ucb"):
        read_agent(path, "ucb", SIZES)
    with pytest.raises(InputError, match="saved with num_sbs=3, but here num_sbs=4"):
        read_agent(path, "esn", {"num_sbs": 4})
    with monkeypatch.context() as later:
        later.setattr(saving, "FORMAT_VERSION", 3)
        write_agent(path, "esn", SIZES, {}, {})
    with pytest.raises(InputError, match="format version 3"):
        read_agent(path, "esn", SIZES)


def test_a_missing_file_and_a_pickle_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        read_agent(tmp_path / "absent", "esn", SIZES)
    np.savez(tmp_path / "pickled.npz", weights=np.array([{}], dtype=object))
    with pytest.raises(InputError, match="not a saved agent"):
        read_agent(tmp_path / "pickled.npz", "esn", SIZES)


def test_a_failed_write_keeps_the_old_file(path, monkeypatch):
    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_agent(path, "esn", SIZES, {}, {})
    assert read_agent(path, "esn", SIZES).values == {"slots": 2**80}
    assert list(path.parent.iterdir()) == [path]


def test_arrays_that_do_not_fit_change_nothing(path):
    saved, weights = read_agent(path, "esn", SIZES), np.zeros((3, 2))
    with pytest.raises(InputError, match="no array 'bias'"):
        saved.fill({"weights": weights, "bias": np.zeros(3)})
    with pytest.raises(InputError, match=r"'weights' with shape \(3, 2\)"):
        saved.fill({"weights": np.zeros((4, 3, 2))})
    assert not weights.any()

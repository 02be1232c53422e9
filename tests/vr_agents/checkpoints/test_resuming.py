import json

import numpy as np
import pytest

from tests.vr_agents.checkpoints.test_migrations import RELEASED, contents
from vr_agents import make_agent
from vr_agents.loops.playing import play
from vr_agents.registry import loaded_hyperparameters
from vr_envs.errors import InputError
from vr_envs.registry import make_config
from vr_envs.simulator import Simulator


@pytest.fixture
def network():
    return Simulator(make_config("VRCorrelation-v0", num_sbs=2, num_users=6, max_candidates=3))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "agent.npz"


def rewrite(source, path, change):
    header, arrays = contents(source)
    header = change(header, arrays) or header
    np.savez(path, **arrays, __header__=np.bytes_(json.dumps(header)))


@pytest.mark.parametrize(
    ("name", "given"), [("ucb", {"confidence": 6}), ("factored", {"prices": False})]
)
def test_a_loaded_agent_tells_its_hyperparameters_and_its_training(name, given, network, path):
    trained, agent = make_agent(name, network.task, 0, **given), make_agent(name, network.task, 1)
    play(trained, network, network.reset([0]), 7)
    trained.save(path)
    assert agent.trained_slots == 0
    agent.load(path)
    assert given.items() <= loaded_hyperparameters(agent).items()
    play(agent, network, network.reset([1]), 3)
    play(agent, network, network.reset([1]), 3, learning=False)
    assert agent.trained_slots == 10


@pytest.mark.parametrize("name", ["q-learning", "esn-transfer", "elsm", "lsm", "factored"])
def test_every_float_array_is_checked_for_nan_and_infinity(name, network, path, tmp_path):
    agent = make_agent(name, network.task, 0)
    agent.save(path)
    agent.load(path)  # an untrained factored agent rightly holds NaN
    floats = [key for key, array in contents(path)[1].items() if array.dtype.kind == "f"]
    assert floats
    for key, wrong in zip(floats, [np.inf, np.nan] * len(floats), strict=False):
        rewrite(path, tmp_path / "bad.npz", lambda _, a, k=key, w=wrong: a[k].put(0, w))
        with pytest.raises(InputError, match=f"bad.npz holds NaN or infinite values in '{key}'"):
            agent.load(tmp_path / "bad.npz")


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda header, arrays: [1],
        lambda header, arrays: {"format": header["format"]},
        lambda header, arrays: header | {"format": "one"},
        lambda header, arrays: header | {"agent": ["ucb"]},
        lambda header, arrays: header | {"sizes": 3},
        lambda header, arrays: header | {"values": []},
        lambda header, arrays: header | {"values": {}},
        lambda header, arrays: header["values"].update(random={"state": 1}),
        lambda header, arrays: header["values"].update(slots=-1),
        lambda header, arrays: header["values"].update(period="1"),
        lambda header, arrays: arrays.update(values=arrays["values"].astype(str)),
        lambda header, arrays: arrays.update(values=arrays["values"][..., 1:]),
        lambda header, arrays: arrays.update(strategies=arrays["strategies"] + 0.5),
        lambda header, arrays: arrays.update(strategies=arrays["strategies"] + 7),
        lambda header, arrays: arrays.__delitem__("states"),
    ],
)
def test_a_malformed_file_is_refused_by_name_and_changes_nothing(change, released, network, path):
    agent = make_agent("q-learning", network.task, 0)
    agent.save(path)
    before = path.read_bytes()
    rewrite(RELEASED / "q-learning.VRCorrelation-v0.npz" if released else path, path, change)
    with pytest.raises(InputError, match=r"agent\.npz"):
        agent.load(path)
    agent.save(path)
    assert path.read_bytes() == before


def test_only_a_given_hyperparameter_must_have_an_effect(network, path):
    idle = {"learning": False, "learning_rate": 0.5, "at_new_period": "restart"}
    rewrite(
        RELEASED / "esn.VRCorrelation-v0.npz",
        path,
        lambda header, _: header["values"]["hyperparameters"].update(idle),
    )
    agent = make_agent("esn", network.task, 0)
    agent.load(path)
    assert idle.items() <= loaded_hyperparameters(agent).items()
    with pytest.raises(InputError, match="first_step has no effect without learning"):
        make_agent("esn", network.task, 0, first_step=0.5).load(path)

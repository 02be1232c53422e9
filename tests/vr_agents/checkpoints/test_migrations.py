import json
from pathlib import Path

import numpy as np
import pytest

from tests.vr_agents.support import WITHOUT_TORCH
from vr_agents import make_agent
from vr_agents.loops.playing import play
from vr_agents.registry import loaded_hyperparameters
from vr_envs.registry import make_config
from vr_envs.simulator import Simulator

RELEASED = Path(__file__).resolve().parents[2] / "released" / "0.1.0" / "agents"
ENTRIES = map(json.loads, (RELEASED / "index.jsonl").read_text().splitlines())
SAVED = {entry["file"]: entry for entry in ENTRIES if entry["agent"] in WITHOUT_TORCH}


def contents(path):
    with np.load(path) as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop("__header__").item()), arrays


def loaded(file):
    entry = SAVED[file]
    simulator = Simulator(make_config(entry["env"], **entry["settings"]))
    agent = make_agent(entry["agent"], simulator.task, 0)
    agent.load(RELEASED / file)
    return agent, simulator


@pytest.mark.parametrize("file", SAVED)
def test_a_released_agent_loads_whole(file, tmp_path):
    agent, _ = loaded(file)
    agent.save(tmp_path / "again")
    (old, old_arrays), (new, new_arrays) = contents(RELEASED / file), contents(tmp_path / "again")
    assert old["values"].pop("hyperparameters") == loaded_hyperparameters(agent)
    assert old["values"].items() <= new["values"].items()
    for key, array in old_arrays.items():
        np.testing.assert_array_equal(new_arrays[key], array, key, strict=True)


@pytest.mark.parametrize("file", SAVED)
def test_a_released_agent_acts_as_it_did_and_learns_on_for_an_unknown_time(file):
    agent, simulator = loaded(file)
    observations = simulator.reset([1])
    assert agent.act(observations[0], False).tolist() == SAVED[file]["actions"]
    play(agent, simulator, observations, 5)
    assert agent.trained_slots is None

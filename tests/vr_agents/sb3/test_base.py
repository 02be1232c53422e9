import json
from pathlib import Path

import numpy as np
import pytest

from tests.vr_agents.sb3.support import A, task_of
from vr_agents import find_agent, make_agent
from vr_envs import InputError
from vr_envs.simulator import Simulator

RELEASED = Path(__file__).parents[2] / "released" / "0.1.0" / "agents"
DEEP = ("ppo", "a2c", "maskable-ppo", "dqn", "sac", "td3", "set-ppo", "mappo")
ENTRIES = [json.loads(line) for line in (RELEASED / "index.jsonl").read_text().splitlines()]


def arrays_in(path):
    with np.load(path) as archive:
        return {name: archive[name] for name in archive if name != "__header__"}


@pytest.mark.parametrize(
    "entry", [each for each in ENTRIES if each["agent"] in DEEP], ids=lambda each: each["file"]
)
def test_a_released_checkpoint_loads_whole_and_acts_as_it_did(entry, tmp_path):
    """Its arrays are named after torch's layers, so this also fails if one is renamed."""
    task = task_of(entry["env"], **entry["settings"])
    agent = make_agent(entry["agent"], task, 5, **entry["hyperparameters"])
    agent.load(RELEASED / entry["file"])
    observations = Simulator(task.config).reset([1])[0]
    np.testing.assert_allclose(agent.act(observations, False), entry["actions"], atol=1e-4)
    agent.save(tmp_path / "again")
    np.testing.assert_equal(arrays_in(tmp_path / "again"), arrays_in(RELEASED / entry["file"]))


@pytest.mark.parametrize("name", ["ppo", "set-ppo"])
@pytest.mark.parametrize("device", ["gpu", "cuda:99", "meta", ""])
def test_a_device_that_torch_cannot_use_is_refused(name, device):
    with pytest.raises(InputError, match=f"device={device}: torch cannot use it") as refusal:
        find_agent(name).check(task_of(A), device=device)
    assert "\n" not in str(refusal.value)

import json
from pathlib import Path

import numpy as np
import pytest

from tests import toy_problem
from tests.vr_agents.sb3.support import A, task_of, trained
from vr_agents import find_agent, make_agent
from vr_agents.registry import loaded_hyperparameters
from vr_envs import InputError
from vr_envs.simulator import Simulator

RELEASED = Path(__file__).parents[2] / "released" / "0.1.0" / "agents"
SEEN = Path(__file__).with_name("released_observations.npz")  # what 0.1.0 gave after reset([1])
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
    observations = arrays_in(SEEN)[entry["env"]]
    np.testing.assert_allclose(agent.act(observations, False), entry["actions"], atol=1e-4)
    assert agent.trained_slots is None
    agent.save(tmp_path / "again")
    np.testing.assert_equal(arrays_in(tmp_path / "again"), arrays_in(RELEASED / entry["file"]))


@pytest.mark.parametrize("name", ["ppo", "set-ppo"])
@pytest.mark.parametrize("device", ["gpu", "cuda:99", "meta", ""])
def test_a_device_that_torch_cannot_use_is_refused(name, device):
    with pytest.raises(InputError, match=f"device={device}: torch cannot use it") as refusal:
        find_agent(name).check(task_of(A), device=device)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", ["ppo", "dqn", "mappo"])
def test_a_checkpoint_brings_its_hyperparameters_and_its_slots_but_not_its_device(name, tmp_path):
    task = task_of(A, action_form=find_agent(name).action_forms[0])
    source, training = trained(
        name, task, 40, hidden_size=5, gamma=0.25, num_envs=3, device="cpu:0"
    )
    source.save(tmp_path / "policy")
    agent = make_agent(name, task, 1, num_envs=7)
    agent.load(tmp_path / "policy")
    expected = loaded_hyperparameters(source) | {"num_envs": 7, "device": "cpu"}
    assert loaded_hyperparameters(agent) == expected
    assert agent.trained_slots == training.spent == 40
    observations = Simulator(task.config).reset([0])[0]
    np.testing.assert_array_equal(agent.act(observations, False), source.act(observations, False))


def test_a_checkpoint_that_does_not_fit_a_given_value_is_refused_and_changes_nothing(tmp_path):
    make_agent("set-ppo", task_of(A), 0, hidden_size=5, gamma=0.25).save(tmp_path / "policy")
    agent = make_agent("set-ppo", task_of(A), 0, hidden_size=6)
    with pytest.raises(InputError, match="saved with hidden_size=5, but here hidden_size=6"):
        agent.load(tmp_path / "policy")
    assert agent.settings.gamma == 0


@pytest.mark.parametrize("name", ["set-ppo", "mappo"])
def test_a_problem_with_no_set_network_is_refused_by_name(name):
    with toy_problem.registered() as env_id, pytest.raises(InputError, match=f"{name} is not made"):
        find_agent(name, env_id).check(task_of(env_id))

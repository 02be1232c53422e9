import numpy as np
import pytest

from tests.vr_agents.sb3.support import A, task_of
from tests.vr_agents.sb3.test_base import DEEP, ENTRIES, RELEASED, arrays_in
from vr_agents import find_agent, make_agent
from vr_agents.loops.training import BudgetedTraining, Supervisor

STREAMING = "VRStreaming-v0"
QUICK = {"ppo": {"n_steps": 8}, "maskable-ppo": {"n_steps": 8}}
QUICK |= {name: {"learning_starts": 8, "batch_size": 8} for name in ("dqn", "sac", "td3")}


class Notes(Supervisor):
    def __init__(self):
        self.logged, self.offers = {}, 0

    def log(self, name, value):
        self.logged.setdefault(name, []).append(value)

    def checkpoint(self):
        self.offers += 1


def new(name, env=A, **settings):
    task = task_of(env, action_form=find_agent(name, env).action_forms[0], **settings)
    return make_agent(name, task, 0, **QUICK.get(name, {}))


def train(agent, slots, spent=0):
    notes = Notes()
    training = BudgetedTraining(
        agent.task.config, 0, slots, max_envs=1, one_episode=False, spent=spent, supervisor=notes
    )
    training.run(agent)
    assert training.spent == slots
    return notes


def saved(agent, path):
    agent.save(path)
    return arrays_in(path)


def gradient_steps(arrays, prefix="optimiser/"):
    return max(v for k, v in arrays.items() if k.startswith(prefix) and k.endswith("/step"))


@pytest.mark.parametrize(
    ("name", "env"), [*((name, A) for name in DEEP), ("ppo", STREAMING), ("mappo", STREAMING)]
)
def test_a_loaded_agent_trains_on_just_as_the_one_that_was_saved(name, env, tmp_path):
    original, loaded = new(name, env), new(name, env)
    notes = train(original, 32)
    assert notes.offers > 0
    assert any(key.endswith("loss") for key in notes.logged)
    first = saved(original, tmp_path / "first")
    loaded.load(tmp_path / "first")
    train(original, 64, spent=32), train(loaded, 64, spent=32)
    second = saved(loaded, tmp_path / "second")
    np.testing.assert_equal(second, saved(original, tmp_path / "original"))
    assert gradient_steps(second) == 2 * gradient_steps(first)
    if "returns/count" in first:
        assert second["returns/count"] == pytest.approx(2 * first["returns/count"], rel=1e-4)


def test_a_resumed_training_goes_on_down_its_schedule():
    whole, rest = (train(new("set-ppo"), 32, spent).logged for spent in (0, 16))
    assert rest["train/learning_rate"] == whole["train/learning_rate"][2:]


def test_on_another_size_of_network_only_the_critic_of_the_whole_starts_anew(tmp_path):
    small, large = new("mappo", num_sbs=2), new("mappo", num_sbs=3)
    train(small, 16)
    first = saved(small, tmp_path / "small")
    large.load(tmp_path / "small")
    train(large, 16)
    second = saved(large, tmp_path / "large")
    assert gradient_steps(second, "optimiser/network") == 2 * gradient_steps(first)
    assert gradient_steps(second, "optimiser/state_critic") == gradient_steps(first)


@pytest.mark.parametrize(
    "entry", [each for each in ENTRIES if each["agent"] in DEEP], ids=lambda each: each["file"]
)
def test_a_released_checkpoint_trains_on_with_a_new_optimiser(entry, tmp_path):
    given = entry["hyperparameters"] | QUICK.get(entry["agent"], {})
    agent = make_agent(entry["agent"], task_of(entry["env"], **entry["settings"]), 0, **given)
    agent.load(RELEASED / entry["file"])
    train(agent, 16)
    before, after = arrays_in(RELEASED / entry["file"]), saved(agent, tmp_path / "after")
    changes = [abs(after[key] - before[key]).max() for key in before]
    assert 0 < max(changes) < 0.1
    assert gradient_steps(after) > 0
    assert agent.trained_slots is None

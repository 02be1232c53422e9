import pkgutil

import numpy as np
import pytest

from tests.toy_problem import TOY, ToyConfig, registered
from tests.vr_agents.support import WITH_TORCH, WITHOUT_TORCH
from vr_agents import check_agent, find_agent, make_agent, record_episode
from vr_agents.builtin.base import AgentSettings
from vr_agents.builtin.parts import PARTS
from vr_agents.planning.bound import upper_bound
from vr_agents.registry import BUILTIN_AGENTS, agent_classes, hyperparameter_table
from vr_agents.rules.base import Rule
from vr_agents.rules.greedy import Greedy
from vr_envs.errors import InputError
from vr_envs.registry import make_config
from vr_envs.settings import setting
from vr_envs.simulator import Simulator

LEARNERS = ["q-learning", "ucb", "esn", "esn-transfer", "elsm", "lsm"]
FLAT = [name for name in WITH_TORCH if name not in ("set-ppo", "mappo")]


@pytest.fixture(autouse=True, scope="module")
def toy():
    with registered():
        yield


class ToyGreedy(Rule):
    name = part = "greedy"

    class Hyperparameters(AgentSettings):
        least_queue: float = setting(0.1, "Work for which it wakes")

    def _act(self, observations, explore):
        return (self.task.feature(observations, "queue") >= self.settings.least_queue).astype(int)


def test_every_line_of_the_table_names_something():
    for problem, row in PARTS.items():
        pkgutil.resolve_name(problem)
        for key, reference in row.items():
            if ".sb3." not in reference:
                found = pkgutil.resolve_name(reference)
                assert key not in BUILTIN_AGENTS or found.name == key


@pytest.mark.parametrize("name", WITHOUT_TORCH)
def test_a_class_declares_the_name_under_which_it_is_found(name):
    assert {found.name for found in agent_classes(name)} == {name}


@pytest.mark.parametrize(
    "name", sorted({*WITHOUT_TORCH, *WITH_TORCH} - {"random", *LEARNERS, *FLAT})
)
def test_an_agent_with_no_part_for_a_problem_refuses_it_by_name(name):
    task = Simulator(make_config(TOY)).task
    message = f"{name} is not made for {TOY}, only for (VR|UAV)"
    with pytest.raises(InputError, match=message):
        find_agent(name, TOY).check(task)
    with pytest.raises(InputError, match=message):
        make_agent(name, task, 0)


def test_the_bound_refuses_it_too():
    with pytest.raises(InputError, match=f"the bound is not made for {TOY}"):
        upper_bound(Simulator(make_config(TOY)))


@pytest.mark.parametrize("name", ["random", *LEARNERS, *FLAT])
def test_the_others_pass_the_check_on_it(name):
    check_agent(name, TOY)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_finds_the_toy_problem_s_best_entry(name):
    settings = {"slots_per_period": 1500, "refresh_s": 1e4}

    def late_profit(agent):
        return record_episode(agent, TOY, settings=settings).infos["profit"][-300:].mean()

    best, random = late_profit(lambda seen: np.ones((2, 3), int)), late_profit("random")
    assert late_profit(name) > random + 0.8 * (best - random) > random


def test_one_name_may_have_its_own_class_and_hyperparameters_on_a_problem(monkeypatch):
    monkeypatch.setitem(PARTS, ToyConfig.problem, {"greedy": f"{__name__}:ToyGreedy"})
    assert find_agent("greedy") is find_agent("greedy", "UAVCaching-v0") is Greedy
    assert agent_classes("greedy")[ToyGreedy] == [TOY]
    assert TOY not in agent_classes("greedy")[Greedy]
    assert [row[0] for row in hyperparameter_table(find_agent("greedy", TOY))] == ["least_queue"]
    check_agent("greedy", TOY, hyperparameters={"least_queue": 0.5})
    with pytest.raises(InputError, match="unknown hyperparameter 'headroom'"):
        check_agent("greedy", TOY, hyperparameters={"headroom": 2})
    with pytest.raises(InputError, match="greedy is not made for UAVCaching-v0"):
        check_agent(ToyGreedy, "UAVCaching-v0")

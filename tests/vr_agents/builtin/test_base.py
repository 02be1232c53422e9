import numpy as np
import pytest

from tests.vr_agents.support import PAIRS, WITH_TORCH, WITHOUT_TORCH
from vr_agents import find_agent, make_agent
from vr_agents.loops.playing import play
from vr_agents.registry import config_for
from vr_envs.errors import InputError
from vr_envs.registry import make_config
from vr_envs.simulator import Simulator

A = "VRCorrelation-v0"


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = [
    np.asfortranarray,
    lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    lambda array: array[::-1].copy()[::-1],
    read_only,
    lambda array: array.astype(float) if array.dtype.kind == "f" else array,
]


class Relaid:
    """Hands an agent the same numbers in another layout, in `act` and in `learn`."""

    def __init__(self, agent, layout):
        self.agent, self.layout, self.actions = agent, layout, []

    def __getattr__(self, name):
        return getattr(self.agent, name)

    def act(self, observations, explore):
        actions = self.agent.act(self.layout(observations), explore)
        self.actions.append(np.array(actions))
        return actions

    def learn(self, step):
        arrays = [self.layout(each) if isinstance(each, np.ndarray) else each for each in step]
        outcome = {name: self.layout(each) for name, each in step.outcome.items()}
        self.agent.learn(step._make(arrays)._replace(outcome=outcome))


@pytest.mark.parametrize(("name", "env"), PAIRS + [(name, A) for name in WITH_TORCH])
def test_the_layout_of_an_array_changes_no_action(name, env):
    found = find_agent(name, env)
    simulator = Simulator(config_for(found, env, {"num_sbs": 3, "num_users": 9}))
    quick = {"effort": 0.02} if "effort" in found.Hyperparameters.model_fields else {}

    def actions(layout):
        agent = Relaid(make_agent(name, simulator.task, 0, **quick), layout)
        play(agent, simulator, simulator.reset([3]), 12, learning=name in WITHOUT_TORCH)
        return np.array(agent.actions)

    expected = actions(np.copy)
    for layout in LAYOUTS:
        np.testing.assert_array_equal(actions(layout), expected, strict=True)


def test_observations_of_another_shape_are_refused():
    simulator = Simulator(make_config(A))
    with pytest.raises(InputError, match=r"shape \(5, \d+\), not \(1, 5, \d+\)"):
        make_agent("greedy", simulator.task, 0).act(simulator.reset([0]), False)


def test_an_action_form_that_it_does_not_play_is_refused():
    with pytest.raises(InputError, match="action_form native, not scores"):
        make_agent("greedy", Simulator(make_config(A, action_form="scores")).task, 0)


@pytest.mark.parametrize(
    ("name", "cause", "idle"),
    [
        ("esn-transfer", {"at_new_period": "carry"}, {"transfer_rate": 0.1}),
        ("esn-transfer", {"at_new_period": "restart"}, {"transfer_rate": 0.1}),
        ("esn-transfer", {"learning": False}, {"transfer_rate": 0.1}),
        ("elsm", {"liquid": False}, {"input_current_na": 1}),
        ("lsm", {"liquid": False}, {"input_current_na": 1}),
        ("lsm", {"learning": False}, {"hidden_learning_rate": 1}),
        ("ucb", {"learning": False}, {"learning_rate": 0.1}),
        ("elsm", {"learning": False}, {"first_step": 0.1}),
        ("elsm", {"neurons": 0}, {"input_scale": 0.5}),
        ("esn", {"neurons": 0}, {"cycle_weight": 0.5}),
        ("esn", {"input_scale": 0}, {"cycle_weight": 0.5}),
        ("esn", {"hears_strategies": False}, {"neurons": 5}),
        ("q-learning", {"epsilon": 1}, {"exploration_slots": 5}),
        ("factored", {"learning": False}, {"memory_slots": 5}),
        ("round-robin", {"users_per_slot": 2}, {"headroom": 2}),
    ],
)
def test_a_hyperparameter_that_another_makes_idle_is_refused(name, cause, idle):
    task, found = Simulator(make_config(A, num_periods=2)).task, find_agent(name)
    found.check(task, **cause)
    found.check(task, **idle)
    with pytest.raises(InputError, match=f"{next(iter(idle))} has no effect"):
        found.check(task, **cause, **idle)


@pytest.mark.parametrize(
    ("name", "hyperparameters", "message"),
    [
        ("ucb", {"at_new_period": "restart"}, "no effect with num_periods=1"),
        ("max-sinr", {"users_per_slot": 6}, "only 5 at once"),
    ],
)
def test_a_hyperparameter_that_the_network_makes_idle_is_refused(name, hyperparameters, message):
    with pytest.raises(InputError, match=message):
        make_agent(name, Simulator(make_config(A)).task, 0, **hyperparameters)

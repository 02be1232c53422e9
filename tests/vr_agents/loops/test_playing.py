import pickle

import numpy as np
import pytest
from typer.testing import CliRunner

import vr_benchmarks
import vr_envs
from tests.toy_problem import TOY, registered
from vr_agents import check_agent, record_episode
from vr_agents.registry import hyperparameter_table
from vr_benchmarks.cli.app import app

MOBILE = "VRCorrelationMobile-v0"
WALKING = {"slots_per_period": 40, "refresh_s": 0.1, "walking_speed_mps": 30}


class Keeps:
    def __init__(self, task, seed):
        self.steps = []
        self.actions = np.ones((task.num_sbs, *task.action_space.shape), int)

    def act(self, observations, explore):
        return self.actions

    def learn(self, step):
        self.steps.append(step)


class Graph(Keeps):
    def act(self, observations, explore, user_ids, *, action_masks, cross_gains=None):
        self.steps.append((user_ids, cross_gains, action_masks))
        return self.actions

    def learn(self, step):
        pass


class GraphTrainer(Keeps):
    def act(self, observations, explore, cross_gains):
        return self.actions * cross_gains.sum(axis=2).argmax(axis=1)[:, None]

    def train(self, training):
        training.batch_env(1).cross_gains()


def loudest(observations, cross_gains, num_blocks=10):
    return np.repeat(cross_gains.sum(axis=2).argmax(axis=1)[:, None], num_blocks, axis=1)


def played(agent_class, env, **settings):
    envs = vr_envs.batch_env(env, **settings)
    agent = agent_class(envs.task, 0)
    envs.reset(record_episode(agent, env, settings=settings, learning=True).env_seed)
    return agent, envs


def test_a_step_carries_any_problem_s_outcome_by_name():
    with registered():
        agent, envs = played(Keeps, TOY)
    for step in pickle.loads(pickle.dumps(agent.steps)):
        envs.step(step.actions[None])
        for name in ("profit", "backlog", "user_ids", "rewards"):
            np.testing.assert_array_equal(getattr(step, name), getattr(envs.outcome(), name)[0])
    assert [each.truncated for each in agent.steps] == [False] * 39 + [True]
    with pytest.raises(AttributeError, match=r"no 'served' here.*profit, backlog"):
        _ = step.served


def test_act_is_given_what_the_batch_view_gives_before_the_same_slot():
    agent, envs = played(Graph, MOBILE, **WALKING)
    for given in agent.steps:
        expected = envs.user_ids(), envs.cross_gains(), envs.action_masks()
        for ours, theirs in zip(given, expected, strict=True):
            np.testing.assert_array_equal(ours, theirs[0], strict=True)
        envs.step(agent.actions[None])
    assert (agent.steps[0][1] != agent.steps[-1][1]).any()


@pytest.mark.parametrize("agent", [Graph, GraphTrainer, loudest])
def test_the_check_gives_an_agent_its_graph(agent):
    check_agent(agent)


def test_an_input_of_a_function_is_no_hyperparameter():
    assert [row[0] for row in hyperparameter_table(loudest)] == ["num_blocks"]


@pytest.mark.parametrize("protocol", ["online", "holdout"])
def test_the_runner_scores_an_agent_with_its_graph(protocol, tmp_path):
    settings = {"slots_per_period": 20}
    results = vr_benchmarks.run(
        agents=[f"{__name__}:GraphTrainer", f"{__name__}:loudest"],
        protocol=protocol, settings=settings, steps=20, seeds=1, out=tmp_path,
    )  # fmt: skip
    expected = record_episode(loudest, split="test", settings=settings).score
    assert results.score.tolist() == pytest.approx([expected] * 2)
    assert expected > 0


def test_watch_shows_an_agent_with_its_graph(tmp_path):
    command = ["watch", "--agent", f"{__name__}:loudest", "--steps", "20", "--every", "20"]
    shown = CliRunner().invoke(app, [*command, "--out", str(tmp_path / "a.gif")])
    expected = record_episode(loudest, split="test", settings={"slots_per_period": 20}).score
    assert f"{expected:.2f}" in shown.output

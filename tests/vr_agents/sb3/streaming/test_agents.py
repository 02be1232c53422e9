import numpy as np
import pytest

from tests.vr_agents.sb3.support import STREAMING, A, task_of, trained
from vr_agents import check_agent, find_agent, make_agent
from vr_envs import InputError
from vr_envs.simulator import Simulator

SMALL = {"num_sbs": 2, "num_users": 5, "max_candidates": 4}
QUICK = {"n_steps": 8, "num_minibatches": 2, "hidden_size": 8}


def frozen_score(agent):
    simulator = Simulator(agent.task.config)
    observations, total = simulator.reset([10**6]), 0.0
    for _ in range(300):
        observations = simulator.step(agent.act(observations[0], False)[None])
        total += simulator.outcome.infos[0, 0]
    return total / 300 * agent.task.scoring.network_scale


@pytest.mark.parametrize("name", ["set-ppo", "mappo", "ppo", "maskable-ppo"])
def test_it_is_legal_repeatable_and_survives_a_checkpoint(name):
    check_agent(name, STREAMING, settings=SMALL, hyperparameters=QUICK)


@pytest.mark.parametrize("name", ["set-ppo", "mappo", "ppo", "a2c", "maskable-ppo"])
def test_by_default_it_takes_native_actions_and_looks_ahead(name):
    found = find_agent(name, STREAMING)
    assert (found.action_forms[0], found.Hyperparameters().gamma) == ("native", 0.99)


def test_it_plays_other_shapes_of_the_problem(tmp_path):
    (tmp_path / "trace.csv").write_text("time_s,throughput_bps\n0,2e7\n1,0\n2,5e7\n3,1e7\n")
    for settings in (
        {"patch_widths_deg": (), "level_bps": (1e6,), "reward": "team"},
        {"throughput_traces": tmp_path / "trace.csv", "num_users": 1},
        {"segment_sizes": np.outer([1, 1.5], [1e6, 3e6]), "level_bps": (1e6, 3e6)},
    ):
        check_agent("set-ppo", STREAMING, settings=SMALL | settings, hyperparameters=QUICK)


def test_a_short_training_learns_to_keep_playing_and_to_raise_the_quality():
    task = task_of(STREAMING)
    assert frozen_score(make_agent("set-ppo", task, 0)) < 0.5
    agent, training = trained("set-ppo", task, 8000, num_minibatches=2, learning_rate=0.005)
    assert frozen_score(agent) > 0.5  # the lowest panoramas, with no stall, score 0
    assert agent.trained_slots == training.spent == 8000


def test_a_checkpoint_keeps_its_keys_and_runs_on_a_larger_network(tmp_path):
    make_agent("set-ppo", task_of(STREAMING, **SMALL), 0).save(tmp_path / "policy")
    layers = ["actor.0", "actor.2", "logits", "critic.0", "critic.2", "critic.4"]
    with np.load(tmp_path / "policy") as archive:
        keys = set(archive) - {"__header__"}
    assert keys == {f"{layer}.{kind}" for layer in layers for kind in ("weight", "bias")}
    task = task_of(STREAMING, num_sbs=19, num_users=95, area_radius_m=458)
    agent, twin = make_agent("set-ppo", task, 1), make_agent("set-ppo", task, 0)
    observations = Simulator(task.config).reset([0])[0]
    assert not np.array_equal(agent.act(observations, False), twin.act(observations, False))
    agent.load(tmp_path / "policy")
    np.testing.assert_array_equal(agent.act(observations, False), twin.act(observations, False))


@pytest.mark.parametrize(
    ("env_id", "settings", "hyperparameters", "message"),
    [
        (STREAMING, {"reward": "team"}, {"interference_price": 1}, "has no effect"),
        (STREAMING, {}, {"warm_up_slots": 0, "airtime_price": 2}, "has no effect"),
        (STREAMING, {}, {"hold_slots": 2}, "unknown hyperparameter"),
        (A, {}, {"panorama_advance": 0}, "unknown hyperparameter"),
    ],
)
def test_a_value_that_would_do_nothing_is_refused(env_id, settings, hyperparameters, message):
    with pytest.raises(InputError, match=message):
        make_agent("set-ppo", task_of(env_id, **settings), 0, **hyperparameters)

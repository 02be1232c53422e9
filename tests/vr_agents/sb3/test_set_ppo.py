import numpy as np
import pytest
import torch

from tests.vr_agents.sb3.support import DYNAMIC, MOBILE, A, B, frozen_score, task_of, trained
from vr_agents import check_agent, make_agent
from vr_agents.loops.training import BudgetedTraining
from vr_agents.sb3.held import HeldChoices, StateCritic, StateView
from vr_envs import InputError, batch_env
from vr_envs.simulator import Simulator

QUICK = {"hold_slots": 3, "n_steps": 4, "num_minibatches": 2, "hidden_size": 8}


@pytest.mark.parametrize("name", ["set-ppo", "mappo"])
@pytest.mark.parametrize("env_id", [A, MOBILE, B, DYNAMIC])
def test_it_is_legal_repeatable_and_survives_a_checkpoint(name, env_id):
    check_agent(name, env_id, settings={"num_sbs": 2}, hyperparameters=QUICK | {"gamma": 0.5})


@pytest.mark.parametrize(
    ("env_id", "settings"),
    [
        (MOBILE, {"num_downlink_blocks": 7, "num_uplink_blocks": 2, "reward": "fair"}),
        (A, {"num_sbs": 1, "max_candidates": 1, "coverage_radius_m": 1}),
        (B, {"action_mode": "format", "reward": "team"}),
    ],
)
def test_it_plays_other_shapes_of_the_problems(env_id, settings):
    check_agent("mappo", env_id, settings=settings, hyperparameters=QUICK)


@pytest.mark.parametrize(("name", "env_id"), [("set-ppo", A), ("mappo", B)])
def test_training_improves_the_frozen_policy(name, env_id):
    task = task_of(env_id)
    before = frozen_score(make_agent(name, task, 0))
    agent, _ = trained(name, task, 1600, hold_slots=4, num_minibatches=1)
    assert frozen_score(agent) > max(before + 0.5, 4)  # random actions score about 1 and 3


@pytest.mark.parametrize(("env_id", "contents"), [(A, "num_contents"), (DYNAMIC, "num_uavs")])
def test_a_checkpoint_runs_on_other_numbers_of_everything(env_id, contents, tmp_path):
    source, _ = trained("mappo", task_of(env_id), 240, **QUICK)
    source.save(tmp_path / "policy")
    task = task_of(env_id, num_sbs=9, num_users=41, max_candidates=11, **{contents: 2})
    agent, twin = (make_agent("mappo", task, 1, **QUICK) for _ in range(2))
    twin.network.load_state_dict(source.network.state_dict())
    observations = Simulator(task.config).reset([0])[0]
    assert not np.array_equal(agent.act(observations, False), twin.act(observations, False))
    agent.load(tmp_path / "policy")
    np.testing.assert_array_equal(agent.act(observations, False), twin.act(observations, False))


def test_a_checkpoint_for_other_blocks_is_refused(tmp_path):
    make_agent("set-ppo", task_of(A), 0).save(tmp_path / "policy")
    agent = make_agent("set-ppo", task_of(A, num_downlink_blocks=4, num_uplink_blocks=6), 0)
    with pytest.raises(InputError, match="num_downlink_blocks=5"):
        agent.load(tmp_path / "policy")


def test_online_training_stays_in_its_one_episode():
    task = task_of(A, slots_per_period=100)
    _, training = trained("set-ppo", task, 100, online=True, **QUICK)
    assert training.spent == training.simulator.slots[0] == 96


def test_holdout_training_goes_through_many_deployments():
    seen = set()

    def note(simulator):
        seen.add(simulator.deployment.user_positions.tobytes())

    trained("set-ppo", task_of(A), 120, after_step=note, rollouts_per_deployment=2, **QUICK)
    assert len(seen) == 5


def test_a_price_on_uplink_blocks_teaches_silence():
    task = task_of(A)
    observations = Simulator(task.config).reset([0])[0]

    def talking_share(price):
        agent, _ = trained("set-ppo", task, 800, uplink_price=price, **QUICK)
        actions = agent.act(observations, False)
        return np.mean([np.isin(action[5:], action[:5]) for action in actions])

    assert talking_share(20) < talking_share(0) - 0.2


@pytest.mark.parametrize(
    ("env_id", "settings", "price"),
    [(B, {}, "uplink_price"), (A, {}, "power_price"), (MOBILE, {"reward": "team"}, "power_price")],
)
def test_a_price_that_would_do_nothing_is_refused(env_id, settings, price):
    with pytest.raises(InputError, match=f"{price} has no effect"):
        make_agent("set-ppo", task_of(env_id, **settings), 0, **{price: 1})


def test_a_settling_hold_counts_its_second_half_and_follows_the_deployment():
    batch, plain = (batch_env(DYNAMIC, 2, refresh_s=5 / 60) for _ in range(2))
    network = make_agent("set-ppo", batch.task, 0).network
    env = HeldChoices(batch, network, 40, settles=True)
    env.seed(0)
    choices = np.ones((10, *batch.task.action_space.shape), int)
    choices[:, 2:8] = 0
    env.reset()
    observations, _ = plain.reset(0)
    earned, arranged = [], set()
    for slot in range(40):
        if slot % 5 == 0:
            actions = network.arrange(observations.reshape(10, -1), choices).reshape(2, 5, -1)
            arranged.add(actions.tobytes())
        observations, rewards, *_ = plain.step(actions)
        earned.append(rewards.flatten())
    assert len(arranged) > 1
    np.testing.assert_allclose(env.step(choices)[1], np.mean(earned[20:], axis=0), rtol=1e-6)
    np.testing.assert_array_equal(batch.state(), plain.state())


@pytest.mark.parametrize(("max_envs", "rows_together"), [(1, 1), (15, 1), (16, 5)])
def test_mappo_keeps_a_networks_rows_together_only_in_a_large_minibatch(max_envs, rows_together):
    """They share one advantage, and SB3 would normalise a minibatch of two networks to ±1."""
    task = task_of(A)
    training = BudgetedTraining(task.config, 0, 10**6, max_envs=max_envs, one_episode=False)
    course = make_agent("mappo", task, 0)._course(training)
    assert course.options["rollout_buffer_kwargs"] == {"rows_together": rows_together}


@pytest.mark.parametrize("rows_together", [1, 3])
@pytest.mark.parametrize("reward", ["own", "team"])
def test_mappo_is_given_the_teams_mean_reward_and_the_state(reward, rows_together):
    settings = {"num_sbs": 3, "slots_per_period": 5}
    batch, plain = batch_env(A, 2, reward=reward, **settings), batch_env(A, 2, **settings)
    env = StateView(
        HeldChoices(batch, make_agent("mappo", batch.task, 0).network, 3, for_team=True),
        rows_together,
    )
    critic = StateCritic(batch.task, 4, rows_together)
    critic.layers = torch.nn.Identity()

    def assert_holds(rows, observations, states):
        own, size = observations.shape[-1], states.shape[1]
        np.testing.assert_array_equal(rows[:, :own], observations.reshape(6, -1))
        seen = critic(torch.from_numpy(rows)).numpy()
        np.testing.assert_array_equal(seen[:, :size], states.repeat(3, axis=0))

    env.seed(0)
    env.reset()
    plain.reset(0)
    for held in (3, 2):  # the episode's end cuts the second hold short
        rows, rewards, dones, infos = env.step(np.zeros((6, 10), int))
        steps = [plain.step(np.zeros((2, 3, 10), int)) for _ in range(held)]
        on_time = np.mean([step[4]["on_time"] for step in steps], axis=0)
        np.testing.assert_allclose(rewards, on_time.repeat(3) / 3, rtol=1e-6)
        assert_holds(rows, steps[-1][0], plain.state())
        assert dones.all() == (held == 2)
    final = steps[-1][4]
    rows = np.stack([info["terminal_observation"] for info in infos])
    assert_holds(rows, final["final_observations"], final["final_state"])

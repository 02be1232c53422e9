import numpy as np
import pytest
import torch
from gymnasium import spaces

from tests.vr_agents.sb3.support import STREAMING
from vr_agents.sb3.streaming.training import Shaping, SharedCredit, ViewerRows
from vr_agents.sb3.streaming.viewers import PANORAMA, PAUSE
from vr_envs import batch_env

NONE = {"panorama_advance": 0, "airtime_price": 0, "interference_price": 0}


def viewer_rows(settings=None, **terms):
    """With a discount of 0.9, rewards are in QoE."""
    batch = batch_env(STREAMING, 2, num_sbs=3, num_users=9, max_candidates=4, **(settings or {}))
    shaping = Shaping(**NONE | terms, warm_up_slots=10**9, slots_done=0)
    env = ViewerRows(batch, shaping, gamma=0.9)
    env.seed(0)
    return batch, env, env.reset()


def panoramas(level, power=0):
    return np.tile([PANORAMA, 0, level, 0, power], (18, 1))


def test_a_row_keeps_its_user_through_handovers_and_the_end_of_an_episode():
    batch, env, rows = viewer_rows({"walking_speed_mps": 30, "slots_per_period": 45})
    rng, cells = np.random.default_rng(0), []
    for slot in range(50):
        cells.append(rows[:, -1])
        rows, rewards, dones, infos = env.step(rng.integers(env.action_space.nvec, size=(18, 5)))
        users = batch.users()
        np.testing.assert_allclose(rewards, users["qoe"].ravel(), atol=1e-6)
        np.testing.assert_array_equal(cells[-1], (users["sbs"] + [[0], [3]]).ravel())
        assert dones.tolist() == [slot == 44] * 18
        if slot == 44:
            final = np.stack([info["terminal_observation"] for info in infos])
            np.testing.assert_array_equal(final[:, -1], cells[-1])
    assert (np.diff(cells[:45], axis=0) != 0).sum() > 5


def test_an_advance_is_all_taken_back_once_its_panoramas_have_played():
    batch, env, _ = viewer_rows({"bandwidth_hz": 1e9, "stagger": False}, panorama_advance=0.5)
    paid = []
    for slot in range(130):
        rewards = env.step(panoramas(2) if slot < 4 else panoramas(2) * PAUSE)[1]
        paid.append(rewards - batch.users()["qoe"].ravel())
    assert np.sum(paid[:4], axis=0).max() == pytest.approx(4 * 0.5 * 2)
    np.testing.assert_allclose(np.sum(paid, axis=0), 0, atol=1e-4)


@pytest.mark.parametrize("power", [0, 1, 2])
def test_a_cell_pays_for_its_viewers_airtime_and_for_what_its_power_costs_others(power):
    batch, env, rows = viewer_rows(airtime_price=2, interference_price=5)
    relief = batch.task.feature(batch.simulator.observe(), "relief").reshape(6, 3)
    lost = relief[:, 2] - np.column_stack([np.zeros(6), relief])[:, power]
    rewards = env.step(panoramas(5, power))[1]  # too large to finish, so every cell is busy
    cells = rows[:, -1].astype(int)
    paid = np.bincount(cells, batch.users()["qoe"].ravel() - rewards)
    np.testing.assert_allclose(paid, 0.1 * (2 * (np.bincount(cells) - 1) + 5 * lost), atol=1e-5)


def test_a_reward_function_is_what_a_cells_viewers_earn_together():
    _, env, rows = viewer_rows({"reward": lambda batch: np.arange(6.0).reshape(2, 3)})
    rewards = env.step(panoramas(0))[1]
    np.testing.assert_allclose(np.bincount(rows[:, -1].astype(int), rewards), range(6), atol=1e-5)


def advantages(rewards, cells, team_size=None, slots_done=100):
    """With values of 0, and a trace that halves in each slot."""
    box = spaces.Box(0, 9, (1,))
    buffer = SharedCredit(
        len(rewards), box, box, "cpu", gamma=1, gae_lambda=0.5, n_envs=4, team_size=team_size,
        shaping=Shaping(**NONE, warm_up_slots=99, slots_done=slots_done),
    )  # fmt: skip
    buffer.rewards[:], buffer.observations[..., 0] = rewards, cells
    buffer.compute_returns_and_advantage(torch.zeros(4), np.zeros(4))
    return buffer.advantages, buffer.returns


def test_a_viewer_is_credited_with_those_that_shared_its_cell_when_it_chose():
    rewards, cells = [[0, 0, 0, 4], [4, 0, 0, 0]], [[0, 0, 1, 1], [0, 1, 0, 1]]
    credit, returns = advantages(rewards, cells)
    assert credit.tolist() == [[2, 2, 4, 4], [4, 0, 4, 0]]
    assert returns.tolist() == [[2, 0, 0, 4], [4, 0, 0, 0]]
    assert advantages(rewards, cells, slots_done=49)[0].tolist() == [[2, 1, 2, 4], [4, 0, 2, 0]]
    assert advantages(rewards, cells, team_size=4)[0].tolist() == [[6] * 4, [4] * 4]


def test_a_slot_that_surprises_everyone_counts_less_but_not_for_the_critic():
    credit, returns = advantages(np.outer([1, 1, 10], [1, -1, 1, -1]), range(4))
    np.testing.assert_allclose(credit[2], [0.15, -0.15, 0.15, -0.15], rtol=1e-5)
    assert returns[2].tolist() == [10, -10, 10, -10]

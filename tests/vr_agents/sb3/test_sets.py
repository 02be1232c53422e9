"""The networks of set-ppo, as distributions over choices."""

from itertools import product

import numpy as np
import pytest
import torch

from tests.vr_agents.sb3.support import DYNAMIC, MOBILE, A, B, task_of
from vr_agents import make_agent
from vr_agents.sb3.choosing import Chooser
from vr_envs.simulator import Simulator


@pytest.fixture(autouse=True)
def without_gradients():
    with torch.no_grad():
        yield


def opinionated(env_id, **settings):
    """A network whose weights are far from indifferent, and some observations for it."""
    task = task_of(env_id, **settings)
    network = make_agent("set-ppo", task, 0).network
    torch.manual_seed(0)
    for weights in network.parameters():
        weights.normal_(std=0.15)
    observations = Simulator(task.config, 8).reset(range(8))
    return network, torch.from_numpy(observations).flatten(0, 1)


def choose(network, observations):
    return torch.from_numpy(network.choices(observations.numpy(), True))


def log_probability(network, observations, choices):
    chooser = Chooser(given=choices)
    network.choose(network.encode(observations), chooser)
    return chooser.log_probability()


@pytest.mark.parametrize(
    ("env_id", "settings"),
    [
        (A, {"num_downlink_blocks": 3, "num_uplink_blocks": 2}),
        (MOBILE, {"num_downlink_blocks": 2, "num_uplink_blocks": 3, "num_power_levels": 2}),
        (B, {"num_uavs": 2, "contents_per_uav": 1}),
    ],
)
def test_choices_are_drawn_as_often_as_they_are_judged_to_be(env_id, settings):
    network, observations = opinionated(env_id, max_candidates=3, **settings)
    sizes, draws = network.task.native_action_space.nvec.copy(), 40_000
    if env_id != B:
        sizes[network.down : network.down + network.up] += 1  # for nobody
    every = torch.tensor(list(product(*map(range, sizes))))
    chances = log_probability(network, observations[:1].expand(len(every), -1), every).exp().numpy()
    drawn = choose(network, observations[:1].expand(draws, -1)).numpy()
    counts = np.bincount(np.ravel_multi_index(drawn.T, sizes), minlength=len(every))
    assert chances.sum() == pytest.approx(1, abs=1e-4)
    assert chances.max() > 1.3 * chances[chances > 0].min()
    assert (np.abs(counts - draws * chances) <= 4.5 * np.sqrt(draws * chances)).all()


@pytest.mark.parametrize("env_id", [A, MOBILE, B, DYNAMIC])
def test_reordering_candidates_and_contents_reorders_the_policy(env_id):
    network, observations = opinionated(env_id)
    task, rng = network.task, np.random.default_rng(0)
    orders = {"candidate": rng.permutation(8), "content": rng.permutation(task.config.num_contents)}
    reordered = observations.numpy().copy()
    for name, feature in task.features.items():
        values = task.feature(reordered, name)
        for axis, kind in enumerate(feature.axes, 1):
            values = values.take(orders[kind], axis) if kind in orders else values
        reordered[:, feature.slice] = values.reshape(len(values), -1)
    choices = choose(network, observations)
    if env_id in (B, DYNAMIC):
        moved = choices[:, np.r_[orders["candidate"], 8 + orders["content"]]]
    else:
        moved = choices.clone()
        moved[:, :10] = torch.tensor([*orders["candidate"].argsort(), 8])[choices[:, :10]]
    torch.testing.assert_close(
        log_probability(network, torch.from_numpy(reordered), moved),
        log_probability(network, observations, choices),
    )


@pytest.mark.parametrize(("down", "up"), [(5, 5), (6, 2), (2, 6)])
def test_no_block_goes_to_an_empty_place_or_only_one_way(down, up):
    network, observations = opinionated(
        A, num_users=6, num_downlink_blocks=down, num_uplink_blocks=up
    )
    occupied = network.task.feature(observations.numpy(), "present").sum(axis=1)
    for choice, count in zip(choose(network, observations).tolist(), occupied, strict=True):
        assert set(choice[:down]) == set(choice[down:]) - {network.nobody}
        assert max(choice[:down]) < max(count, 1)


@pytest.mark.parametrize("max_candidates", [2, 8])
def test_an_uplink_block_for_nobody_goes_to_a_place_that_is_not_served(max_candidates):
    network, observations = opinionated(A, max_candidates=max_candidates)
    choices = choose(network, observations).numpy()
    actions = network.arrange(observations.numpy(), choices)
    silent = choices == network.nobody
    assert silent.any()
    np.testing.assert_array_equal(actions[~silent], choices[~silent])
    for action, quiet in zip(actions, silent, strict=True):
        assert network.task.is_legal(action)
        assert not set(action[quiet]) & set(action[:5])


def test_the_loudest_picks_take_their_best_free_block_first():
    network, observations = opinionated(MOBILE, num_downlink_blocks=3, num_uplink_blocks=2)
    seen = observations[:1].numpy()
    network.task.feature(seen, "reports")[0, :2] = [[0.1, 0.5, 0.9], [0.2, 0.3, 2.0]]
    in_turn = network.arrange(seen, np.array([[1, 0, 0, 0, 1, 0, 1, 2]]))
    assert in_turn.tolist() == [[0, 0, 1, 0, 1, 2, 1, 0]]
    last_first = network.arrange(seen, np.array([[1, 0, 0, 0, 1, 3, 2, 1]]))
    assert last_first.tolist() == [[1, 0, 0, 0, 1, 3, 2, 1]]


def test_airtime_is_priced_by_the_share_of_blocks_in_use_and_by_amplitude():
    settings = {"num_downlink_blocks": 2, "num_uplink_blocks": 4, "power_step_db": 20}
    network, _ = opinionated(MOBILE, num_power_levels=3, **settings)
    choices = np.array([[0, 0, 0, 8, 8, 8, 0, 1], [0, 1, 0, 1, 0, 1, 2, 2]])
    costs = network.airtime_costs(choices, uplink_price=4, power_price=20)
    np.testing.assert_allclose(costs, [1 + (10 + 1), 4])


def test_the_most_wanted_entries_that_fit_are_kept():
    settings = {"max_candidates": 3, "num_uavs": 4, "contents_per_uav": 1, "cache_bits": 80e6}
    network, observations = opinionated(B, **settings)
    seen = observations[:1].numpy()
    requests = [[0.0, 0.1, 0.4, 0.5], [0.1, 0.2, 0.3, 0.4], [1.0, 0.0, 0.0, 0.0]]
    network.task.feature(seen, "requests")[0] = requests
    # With two users, a visible entry is 25 Mbit and one in 360° is 50.
    actions = network.arrange(seen, np.array([[1, 1, 0, 1, 1, 0, 2]]))
    assert actions.tolist() == [[1, 1, 0, 0, 1, 0, 2]]

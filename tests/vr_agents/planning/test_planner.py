from itertools import product

import numpy as np
import pytest

from tests.vr_agents.planning.measuring import (
    DYNAMIC,
    EVERY_SHAPE,
    MOBILE,
    A,
    B,
    mean_score,
    network,
    planned,
    played,
    values,
)
from vr_agents import check_agent, make_agent
from vr_agents.builtin.parts import find_part
from vr_agents.planning.bound import upper_bound
from vr_envs.errors import InputError

TINY = {"num_sbs": 2, "num_users": 3, "max_candidates": 2}
TWO_BLOCKS = TINY | {"num_downlink_blocks": 2, "num_uplink_blocks": 2, "visible_bps": 6e6}
TWO_CONTENTS = TINY | {
    "num_uavs": 2,
    "contents_per_uav": 1,
    "cache_bits": 50e6,
    "visible_bps": 30e6,
}


@pytest.mark.parametrize(("env", "settings"), EVERY_SHAPE)
@pytest.mark.parametrize("actions", ["all", "catalogue"])
def test_the_planner_plays_every_shape_of_network(env, settings, actions):
    check_agent(
        "planner", env, settings=settings, hyperparameters={"effort": 0.01, "actions": actions}
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("env", "settings"),
    [
        (A, TWO_BLOCKS),
        (A, TWO_BLOCKS | {"num_uplink_blocks": 1, "power_step_db": 10, "num_power_levels": 2}),
        (B, TWO_CONTENTS),
        (B, TWO_CONTENTS | {"action_mode": "format"}),
    ],
)
def test_on_tiny_networks_it_finds_the_optimum_which_the_bound_covers(env, settings, seed):
    simulator = network(env, seed, **settings)
    own_actions = list(np.ndindex(*simulator.task.action_space.nvec))
    actions = np.array(list(product(own_actions, repeat=2)))
    finalists = actions[np.argsort(values(simulator, actions, 500))[-16:]]
    best = finalists[values(simulator, finalists, 10_000).argmax()]
    optimum, reached = values(simulator, [best, planned(simulator)], 100_000)
    assert optimum > 0.1
    assert reached > optimum - 0.01
    assert upper_bound(simulator) > optimum - 0.008  # 3 standard errors


@pytest.mark.parametrize("env", [A, B])
def test_it_lies_between_the_catalogue_and_the_bound(env):
    rows = []
    for seed in range(3):
        simulator = network(env, seed)
        actions = [planned(simulator, effort=0.1, actions=each) for each in ("catalogue", "all")]
        rows.append([*values(simulator, actions, 10_000), upper_bound(simulator)])
    catalogue, everything, bound = np.mean(rows, axis=0)
    assert 0.9 * everything < catalogue < everything < bound < everything / 0.9


def test_the_catalogue_search_plays_catalogue_entries():
    simulator = network(B)
    catalogue, action = (
        simulator.task.catalogue,
        planned(simulator, effort=0.02, actions="catalogue"),
    )
    entries = catalogue.actions(np.arange(len(catalogue))[:, None], simulator.observe())
    assert (entries == action).all(axis=2).any(axis=0).all()


def test_power_control_pays_and_can_be_switched_off():
    controlled, full = (
        played(network(MOBILE), "planner", 200, effort=0.3, power_control=each)
        for each in (True, False)
    )
    assert full["energy_j"] == pytest.approx(25 / 60)
    assert controlled["on_time"].mean() > 1.15 * full["on_time"].mean()


def test_it_follows_users_who_move_fast():
    fast = {"walking_speed_mps": 30, "power_step_db": 0, "refresh_s": 0.5}
    planner = mean_score(MOBILE, "planner", 600, 2, fast, effort=0.3)
    assert planner > 1.04 * mean_score(MOBILE, "greedy", 600, 2, fast)


def test_it_fills_a_lasting_cache_unless_new_entries_count_for_nothing():
    filling, never = (
        played(network(DYNAMIC), "planner", 600, effort=0.1, hysteresis=each) for each in (0, 1)
    )
    assert never["fill_bits"].sum() == 0
    assert filling["on_time"][300:].mean() > 1.2 * never["on_time"][300:].mean()


@pytest.mark.parametrize("env", [MOBILE, DYNAMIC])
def test_looking_ahead_foresees_where_things_will_be(env):
    def positions(simulator):
        moving = (
            simulator.deployment.user_positions
            if env == MOBILE
            else simulator.problem.state.uav_positions
        )
        return moving.copy()

    simulator = network(env)
    before, copy = positions(simulator), simulator.fork(1, seed=0)
    find_part(copy.config, "traits").look_ahead(copy, 3.0)
    played(simulator, "random", 180)
    after = positions(simulator)
    assert np.abs(positions(copy) - after).mean() < 0.2 * np.abs(before - after).mean()


@pytest.mark.parametrize(
    ("env", "hyperparameters"),
    [
        (A, {"power_control": False}),
        (B, {"hysteresis": 0.1}),
        (B, {"lookahead_s": 1}),
        (MOBILE, {"actions": "catalogue", "horizon_s": 0}),
    ],
)
def test_hyperparameters_that_would_be_ignored_are_refused(env, hyperparameters):
    with pytest.raises(InputError, match="has no effect"):
        make_agent("planner", network(env).task, 0, **hyperparameters)


def test_acting_before_inspecting_is_refused():
    simulator = network(A)
    with pytest.raises(InputError, match="inspect"):
        make_agent("planner", simulator.task, 0).act(simulator.observe()[0], False)

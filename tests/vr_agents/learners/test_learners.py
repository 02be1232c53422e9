import pickle

import numpy as np
import pytest

from tests.vr_agents.learners.toy import SEEN, feedback, play, toy_task
from vr_agents import find_agent
from vr_envs.errors import InputError

LEARNERS = ("q-learning", "ucb", "esn", "esn-transfer", "elsm", "lsm")
BEST = [2, 6, 0]
MEANS = 0.5 + 1.5 * np.eye(7)[BEST]


def make(name, seed=0, num_sbs=3, **hyperparameters):
    return find_agent(name)(toy_task(num_sbs), seed, **hyperparameters)


@pytest.mark.parametrize("name", LEARNERS)
def test_each_sbs_settles_on_its_own_best_action(name):
    choices = play(make(name), MEANS, 4000)
    assert ((choices[-400:] == BEST).mean(axis=0) > 0.8).all()


@pytest.mark.parametrize("name", LEARNERS)
def test_with_learning_off_rewards_change_nothing(name):
    paid, fined = (play(make(name, learning=False), means, 200) for means in (MEANS, -MEANS))
    np.testing.assert_array_equal(paid, fined)
    assert (paid != play(make(name), MEANS, 200)).any()


@pytest.mark.parametrize("name", LEARNERS)
def test_a_seed_fixes_the_choices(name):
    first, again, other = (play(make(name, seed), MEANS, 50) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()


@pytest.mark.parametrize("name", LEARNERS)
def test_a_loaded_or_pickled_agent_goes_on_as_the_original(name, tmp_path):
    original = make(name, learning_rate=0.25, **({"neurons": 9} if "es" in name else {}))
    play(original, MEANS, 100, end_period=True)
    play(original, MEANS[::-1], 103)  # part of the way through a policy period
    original.save(tmp_path / "agent")
    loaded, pickled = make(name, seed=99), pickle.loads(pickle.dumps(original))
    loaded.load(tmp_path / "agent")
    expected, *others = (
        [
            play(each, MEANS, 150, end_period=True),
            play(each, MEANS, 50),
            play(each, MEANS, 9, False),
        ]
        for each in (original, loaded, pickled)
    )
    for choices in others:
        np.testing.assert_array_equal(np.vstack(choices), np.vstack(expected))


def test_loading_refuses_another_agent_or_size_and_changes_nothing(tmp_path):
    make("esn").save(tmp_path / "agent")
    with pytest.raises(InputError, match="belongs to the agent esn, not to esn-transfer"):
        make("esn-transfer").load(tmp_path / "agent")
    with pytest.raises(InputError, match="num_sbs=3, but here num_sbs=4"):
        make("esn", num_sbs=4).load(tmp_path / "agent")
    smaller = make("esn", neurons=5)
    with pytest.raises(InputError, match=r"readout\.weights. with shape"):
        smaller.load(tmp_path / "agent")
    np.testing.assert_array_equal(play(smaller, MEANS, 50), play(make("esn", neurons=5), MEANS, 50))


def test_hyperparameters_given_to_an_agent_outlast_loading(tmp_path):
    make("esn", epsilon=0.3, bias=2).save(tmp_path / "agent")
    agent = make("esn", epsilon=0.9)
    agent.load(tmp_path / "agent")
    assert (agent.settings.epsilon, agent.settings.bias) == (0.9, 2)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_restart_forgets_what_carrying_over_keeps(name):
    hits = {}
    for mode in ("carry", "restart"):
        agent = make(name, at_new_period=mode)
        play(agent, MEANS, 3000, end_period=True)
        hits[mode] = (agent.act(SEEN, explore=False)[:, 0] == BEST).sum()
    assert hits["restart"] < hits["carry"] == 3


def test_the_end_of_an_episode_is_no_restart():
    agent = make("q-learning")
    play(agent, MEANS, 3000)
    agent.learn(feedback(MEANS[range(3), agent.choices], new_period=True, truncated=True))
    assert agent.act(SEEN, explore=False)[:, 0].tolist() == BEST


def test_q_learning_keeps_its_strategy_on_ties():
    choices = play(make("q-learning", epsilon=0, exploration_slots=0), 0 * MEANS, 50, noise=0)
    assert (choices == choices[0]).all()


def test_transfer_anticipates_a_steady_rise_that_carrying_over_does_not():
    predicted = {}
    for mode in ("transfer", "carry"):
        exact = {"epsilon": 1, "learning_rate": 0.3, "bias": 100}
        exact |= {"transfer_rate": 0.3} if mode == "transfer" else {}
        agent = make("esn-transfer", at_new_period=mode, **exact)
        for period in (1, 2, 3):
            play(agent, MEANS + period, 400, end_period=True, noise=0)
        agent.act(SEEN, explore=False)
        predicted[mode] = agent.readout.values
    np.testing.assert_allclose(predicted["transfer"], MEANS + 4, atol=0.05)
    np.testing.assert_allclose(predicted["carry"], MEANS + 3, atol=0.05)


def test_the_policy_is_renewed_once_a_policy_period():
    agent, policies = make("elsm", policy_slots=4), []
    for _ in range(12):
        play(agent, MEANS, 1)
        policies.append(agent.probabilities.copy())
    assert np.flatnonzero(np.diff(policies, axis=0).any(axis=(1, 2))).tolist() == [3, 7]


@pytest.mark.parametrize(
    ("name", "control"),
    [
        ("esn", {"hears_strategies": False}),
        ("esn", {"neurons": 0}),
        ("elsm", {"liquid": False}),
        ("elsm", {"liquid": False, "neurons": 0}),
        ("lsm", {"liquid": False}),
    ],
)
def test_each_control_learns_from_other_features(name, control):
    whole, ablated = make(name), make(name, **control)
    play(whole, MEANS, 2000)
    assert (play(ablated, MEANS, 2000)[-200:] == BEST).mean() > 0.8
    assert not np.array_equal(whole.readout.features, ablated.readout.features)


def test_a_wrong_hyperparameter_is_named():
    with pytest.raises(InputError, match="did you mean 'temperature'"):
        make("elsm", temprature=1)
    with pytest.raises(InputError, match="epsilon=2"):
        make("esn", epsilon=2)


@pytest.mark.parametrize("inherit", [False, True])
def test_a_new_state_starts_empty_unless_it_inherits(inherit):
    agent = make("q-learning", inherit_values=inherit)
    while len(agent.tables) == 1:
        play(agent, MEANS, 1)
    first, second = agent.tables.values()
    assert second.visits.sum() == 3 + inherit * first.visits.sum()


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 0), (1, -10), (500, -700)])
def test_rewards_of_another_sign_and_size_are_learned_as_well(name, scale, offset):
    agent = find_agent(name)(toy_task(unit="coins"), 0)
    choices = play(agent, MEANS * scale + offset, 4000, noise=0.2 * scale)
    assert ((choices[-400:] == BEST).mean(axis=0) > 0.8).all()


def test_an_agent_saved_while_it_surveys_the_rewards_goes_on_as_the_original(tmp_path):
    original, loaded = (find_agent("esn")(toy_task(unit="coins"), seed) for seed in (0, 1))
    play(original, -MEANS, 10)
    original.save(tmp_path / "agent")
    loaded.load(tmp_path / "agent")
    np.testing.assert_array_equal(play(loaded, -MEANS, 200), play(original, -MEANS, 200))

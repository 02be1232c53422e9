import numpy as np
import pytest

from tests.vr_benchmarks.sample_agents import SMALL, Counting, Fixed, OwnLoop, run_small
from tests.vr_envs.support import FRAME_ENVS
from vr_agents.loops.seeds import MAX_SEEDS, SEEDS_PER_RUN, environment_seed
from vr_benchmarks import RunsFailed, load_run
from vr_benchmarks.metrics.delays import upper_edges_s
from vr_benchmarks.runner.protocols import run_frozen, run_online, train
from vr_benchmarks.runner.setup import set_up
from vr_envs import batch_env
from vr_envs.errors import InputError
from vr_envs.registry import make_config
from vr_envs.simulator import Simulator

SHORT = SMALL | {"slots_per_period": 20}
CALLS = []


class Logged(Fixed):
    privileged = True

    def reset(self):
        CALLS.append("reset")

    def inspect(self, network):
        CALLS.append("inspect")

    def act(self, observations, explore):
        CALLS.append("explore" if explore else "exploit")
        return self.actions

    def learn(self, step):
        CALLS.append(step)


@pytest.fixture
def calls():
    CALLS.clear()
    return CALLS


def named(calls):
    return [call if isinstance(call, str) else "learn" for call in calls]


@pytest.mark.parametrize("env", FRAME_ENVS)
def test_a_stored_run_agrees_with_stepping_the_simulator_by_hand(tmp_path, env):
    row = run_small(
        tmp_path, {"agent": Fixed, "hyperparameters": {"place": 1}}, env=env, steps=120
    ).iloc[1]
    summary, arrays = load_run(tmp_path, row.run)
    periods = make_config(env).num_periods
    simulator = Simulator(make_config(env, **SMALL, slots_per_period=120 // periods))
    simulator.reset([int(row.env_seed)])
    on_time, delays_s, infos = [], [], []
    for _ in range(120):
        simulator.step(np.ones((1, 2, *simulator.task.action_space.shape), int))
        on_time.append(simulator.users()["on_time"][0])
        delays_s.extend(simulator.outcome.delays_s[simulator.outcome.served])
        infos.append(simulator.outcome.infos[0].astype(float))
    curve, success = np.sum(on_time, axis=1), np.mean(on_time, axis=0)

    assert curve.any()
    np.testing.assert_array_equal(arrays["curve"], curve)
    assert (row.score, row.final_score) == pytest.approx((curve.mean(), curve[-12:].mean()))
    np.testing.assert_allclose(arrays["user_success"], success)
    np.testing.assert_allclose(arrays["final_user_success"], np.mean(on_time[-12:], axis=0))
    np.testing.assert_allclose(list(summary["infos"].values()), np.mean(infos, axis=0))
    bins = np.searchsorted(upper_edges_s(simulator.config.deadline_s), delays_s)
    np.testing.assert_array_equal(arrays["delay_counts"], np.bincount(bins, minlength=98))
    assert row.jain_fairness == pytest.approx(success.sum() ** 2 / (8 * (success**2).sum()))
    assert row.satisfied_share == np.mean(success >= 0.99)


def test_the_score_counts_users_whatever_the_reward(tmp_path):
    results = run_small(tmp_path, Fixed, grid={"reward": ["own", "team", "fair"]})
    assert (results.groupby("seed")["score"].nunique() == 1).all()


def test_online_a_privileged_agent_inspects_each_period_and_keeps_its_steps(tmp_path, calls):
    run_online(set_up("VRCorrelation-v0", SMALL | {"num_periods": 2}, Logged, slots=4), 0)
    assert named(calls) == ["reset", *["inspect", *["explore", "learn"] * 2] * 2]
    steps = [call for call in calls if not isinstance(call, str)]
    assert [step.new_period for step in steps] == [False, True, False, False]
    assert [step.truncated for step in steps] == [False, False, False, True]
    assert len({step.delays_s.tobytes() for step in steps}) == 4
    assert run_small(tmp_path, Logged)["privileged"].all()


def test_holdout_trains_over_episodes_then_scores_without_learning(calls):
    setup = set_up("VRCorrelation-v0", SHORT, Logged)
    run_frozen(setup, 0, train(setup, 0, 25).agent)
    start, slot = ["reset", "inspect"], ["explore", "learn"]
    assert named(calls) == start + slot * 20 + start + slot * 5 + start + ["exploit"] * 20


@pytest.mark.parametrize("stop_after", [0, 15, 10**9])
def test_a_trainer_meets_the_same_episode_online_wherever_it_stops(tmp_path, stop_after):
    trainer = {"agent": OwnLoop, "hyperparameters": {"stop_after": stop_after}}
    runs = run_small(tmp_path, Fixed, trainer, seeds=1)["run"]
    np.testing.assert_array_equal(*(load_run(tmp_path, run).arrays["curve"] for run in runs))


def test_a_trainers_budget_is_counted_across_its_batch(tmp_path):
    results = run_small(
        tmp_path, OwnLoop, steps=102, settings=SHORT, protocol="holdout", save_agents=True
    )
    assert [(tmp_path / path).read_text() for path in results["checkpoint"]] == ["100", "100"]
    assert list(results["steps"]) == [100, 100]


@pytest.mark.parametrize(("steps", "played", "points"), [(1600, 1600, 200), (10**10, 40, 1)])
def test_the_training_curve_holds_what_was_played_of_any_budget(tmp_path, steps, played, points):
    trainer = {"agent": OwnLoop, "hyperparameters": {"stop_after": played}}
    results = run_small(tmp_path, trainer, steps=steps, settings=SMALL, protocol="holdout", seeds=1)
    middles, scores = load_run(tmp_path, results["run"][0]).arrays["training_curve"].T

    envs = batch_env("VRCorrelation-v0", 4, **SMALL)
    envs.reset(seed=environment_seed("train", 0))
    actions = np.stack([OwnLoop(envs.task, 0).actions] * 4)
    on_time = np.array([envs.step(actions)[4]["on_time"] for _ in range(played // 4)])
    np.testing.assert_allclose(scores, on_time.reshape(points, -1).mean(axis=1), rtol=1e-6)
    np.testing.assert_allclose(middles, np.arange(1, played + 1).reshape(points, -1).mean(axis=1))


def test_a_trainer_cannot_restart_an_online_episode(tmp_path):
    class Restarts(OwnLoop):
        def train(self, training):
            envs = training.batch_env(1)
            envs.step(self.actions[None])
            envs.reset()

    with pytest.raises(RunsFailed, match="cannot be reset"):
        run_small(tmp_path, Restarts)


def test_a_policy_trained_once_is_scored_on_every_seed_and_then_over_a_grid(tmp_path):
    keys = {"protocol": "holdout", "seeds": 3}
    once = run_small(tmp_path, Counting, Fixed, settings=SHORT, train_once=True, **keys)
    scores = once.pivot(index="seed", columns="agent", values="score")
    assert scores["Counting"].equals(scores["Fixed"])
    trained = ["training_curve" in load_run(tmp_path, run).arrays for run in once["run"][:3]]
    assert trained == [True, False, False]

    loaded = {"agent": Counting, "label": "loaded", "checkpoint": once["checkpoint"][0]}
    grid = run_small(
        tmp_path / "grid", loaded, Counting, Fixed,
        settings={"slots_per_period": 20}, grid={"num_sbs": [1, 3]}, steps=0, **keys,
    )  # fmt: skip
    scores = grid.pivot(index=["num_sbs", "seed"], columns="agent", values="score")
    assert scores["loaded"].equals(scores["Fixed"])
    assert not scores["loaded"].equals(scores["Counting"])


def test_a_function_plays_as_the_class_that_it_imitates(tmp_path):
    def strongest(observations):
        return np.zeros((len(observations), 10), int)

    scores = run_small(tmp_path, strongest, Fixed).pivot(
        index="seed", columns="agent", values="score"
    )
    assert scores["strongest"].equals(scores["Fixed"])


def test_an_agents_own_settings_apply_to_it_alone(tmp_path):
    slow = {"agent": Fixed, "label": "slow", "settings": {"frame_rate_hz": 1}}
    means = run_small(tmp_path, Fixed, slow).groupby("agent")["score"].mean()
    assert means["slow"] == 0 < means["Fixed"]


def test_the_splits_share_no_seed():
    for earlier, later in (("train", "tune"), ("tune", "test")):
        assert environment_seed(earlier, MAX_SEEDS - 1) + SEEDS_PER_RUN <= environment_seed(
            later, 0
        )


def test_every_agent_shares_one_bound_a_deployment(tmp_path):
    results = run_small(tmp_path, Fixed, "ucb", bound=True, settings=SMALL | {"num_periods": 2})
    assert (results.groupby("seed")["bound"].nunique() == 1).all()
    assert len(list(tmp_path.glob("runs/*/*.npz"))) == 4 + 2
    assert results["score"].mean() < results["bound"].mean() <= SMALL["num_users"]
    with pytest.raises(InputError, match="bound"):
        run_small(tmp_path, Fixed, env="VRCorrelationMobile-v0", bound=True)

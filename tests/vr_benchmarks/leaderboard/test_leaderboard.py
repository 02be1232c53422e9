import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from vr_agents.registry import BUILTIN_AGENTS, find_agent, resolve_hyperparameters
from vr_benchmarks import AgentSpec, run
from vr_benchmarks.leaderboard import ranking, shipped, suite
from vr_benchmarks.storage.fingerprints import as_json
from vr_envs.errors import InputError
from vr_envs.registry import config_class

STALE = (
    "stale: raise the environment's version if it changed, and run vr-bench leaderboard --rebuild"
)
ONE_TASK = "--env VRCorrelation-v0 --protocol online"


@pytest.fixture(scope="module")
def scores():
    return shipped.read_scores()


@pytest.mark.parametrize("protocol", suite.STEPS)
@pytest.mark.parametrize("env", suite.ENVS)
def test_replayed_agents_give_the_shipped_scores(scores, tmp_path, env, protocol):
    agents = [AgentSpec(agent=name) for name in ("random", "greedy")]
    replayed = run(suite.task_sweep(env, protocol, agents), seeds=2, out=tmp_path, progress=False)
    known = scores.set_index(["env", "protocol", "agent"])["score"]
    for agent, runs in replayed.groupby("agent"):
        # Another processor's rounding moves a few frames across the deadline, and no more.
        assert list(runs["score"]) == pytest.approx(known[env, protocol, agent][:2], abs=0.01), (
            STALE
        )


def test_the_shipped_scores_are_of_the_present_defaults(scores):
    pytest.importorskip("stable_baselines3")
    for row in scores.itertuples():
        defaults = as_json(resolve_hyperparameters(find_agent(row.agent, row.env), {}))
        assert row.hyperparameters == defaults, f"{row.agent} is {STALE}"


def test_the_manual_shows_the_shipped_scores(scores):
    page = (Path(__file__).parents[3] / "docs/leaderboard.md").read_text()
    for table in (*ranking.overview_tables(scores), ranking.room_table(scores)):
        assert table.markdown() in page


def test_every_built_in_agent_that_fits_the_suite_has_scores(scores):
    pytest.importorskip("stable_baselines3")
    assert set(suite.built_in_agents(suite.ENVS)) == set(scores["agent"]) < set(BUILTIN_AGENTS)


def test_a_new_version_of_an_environment_withdraws_its_scores_and_a_rebuild_loses_none(
    scores, tmp_path, monkeypatch
):
    monkeypatch.setattr(shipped, "FILE", Path(shutil.copy(shipped.FILE, tmp_path)))
    lines = shipped.FILE.read_text().count("\n")
    monkeypatch.setattr(config_class("UAVCaching-v0"), "version", 999)
    is_stale = scores["env"].str.startswith("UAVCaching")
    shipped.update_scores(scores[is_stale][:1])
    assert shipped.FILE.read_text().count("\n") == lines
    with pytest.warns(UserWarning, match="on .*UAVCaching-v0.*--rebuild"):
        assert len(shipped.read_scores()) == (~is_stale).sum() + 1
    monkeypatch.setattr(suite, "VERSION", 999)
    with pytest.raises(InputError, match="--rebuild"):
        shipped.read_scores()


def test_a_users_agent_is_placed_by_paired_differences(command):
    status, output, _ = command(f"leaderboard --agent mine=max-sinr {ONE_TASK}")
    rows = {line.split()[1]: line for line in output.splitlines() if "±" in line}
    assert status == 0
    assert rows["random"].split()[-1] == "better"
    assert rows["planner"].split()[-1] == "worse"
    assert abs(float(rows["max-sinr"].split()[8])) <= 0.01
    assert set(pd.read_csv("leaderboard/results.csv")["agent"]) == {"mine"}


def test_a_rebuild_replaces_only_the_scores_that_it_made(command, scores, tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "FILE", tmp_path / "scores.jsonl")
    shipped.FILE.write_text("{}")
    shipped.update_scores(scores.assign(score=[[1.0] * suite.SEEDS] * len(scores)))
    assert command(f"leaderboard --rebuild --agent random {ONE_TASK}")[0] == 0
    rebuilt = shipped.read_scores()
    changed = rebuilt["score"].map(np.std) > 0
    assert len(rebuilt) == len(scores)
    assert changed.sum() == 1
    np.testing.assert_allclose(*rebuilt["score"][changed], *scores["score"][changed], atol=0.01)


def test_an_agent_is_left_out_of_the_tasks_that_it_does_not_fit():
    agents = [AgentSpec(agent="ucb")]
    sweeps, left_out = suite.suite_sweeps(agents, ["UAVCaching-v0"], ["online", "holdout"])
    assert [sweep.protocol for sweep in sweeps] == ["online"]
    assert left_out == ["UAVCaching-v0, holdout: agent ucb ignores its observations"]


def test_room_is_measured_from_the_best_agent_that_learns():
    rows = [
        ("planner", True, False, [10.0, 12.0]),
        ("rule", False, False, [9.5, 11.5]),
        ("good", False, True, [9.0, 11.0]),
        ("poor", False, True, [5.0, 7.0]),
    ]
    scores = pd.DataFrame(rows, columns=["agent", "privileged", "learns", "score"])
    table = ranking.room_table(scores.assign(env="UAVCaching-v0", protocol="online"))
    assert table.rows == [["online", "UAVCaching-v0", "good", "90.9%", "+1.00 ± 0.00"]]

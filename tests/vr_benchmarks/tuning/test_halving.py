import json

import pytest
from typer.testing import CliRunner

from vr_agents.registry import find_agent, resolve_hyperparameters
from vr_benchmarks import Sweep, load_results
from vr_benchmarks.cli.app import app
from vr_benchmarks.tuning.halving import draw_candidates, tune
from vr_benchmarks.tuning.spaces import CAMPAIGNS, Round
from vr_envs.errors import InputError

TUNED = [(env, agent) for env, campaign in CAMPAIGNS.items() for agent in campaign.spaces]


@pytest.mark.parametrize(("env", "agent"), TUNED)
def test_each_agent_has_as_many_candidates_and_its_defaults_are_one_of_them(env, agent):
    space, count = CAMPAIGNS[env].spaces[agent], CAMPAIGNS[env].rounds[0].candidates
    candidates = draw_candidates(space, count)
    assert len({tuple(each.values()) for each in candidates}) == count
    defaults = resolve_hyperparameters(find_agent(agent, env), {})
    assert {name: defaults[name] for name in space} in candidates


def test_tuning_finds_the_better_candidate_with_equal_runs_on_tuning_seeds(tmp_path):
    agents = [
        {"agent": "esn", "grid": {"epsilon": [0.95, 0.0, 0.9]}},
        {"agent": "ucb", "grid": {"confidence": [0.3, 50, 100]}},
    ]
    sweep = Sweep.checked({"agents": agents, "steps": 500})
    best = tune(sweep, out=tmp_path, rounds=[Round(3, 1), Round(2, 3)])
    assert best["esn"].hyperparameters == {"epsilon": 0.0}
    assert best["ucb"].hyperparameters == {"confidence": 0.3}
    runs = load_results(tmp_path)
    assert runs["agent"].str[:3].value_counts().to_dict() == {"esn": 7, "ucb": 7}
    assert set(runs["split"]) == {"tune"}


def test_the_command_tunes_a_users_policy(tmp_path):
    policy = tmp_path / "policy.py"
    policy.write_text(
        "import numpy as np\n"
        "def one(observations, place, unused=0):\n"
        "    return np.full((len(observations), 10), place)\n"
    )
    arguments = ["tune", "--env", "VRCorrelation-v0", "--agent", f"mine={policy}:one"]
    arguments += ["--param", "mine.place=7,0", "--param", "unused=1", "--set", "num_sbs=2"]
    done = CliRunner().invoke(app, [*arguments, "--steps", "20", "--out", str(tmp_path / "out")])
    assert done.exit_code == 0, done.exception
    best = json.loads((tmp_path / "out/best.json").read_text())
    assert best["agents"] == {"mine": {"place": 0, "unused": 1}}
    runs = load_results(tmp_path / "out")
    assert (len(runs), set(runs["num_sbs"])) == (2 * 24, {2})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"agents": ["random"]}, "give random a search space"),
        ({"agents": ["ucb"], "grid": {"num_sbs": [2, 3]}}, "one value of num_sbs"),
        ({"agents": ["ucb"], "env": ["UAVCaching-v0", "VRStreaming-v0"]}, "different budgets"),
        ({"agents": [{"agent": "ucb", "grid": dict.fromkeys("abcd", range(99))}]}, "the limit"),
    ],
)
def test_what_cannot_be_tuned_is_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        tune(Sweep.checked(keys), out=tmp_path)

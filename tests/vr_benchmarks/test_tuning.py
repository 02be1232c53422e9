import pytest

from vr_agents.registry import find_agent, resolve_hyperparameters
from vr_benchmarks import tuning
from vr_benchmarks.storage.results import load_results
from vr_benchmarks.tuning import ROUNDS, SEARCH_SPACES, Round, draw_candidates, tune
from vr_envs.errors import InputError


@pytest.mark.parametrize("agent", SEARCH_SPACES)
def test_each_learner_has_as_many_candidates_and_its_defaults_are_one_of_them(agent):
    candidates = draw_candidates(SEARCH_SPACES[agent], ROUNDS[0].candidates)
    assert len({tuple(each.values()) for each in candidates}) == ROUNDS[0].candidates
    defaults = resolve_hyperparameters(find_agent(agent), {})
    assert {name: defaults[name] for name in SEARCH_SPACES[agent]} in candidates


def test_tuning_finds_the_better_candidate_with_equal_runs_on_tuning_seeds(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "EPISODES", {"VRCorrelation-v0": {"slots_per_period": 500}})
    monkeypatch.setitem(SEARCH_SPACES, "esn", {"epsilon": [1.0, 0.0, 0.9]})
    monkeypatch.setitem(SEARCH_SPACES, "ucb", {"confidence": [0.3, 50, 100]})
    best = tune(["esn", "ucb"], out=tmp_path, rounds=[Round(3, 1), Round(2, 3)])
    assert best["esn"].hyperparameters == {"epsilon": 0.0}
    assert best["ucb"].hyperparameters == {"confidence": 0.3}
    runs = load_results(tmp_path)
    assert runs["agent"].str[:3].value_counts().to_dict() == {"esn": 7, "ucb": 7}
    assert set(runs["split"]) == {"tune"}


def test_an_agent_with_no_search_space_is_refused(tmp_path):
    with pytest.raises(InputError, match="did you mean 'elsm'"):
        tune(["elms"], out=tmp_path)

from vr_envs.registry import read_scenario


def test_a_scenarios_files_lie_beside_it_and_its_modules_do_not(tmp_path):
    scenario = tmp_path / "scenario.toml"
    scenario.write_text('a = "walks.csv"\nb = "walks.py:stroll"\nc = "walks:stroll"\nd = "text"\n')
    assert read_scenario(scenario, ["a", "b", "c"]) == {
        "a": str(tmp_path / "walks.csv"),
        "b": str(tmp_path / "walks.py:stroll"),
        "c": "walks:stroll",
        "d": "text",
    }

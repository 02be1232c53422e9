import inspect
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import vr_envs
from vr_agents import agent_names
from vr_agents.registry import agent_classes

ROOT = Path(__file__).resolve().parents[3]


@pytest.mark.parametrize("env_id", vr_envs.ENVIRONMENTS)
def test_an_environment_is_listed_with_the_slice_of_every_feature(command, env_id):
    rows = [line.split()[:2] for line in command(f"list {env_id}")[1].splitlines()]
    assert ["num_sbs", str(vr_envs.make_config(env_id).num_sbs)] in rows
    for name, feature in vr_envs.batch_env(env_id).task.features.items():
        assert [name, f"{feature.slice.start}:{feature.slice.stop}"] in rows


def test_every_agent_is_listed_with_the_first_line_of_its_docstring(command):
    pytest.importorskip("stable_baselines3")
    listed = " ".join(command("list agents")[1].split())
    for name in agent_names():
        first, *others = (inspect.getdoc(each).splitlines()[0] for each in agent_classes(name))
        assert all(line in listed for line in [f"{name} {first}", *others])


def test_an_agents_hyperparameters_are_listed_with_the_environments_that_it_plays(command):
    assert "hyperparameters on every environment" in command("list ucb")[1]
    assert "hyperparameters on UAVCaching-v0, UAVCachingDynamic-v0\n" in command("list lfu")[1]


def test_the_list_needs_no_torch_and_keeps_its_symbols_in_an_ascii_file(command):
    check = "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules))"
    code = f"{check}; from vr_benchmarks.cli.app import main; main()"
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output([sys.executable, "-c", code, "list"], env=ascii_only)
    symbols = {each for each in command("list settings")[1] if each.isalpha() and ord(each) > 127}
    assert symbols
    assert all(each.encode("ascii", "backslashreplace") in output for each in symbols)
    assert output.split()[-1] == b"False"


def test_the_version_is_the_packages(command):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert command("--version")[:2] == (0, f"vr-envs {project['version']}\n")

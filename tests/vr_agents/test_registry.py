import sys

import pytest

from vr_agents import agent_names, find_agent, registry
from vr_envs.errors import InputError


def test_an_installed_package_adds_an_agent_by_entry_point(tmp_path, monkeypatch, request):
    metadata = tmp_path / "their_agents-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: their-agents\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[vr_envs.agents]\ntheirs = their_agents:policy\n")
    (tmp_path / "their_agents.py").write_text("def policy(observations):\n    return 7\n")
    monkeypatch.syspath_prepend(tmp_path)
    registry._installed_agents.cache_clear()
    request.addfinalizer(registry._installed_agents.cache_clear)
    assert "theirs" in agent_names()
    assert find_agent("theirs")(None) == 7


def test_without_the_sb3_extra_the_message_gives_the_install_command(monkeypatch):
    for name in list(sys.modules):
        if name.startswith(("vr_agents.sb3", "stable_baselines3", "sb3_contrib")):
            monkeypatch.delitem(sys.modules, name)
    for name in ("torch", "stable_baselines3", "sb3_contrib"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(InputError, match=r'needs the sb3 extra.*pip install "\.\[sb3\]"'):
        find_agent("ppo")


def test_an_sb3_that_lacks_a_name_that_we_import_is_called_old(tmp_path, monkeypatch):
    (tmp_path / "stable_baselines3.py").write_text("")
    (tmp_path / "new_agent.py").write_text("from stable_baselines3 import LinearSchedule")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)  # so that it is put back
    del sys.modules["stable_baselines3"]
    monkeypatch.setitem(registry.BUILTIN_AGENTS, "ppo", "new_agent:Ppo")
    with pytest.raises(InputError, match="ppo needs a newer stable_baselines3 than is installed"):
        find_agent("ppo")


@pytest.mark.parametrize(
    ("reference", "message"),
    [("mine.py", "mine.py:MyAgent"), ("math:pi", "should be a class"), ("pathlib:Path", "act")],
)
def test_what_is_not_an_agent_is_refused(reference, message):
    with pytest.raises(InputError, match=message):
        find_agent(reference)

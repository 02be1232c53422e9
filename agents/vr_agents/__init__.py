"""The agent protocol and the built-in agents."""

from vr_agents.checking import check_agent
from vr_agents.episodes import Episode, record_episode
from vr_agents.protocol import Agent, Step
from vr_agents.registry import agent_names, find_agent, make_agent

__all__ = [
    "Agent",
    "Episode",
    "Step",
    "agent_names",
    "check_agent",
    "find_agent",
    "make_agent",
    "record_episode",
]

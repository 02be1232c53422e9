"""The one table of what the built-in agents do differently on each problem.

A row is a problem, as its config names it. A key is a part, or else an agent's name: then its
class bears that name on this problem. Each value is imported on first use.
"""

from __future__ import annotations

import pkgutil
from typing import TYPE_CHECKING, Any

from vr_envs.errors import InputError
from vr_envs.registry import ENVIRONMENTS, config_class

if TYPE_CHECKING:
    from vr_envs.config import NetworkConfig

    Config = NetworkConfig | type[NetworkConfig]

PARTS: dict[str, dict[str, str]] = {
    "vr_envs.problems.correlation.problem:CorrelationProblem": {
        "serving": "vr_agents.rules.blocks:BlockServing",
        "team": "vr_agents.factored.block_team:BlockTeam",
        "team_arrays": "vr_agents.factored.saved_arrays:of_block_team",
        "search": "vr_agents.planning.correlation.search:BlockSearch",
        "ceilings": "vr_agents.planning.correlation.ceilings:BlockCeilings",
        "traits": "vr_agents.planning.correlation.traits",
        "set_network": "vr_agents.sb3.blocks:BlockNetwork",
    },
    "vr_envs.problems.caching.problem:CachingProblem": {
        "serving": "vr_agents.rules.caches:CacheServing",
        "eviction": "vr_agents.rules.caches:CacheServing",
        "team": "vr_agents.factored.cache_team:CacheTeam",
        "team_arrays": "vr_agents.factored.saved_arrays:of_cache_team",
        "search": "vr_agents.planning.caching.search:CacheSearch",
        "ceilings": "vr_agents.planning.caching.ceilings:CacheCeilings",
        "traits": "vr_agents.planning.caching.traits",
        "set_network": "vr_agents.sb3.caches:CacheNetwork",
    },
    "vr_envs.problems.streaming.problem:StreamingProblem": {
        "audience": "vr_agents.rules.streaming.viewers:Audience",
        "greedy": "vr_agents.rules.streaming.greedy:StreamingGreedy",
        "planner": "vr_agents.planning.streaming.planner:StreamingPlanner",
        "ppo": "vr_agents.sb3.streaming.agents:StreamingPpo",
        "a2c": "vr_agents.sb3.streaming.agents:StreamingA2c",
        "maskable-ppo": "vr_agents.sb3.streaming.agents:StreamingMaskablePpo",
        "set-ppo": "vr_agents.sb3.streaming.agents:StreamingSetPpo",
        "mappo": "vr_agents.sb3.streaming.agents:StreamingMappo",
    },
}


def parts_of(config: Config) -> dict[str, str]:
    return PARTS.get(config.problem, {})


def find_part(config: Config, part: str) -> Any:
    """A part that `require_part` has found to be there."""
    return pkgutil.resolve_name(parts_of(config)[part])


def require_part(config: NetworkConfig, part: str, name: str) -> None:
    """Raise an InputError unless the problem has this part, which the agent `name` needs."""
    if part in parts_of(config):
        return
    models = {env: config_class(env) for env in ENVIRONMENTS}
    here = next((env for env in models if models[env] is type(config)), type(config).__name__)
    others = [env for env in models if env != here and {part, name} & parts_of(models[env]).keys()]
    raise InputError(f"{name} is not made for {here}, only for {', '.join(others)}")

"""Which built-in agents there are, and where each plays."""

from importlib.util import find_spec

from vr_agents.registry import BUILTIN_AGENTS, agent_classes

WITHOUT_TORCH = [name for name, reference in BUILTIN_AGENTS.items() if ".sb3." not in reference]
WITH_TORCH = [name for name in BUILTIN_AGENTS if name not in WITHOUT_TORCH and find_spec("torch")]
PAIRS = [
    (name, env) for name in WITHOUT_TORCH for envs in agent_classes(name).values() for env in envs
]

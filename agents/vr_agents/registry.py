"""From an agent's name, or a user's class or function, to a checked and built agent."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vr_agents.builtin.base import BuiltinAgent
from vr_agents.builtin.parts import parts_of
from vr_agents.loops.acting import FrozenPolicy, asked_inputs
from vr_agents.protocol import Agent, Saveable, choose_action_form
from vr_envs.errors import InputError, unknown_name
from vr_envs.inputs.user_code import load_object
from vr_envs.registry import ENVIRONMENTS, config_class, make_config
from vr_envs.settings import Settings

if TYPE_CHECKING:
    from vr_envs.config import NetworkConfig
    from vr_envs.task import Task

AgentReference = str | Callable[..., Any]

# Each is imported on first use, so that torch loads only for SB3. A problem's row in PARTS may
# give a name another class there.
BUILTIN_AGENTS = {
    "random": "vr_agents.rules.random:RandomAgent",
    "greedy": "vr_agents.rules.greedy:Greedy",
    "round-robin": "vr_agents.rules.schedulers:RoundRobin",
    "max-sinr": "vr_agents.rules.schedulers:MaxSinr",
    "proportional-fair": "vr_agents.rules.schedulers:ProportionalFair",
    "lru": "vr_agents.rules.eviction:LeastRecentlyUsed",
    "lfu": "vr_agents.rules.eviction:LeastFrequentlyUsed",
    "buffer-based": "vr_agents.rules.streaming.panoramas:BufferBased",
    "rate-based": "vr_agents.rules.streaming.panoramas:RateBased",
    "bola": "vr_agents.rules.streaming.panoramas:Bola",
    "robust-mpc": "vr_agents.rules.streaming.robust_mpc:RobustMpc",
    "two-tier": "vr_agents.rules.streaming.two_tier:TwoTier",
    "q-learning": "vr_agents.learners.q_learning:QLearning",
    "ucb": "vr_agents.learners.ucb:Ucb",
    "esn": "vr_agents.learners.esn:Esn",
    "esn-transfer": "vr_agents.learners.esn:EsnTransfer",
    "elsm": "vr_agents.learners.elsm:Elsm",
    "lsm": "vr_agents.learners.lsm:Lsm",
    "factored": "vr_agents.factored.agent:Factored",
    "planner": "vr_agents.planning.planner:Planner",
    "ppo": "vr_agents.sb3.algorithms:Ppo",
    "a2c": "vr_agents.sb3.algorithms:A2c",
    "dqn": "vr_agents.sb3.algorithms:Dqn",
    "sac": "vr_agents.sb3.algorithms:Sac",
    "td3": "vr_agents.sb3.algorithms:Td3",
    "maskable-ppo": "vr_agents.sb3.algorithms:MaskablePpo",
    "set-ppo": "vr_agents.sb3.set_ppo:SetPpo",
    "mappo": "vr_agents.sb3.set_ppo:Mappo",
}
_SB3_PACKAGES = ("stable_baselines3", "sb3_contrib", "torch")


def agent_names() -> list[str]:
    """The built-in agents, then those of installed packages."""
    return list(dict.fromkeys([*BUILTIN_AGENTS, *_installed_agents()]))


def find_agent(reference: AgentReference, env: str | NetworkConfig | None = None) -> Any:
    """The class or policy function behind a name, `module:name` or `path/to/file.py:name`.

    A built-in name may stand for another class on `env`, which is an id or a config.
    """
    found = _load(reference, env) if isinstance(reference, str) else reference
    if not callable(found):
        raise InputError(f"agent {reference} should be a class, or a function of the observations")
    if isinstance(found, type):
        for method in ("act(observations, explore)", "learn(step)"):
            if not callable(getattr(found, method.partition("(")[0], None)):
                raise InputError(f"{found.__name__} needs a method {method}")
    return found


def agent_classes(reference: str) -> dict[Any, list[str]]:
    """Each class that a name stands for, with the environments for which it is made."""
    classes: dict[Any, list[str]] = {}
    for env in ENVIRONMENTS:
        found = find_agent(reference, env)
        part = found.part if _is_builtin(found) else None
        if part is None or part in parts_of(config_class(env)):
            classes.setdefault(found, []).append(env)
    return classes


def hyperparameter_table(found: Any) -> list[tuple[str, Any, str, str]]:
    """Each hyperparameter's name, default, unit and description, as far as they are declared."""
    if model := _hyperparameter_model(found):
        return model.table()
    inputs = _inputs(found)
    parameters = list(inspect.signature(found).parameters.values())[len(_leading(found)) :]
    return [
        (each.name, "required" if each.default is each.empty else each.default, "", "")
        for each in parameters
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD) and each.name not in inputs
    ]


def resolve_hyperparameters(found: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every hyperparameter's value, defaults included, or an InputError that names a wrong one."""
    if model := _hyperparameter_model(found):
        return dict(model.checked(given, "hyperparameter"))
    defaults = {name: default for name, default, _, _ in hyperparameter_table(found)}
    signature = inspect.signature(found)
    takes_any_name = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    for name in given:
        if name not in defaults and not takes_any_name:
            raise unknown_name("hyperparameter", name, defaults)
    try:
        signature.bind(*_leading(found), **dict.fromkeys(_inputs(found)), **given)
    except TypeError as error:
        arguments = ", ".join([*_leading(found), *given])
        raise InputError(f"it is called with ({arguments}): {error}") from None
    return defaults | dict(given)


def loaded_hyperparameters(agent: Any) -> dict[str, Any] | None:
    """What a built-in agent really uses, which a checkpoint may have changed; None for others."""
    return dict(agent.settings) if isinstance(agent, BuiltinAgent) else None


def config_for(found: Any, env: str, settings: Mapping[str, Any]) -> Any:
    """The environment's config, with the agent's favourite action form unless one is set."""
    config = make_config(env, **settings)
    wanted = config.action_form if "action_form" in config.model_fields_set else None
    form = choose_action_form(found, wanted)
    return config if form == wanted else make_config(env, **{**settings, "action_form": form})


def check_pairing(found: Any, task: Task, hyperparameters: Mapping[str, Any]) -> None:
    """Raise an InputError if the agent cannot play this task."""
    choose_action_form(found, task.config.action_form)
    if isinstance(found, type) and inspect.ismethod(check := getattr(found, "check", None)):
        check(task, **hyperparameters)


def make_agent(reference: AgentReference, task: Task, seed: int, /, **hyperparameters: Any) -> Any:
    """Build the agent, or wrap the policy function, that `reference` names."""
    found = find_agent(reference, task.config)
    if not _is_builtin(found):  # which checks its own
        resolve_hyperparameters(found, hyperparameters)
    if isinstance(found, type):
        return found(task, seed, **hyperparameters)
    return FrozenPolicy(found, hyperparameters)


def learns(found: Any) -> bool:
    """False for a policy function, and for a class that says `learns = False`."""
    return isinstance(found, type) and getattr(found, "learns", True)


def is_saveable(found: Any) -> bool:
    return isinstance(found, type) and issubclass(found, Saveable)


def check_saveable(found: Any) -> None:
    """Raise an InputError unless agents of this class can write and read checkpoints."""
    if not is_saveable(found):
        raise InputError("it needs the methods save(path) and load(path) to use a checkpoint")


def load_checkpoint(agent: Agent, path: str | Path) -> None:
    """Give a newly built agent the state that its `save` wrote."""
    check_saveable(type(agent))
    assert isinstance(agent, Saveable)
    agent.load(Path(path))


def _hyperparameter_model(found: Any) -> type[Settings] | None:
    model = getattr(found, "Hyperparameters", None)
    return model if isinstance(model, type) and issubclass(model, Settings) else None


def _is_builtin(found: Any) -> bool:
    return isinstance(found, type) and issubclass(found, BuiltinAgent)


def _inputs(found: Any) -> tuple[str, ...]:
    """The parameters of a policy function that are no hyperparameters."""
    return () if isinstance(found, type) else asked_inputs(found)


def _leading(found: Any) -> tuple[str, ...]:
    return ("task", "seed") if isinstance(found, type) else ("observations",)


@cache
def _installed_agents() -> dict[str, EntryPoint]:
    return {each.name: each for each in entry_points(group="vr_envs.agents")}


def _load(reference: str, env: str | NetworkConfig | None) -> Any:
    if ":" in reference:
        return load_object(reference)
    if reference in BUILTIN_AGENTS:
        own = {} if env is None else parts_of(config_class(env) if isinstance(env, str) else env)
        return _load_builtin(reference, own.get(reference, BUILTIN_AGENTS[reference]))
    if reference in _installed_agents():
        return load_object(_installed_agents()[reference].value)
    if reference.endswith(".py"):
        raise InputError(f"name the class or function too, as in {reference}:MyAgent")
    raise unknown_name("agent", reference, agent_names())


def _load_builtin(name: str, reference: str) -> Any:
    try:
        return load_object(reference)
    except InputError as error:
        cause = error.__cause__
        package = str(cause.name).partition(".")[0] if isinstance(cause, ImportError) else ""
        if package not in _SB3_PACKAGES:
            raise
        need = f"a newer {package} than is installed" if find_spec(package) else "the sb3 extra"
        raise InputError(
            f'{name} needs {need}: in the vr-envs folder, run pip install ".[sb3]"'
        ) from None

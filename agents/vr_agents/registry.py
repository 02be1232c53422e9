"""From an agent's name, or a user's class or function, to a checked and built agent."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vr_agents.protocol import Agent, Saveable, Step
from vr_envs.errors import InputError, unknown_name
from vr_envs.inputs.user_code import load_object
from vr_envs.settings import Settings

if TYPE_CHECKING:
    import numpy as np

    from vr_envs.task import Task

AgentReference = str | Callable[..., Any]

# Each is imported on first use, so that torch loads only for SB3.
BUILTIN_AGENTS = {
    "random": "vr_agents.rules.random:RandomAgent",
    "greedy": "vr_agents.rules.greedy:Greedy",
    "round-robin": "vr_agents.rules.schedulers:RoundRobin",
    "max-sinr": "vr_agents.rules.schedulers:MaxSinr",
    "proportional-fair": "vr_agents.rules.schedulers:ProportionalFair",
    "lru": "vr_agents.rules.eviction:LeastRecentlyUsed",
    "lfu": "vr_agents.rules.eviction:LeastFrequentlyUsed",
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


class FrozenPolicy:
    """Calls `policy(observations)` each slot, and learns nothing."""

    learns = False

    def __init__(self, policy: Callable[[np.ndarray], np.ndarray]) -> None:
        self.policy = policy

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        return self.policy(observations)

    def learn(self, step: Step) -> None:
        pass


def agent_names() -> list[str]:
    """The built-in agents, then those of installed packages."""
    return list(dict.fromkeys([*BUILTIN_AGENTS, *_installed_agents()]))


def find_agent(reference: AgentReference) -> Any:
    """The class or policy function behind a name, `module:name` or `path/to/file.py:name`."""
    found = _load(reference) if isinstance(reference, str) else reference
    if not callable(found):
        raise InputError(f"agent {reference} should be a class, or a function of the observations")
    if isinstance(found, type):
        for method in ("act(observations, explore)", "learn(step)"):
            if not callable(getattr(found, method.partition("(")[0], None)):
                raise InputError(f"{found.__name__} needs a method {method}")
    return found


def hyperparameter_table(found: Any) -> list[tuple[str, Any, str, str]]:
    """Each hyperparameter's name, default, unit and description, as far as they are declared."""
    if model := _hyperparameter_model(found):
        return model.table()
    parameters = list(inspect.signature(found).parameters.values())[len(_leading(found)) :]
    return [
        (each.name, "required" if each.default is each.empty else each.default, "", "")
        for each in parameters
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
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
        signature.bind(*_leading(found), **given)
    except TypeError as error:
        arguments = ", ".join([*_leading(found), *given])
        raise InputError(f"it is called with ({arguments}): {error}") from None
    return defaults | dict(given)


def choose_action_form(found: Any, wanted: str | None) -> str:
    """The form that the user asked for, if the agent accepts it; otherwise the agent's first."""
    accepted = getattr(found, "action_forms", None)
    if wanted is None:
        return accepted[0] if accepted else "native"
    if accepted and wanted not in accepted:
        raise InputError(f"it takes action_form {' or '.join(accepted)}, not {wanted}")
    return wanted


def check_pairing(found: Any, task: Task, hyperparameters: Mapping[str, Any]) -> None:
    """Raise an InputError if the agent cannot play this task."""
    choose_action_form(found, task.config.action_form)
    if isinstance(found, type) and inspect.ismethod(check := getattr(found, "check", None)):
        check(task, **hyperparameters)


def make_agent(reference: AgentReference, task: Task, seed: int, /, **hyperparameters: Any) -> Any:
    """Build the agent, or wrap the policy function, that `reference` names."""
    found = find_agent(reference)
    resolve_hyperparameters(found, hyperparameters)
    if isinstance(found, type):
        return found(task, seed, **hyperparameters)
    return FrozenPolicy(partial(found, **hyperparameters))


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


def _leading(found: Any) -> tuple[str, ...]:
    return ("task", "seed") if isinstance(found, type) else ("observations",)


@cache
def _installed_agents() -> dict[str, EntryPoint]:
    return {each.name: each for each in entry_points(group="vr_envs.agents")}


def _load(reference: str) -> Any:
    if ":" in reference:
        return load_object(reference)
    if reference in BUILTIN_AGENTS:
        return _load_builtin(reference)
    if reference in _installed_agents():
        return load_object(_installed_agents()[reference].value)
    if reference.endswith(".py"):
        raise InputError(f"name the class or function too, as in {reference}:MyAgent")
    raise unknown_name("agent", reference, agent_names())


def _load_builtin(name: str) -> Any:
    try:
        return load_object(BUILTIN_AGENTS[name])
    except InputError as error:
        cause = error.__cause__
        package = str(cause.name).partition(".")[0] if isinstance(cause, ImportError) else ""
        if package not in _SB3_PACKAGES:
            raise
        need = f"a newer {package} than is installed" if find_spec(package) else "the sb3 extra"
        raise InputError(
            f'{name} needs {need}: in the vr-envs folder, run pip install ".[sb3]"'
        ) from None

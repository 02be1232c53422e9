"""From a sweep to its series. Whatever can be refused is refused here, before any run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any

from vr_agents.registry import (
    check_pairing,
    check_saveable,
    choose_action_form,
    find_agent,
    is_saveable,
    learns,
    load_checkpoint,
    make_agent,
)
from vr_benchmarks.storage.fingerprints import as_json, digest
from vr_benchmarks.storage.series import Recipe, Series
from vr_benchmarks.storage.store import Entry
from vr_benchmarks.sweep import DEFAULT_STEPS, MAX_EPISODE_SLOTS, AgentSpec, Sweep, grid_points
from vr_envs.errors import InputError
from vr_envs.registry import make_config, read_scenario
from vr_envs.simulator import Simulator

MAX_RUNS = 1_000_000


@dataclass(frozen=True)
class Planned:
    """One agent at one point of a sweep."""

    entry: Entry
    series: Series
    bound: Series | None
    seeds: int
    save: bool  # keep every seed's trained agent
    shares_policy: bool  # later seeds load the agent that seed 0 trained


def plan(sweep: Sweep) -> list[Planned]:
    """The sweep's series: by environment, then by point, then by agent."""
    variants = sum(prod(map(len, spec.grid.values())) for spec in sweep.agents)
    runs = len(sweep.env) * prod(map(len, sweep.grid.values())) * variants * sweep.seeds
    if runs > MAX_RUNS:
        raise InputError(f"the sweep has {runs:,} runs, and the limit is {MAX_RUNS:,}")
    classes = [find_agent(spec.agent) for spec in sweep.agents]
    if sweep.save_agents and not any(map(is_saveable, classes)):
        raise InputError("save_agents: no agent here has the methods save(path) and load(path)")
    planned = [
        each
        for env in sweep.env
        for point in grid_points(sweep.grid)
        for each in _plan_point(sweep, env, sweep.settings | point)
    ]
    if len({each.entry.place for each in planned}) < len(planned):
        raise InputError("two points of the sweep have the same label and the same settings")
    return planned


def _plan_point(sweep: Sweep, env: str, settings: dict[str, Any]) -> Iterator[Planned]:
    config = make_config(env, **settings)
    _episode(sweep, env, settings)  # so that its faults are not laid to an agent
    for spec in sweep.agents:
        for swept in grid_points(spec.grid):
            try:
                yield _plan_agent(sweep, env, settings, config, spec, swept)
            except InputError as error:
                raise InputError(f"agent {spec.name}: {error}") from error.__cause__


def _plan_agent(
    sweep: Sweep,
    env: str,
    shared_settings: dict[str, Any],
    shared_config: Any,
    spec: AgentSpec,
    swept: dict[str, Any],
) -> Planned:
    found = find_agent(spec.agent)
    settings = shared_settings | spec.settings
    settings |= _episode(sweep, env, settings)
    form = choose_action_form(found, _with_scenario(settings).get("action_form"))
    steps = DEFAULT_STEPS if sweep.steps is None else sweep.steps
    trains = sweep.protocol == "holdout" and spec.checkpoint is None and learns(found) and steps > 0
    if spec.checkpoint is not None:
        check_saveable(found)
    network = Recipe(env, settings | {"action_form": "native"}, sweep.split)
    recipe = replace(
        network,
        settings=settings | {"action_form": form},
        agent=spec.agent,
        hyperparameters=spec.hyperparameters | swept,
        checkpoint=spec.checkpoint,
        inputs=tuple(spec.inputs),
        protocol=sweep.protocol,
        training_slots=steps if trains else 0,
        train_once=trains and sweep.train_once,
    )
    series = Series.of(recipe.with_objects_digested())
    _check_start(series, found)
    bound = _bound_series(network) if sweep.bound else None

    described = as_json(shared_config.describe())
    variant = ", ".join(f"{name}={value}" for name, value in as_json(swept).items())
    agent_parts = [series.description[part] for part in ("agent", "hyperparameters", "code")]
    entry = Entry(
        series=series.id,
        label=f"{spec.name} ({variant})" if variant else spec.name,
        family=spec.name,
        privileged=bool(getattr(found, "privileged", False)),
        env=env,
        env_version=series.config.version,
        protocol=sweep.protocol,
        budget={
            "steps": None
            if "slots_per_period" in shared_settings and sweep.protocol == "online"
            else steps,
            "split": sweep.split,
            "train_once": sweep.train_once,
        },
        settings={
            name: _shown(value, described.get(name)) for name, value in shared_settings.items()
        },
        defaults={name: described[name] for name in described if name not in shared_settings},
        hyperparameters=as_json(recipe.hyperparameters),
        agent_digest=digest([agent_parts, as_json(spec.settings)]),
        files=series.files,
        bound=bound.id if bound else None,
    )
    saveable = is_saveable(found)
    shares_policy = recipe.train_once and saveable
    save = sweep.save_agents and saveable and not shares_policy
    return Planned(entry, series, bound, sweep.seeds, save, shares_policy)


def _shown(given: Any, resolved: Any) -> Any:
    """A setting in the results: as the config holds it, but a file or function by its name."""
    is_named = callable(given) or isinstance(given, str | Path)
    return as_json(given) if is_named and not isinstance(resolved, int | float) else resolved


def _episode(sweep: Sweep, env: str, settings: dict[str, Any]) -> dict[str, int]:
    """The setting that makes an online episode `steps` slots long."""
    config = make_config(env, **settings)
    slots = config.num_periods * config.slots_per_period
    if sweep.protocol == "holdout" or "slots_per_period" in _with_scenario(settings):
        if sweep.protocol == "online" and sweep.steps not in (None, slots):
            raise InputError(
                f"steps={sweep.steps}, but num_periods × slots_per_period is {slots}: set only one"
            )
        _check_length(slots)
        return {}
    steps = DEFAULT_STEPS if sweep.steps is None else sweep.steps
    _check_length(steps)
    if steps % config.num_periods:
        raise InputError(f"steps={steps} is not a multiple of num_periods={config.num_periods}")
    return {"slots_per_period": steps // config.num_periods}


def _check_length(slots: int) -> None:
    if slots > MAX_EPISODE_SLOTS:
        raise InputError(
            f"an episode of {slots:,} slots is past the limit of {MAX_EPISODE_SLOTS:,}"
        )


def _with_scenario(settings: dict[str, Any]) -> dict[str, Any]:
    scenario = settings.get("scenario")
    return (read_scenario(scenario) if scenario else {}) | settings


def _check_start(series: Series, found: Any) -> None:
    recipe = series.recipe
    task = Simulator(series.config).task
    check_pairing(found, task, recipe.hyperparameters)
    if recipe.checkpoint is not None:
        try:
            load_checkpoint(make_agent(found, task, 0, **recipe.hyperparameters), recipe.checkpoint)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"cannot load {recipe.checkpoint}: {error!r}") from error


def _bound_series(network: Recipe) -> Series:
    from vr_agents.planning.bound import check_bound

    series = Series.of(network.with_objects_digested())
    check_bound(series.config)
    return series

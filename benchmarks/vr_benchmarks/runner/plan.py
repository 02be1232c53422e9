"""From a sweep to its experiments. Whatever can be refused is refused here, before any run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from math import prod
from typing import Any, NamedTuple

from vr_agents.registry import is_saveable, learns, loaded_hyperparameters
from vr_benchmarks.runner.experiments import Experiment, Planned
from vr_benchmarks.runner.identities import Loaded, Network, call_with_copy, load_agent
from vr_benchmarks.runner.own_code import code_digest
from vr_benchmarks.runner.pickling import dumps
from vr_benchmarks.runner.setup import Setup, episode_config, set_up
from vr_benchmarks.storage.claims import BOUND, Entry
from vr_benchmarks.storage.fingerprints import as_json, digest
from vr_benchmarks.storage.store import trained_slots_of
from vr_benchmarks.sweep import DEFAULT_STEPS, AgentSpec, Sweep, grid_points
from vr_envs.errors import InputError
from vr_envs.simulator import Simulator

MAX_RUNS = 1_000_000


class _Variant(NamedTuple):
    spec: AgentSpec
    label: str
    loaded: Loaded


def plan(sweep: Sweep) -> list[Planned]:
    """By environment, then by point, then by agent, and each point's bound after its agents."""
    count = sum(prod(map(len, spec.grid.values())) for spec in sweep.agents)
    runs = len(sweep.env) * prod(map(len, sweep.grid.values())) * count * sweep.seeds
    if runs > MAX_RUNS:
        raise InputError(f"the sweep has {runs:,} runs, and the limit is {MAX_RUNS:,}")
    planner = _Planner(sweep)
    planned = [each for env in sweep.env for each in planner.plan(env)]
    labelled = [each.entry.place for each in planned if each.entry.label != BOUND]
    if len(set(labelled)) < len(labelled):
        raise InputError("two points of the sweep have the same label and the same settings")
    return planned


class _Planner:
    def __init__(self, sweep: Sweep) -> None:
        self._sweep, self._code = sweep, code_digest()
        self._steps = DEFAULT_STEPS if sweep.steps is None else sweep.steps
        self._episode_slots = self._steps if sweep.protocol == "online" else None

    def plan(self, env: str) -> list[Planned]:
        sweep = self._sweep
        networks = [self._network(env, sweep.settings | point) for point in grid_points(sweep.grid)]
        variants = [each for spec in sweep.agents for each in self._variants(spec, networks)]
        if sweep.save_agents and not any(is_saveable(each.loaded.found) for each in variants):
            raise InputError("save_agents: no agent here has the methods save(path) and load(path)")
        planned = []
        for shared in networks:
            bounds: dict[str, Planned] = {}
            for variant in variants:
                with _blaming(variant.spec):
                    own = variant.spec.settings
                    network = self._network(shared.env, shared.settings | own) if own else shared
                    planned.append(each := self._agent(variant, shared, network))
                    if sweep.bound and each.entry.bound not in bounds:
                        bounds[str(each.entry.bound)] = self._bound(each.entry, network)
            planned += bounds.values()
        return planned

    def _network(self, env: str, settings: dict[str, Any]) -> Network:
        network = Network(env, settings, self._episode_slots)
        slots, periods = network.episode_slots, network.config_values["num_periods"]
        if self._episode_slots not in (None, slots):
            if not network.has_set_length:
                raise InputError(f"steps={self._steps} is not a multiple of num_periods={periods}")
            if self._sweep.steps is not None:
                product = f"num_periods × slots_per_period is {slots}"
                raise InputError(f"steps={self._steps}, but {product}: set only one")
        return network

    def _variants(self, spec: AgentSpec, networks: list[Network]) -> Iterator[_Variant]:
        with _blaming(spec):
            if spec.settings:
                networks = [
                    self._network(each.env, each.settings | spec.settings) for each in networks
                ]
            has_users_code = any(each.has_users_code for each in networks)
            for swept in grid_points(spec.grid):
                values = ", ".join(f"{name}={value}" for name, value in as_json(swept).items())
                loaded = load_agent(spec, swept, networks[0].env, has_users_code)
                yield _Variant(spec, f"{spec.name} ({values})" if values else spec.name, loaded)

    def _agent(self, variant: _Variant, shared: Network, network: Network) -> Planned:
        sweep, (spec, _, loaded) = self._sweep, variant
        trains = sweep.protocol == "holdout" and spec.checkpoint is None and learns(loaded.found)
        training_slots = self._steps if trains else 0
        train_once = bool(training_slots) and sweep.train_once
        setup, facts = call_with_copy(
            loaded.imports, partial(self._set_up, variant, network.env), network.settings
        )
        description = network.identity_of(facts.pop("action_form")) | loaded.identity | facts
        description |= {"protocol": sweep.protocol, "training_slots": training_slots}
        description = self._described(network, description | {"train_once": train_once})
        experiment = Experiment.of(description, setup, network, loaded)
        entry = self._entry(variant, shared, network, experiment)
        saveable = is_saveable(loaded.found)
        shares_policy = train_once and saveable
        leaves_agent = sweep.protocol == "online" or training_slots > 0
        save = sweep.save_agents and saveable and leaves_agent and not shares_policy
        files = shared.files | network.files | experiment.files
        # An agent that ignores its observations can carry nothing over to a new deployment.
        is_blind = getattr(loaded.found, "ignores_observations", False)
        is_misplaced = is_blind and sweep.protocol == "holdout"
        return Planned(entry, experiment, files, sweep.seeds, save, shares_policy, is_misplaced)

    def _entry(
        self, variant: _Variant, shared: Network, network: Network, experiment: Experiment
    ) -> Entry:
        sweep, (spec, label, loaded) = self._sweep, variant
        given, own = shared.shown(), {name: network.shown()[name] for name in spec.settings}
        values = shared.config_values | given
        budget = network.episode_slots if sweep.protocol == "online" else self._steps
        terms = [label, shared.env, sweep.protocol, budget, sweep.split, sweep.train_once]
        described = experiment.description
        from_checkpoint = _beyond(loaded.identity["hyperparameters"], described["hyperparameters"])
        return Entry(
            experiment=experiment.id,
            origin=experiment.origin,
            place=digest([terms, values]),
            label=label,
            family=spec.name,
            privileged=bool(getattr(loaded.found, "privileged", False)),
            env=shared.env,
            protocol=sweep.protocol,
            budget=budget,
            train_once=sweep.train_once,
            settings=given,
            replaced=_beyond(described["config"] | given, values),
            own_settings=own,
            hyperparameters=from_checkpoint | as_json(loaded.hyperparameters),
            agent=digest([loaded.identity, own]),
            network=shared.digest,
            code=self._code,
            bound=digest(self._described_bound(network)),
        )

    def _set_up(
        self, variant: _Variant, env: str, settings: dict[str, Any]
    ) -> tuple[bytes, dict[str, Any]]:
        """The pickled setup, and what could not be known of the agent without it."""
        loaded, checkpoint = variant.loaded, variant.spec.checkpoint
        setup = set_up(
            env, settings, loaded.agent, loaded.hyperparameters, checkpoint,
            slots=self._episode_slots,
        )  # fmt: skip
        facts: dict[str, Any] = {"action_form": setup.config.action_form, "starting_slots": 0}
        if setup.checkpoint is not None:
            agent = setup.new_agent(Simulator(setup.config).task, 0)
            slots = trained_slots_of(setup.checkpoint)
            facts["starting_slots"] = (
                getattr(agent, "trained_slots", None) if slots is None else slots
            )
            if (hyperparameters := loaded_hyperparameters(agent)) is not None:
                facts["hyperparameters"] = as_json(hyperparameters)
        return dumps(replace(setup, split=self._sweep.split)), facts

    def _bound(self, like: Entry, network: Network) -> Planned:
        from vr_agents.planning.bound import check_bound

        def set_up_bound(settings: dict[str, Any]) -> bytes:
            native = settings | {"action_form": "native"}
            config = episode_config(network.env, native, self._episode_slots)
            check_bound(config)
            return dumps(Setup(config, None, {}, split=self._sweep.split))

        setup = call_with_copy(network.imports, set_up_bound, network.settings)
        experiment = Experiment.of(self._described_bound(network), setup, network)
        names: dict[str, Any] = {"experiment": experiment.id, "place": experiment.id}
        entry = like._replace(**names, origin=experiment.origin, label=BOUND, agent="", bound=None)
        return Planned(entry, experiment, experiment.files, self._sweep.seeds)

    def _described(self, network: Network, parts: dict[str, Any]) -> dict[str, Any]:
        return {"env": network.env, "split": self._sweep.split, "code": self._code} | parts

    def _described_bound(self, network: Network) -> dict[str, Any]:
        return self._described(network, network.identity_of("native"))


def _beyond(known: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != known.get(name)}


@contextmanager
def _blaming(spec: AgentSpec) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"agent {spec.name}: {error}") from error.__cause__

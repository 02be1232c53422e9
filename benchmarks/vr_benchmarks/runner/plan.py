"""From a sweep to its experiments. Whatever can be refused is refused here, before any run."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any

from vr_agents.registry import is_saveable
from vr_benchmarks.runner.experiments import Experiment, Planned
from vr_benchmarks.runner.identities import Network, call_with_copy
from vr_benchmarks.runner.own_code import code_digest
from vr_benchmarks.runner.pickling import dumps
from vr_benchmarks.runner.setup import Setup, episode_config
from vr_benchmarks.runner.trying import check_transfer, try_out
from vr_benchmarks.runner.variants import Variant, variants_of
from vr_benchmarks.storage.claims import BOUND, Entry
from vr_benchmarks.storage.fingerprints import as_json, digest
from vr_benchmarks.storage.results import assignments
from vr_benchmarks.sweep import DEFAULT_STEPS, AgentSpec, Sweep, grid_points
from vr_envs.errors import InputError

MAX_RUNS = 1_000_000


def plan(sweep: Sweep) -> list[Planned]:
    """By environment, then by point, then by agent, and each point's bound after its agents."""
    count = sum(
        prod(map(len, spec.grid.values())) * (len(spec.checkpoints) or sweep.shared_trainings or 1)
        for spec in sweep.agents
    )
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
        planned: list[Planned] = []
        for shared in networks:
            bounds: dict[str, Planned] = {}
            for variant in variants:
                with _blaming(variant.spec):
                    network = self._changed(shared, variant.spec.settings)
                    planned += self._agent(variant, shared, network)
                    entry = planned[-1].entry
                    if sweep.bound and entry.bound not in bounds:
                        bounds[str(entry.bound)] = self._bound(entry, network)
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

    def _changed(self, network: Network, changes: dict[str, Any]) -> Network:
        return self._network(network.env, network.settings | changes) if changes else network

    def _home(self, spec: AgentSpec, network: Network) -> Network:
        """Where the policies that are scored on this network train."""
        train_at = self._sweep.train_at
        return self._changed(network, train_at and train_at | spec.settings)

    def _variants(self, spec: AgentSpec, networks: list[Network]) -> Iterator[Variant]:
        with _blaming(spec):
            networks = [self._changed(each, spec.settings) for each in networks]
            networks += [self._home(spec, each) for each in networks]
            has_users_code = any(each.has_users_code for each in networks)
            yield from variants_of(spec, self._sweep, self._steps, networks[0].env, has_users_code)

    def _agent(self, variant: Variant, shared: Network, network: Network) -> Iterator[Planned]:
        """One for each policy that its seeds share."""
        sweep, loaded, slots = self._sweep, variant.loaded, variant.training_slots
        terms = {"protocol": sweep.protocol, "training_slots": slots}
        terms |= {"keep_best": sweep.keep_best if slots else 0}
        setup, description = try_out(variant, network, self._episode_slots, sweep.split)
        description = self._described(network, description | terms)
        description["train_once"] = slots > 0 and variant.trainings != [None]
        files, training, trained_at = shared.files | network.files, None, ""
        if variant.shares_policies:
            home = self._home(variant.spec, network)
            home_setup, at_home = try_out(variant, home, None, "train")
            at_home |= terms | {"env": home.env, "code": self._code}
            training = Experiment.of(at_home, home_setup, home, loaded)
            description |= {
                "trained_by": training.id,
                "trained_here": home.digest == network.digest,
            }
            if not description["trained_here"]:
                check_transfer(variant, home, network)
            files |= home.files
            trained_at = assignments({name: home.shown()[name] for name in sweep.train_at})
        leaves_agent = sweep.protocol == "online" or (slots > 0 and training is None)
        save = sweep.save_agents and is_saveable(loaded.found) and leaves_agent
        # An agent that ignores its observations can carry nothing over to a new deployment.
        is_blind = getattr(loaded.found, "ignores_observations", False)
        is_misplaced = is_blind and sweep.protocol == "holdout"
        for number in variant.trainings:
            numbered = description | {"training": number if slots else None}
            experiment = Experiment.of(numbered, setup, network, loaded, training)
            entry = self._entry(variant, shared, network, experiment, number)
            yield Planned(
                entry._replace(trained_at=trained_at), experiment, files | experiment.files,
                sweep.seeds, save, training, is_misplaced,
            )  # fmt: skip

    def _entry(
        self,
        variant: Variant,
        shared: Network,
        network: Network,
        experiment: Experiment,
        training: int | None,
    ) -> Entry:
        sweep, (spec, label, loaded, *_) = self._sweep, variant
        given, own = shared.shown(), {name: network.shown()[name] for name in spec.settings}
        values = shared.config_values | given
        budget = network.episode_slots if sweep.protocol == "online" else self._steps
        train_once = sweep.shared_trainings > 0
        terms = [label, shared.env, sweep.protocol, budget, sweep.split, train_once, training]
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
            train_once=train_once,
            settings=given,
            replaced=_beyond(described["config"] | given, values),
            own_settings=own,
            hyperparameters=from_checkpoint | as_json(loaded.hyperparameters),
            agent=digest([variant.meaning, own]),
            network=shared.digest,
            code=self._code,
            bound=digest(self._described_bound(network)),
            training=training,
        )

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

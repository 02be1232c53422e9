"""Tries an agent on a network before any run, among the user's fresh imports."""

from dataclasses import replace
from functools import partial
from typing import Any

from vr_agents.builtin.base import BuiltinAgent
from vr_agents.loops.seeds import Split
from vr_agents.registry import loaded_hyperparameters
from vr_benchmarks.runner.identities import Network, call_with_copy
from vr_benchmarks.runner.pickling import dumps
from vr_benchmarks.runner.setup import Setup, saved_agent, set_up
from vr_benchmarks.runner.variants import Variant
from vr_benchmarks.storage.fingerprints import as_json
from vr_benchmarks.storage.store import summary_beside
from vr_envs.errors import InputError
from vr_envs.simulator import Simulator


def try_out(
    variant: Variant, network: Network, slots: int | None, split: Split
) -> tuple[bytes, dict[str, Any]]:
    """The pickled setup, and all that decides its runs but their protocol and budget."""

    def look(settings: dict[str, Any]) -> tuple[bytes, dict[str, Any]]:
        setup = _set_up(variant, network.env, slots, settings)
        described = network.identity_of(setup.config.action_form) | variant.loaded.identity
        return dumps(replace(setup, split=split)), described | _of_checkpoint(setup)

    return call_with_copy(variant.loaded.imports, look, network.settings)


def check_transfer(variant: Variant, home: Network, network: Network) -> None:
    """Refuse now a built-in agent whose policy from one network would not load on the other."""

    def check(both: list[dict[str, Any]]) -> None:
        trained, scored = map(partial(_set_up, variant, network.env, None), both)
        with scored.starting_from(saved_agent(_new_agent(trained), 0)) as setup:
            try:
                _new_agent(setup)
            except InputError as error:
                reason = str(error).replace(str(setup.checkpoint), "the policy")
                raise InputError(f"train_at does not suit it: {reason}") from None

    if issubclass(variant.loaded.found, BuiltinAgent):  # a user's may not save until it is trained
        call_with_copy(variant.loaded.imports, check, [home.settings, network.settings])


def _set_up(variant: Variant, env: str, slots: int | None, settings: dict[str, Any]) -> Setup:
    agent, hyperparameters = variant.loaded.agent, variant.loaded.hyperparameters
    return set_up(env, settings, agent, hyperparameters, variant.checkpoint, slots=slots)


def _new_agent(setup: Setup) -> Any:
    return setup.new_agent(Simulator(setup.config).task, 0)


def _of_checkpoint(setup: Setup) -> dict[str, Any]:
    if setup.checkpoint is None:
        return {"starting_slots": 0, "resumed_before": 0}
    agent, beside = _new_agent(setup), summary_beside(setup.checkpoint)
    slots = beside.get("trained_slots")
    facts = {
        "starting_slots": getattr(agent, "trained_slots", None) if slots is None else slots,
        "resumed_before": beside.get("resumed", 0),
    }
    if (hyperparameters := loaded_hyperparameters(agent)) is not None:
        facts["hyperparameters"] = as_json(hyperparameters)
    return facts

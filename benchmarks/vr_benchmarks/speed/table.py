"""The timings as tables: what users wait for, then ratios that carry over to other machines."""

import math
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec

import gymnasium

from vr_benchmarks.reporting.markup import TextTable
from vr_benchmarks.speed import timing
from vr_benchmarks.speed.probes import SIZES, TRAINING_SLOTS, Probe
from vr_envs.errors import InputError

AGENTS = ("q-learning", "ucb", "esn-transfer", "elsm")
TRAINERS = ("ppo", "mappo")
Figures = dict[str, float]


def tables(env_ids: Sequence[str], sizes: Sequence[str], repeats: int) -> Iterator[TextTable]:
    for name in sizes:
        probes = {env_id: Probe(env_id, SIZES[name]) for env_id in env_ids}
        best_s = {env_id: _best_s(probe, repeats) for env_id, probe in probes.items()}
        batches = f"A batch holds {SIZES[name].num_envs:,} networks."
        if name == "default":
            waits = {env: _waits(probe, best_s[env], repeats) for env, probe in probes.items()}
            yield _by_env("Waits", f"At the default settings, on one core. {batches}", waits)
        ratios = {env: _ratios(probe, best_s[env]) for env, probe in probes.items()}
        yield _by_env(f"Size {name}", batches, ratios)
    yield _machine_table(repeats)


def _best_s(probe: Probe, rounds: int) -> Figures:
    """Each round times everything once, so that one slow spell of the machine spoils nothing."""
    timed: dict[str, Callable[[], float]] = {
        "cartpole": partial(timing.cartpole_step_s, 1),
        "gym": probe.gym_step,
        "parallel": probe.parallel_step,
        "no infos": partial(probe.parallel_step, info_names=()),
        "reset": probe.reset,
        **{agent: partial(_unless_refused, probe.agent_slot, agent) for agent in AGENTS},
        "draws": partial(timing.numpy_draws_s, 1024, 3),
        "random": partial(probe.batch_step, greedy=False),
        "greedy": partial(_unless_refused, probe.batch_step, True),
        "threads": partial(_unless_refused, probe.batch_step, True, 2),
    }
    timings = [{name: each() for name, each in timed.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in timings) for name in timed}


def _unless_refused(timing_of_an_agent: Callable[..., float], *arguments: object) -> float:
    """Not every agent plays every problem."""
    try:
        return timing_of_an_agent(*arguments)
    except InputError:
        return math.nan


def _waits(probe: Probe, best_s: Figures, repeats: int) -> Figures:
    slot_s = 1 / probe.config.slots_per_second
    waits = {
        "simulated seconds a second, one network": slot_s / best_s["gym"],
        "simulated seconds a second, summed over a batch": slot_s / best_s["random"],
        "seconds to the first step after installing": probe.first_step(compiles=True),
        "seconds to the first step, later": min(probe.first_step() for _ in range(repeats)),
    }
    for agent in TRAINERS if find_spec("stable_baselines3") else ():
        trainings_s = (_unless_refused(probe.training, agent) for _ in range(min(repeats, 2)))
        waits[f"seconds to train {agent} for {TRAINING_SLOTS:,} slots"] = min(trainings_s)
    return waits


def _ratios(probe: Probe, best_s: Figures) -> Figures:
    cartpole_s, draws_s, gym_s = best_s["cartpole"], best_s["draws"], best_s["gym"]
    return {
        "SBSs": probe.config.num_sbs,
        "users": probe.config.num_users,
        "gym.make step / CartPole step": gym_s / cartpole_s,
        "reset / gym.make step": best_s["reset"] / gym_s,
        "PettingZoo parallel step / gym.make step": best_s["parallel"] / gym_s,
        "the same without infos": best_s["no infos"] / gym_s,
        "batched step, random actions / NumPy's draws": best_s["random"] / draws_s,
        "batched step, greedy's actions / NumPy's draws": best_s["greedy"] / draws_s,
        "the same on two threads / on one": best_s["threads"] / best_s["greedy"],
        **{f"{agent} slot / CartPole step": best_s[agent] / cartpole_s for agent in AGENTS},
        "memory of a network in a batch, kB": probe.bytes_per_env() / 1000,
    }


def _by_env(title: str, note: str, columns: dict[str, Figures]) -> TextTable:
    names = next(iter(columns.values()))
    rows = [[name, *(_shown(each[name]) for each in columns.values())] for name in names]
    return TextTable(title, note, ["", *columns], rows, label_columns=1)


def _shown(value: float) -> str:
    """Three figures, with no exponent."""
    return "" if math.isnan(value) else f"{float(f'{value:.3g}'):,.10g}"


def _machine_table(repeats: int) -> TextTable:
    cartpole_s = timing.cartpole_step_s(repeats)
    ours_s, gym_s = (
        timing.new_process_s(f"import {name}", repeats) for name in ("vr_envs", "gymnasium")
    )
    short_run = "run --agent random --seeds 1 --steps 10"
    figures = {
        "CartPole-v1 step, µs": cartpole_s * 1e6,
        "NumPy's draws: 250 float32 exponentials, µs": timing.numpy_draws_s(1024, repeats) * 1e6,
        "import vr_envs / import gymnasium": ours_s / gym_s,
        **{f"vr-bench {line}, s": timing.command_s(line, repeats) for line in ("list", short_run)},
    }
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "gymnasium"))
    note = (
        f"{platform.system()} on {platform.machine()} with {os.cpu_count()} cores; "
        f"Python {platform.python_version()}, {libraries}."
    )
    if find_spec("mobile_env"):
        note += " mobile-env's physics differ from ours: it has mobility, but no fading or video."
        for scenario in ("small", "medium", "large"):
            step = timing.gym_stepper(gymnasium.make(f"mobile_env:mobile-{scenario}-central-v0"))
            step_s = timing.best_s(step, 10, repeats)
            figures[f"mobile-env's {scenario} step / CartPole step"] = step_s / cartpole_s
    return _by_env("Yardsticks and commands", note, {"value": figures})

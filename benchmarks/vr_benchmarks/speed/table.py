"""The timings as tables: what users wait for, then ratios that carry over to other machines."""

import math
import os
import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec

import gymnasium

from vr_benchmarks.leaderboard.suite import STEPS
from vr_benchmarks.reporting.markup import TextTable
from vr_benchmarks.speed import inputs, timing
from vr_benchmarks.speed.probes import SIZES, Probe
from vr_envs.errors import InputError

AGENTS = ("q-learning", "ucb", "esn-transfer", "elsm")
TRAINERS = ("ppo", "set-ppo", "mappo")
TRAINING_SLOTS = STEPS["holdout"]
_STOCK = "stock PPO"
Figures = dict[str, float]


def tables(env_ids: Sequence[str], sizes: Sequence[str], repeats: int) -> Iterator[TextTable]:
    for name in sizes:
        probes = {env_id: Probe(env_id, SIZES[name]) for env_id in env_ids}
        best_s = {env_id: _best_s(probe, repeats) for env_id, probe in probes.items()}
        batches = f"A batch holds {SIZES[name].num_envs:,} networks."
        if name == "default":
            training_s = {env: _training_slots_s(env, min(repeats, 2)) for env in probes}
            waits = {
                env: _waits(probe, best_s[env], training_s[env], repeats)
                for env, probe in probes.items()
            }
            yield _by_env("Waits", f"At the default settings, on one core. {batches}", waits)
            if all(training_s.values()):
                rates = {env: _training_rates(each) for env, each in training_s.items()}
                yield _by_env("Training", "On one core. In this table, higher is faster.", rates)
        ratios = {env: _ratios(probe, best_s[env]) for env, probe in probes.items()}
        yield _by_env(f"Size {name}", batches, ratios)
    yield _inputs_table(repeats)
    yield _machine_table(repeats)


def _best_s(probe: Probe, rounds: int) -> Figures:
    timed: dict[str, Callable[[], float]] = {
        "cartpole": partial(timing.cartpole_step_s, 1),
        "gym": probe.gym_step,
        "parallel": probe.parallel_step,
        "no infos": partial(probe.parallel_step, info_names=()),
        "reset": probe.reset,
        **{agent: partial(probe.agent_slot, agent) for agent in AGENTS},
        "draws": partial(timing.numpy_draws_s, 1024, 3),
        "random": probe.batch_step,
        "random, no copy": partial(probe.batch_step, copy=False),
        "greedy": partial(probe.batch_step, greedy=True),
        "greedy, no copy": partial(probe.batch_step, greedy=True, copy=False),
        "threads": partial(probe.batch_step, greedy=True, num_threads=2),
    }
    return _fastest(timed, rounds)


def _fastest(timed: Mapping[str, Callable[[], float]], rounds: int) -> Figures:
    """Each round times everything once, so that one slow spell of the machine spoils nothing."""
    timings = [{name: _unless_refused(each) for name, each in timed.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in timings) for name in timed}


def _unless_refused(timed: Callable[[], float]) -> float:
    """Not every agent plays every problem."""
    try:
        return timed()
    except InputError:
        return math.nan


def _training_slots_s(env_id: str, rounds: int) -> Figures:
    if not find_spec("stable_baselines3"):
        return {}
    from vr_benchmarks.speed import sb3

    train = partial(sb3.training_slot_s, env_id, TRAINING_SLOTS)
    timed = {
        _STOCK: partial(sb3.stock_slot_s, env_id, TRAINING_SLOTS),
        "ppo with control=central": partial(train, "ppo", control="central"),
        **{agent: partial(train, agent) for agent in TRAINERS},
    }
    return _fastest(timed, rounds)


def _waits(probe: Probe, best_s: Figures, training_s: Figures, repeats: int) -> Figures:
    slot_s = 1 / probe.config.slots_per_second
    return {
        "simulated seconds a second, one network": slot_s / best_s["gym"],
        "simulated seconds a second, summed over a batch": slot_s / best_s["random"],
        **{
            f"minutes to train {agent} for {TRAINING_SLOTS:,} slots": each_s * TRAINING_SLOTS / 60
            for agent, each_s in training_s.items()
            if agent in TRAINERS
        },
        "seconds to the first step after installing": probe.first_step(compiles=True),
        "seconds to the first step, later": min(probe.first_step() for _ in range(repeats)),
    }


def _training_rates(training_s: Figures) -> Figures:
    stock_s = training_s[_STOCK]
    return {f"{name}, slots a second": 1 / each_s for name, each_s in training_s.items()} | {
        f"{name} / {_STOCK}": stock_s / each_s
        for name, each_s in training_s.items()
        if name != _STOCK
    }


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
        "random actions with copy=False / NumPy's draws": best_s["random, no copy"] / draws_s,
        "batched step, greedy's actions / NumPy's draws": best_s["greedy"] / draws_s,
        "greedy's actions with copy=False / NumPy's draws": best_s["greedy, no copy"] / draws_s,
        "greedy's actions on two threads / on one": best_s["threads"] / best_s["greedy"],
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


def _inputs_table(repeats: int) -> TextTable:
    first_s, later_s = inputs.trace_loads_s()
    figures = {
        f"seconds to load {inputs.TRACE_ROWS:,} rows of head traces": first_s,
        "seconds to load them again, in a new process": later_s,
    }
    for name, value in (("action_form", "scores"), ("action_mode", "format")):
        cost = inputs.cost_of_more_contents(repeats, **{name: value})
        figures[f"ten times the contents / the usual, with {name}={value}"] = cost
    note = f"The contents' rows compare batched steps of {inputs.CONTENTS_ENV}."
    return _by_env("Large inputs", note, {"value": figures})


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

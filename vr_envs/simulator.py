"""Steps a batch of networks through slots, periods and episodes. One network is a batch of one."""

import pkgutil
import secrets
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from math import prod
from numbers import Integral
from typing import Any

import numpy as np

from vr_envs.config import NetworkConfig
from vr_envs.errors import InputError
from vr_envs.extensions import Extensions, extra_sizes, read_only
from vr_envs.inputs.user_code import seeded_globals
from vr_envs.inputs.validators import is_function
from vr_envs.network.actions import ActionPacker
from vr_envs.physics.randomness import EpisodeStreams
from vr_envs.problems.base import Problem
from vr_envs.problems.threads import OnThreads
from vr_envs.task import Task, as_actions

MAX_ENVS, MAX_THREADS, MAX_BATCH_BYTES = 262_144, 256, 8 * 2**30
_NEVER = np.iinfo(np.int64).max


class Simulator:
    """The one implementation of the dynamics, behind every view. It never resets by itself.

    After a step, `outcome` holds the slot, and `truncated`, `new_period` and `deployment_changed`
    a flag for each network; the next step overwrites them all. Unless `copy` is true, it overwrites
    the observations that `step` and `reset` return too, which are then read-only.
    """

    def __init__(
        self, config: NetworkConfig, num_envs: int = 1, num_threads: int = 1, copy: bool = True
    ) -> None:
        _check_count("num_envs", num_envs, MAX_ENVS)
        _check_count("num_threads", num_threads, MAX_THREADS)
        if not isinstance(copy, bool | np.bool):
            raise InputError(f"copy={copy!r}: it should be True or False")
        problem_class = pkgutil.resolve_name(config.problem)
        extras = _probe_extras(config)
        empty: Problem = problem_class(config, 0, *extras)
        self.bytes_per_env = sum(prod(each.shape[1:]) * each.itemsize for each in empty.arrays())
        if num_envs * self.bytes_per_env > MAX_BATCH_BYTES:
            raise InputError(
                f"num_envs={num_envs} needs {num_envs * self.bytes_per_env / 2**30:.1f} GiB "
                f"at this network size; the limit is {MAX_BATCH_BYTES // 2**30} GiB"
            )
        self.config: Any = config
        self.num_envs = int(num_envs)
        self.copy = bool(copy)
        self.task = Task(empty)
        self.problem: Any = problem_class(config, self.num_envs, *extras)
        self.deployment, self.outcome = self.problem.deployment, self.problem.outcome
        self.candidates, self.slots = self.problem.network.candidates, self.problem.network.slots
        self.truncated = np.zeros(num_envs, bool)
        self.new_period = np.zeros(num_envs, bool)
        self.deployment_changed = np.zeros(num_envs, bool)
        self.had_event = False  # whether any of those flags may be set
        self.last_actions: np.ndarray | None = None  # in native form, for pictures
        self.before_step: Callable[[Simulator], None] | None = None
        self.after_step: Callable[[Simulator], None] | None = None

        self._observations = self.problem.network.observations
        self.action_shape = (self.num_envs, config.num_sbs, *self.task.action_space.shape)
        self._packer = ActionPacker(empty.choices(), self.num_envs, config.num_sbs)
        self._extensions = Extensions(self.problem, extras[1])
        threaded = min(num_threads, num_envs) > 1
        self._player = (
            OnThreads(self.problem, num_threads) if threaded else self.problem.slot_kernel()
        )
        self._streams = EpisodeStreams()
        self._calls_users_code = any(map(is_function, vars(config).values()))
        self._episodes: list[tuple[int, int] | None] = [None] * num_envs  # seed, and which of its
        self._ready = False

    def reset(self, seeds: Sequence[int | None] | None = None, rows: Any = None) -> np.ndarray:
        """Start an episode in `rows` (all, by default), and return every network's observations.

        A row without a new seed goes on to the next episode of the seed that it has.
        """
        rows = np.arange(self.num_envs) if rows is None else np.arange(self.num_envs)[rows].copy()
        seeds = [None] * len(rows) if seeds is None else seeds
        if len(seeds) != len(rows):
            raise InputError(f"{len(rows)} seeds are needed, one a network, not {len(seeds)}")
        if not all(seed is None or (isinstance(seed, Integral) and seed >= 0) for seed in seeds):
            raise InputError("a seed should be a whole number, 0 or more")
        if len(set(rows.tolist())) < len(rows):
            raise InputError("rows should name each network at most once")
        if not self._ready and len(rows) < self.num_envs:
            raise InputError("reset every network once before resetting only some")
        self._ready = False
        chosen = slice(None) if len(rows) == self.num_envs else rows  # a slice is quicker
        flags = (self.truncated, self.new_period, self.deployment_changed)
        for array in (self.slots, *flags, *self.outcome, *self.problem.state):
            if array.size:
                array[chosen] = 0
        for row, seed in zip(rows.tolist(), seeds, strict=True):
            self._draw_episode(row, seed)
        with self._seeding_globals(rows):
            self.problem.start_episode(rows)
            self.problem.start_period(rows)
            self._prepare(rows)
        self.outcome.user_ids[chosen] = self.candidates[chosen]
        self._ready = True
        return self._hand_out()

    def step(self, actions: Any) -> np.ndarray:
        """Play a slot everywhere: actions (networks, SBSs, ...) -> new observations.

        A wrong action raises an InputError and leaves every episode as it was.
        """
        if not self._ready:
            raise InputError("call reset before step")
        actions = self.task.native_actions(
            as_actions(actions, self.action_shape), self._observations
        )
        if self.before_step:
            self.before_step(self)
        events = self._player.call(self._packer.pack(actions), 0, self.num_envs)
        self.last_actions = actions
        if self.had_event:
            self._clear_flags()
        if self._extensions.scores:
            self._extensions.score()
        if events:
            self._handle_events()
        observations = self._hand_out()
        if self.after_step:
            self.after_step(self)
        return observations

    def observe(self) -> np.ndarray:
        """A fresh copy of the present observations: (networks, SBSs, size)."""
        return self._hand_out() if self.copy else self._hand_out().copy()

    def action_masks(self) -> np.ndarray:
        return self.task.action_masks(self._observations)

    def state(self) -> np.ndarray:
        """For a critic: every observation, every link's mean SNR, and what the problem adds."""
        parts = self.problem.critic_parts()
        return np.concatenate([part.reshape(self.num_envs, -1) for part in parts], axis=1)

    def users(self) -> dict[str, np.ndarray]:
        """The last slot by user: (networks, users) arrays."""
        return self.problem.users(self.outcome)

    def fork(self, num_envs: int, seed: int, row: int = 0) -> "Simulator":
        """Copies of one network as it is now, in which nothing moves and no episode ends.

        Each copy has draws of its own, so none of them tells what the original will meet.
        """
        copies = Simulator(self.config.model_copy(update=self.problem.recordings), num_envs)
        for target, source in zip(copies.problem.arrays(), self.problem.arrays(), strict=True):
            target[:] = source[row]
        copies.outcome.user_ids[:] = copies.candidates
        network = copies.problem.network
        network.keys[:] = np.random.default_rng(seed).integers(
            2**64, size=num_envs, dtype=np.uint64
        )
        network.event_slots[:] = _NEVER
        copies.problem.redraw_future()
        copies._ready = True
        return copies

    def _hand_out(self) -> np.ndarray:
        """The observations are state as well: a slot rewrites only those that it changes."""
        if self._extensions.observes:
            self._extensions.observe()
        return self._observations.copy() if self.copy else read_only(self._observations)

    def _draw_episode(self, row: int, seed: int | None) -> None:
        last = self._episodes[row]
        if seed is None and last is not None:
            episode = (last[0], last[1] + 1)
        else:
            episode = (secrets.randbits(64) if seed is None else int(seed), 0)
        self._episodes[row] = episode
        key = self._streams.episode_key(*episode)
        self.problem.network.keys[row] = key
        with seeded_globals(key) if self._calls_users_code else nullcontext():
            self.problem.draw_episode(row, partial(self._streams.generator, key))
            self._draw_period(row, 0)

    def _seeding_globals(self, rows: np.ndarray) -> AbstractContextManager[None]:
        """A user's function that draws from a global generator still gives one network a seed."""
        if not self._calls_users_code:
            return nullcontext()
        return seeded_globals(1, *self.problem.network.keys[rows], *self.slots[rows])

    def _draw_period(self, row: int, period: int) -> None:
        key = self.problem.network.keys.item(row)
        self.problem.draw_period(row, self._streams.generator(key, f"period {period}"))

    def _prepare(self, rows: np.ndarray) -> None:
        self.problem.prepare(rows)
        config, slots = self.config, self.slots[rows]
        wait = config.slots_per_period - slots % config.slots_per_period
        if config.moving:
            wait = np.minimum(wait, config.refresh_slots - slots % config.refresh_slots)
        self.problem.network.event_slots[rows] = slots + wait

    def _handle_events(self) -> None:
        """End episodes, move what moves and start periods, wherever one of them is due."""
        config, self.had_event = self.config, True
        due = self.slots >= self.problem.network.event_slots
        self.truncated[:] = due & (self.slots >= config.num_periods * config.slots_per_period)
        self.deployment_changed[:] = due & ~self.truncated
        rows = np.flatnonzero(self.deployment_changed)
        if len(rows):
            with self._seeding_globals(rows):
                self._refresh(rows)

    def _refresh(self, rows: np.ndarray) -> None:
        config, slots = self.config, self.slots[rows]
        moved = rows[slots % config.refresh_slots == 0] if config.moving else rows[:0]
        if len(moved):
            self.problem.move(moved, config.refresh_slots / config.slots_per_second)
        renewed = rows[slots % config.slots_per_period == 0]
        if len(renewed):
            self.new_period[renewed] = True
            for row in renewed.tolist():
                self._draw_period(row, self.slots[row] // config.slots_per_period)
            self.problem.start_period(renewed)
        self._prepare(rows)

    def _clear_flags(self) -> None:
        self.outcome.user_ids[:] = self.candidates  # they lag by a slot where candidates change
        self.truncated[:] = self.new_period[:] = self.deployment_changed[:] = False
        self.had_event = False


def _probe_extras(config: NetworkConfig) -> tuple[int, tuple[str, ...]]:
    if config.extra_observations is None and config.extra_metrics is None:
        return 0, ()
    probe = Simulator(config.model_copy(update={"extra_observations": None, "extra_metrics": None}))
    probe.reset([0])
    return extra_sizes(config, probe.problem)


def _check_count(name: str, count: Any, limit: int) -> None:
    if isinstance(count, bool) or not isinstance(count, Integral) or not 1 <= int(count) <= limit:
        raise InputError(f"{name}={count!r}: it should be a whole number from 1 to {limit:,}")

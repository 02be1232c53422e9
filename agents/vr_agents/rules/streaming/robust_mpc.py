"""RobustMPC: the best levels for the next five panoramas, at a cautious estimate of throughput."""

from typing import Any, NamedTuple

import numpy as np

from vr_agents.builtin.base import AgentSettings
from vr_agents.rules.streaming.panoramas import Estimating
from vr_agents.rules.streaming.throughput import History, estimate_bps, window_setting
from vr_agents.rules.streaming.viewers import LOW, Audience, Ladder
from vr_envs.errors import InputError
from vr_envs.jit.decorators import kernel, stage
from vr_envs.problems.streaming.arrays import SIZES_AHEAD
from vr_envs.settings import setting
from vr_envs.task import Task

MAX_LEVELS = 16  # a search may meet every one of levels⁵ plans
_TIE = 1e-9


class Plan(NamedTuple):
    """Scratch: a plan's levels, and its buffer and QoE before each of its segments."""

    levels: np.ndarray
    buffers_s: np.ndarray
    values: np.ndarray


@kernel
def by_planning(
    knobs: np.record, ladder: Ladder, audience: Audience, history: History, plan: Plan
) -> None:
    for user, viewer in enumerate(audience.viewers):
        rate_bps = knobs.safety * estimate_bps(history, user, viewer)
        rate_bps /= 1 + max(history.errors[user])
        viewer.priority, viewer.level = LOW, 0
        if rate_bps and viewer.can_panorama and not viewer.panorama_left_bits:
            sizes_bits = audience.panorama_bits[user]
            viewer.level = best_first_level(knobs, ladder, viewer, sizes_bits, rate_bps, plan)


@stage
def best_first_level(
    knobs: np.record,
    ladder: Ladder,
    viewer: np.record,
    sizes_bits: np.ndarray,
    rate_bps: float,
    plan: Plan,
) -> int:
    """Depth first, skipping plans that cannot win. Of equal plans, the lowest is taken."""
    utilities, levels, horizon = ladder.utilities, plan.levels, len(sizes_bits)
    switching = knobs.steadiness * ladder.switch_penalty
    plan.buffers_s[0], plan.values[0] = max(viewer.buffer_s - knobs.reserve_s, 0.0), 0.0
    best, best_value, depth, levels[0] = 0, -np.inf, 0, -1
    while depth >= 0:
        levels[depth] += 1
        if levels[depth] == len(utilities):
            depth -= 1
            continue
        utility = utilities[levels[depth]]
        change = abs(utility - utilities[levels[depth - 1] if depth else viewer.last_level])
        left_s = plan.buffers_s[depth] - sizes_bits[depth, levels[depth]] / rate_bps
        value = plan.values[depth] + (utility - switching * change) * ladder.segment_s
        value += ladder.stall_penalty * min(left_s, 0.0)
        if value + (horizon - 1 - depth) * utilities[-1] * ladder.segment_s <= best_value + _TIE:
            continue
        if depth == horizon - 1:
            best, best_value = levels[0], value
        else:
            depth += 1
            plan.buffers_s[depth] = max(left_s, 0.0) + ladder.segment_s
            levels[depth], plan.values[depth] = -1, value
    return best


class RobustMpc(Estimating):
    """Plans each user's next five levels for the best QoE, after Yin et al. (2015)."""

    name = "robust-mpc"
    decide = by_planning

    class Hyperparameters(AgentSettings):
        window: int = window_setting(10)
        safety: float = setting(0.9, "Share of the estimate that it plans with", gt=0, le=10)
        reserve_s: float = setting(0.0, "Buffer that a plan may not spend", "s", ge=0)
        steadiness: float = setting(2.5, "Weight of the switching penalty", ge=0, le=100)

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        if (levels := len(task.config.level_bps)) > MAX_LEVELS:
            raise InputError(f"robust-mpc takes up to {MAX_LEVELS} levels, not {levels}")

    def _new_memory(self) -> tuple[Any, ...]:
        plan = Plan._make(np.zeros(SIZES_AHEAD, kind) for kind in (np.int64, float, float))
        return (*super()._new_memory(), plan)

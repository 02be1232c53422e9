"""The classic clients of adaptive streaming: panoramas only, on equal shares of the airtime."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vr_agents.builtin.base import AgentSettings
from vr_agents.rules.streaming.base import StreamingRule
from vr_agents.rules.streaming.throughput import (
    History,
    estimate_bps,
    highest_within,
    window_setting,
)
from vr_agents.rules.streaming.viewers import LOW, PAUSED, Audience, Ladder
from vr_envs.jit.decorators import kernel, stage
from vr_envs.settings import Unused, setting


@stage
def stepped(position: float, last_level: int, hysteresis: float, num_levels: int) -> int:
    """The level below a position on the ladder, unless that is within reach of the last level."""
    if last_level - hysteresis <= position < last_level + 1 + hysteresis:
        return last_level
    return int(min(max(position, 0.0), num_levels - 1))


@kernel
def by_buffer(knobs: np.record, ladder: Ladder, audience: Audience) -> None:
    levels = len(ladder.level_bps)
    for viewer in audience.viewers:
        position = (levels - 1) * (viewer.buffer_s - knobs.reservoir_s) / knobs.cushion_s
        viewer.priority = LOW
        viewer.level = stepped(position + 1e-9, viewer.last_level, knobs.hysteresis, levels)


class BufferBased(StreamingRule):
    """Sets each user's level by its buffer alone, after Huang et al. (2014)."""

    name = "buffer-based"
    decide = by_buffer

    class Hyperparameters(AgentSettings):
        reservoir_s: float = setting(0.0, "Buffer up to which the level is lowest", "s", ge=0)
        cushion_s: float = setting(10.5, "Further buffer that brings the top level", "s", gt=0)
        hysteresis: float = setting(0.4, "How far past a step a change waits", "levels", ge=0)


@kernel
def by_rate(knobs: np.record, ladder: Ladder, audience: Audience, history: History) -> None:
    for user, viewer in enumerate(audience.viewers):
        budget_bps = knobs.safety * estimate_bps(history, user, viewer)
        rise = highest_within(ladder.level_bps, budget_bps / (1 + knobs.hysteresis))
        stay = min(highest_within(ladder.level_bps, budget_bps), viewer.last_level)
        viewer.priority, viewer.level = LOW, max(rise, stay)


class Estimating(StreamingRule):
    """A client that keeps each user's last `window` throughputs."""

    def _new_memory(self) -> tuple[Any, ...]:
        return (History.allocate(self.task.config.num_users, self.settings.window),)


class RateBased(Estimating):
    """Takes the highest level under the harmonic mean of each user's recent throughput."""

    name = "rate-based"
    decide = by_rate

    class Hyperparameters(AgentSettings):
        window: int = window_setting(3)
        safety: float = setting(1.5, "Share of the estimate that a level may take", gt=0, le=10)
        hysteresis: float = setting(0.7, "Further share to spare before a rise", ge=0, le=10)


@kernel
def by_lyapunov(knobs: np.record, ladder: Ladder, audience: Audience, history: History) -> None:
    """Maximise (V (utility + γp) - buffer) / size, with V such that the top level stops in time."""
    lowest, top = ladder.utilities[0], ladder.utilities[-1]
    stop_s = knobs.target_share * (ladder.buffer_s - ladder.segment_s) + ladder.slot_s
    weight_s = stop_s / (top - lowest + knobs.gamma_p)
    for user, viewer in enumerate(audience.viewers):
        level, best = 0, -np.inf
        for option, level_bps in enumerate(ladder.level_bps):
            worth_s = weight_s * (ladder.utilities[option] - lowest + knobs.gamma_p)
            if (worth_s - viewer.buffer_s) / level_bps > best:
                level, best = option, (worth_s - viewer.buffer_s) / level_bps
        carried = highest_within(
            ladder.level_bps, knobs.safety * estimate_bps(history, user, viewer)
        )
        if knobs.capped:
            level = min(level, max(carried, viewer.last_level))
        viewer.priority = LOW if best > 0 or viewer.panorama_left_bits else PAUSED
        viewer.level = level


class Bola(Estimating):
    """Weighs each level's utility against the user's buffer, after Spiteri et al. (2016)."""

    name = "bola"
    decide = by_lyapunov

    class Hyperparameters(AgentSettings):
        gamma_p: float = setting(1.5, "γp: the weight of smooth playing against utility", gt=0)
        target_share: float = setting(1.0, "Share of the buffer that it fills", gt=0, le=1)
        capped: bool = setting(True, "Rise only as far as the throughput carries, as BOLA-O does")
        window: int = window_setting(5)
        safety: float = setting(0.9, "Share of the estimate that a rise may take", gt=0, le=10)

        def unused(self, config: Any) -> Iterator[Unused]:
            yield not self.capped, "unless capped", "window safety"

"""Recorded throughput, in place of the radio."""

from typing import NamedTuple, Self

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.traces import ThroughputTraces


class Recorded(NamedTuple):
    """Trace i is rows `starts[i]` to `starts[i + 1]` of the other two."""

    starts: np.ndarray
    times_s: np.ndarray
    cumulative_bits: np.ndarray

    @classmethod
    def of(cls, traces: ThroughputTraces | None) -> Self:
        if traces is None:
            return cls(np.zeros(0, np.int64), np.zeros(0), np.zeros(0))
        return cls(*(np.array(getattr(traces, name)) for name in cls._fields))


def deal_traces(
    traces: ThroughputTraces, stagger: bool, links: np.ndarray, rng: np.random.Generator
) -> None:
    """Give one network's users random traces, and none a second time until all have been given."""
    dealt = rng.choice(len(traces), min(len(traces), len(links)), replace=False)
    links["trace_index"] = np.resize(dealt, len(links))
    links["trace_start_s"] = (
        stagger * rng.random(len(links)) * traces.durations_s[links["trace_index"]]
    )


@stage
def mean_bps(recorded: Recorded, trace: int, start_s: float, span_s: float) -> float:
    bits = _bits_until(recorded, trace, start_s + span_s) - _bits_until(recorded, trace, start_s)
    return max(bits, 0.0) / span_s


@stage
def _bits_until(recorded: Recorded, trace: int, time_s: float) -> float:
    times_s, bits = recorded.times_s, recorded.cumulative_bits
    low, high = recorded.starts[trace], recorded.starts[trace + 1] - 1
    loops, time_s = divmod(time_s, times_s[high])
    looped_bits = loops * bits[high]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if times_s[middle] <= time_s else (low, middle)
    share = (time_s - times_s[low]) / (times_s[high] - times_s[low])
    return looped_bits + bits[low] + share * (bits[high] - bits[low])

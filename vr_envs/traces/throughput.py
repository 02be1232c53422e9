"""Recorded throughput, held as the bits that a link could have carried by each time."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from vr_envs.errors import InputError
from vr_envs.traces.recording import Recording

MAX_RATE_BPS = 1e11
MAX_DURATION_S = 1e9


class ThroughputTraces(Recording):
    """Some traces of a link's rate, each of which loops.

    Trace `i` has the rows `starts[i]:starts[i + 1]` of `times_s` and `cumulative_bits`, which
    both begin at 0.
    """

    def __init__(
        self, names: list[str], starts: np.ndarray, times_s: np.ndarray, cumulative_bits: np.ndarray
    ) -> None:
        self.names, self.starts = names, starts
        self.times_s, self.cumulative_bits = times_s, cumulative_bits
        self.durations_s = times_s[starts[1:] - 1]

    @classmethod
    def of(cls, traces: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Self:
        """From each trace's times in seconds and rates in bit/s.

        A row's rate holds from the row before to its own time, so the first row's is unused.
        """
        if not traces:
            raise InputError("there should be at least one throughput trace")
        series = [_cumulative(name, *rows) for name, rows in traces.items()]
        times_s, bits = zip(*series, strict=True)
        starts = np.cumsum([0, *map(len, times_s)], dtype=np.int64)
        return cls(list(traces), starts, np.concatenate(times_s), np.concatenate(bits))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"ThroughputTraces({len(self)} traces, {self.durations_s.sum():g} s in all)"

    def scaled(self, factor: float) -> Self:
        """The same traces with every rate times `factor`, such as the share that is payload."""
        if not 0 < factor < np.inf:
            raise InputError(f"factor={factor}: should be above 0")
        return type(self)(self.names, self.starts, self.times_s, self.cumulative_bits * factor)

    def bits_until(self, trace: ArrayLike, time_s: ArrayLike) -> np.ndarray:
        """The bits that traces, given by their places in `names`, carry from their start."""
        traces, times_s = np.broadcast_arrays(np.arange(len(self))[np.asarray(trace)], time_s)
        bits = np.empty(times_s.shape)
        for each in np.unique(traces):
            rows, chosen = slice(self.starts[each], self.starts[each + 1]), traces == each
            loops, within_s = np.divmod(times_s[chosen], self.durations_s[each])
            carried = self.cumulative_bits[rows]
            bits[chosen] = loops * carried[-1] + np.interp(within_s, self.times_s[rows], carried)
        return bits

    def mean_bps(self, trace: ArrayLike, start_s: ArrayLike, end_s: ArrayLike) -> np.ndarray:
        """The mean rate of traces between two times."""
        bits = self.bits_until(trace, end_s) - self.bits_until(trace, start_s)
        return bits / np.subtract(end_s, start_s)

    def _content(self) -> Iterator[np.ndarray]:
        yield from (self.starts, self.times_s, self.cumulative_bits)


def _cumulative(name: str, times: ArrayLike, rates: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    times_s, rates_bps = np.asarray(times, float), np.asarray(rates, float)
    if times_s.ndim != 1 or times_s.shape != rates_bps.shape:
        raise InputError(f"the trace {name!r} should have one rate for each time")
    steps_s = np.diff(times_s)
    if (steps_s < 0).any():
        raise InputError(f"time runs backwards in the trace {name!r}")
    if not 0 < steps_s.sum() <= MAX_DURATION_S:
        cause = f"needs rows at two times or more, at most {MAX_DURATION_S:g} s apart"
        raise InputError(f"the trace {name!r} {cause}")
    if not ((rates_bps >= 0) & (rates_bps <= MAX_RATE_BPS)).all():
        raise InputError(f"the trace {name!r} should have rates from 0 to 100 Gbit/s")
    kept = np.append(True, steps_s > 0)
    return (times_s - times_s[0])[kept], np.append(0, np.cumsum(steps_s * rates_bps[1:]))[kept]

"""When each link last drew its fading anew: a Poisson process a link, kept without any state.

Time is cut into spans that hold one renewal on average. A span's renewals are laid back from its
end in exponential steps. A time t before that end is written exp(-t), so that a step is a product
with a uniform draw. A few draws find the last renewal, however long fading lasts.
"""

import math
from typing import NamedTuple

from numpy import float32, int32, uint32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.simd import Lanes, as_bits, convert, where
from vr_envs.physics.randomness import RENEWAL, halves, spread, stream_key

_SPAN_START = float32(math.exp(-1))
_EMPTY_BELOW = uint32(math.ceil(float(_SPAN_START) * 2**24) << 8)  # the words of times before it
_FIRST_SPAN, _MOST_STEPS = 1000, 64  # no link looks back so far, or renews so often in a span
Keys = tuple[uint64, uint64, uint64, uint64, uint64, uint64]


class Moment(NamedTuple):
    """A time, and the keys of the draws that settle nearly every link's last renewal before it.

    All of those are drawn without asking whether they are needed, since asking costs more.
    """

    span: int  # never 0, but in NEVER
    time: float32
    step_keys: Keys  # of this span's last renewals
    span_keys: Keys  # of the last renewal of each span before


NEVER = Moment(0, float32(0), (uint64(0),) * 6, (uint64(0),) * 6)


@stage
def moment(key: uint64, renewals: float) -> Moment:
    """The time by which a link is expected to have renewed so often."""
    span = _FIRST_SPAN + int(renewals)
    return Moment(
        span,
        float32(math.exp(renewals - int(renewals) - 1)),
        _keys(key, span * _MOST_STEPS, 1),
        _keys(key, (span - 1) * _MOST_STEPS, -_MOST_STEPS),
    )


@stage
def last_renewals(key: uint64, now: Moment, links: Lanes) -> Lanes:
    """For each link, the random word that placed its last renewal."""
    mixed = spread(links, halves(key)[1])
    mixed = mixed ^ (mixed >> uint32(15))
    words, times = _in_span(key, now, mixed)
    none_yet = times < _SPAN_START
    return where(none_yet, _before_span(key, now, mixed, none_yet), words)


@stage
def _in_span(key: uint64, now: Moment, mixed_links: Lanes) -> tuple[Lanes, Lanes]:
    """The word and time of the first step back from the span's end that passes `now`."""
    words = _words(now.step_keys[0], mixed_links)
    times = last_times = _as_uniform(words)
    for step_key in now.step_keys[1:]:
        words, times, last_times = _step_back(
            _words(step_key, mixed_links), words, times, last_times, now.time
        )
    step = len(now.step_keys)
    while as_bits(last_times > now.time):
        drawn = _words(_key(key, now.span, step), mixed_links)
        words, times, last_times = _step_back(drawn, words, times, last_times, now.time)
        step += 1
    return words, times


@stage
def _step_back(
    drawn: Lanes, words: Lanes, times: Lanes, last_times: Lanes, now: float32
) -> tuple[Lanes, Lanes, Lanes]:
    """Where the last step's renewal is yet to come, take the one before it."""
    to_come, earlier = last_times > now, last_times * _as_uniform(drawn)
    return where(to_come, drawn, words), where(to_come, earlier, times), earlier


@stage
def _before_span(key: uint64, now: Moment, mixed_links: Lanes, wanted: Lanes) -> Lanes:
    """The word of the last renewal in the nearest earlier span that has one."""
    words = _words(now.span_keys[0], mixed_links)
    for span_key in now.span_keys[1:]:
        words = where(words < _EMPTY_BELOW, _words(span_key, mixed_links), words)
    span = now.span - len(now.span_keys)
    while as_bits(words < _EMPTY_BELOW) & as_bits(wanted):
        span -= 1
        words = where(words < _EMPTY_BELOW, _words(_key(key, span), mixed_links), words)
    return words


@stage
def _key(key: uint64, span: int, step: int = 0) -> uint64:
    return stream_key(key, RENEWAL, span * _MOST_STEPS + step)


@stage
def _keys(key: uint64, first: int, stride: int) -> Keys:
    return (
        stream_key(key, RENEWAL, first),
        stream_key(key, RENEWAL, first + stride),
        stream_key(key, RENEWAL, first + 2 * stride),
        stream_key(key, RENEWAL, first + 3 * stride),
        stream_key(key, RENEWAL, first + 4 * stride),
        stream_key(key, RENEWAL, first + 5 * stride),
    )


@stage
def _words(step_key: uint64, mixed_links: Lanes) -> Lanes:
    """Multiply-add hashing, with new constants for each step: one link's words are independent."""
    factor, offset = halves(step_key)
    return mixed_links * (factor | uint32(1)) + offset


@stage
def _as_uniform(words: Lanes) -> Lanes:
    return convert(convert(words >> uint32(8), int32), float32) * float32(2.0**-24)

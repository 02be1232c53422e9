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
_FIRST_SPAN, _MOST_STEPS = 1000, 64  # no link looks back so far, or renews so often in a span
Keys = tuple[uint64, uint64, uint64, uint64]


class Moment(NamedTuple):
    """A time, and the keys of the draws that settle nearly every link's last renewal before it.

    All of those are drawn without asking whether they are needed, since asking costs more.
    """

    span: int  # never 0, but in NEVER
    time: float32
    step_keys: Keys  # of this span's last renewals
    span_keys: Keys  # of the last renewal of each span before


NEVER = Moment(0, float32(0), (uint64(0),) * 4, (uint64(0),) * 4)


@stage
def moment(key: uint64, renewals: float) -> Moment:
    """The time by which a link is expected to have renewed so often."""
    span = _FIRST_SPAN + int(renewals)
    return Moment(
        span,
        float32(math.exp(renewals - int(renewals) - 1)),
        (_key(key, span, 0), _key(key, span, 1), _key(key, span, 2), _key(key, span, 3)),
        (_key(key, span - 1), _key(key, span - 2), _key(key, span - 3), _key(key, span - 4)),
    )


@stage
def last_renewals(key: uint64, now: Moment, links: Lanes) -> Lanes:
    """For each link, the random word that placed its last renewal."""
    mixed = spread(links, halves(key)[1])
    mixed = mixed ^ (mixed >> uint32(15))
    words = _words(now.step_keys[0], mixed)
    times = _as_uniform(words)
    for step_key in now.step_keys[1:]:
        words, times = _step_back(_words(step_key, mixed), words, times, now.time)
    step = len(now.step_keys)
    while as_bits(times > now.time):
        words, times = _step_back(_words(_key(key, now.span, step), mixed), words, times, now.time)
        step += 1
    for span_key in now.span_keys:
        words, times = _span_back(_words(span_key, mixed), words, times)
    span = now.span - len(now.span_keys)
    while as_bits(times < _SPAN_START):
        span -= 1
        words, times = _span_back(_words(_key(key, span), mixed), words, times)
    return words


@stage
def _step_back(drawn: Lanes, words: Lanes, times: Lanes, now: float32) -> tuple[Lanes, Lanes]:
    """Where the renewal at hand is yet to come, take the one before it."""
    to_come = times > now
    return where(to_come, drawn, words), where(to_come, times * _as_uniform(drawn), times)


@stage
def _span_back(drawn: Lanes, words: Lanes, times: Lanes) -> tuple[Lanes, Lanes]:
    """Where the span at hand has no renewal so far, take the last of the span before."""
    empty = times < _SPAN_START
    return where(empty, drawn, words), where(empty, _as_uniform(drawn), times)


@stage
def _key(key: uint64, span: int, step: int = 0) -> uint64:
    return stream_key(key, RENEWAL, span * _MOST_STEPS + step)


@stage
def _words(step_key: uint64, mixed_links: Lanes) -> Lanes:
    """Multiply-add hashing, with new constants for each step: one link's words are independent."""
    factor, offset = halves(step_key)
    return mixed_links * (factor | uint32(1)) + offset


@stage
def _as_uniform(words: Lanes) -> Lanes:
    return convert(convert(words >> uint32(8), int32), float32) * float32(2.0**-24)

"""When each link last drew its fading anew: a Poisson process a link, kept without any state.

Time is cut into spans that hold one renewal on average. A span's renewals are laid back from its
end in exponential steps. A time t before that end is written exp(-t), so that a step is a product
with a uniform draw. A few draws find the last renewal, however long fading lasts.
"""

import math

from numpy import float32, int32, uint32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.simd import Lanes, as_bits, convert, where
from vr_envs.physics.randomness import RENEWAL, halves, spread, stream_key

_SPAN_START = float32(math.exp(-1))
_FIRST_SPAN, _MOST_STEPS = 1000, 64  # no link looks back so far, or renews so often in a span
# So many steps are taken without asking whether they are needed, since asking costs more.
_USUAL_STEPS, _USUAL_SPANS = 4, 5


@stage
def moment(renewals: float) -> tuple[int, float32]:
    """The span, which is never 0, and the time in it at which so many renewals are expected."""
    return _FIRST_SPAN + int(renewals), float32(math.exp(renewals - int(renewals) - 1))


@stage
def last_renewals(key: uint64, span: int, now: float32, links: Lanes) -> Lanes:
    """For each link, the random word that placed its last renewal."""
    mixed = spread(links, halves(key)[1])
    mixed = mixed ^ (mixed >> uint32(15))
    words = _words(key, span, 0, mixed)
    times = _as_uniform(words)
    for step in range(1, _USUAL_STEPS):
        words, times = _step_back(_words(key, span, step, mixed), words, times, now)
    step = _USUAL_STEPS
    while as_bits(times > now):
        words, times = _step_back(_words(key, span, step, mixed), words, times, now)
        step += 1
    for back in range(1, _USUAL_SPANS):
        words, times = _span_back(_words(key, span - back, 0, mixed), words, times)
    back = _USUAL_SPANS
    while as_bits(times < _SPAN_START):
        words, times = _span_back(_words(key, span - back, 0, mixed), words, times)
        back += 1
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
def _words(key: uint64, span: int, step: int, mixed_links: Lanes) -> Lanes:
    """Multiply-add hashing, with new constants for each step: one link's words are independent."""
    factor, offset = halves(stream_key(key, RENEWAL, span * _MOST_STEPS + step))
    return mixed_links * (factor | uint32(1)) + offset


@stage
def _as_uniform(words: Lanes) -> Lanes:
    return convert(convert(words >> uint32(8), int32), float32) * float32(2.0**-24)

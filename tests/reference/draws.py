"""The counter-based draws in plain Python integers, so that the references meet the same ones."""

import math
from statistics import NormalDist

from vr_envs.physics import randomness

WORD, LONG = 2**32, 2**64


def split_mix(value):
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % LONG
    value = (value ^ value >> 27) * 0x94D049BB133111EB % LONG
    return value ^ value >> 31


def stream_key(episode_key, purpose, time):
    start, count = int(episode_key) + split_mix(purpose // 16), int(time) * 16 + purpose % 16
    return split_mix((start + count * 0x9E3779B97F4A7C15) % LONG)


def uniform(episode_key, purpose, time, place):
    high, low = divmod(stream_key(episode_key, purpose, time), WORD)
    word = (int(place) * 0x9E3779B9 + low) % WORD
    word = (word ^ word >> 16) * 0x21F0AAAD % WORD
    word = ((word ^ word >> 15) + high) * 0x735A2D97 % WORD
    word = (word ^ word >> 15) * 0x846CA68B % WORD
    return ((word >> 9) + 0.5) / 2**23


def normal(*where):
    return NormalDist().inv_cdf(uniform(*where))


def below(limit, *where):
    return int(uniform(*where) * limit)


def fading(episode_key, slot, user, sbs, direction, block, coherence_slots=1.0):
    link = int(user) << 19 | int(sbs) << 9 | direction << 8 | int(block)
    offset = stream_key(episode_key, randomness.RENEWAL, 0)
    phase, whole = math.modf((slot + 1) / coherence_slots)
    renewed = (link * 0x9E3779B9 + offset) % WORD < int(phase * WORD)
    return -math.log(uniform(episode_key, randomness.FADING, int(whole) + renewed, link))

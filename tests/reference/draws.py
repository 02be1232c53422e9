"""The counter-based draws in plain Python integers, so that the references meet the same ones."""

import math
from itertools import count
from statistics import NormalDist

from scipy.stats import ncx2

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
    return hashed(stream_key(episode_key, purpose, time), place)


def hashed(key, place):
    high, low = divmod(key, WORD)
    word = (int(place) * 0x9E3779B9 + low) % WORD
    word = (word ^ word >> 16) * 0x21F0AAAD % WORD
    word = ((word ^ word >> 15) + high) * 0x735A2D97 % WORD
    word = (word ^ word >> 15) * 0x846CA68B % WORD
    return ((word >> 9) + 0.5) / 2**23


def normal(*where):
    return NormalDist().inv_cdf(uniform(*where))


def below(limit, *where):
    return int(uniform(*where) * limit)


def link_number(user, sbs, direction, block):
    return int(user) << 19 | int(sbs) << 9 | direction << 8 | int(block)


def last_renewal(key, time, link):
    """The word that placed the link's last renewal, in a Poisson process of rate 1."""
    mixed = (link * 0x9E3779B9 + key // WORD) % WORD
    mixed ^= mixed >> 15
    for span in count(int(time), -1):
        moment = span + 1
        for step in count():
            step_key = stream_key(key, randomness.RENEWAL, (1000 + span) * 64 + step)
            word = (mixed * (step_key | 1) + step_key // WORD) % WORD
            moment += math.log((word + 0.5) / WORD)
            if moment < span:
                break
            if moment <= time:
                return word


def fading(episode_key, slot, link, config, serving):
    """A link's power over its mean gain, as a signal or as interference."""
    key, offset = stream_key(episode_key, randomness.FADING, slot + 1), 0
    coherence_slots = getattr(config, "coherence_time_s", 0) * config.frame_rate_hz
    if coherence_slots > 1:
        key = stream_key(episode_key, randomness.RENEWAL, 0)
        offset = last_renewal(key, -(slot + 1) * math.log(1 - 1 / coherence_slots), link)
    k, antennas = config.rician_k, config.sbs_antennas
    if not serving or (k, antennas) == (0, 1):
        return -math.log(hashed(key + offset * WORD, link))
    draw = hashed(stream_key(key, randomness.BEAMS, 0) + offset * WORD, link)
    return ncx2.isf(draw, 2 * antennas, 2 * antennas * k) / (2 * (k + 1))

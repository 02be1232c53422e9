"""Counter-based randomness: a draw is a function of the episode's key, its purpose and its place.

So every policy meets the same channels and requests, whatever it does and however it is batched.
"""

import hashlib
from typing import Any

import numpy as np
from numpy import float32, int32, uint32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import Floats, normal_quantile
from vr_envs.jit.simd import WIDE, WIDTH, convert, counting, load_wide, store

(
    FADING,
    RENEWAL,
    REQUESTS,
    HEADS,
    FRAME_SIZES,
    SHADOWING,
    RANDOM_CACHE,
    RANDOM_FORMAT,
    WALKING,
    SWITCHING,
    DRIFT,
    FLASH_CROWDS,
    BEAMS,
    REPORT_ERRORS,
) = range(14)

_GOLDEN_64 = uint64(0x9E3779B97F4A7C15)
_GOLDEN_32 = uint32(0x9E3779B9)


@stage
def _split_mix(value: uint64) -> uint64:
    value = (value ^ (value >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> uint64(27))) * uint64(0x94D049BB133111EB)
    return value ^ (value >> uint64(31))


@stage
def stream_key(episode_key: uint64, purpose: int, time: int) -> uint64:
    """The key of all draws for one purpose at one time.

    Sixteen purposes share a counter. Each further sixteen have their own, which starts far away.
    """
    start = episode_key + _split_mix(uint64(purpose) >> uint64(4))
    count = uint64(time) * uint64(16) + (uint64(purpose) & uint64(15))
    return _split_mix(start + count * _GOLDEN_64)


@stage
def halves(key: uint64) -> tuple[uint32, uint32]:
    return uint32(key), uint32(key >> uint64(32))


@stage
def spread(place: Any, offset: Any) -> Any:
    """A Weyl sequence: consecutive places land evenly over all 32-bit words."""
    return convert(convert(place, uint32) * _GOLDEN_32 + offset, uint32)


@stage
def uniform_from_halves(low: Any, high: Any, place: Any) -> Floats:
    """Three multiply-xorshift rounds in 32 bits."""
    word = spread(place, low)
    word = convert((word ^ (word >> uint32(16))) * uint32(0x21F0AAAD), uint32)
    word = convert(((word ^ (word >> uint32(15))) + high) * uint32(0x735A2D97), uint32)
    word = convert((word ^ (word >> uint32(15))) * uint32(0x846CA68B), uint32)
    return convert(convert(word >> uint32(9), int32), float32) * float32(2.0**-23) + float32(
        2.0**-24
    )


@stage
def uniform(key: uint64, place: Any) -> Floats:
    """A uniform draw, strictly between 0 and 1, for a place or for lanes of places."""
    low, high = halves(key)
    return uniform_from_halves(low, high, place)


@stage
def below(limit: int, key: uint64, place: int) -> int:
    """A whole number from 0 to limit - 1."""
    return int(np.float64(uniform(key, place)) * limit)


@stage
def draw_normals(key: uint64, normals: np.ndarray) -> None:
    """A standard normal draw for each place. The processor overlaps short loops' passes better."""
    count = len(normals)
    for start in range(0, count, WIDTH):
        store(normals, start, count, uniform(key, counting(start)))
    for start in range(0, count, WIDE):
        store(normals, start, count, normal_quantile(load_wide(normals, start, count)))


@kernel
def _fill(keys: np.ndarray, times: np.ndarray, purpose: int, normal: bool, out: np.ndarray) -> None:
    for row in range(len(keys)):
        key = stream_key(keys[row], purpose, times[row])
        for place in range(out.shape[1]):
            draw = uniform(key, place)
            out[row, place] = normal_quantile(draw) if normal else draw


def batch_draws(
    keys: np.ndarray, times: np.ndarray, purpose: int, count: int, normal: bool = False
) -> np.ndarray:
    """Uniform or standard normal draws for places 0 to count - 1, a row for each key."""
    out = np.empty((len(keys), count), float32)
    _fill(keys, times, purpose, normal, out)
    return out


def even_uniforms(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """A Latin hypercube: along the last axis, evenly spaced chances in a random order."""
    chances = (np.arange(shape[-1], dtype=float32) + 0.5) / shape[-1]
    return random.permuted(np.broadcast_to(chances, shape), axis=-1)


class EpisodeStreams:
    """NumPy generators for drawing deployments, each a function of (seed, episode, purpose)."""

    def __init__(self) -> None:
        self._generator = np.random.Generator(np.random.PCG64(0))

    @staticmethod
    def episode_key(seed: int, episode: int) -> int:
        return _digest(f"{seed} {episode}") % 2**64

    def generator(self, episode_key: int, purpose: str) -> np.random.Generator:
        """Valid until the next call: setting a state costs a tenth of seeding a new generator."""
        self._generator.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": _digest(f"{episode_key} {purpose}"), "inc": int(_GOLDEN_64)},
            "has_uint32": 0,
            "uinteger": 0,
        }
        return self._generator


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=16).digest())

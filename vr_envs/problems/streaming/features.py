"""What an SBS observes, and in which units."""

from collections import namedtuple
from collections.abc import Iterator
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import Floats, bits_per_hertz
from vr_envs.network.observation_layout import BOUND, CANDIDATE, Declared, Feature
from vr_envs.problems.streaming.config import StreamingConfig

USERS_PER_UNIT = 8192  # a power of 2, so that a user's number is held exactly
DOUBLINGS_PER_UNIT = 5
DPS_PER_UNIT = 60
TREND_MEMORY_S = 10.0

_OF_A_USER = {
    "user": "The user's number over 8,192, which follows it through a handover",
    "sinr_trend": "sinr less its running mean over the last 10 s",
    "full_rate": "Rate with all the airtime and every SBS at full power",
    "rate": "Rate with all the airtime under the last slot's powers",
    "airtime": "The user's share of the last slot",
    "throughput": "Rate of the last finished download, over the whole slots spent on it",
    "finished": "1 if a panorama finished in the last slot, -1 if a patch did",
    "buffer": "Unplayed video, over buffer_s",
    "until_next": "The share of the present segment that is still to be played",
    "can_panorama": "1 if a panorama is unfinished, or the buffer has room for a new one",
    "can_patch": "1 unless the next segment's patch is finished",
    "panorama_left": "Bits to come of the unfinished panorama, in top segments",
    "panorama_level": "Level of the unfinished panorama",
    "playing_level": "Level of the present segment's panorama; -1 in a stall",
    "next_level": "Level of the next segment's panorama; -1 if it has not arrived",
    "last_level": "Level of the last panorama that arrived",
    "buffer_level": "Mean level of the unplayed panoramas",
    "patch_left": "Bits to come of the next segment's patch, in top segments",
    "patch_level": "Level of that patch",
    "patch_width": "Its width over 360°; 0 if none has begun",
    "quality": "Mean quality that the present segment will have if the head now rests",
    "last_quality": "Mean quality of the last finished segment",
    "head_speed": "The head's speed over the last 0.5 s, in 60°/s",
    "head_motion": "That speed's mean over the last 5 s",
}
_OF_SIZES = {
    "patch_sizes": "The next segment's size, over its level's rate × segment_s",
    "sizes": "The same for the first five segments that have not arrived",
}
_OF_POWER: list[Declared] = [
    (
        "relief",
        ("power",),
        "Slots that other cells would save if this SBS were 10 dB lower, 20 dB lower, silent",
    ),
    ("harm", (), "That saving's slope at full power, for the users who worked in the last slot"),
    ("power", (), "Its own last power level, over 2"),
]
_NAMES = ["snr", "sinr", *_OF_A_USER, *_OF_SIZES, *(name for name, _, _ in _OF_POWER)]
Offsets: Any = cast(Any, namedtuple)("Offsets", _NAMES)


def declared(config: StreamingConfig) -> Iterator[Declared]:
    """Real sizes are not in proportion to their levels' rates, so they have an axis of levels."""
    for name, description in _OF_A_USER.items():
        yield name, CANDIDATE, description
    levels: tuple[str, ...] = () if config.segment_sizes is None else ("level",)
    yield "patch_sizes", ("candidate", *levels), _OF_SIZES["patch_sizes"]
    yield "sizes", ("candidate", "segment", *levels), _OF_SIZES["sizes"]
    if config.has_radio:
        yield from _OF_POWER


def offsets(features: dict[str, Feature]) -> Offsets:
    """Where each starts: unsigned, which spares every write a test for a negative index."""
    return Offsets(*(np.uintp(features[n].slice.start if n in features else 0) for n in _NAMES))


class Units(NamedTuple):
    """What quantities are multiplied by in an observation."""

    per_lowest_bps: float32
    per_top_segment_bits: float32
    per_level: float32
    per_utility: float32
    per_buffer_slots: float32
    per_segment_slots: float32
    per_nominal_bits: np.ndarray  # for each level whose size is observed

    @classmethod
    def of(cls, config: StreamingConfig) -> Self:
        nominal_bits = np.array(config.nominal_bits, float32)
        wholes = (
            config.level_bps[0],
            nominal_bits[-1],
            max(len(nominal_bits) - 1, 1),
            np.abs(config.utilities).max() or 1,
            config.buffer_s / config.slot_s,
            config.segment_slots,
        )
        observed = nominal_bits[:1] if config.segment_sizes is None else nominal_bits
        return cls._make([*(float32(1 / whole) for whole in wholes), 1 / observed])


@stage
def in_rate_units(units: Units, rate_bps: Floats) -> Floats:
    """log₂(1 + rate / the lowest level's) / 5, which holds any link within the bounds."""
    doublings = bits_per_hertz(rate_bps * units.per_lowest_bps)
    return min(doublings * float32(1 / DOUBLINGS_PER_UNIT), float32(BOUND))


@stage
def from_rate_units(observed: Any, lowest_bps: float) -> Any:
    """An observed rate, or an array of them, in bit/s."""
    return lowest_bps * (2.0 ** (observed * DOUBLINGS_PER_UNIT) - 1)

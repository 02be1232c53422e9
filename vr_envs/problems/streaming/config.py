"""The settings of VRStreaming-v0."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from vr_envs.config import Function
from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.network.walking_config import WalkingConfig
from vr_envs.problems.streaming import menus
from vr_envs.settings import Unused, file_setting, setting, with_defaults
from vr_envs.traces import HeadTraces
from vr_envs.traces.setting_types import SegmentSizesSetting, ThroughputTracesSetting

VIEWPORT_DEG = 120  # across and upwards; a patch is as high
MAX_SEGMENT_SLOTS, MAX_BUFFER_SEGMENTS, MAX_SIZED_SEGMENTS = 1000, 1000, 2**16
MAX_SIZE_MISMATCH = 3  # between a level's mean real size and its rate × segment_s
_RADIO = (
    "area_radius_m sbs_layout user_layout sbs_positions user_positions path_loss carrier_hz "
    "mean_gains sbs_power_dbm noise_dbm bandwidth_hz sbs_antennas "
    "path_loss_exponent min_distance_m shadowing_db "
    "walking_speed_mps walking_spread walking_memory_s user_tracks"
)


@with_defaults(
    num_sbs=7,
    num_users=35,
    area_radius_m=278.0,
    sbs_layout="hexagonal",
    path_loss="urban-micro",
    sbs_power_dbm=33.0,
    noise_dbm=-89.0,
    walking_speed_mps=1.4,
    slots_per_period=1200,
)
class StreamingConfig(WalkingConfig):
    """Stream 360° video to walking users' buffers, as panoramas ahead of time and patches late."""

    problem = "vr_envs.problems.streaming.problem:StreamingProblem"

    bandwidth_hz: float = setting(40e6, "The band that every SBS uses", "Hz", ge=1e3, le=1e11)
    sbs_antennas: int = setting(1, "Multiplies the gain of the serving link", ge=1, le=1024)
    throughput_traces: ThroughputTracesSetting = file_setting(
        "File or folder of recorded throughput, in place of the radio"
    )

    slot_s: float = setting(0.1, "Length of a slot", "s", ge=0.01, le=10)
    segment_s: float = setting(
        1.0, "Length of a segment: a whole number of slots", "s", gt=0, le=60
    )
    buffer_s: float = setting(10.0, "Most unplayed video that a user holds", "s", gt=0)
    level_bps: Annotated[Any, BeforeValidator(menus.ladder)] = setting(
        (3.125e6, 6.25e6, 12.5e6, 25e6, 50e6, 100e6), "Each level's rate for the sphere", "bit/s"
    )
    level_utilities: Annotated[Any, BeforeValidator(menus.utilities)] = setting(
        None, "Each level's quality, in place of log₂(its rate / the lowest)"
    )
    segment_size_spread: float = setting(0.2, "Deviation of a segment's log size", ge=0, le=1)
    segment_sizes: SegmentSizesSetting = file_setting(
        "File or folder of a real video's segment sizes, in place of drawn ones"
    )
    patch_widths_deg: Annotated[Any, BeforeValidator(menus.patch_widths)] = setting(
        (120, 150, 180, 240), "Widths on offer; an empty list leaves panoramas only", "°"
    )
    head_traces: Annotated[Any, validators.recordings(HeadTraces, "load_traces")] = file_setting(
        "File or folder of head traces to replay, in place of synthetic motion"
    )
    viewport_predictor: Function = setting(None, "A function that says where to centre a patch")
    stagger: bool = setting(True, "Start users at random moments of their videos and traces")
    stall_penalty: float = setting(5.0, "Quality lost in a second of stall", ge=0, le=1e6)
    switch_penalty: float = setting(1.0, "Weight of a change of quality", ge=0, le=1e6)

    @property
    def slots_per_second(self) -> float:
        return 1 / self.slot_s

    @property
    def has_radio(self) -> bool:
        return self.throughput_traces is None

    @property
    def walking(self) -> bool:
        return self.has_radio and super().walking

    @property
    def links_follow(self) -> bool:
        """Whether shadowing and sight change as users walk."""
        return self.moving and self.path_loss == "urban-micro"

    @property
    def gains_without_places(self) -> bool:
        return super().gains_without_places or not self.has_radio

    @property
    def segment_slots(self) -> int:
        return round(self.segment_s / self.slot_s)

    @property
    def buffer_slots(self) -> int:
        return math.floor(round(self.buffer_s / self.slot_s, 6))

    @property
    def buffer_segments(self) -> int:
        """The most segments that a buffer can hold a part of."""
        return max(-(-self.buffer_slots // self.segment_slots), 2)

    @property
    def nominal_bits(self) -> np.ndarray:
        """A segment's size at each level, before it varies."""
        return np.multiply(self.level_bps, self.segment_s)

    @property
    def utilities(self) -> np.ndarray:
        if self.level_utilities is None:
            return np.log2(np.divide(self.level_bps, self.level_bps[0]))
        return np.array(self.level_utilities)

    @property
    def patch_shares(self) -> np.ndarray:
        """Of the sphere's tiles, for each width."""
        return np.divide(self.patch_widths_deg, 360) * (VIEWPORT_DEG / 180)

    def _unused(self) -> Iterator[Unused]:
        yield not self.has_radio, "with throughput_traces", _RADIO
        yield from super()._unused()
        yield self.segment_sizes is not None, "with segment_sizes", "segment_size_spread"
        yield not self.patch_widths_deg, "without patches", "head_traces viewport_predictor"

    def _products(self) -> dict[str, int]:
        pairs = self.num_sbs**2 * self.max_candidates * self.has_radio
        return super()._products() | {"num_sbs² × max_candidates": pairs}

    @model_validator(mode="after")
    def _check_streaming(self) -> Self:
        places = self.num_sbs * self.max_candidates
        if self.num_users > places:
            raise InputError(
                f"num_users={self.num_users} is more than the {places} places "
                "that num_sbs × max_candidates gives"
            )
        if self.segment_sizes is not None:
            self._fit_sizes()
        self._check_video()
        return self

    def _fit_sizes(self) -> None:
        """Real sizes set the segment's length and the ladder where those are left out."""
        sizes, given = self.segment_sizes, self.model_fields_set
        if len(sizes.bits) > MAX_SIZED_SEGMENTS or sizes.bits.shape[1] > menus.MAX_CHOICES:
            raise InputError(
                f"segment_sizes is limited to {MAX_SIZED_SEGMENTS:,} segments "
                f"and {menus.MAX_CHOICES} levels"
            )
        if sizes.segment_s is not None:
            if "segment_s" in given and not math.isclose(self.segment_s, sizes.segment_s):
                raise InputError(
                    f"segment_sizes is for segment_s={sizes.segment_s:g}, not {self.segment_s:g}"
                )
            self.__dict__["segment_s"] = sizes.segment_s
        mean_bps = sizes.bits.mean(axis=0) / self.segment_s
        if "level_bps" not in given:
            self.__dict__["level_bps"] = menus.ladder(sizes.level_bps or mean_bps)
        if len(self.level_bps) != len(mean_bps):
            raise InputError(
                f"segment_sizes has {len(mean_bps)} levels, but level_bps has {len(self.level_bps)}"
            )
        for mean, rate in zip(mean_bps, self.level_bps, strict=True):
            if max(mean / rate, rate / mean) > MAX_SIZE_MISMATCH:
                raise InputError(
                    f"segment_sizes averages {mean:.3g} bit/s at segment_s={self.segment_s:g}, "
                    f"where level_bps has {rate:.3g}: check both"
                )

    def _check_video(self) -> None:
        slots = self.segment_s / self.slot_s
        if not math.isclose(slots, round(slots)) or slots > MAX_SEGMENT_SLOTS:
            raise InputError(
                f"segment_s={self.segment_s:g} should be a whole number of slots of "
                f"slot_s={self.slot_s:g}, and at most {MAX_SEGMENT_SLOTS:,}"
            )
        fewest = 2 if self.stagger else 1
        if not fewest <= round(self.buffer_s / self.segment_s, 6) <= MAX_BUFFER_SEGMENTS:
            raise InputError(
                f"buffer_s={self.buffer_s:g} should hold from {fewest} to {MAX_BUFFER_SEGMENTS:,} "
                f"segments of segment_s={self.segment_s:g}"
            )
        if len(self.utilities) != len(self.level_bps):
            raise InputError(
                f"level_utilities has {len(self.utilities)} values for {len(self.level_bps)} levels"
            )

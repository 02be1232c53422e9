"""The settings of VRCorrelation-v0 and VRCorrelationMobile-v0."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import model_validator

from vr_envs.inputs import validators
from vr_envs.network.walking_config import WalkingConfig
from vr_envs.physics.propagation import from_db
from vr_envs.problems.frames.config import FrameConfig
from vr_envs.settings import Unused, file_setting, setting, with_defaults
from vr_envs.traces import HeadTraces

WALKING_PACE_MPS = 1.4
MAX_COHERENCE_S = 1e4


class CorrelationConfig(FrameConfig, WalkingConfig):
    """Give resource blocks to VR users whose viewports and tracking data are correlated."""

    version = 2
    problem = "vr_envs.problems.correlation.problem:CorrelationProblem"

    num_contents: int = setting(10, "Videos and games on offer", ge=1, le=10_000)
    visible_bps: float = setting(
        12e6,
        "Video rate of one viewport; unless given, it follows its area",
        "bit/s",
        ge=1,
        le=1e12,
    )
    num_downlink_blocks: int = setting(5, "Downlink resource blocks of an SBS", ge=1, le=256)
    num_uplink_blocks: int = setting(5, "Uplink resource blocks of an SBS", ge=1, le=256)
    block_bandwidth_hz: float = setting(1.8e6, "Bandwidth of a block", "Hz", ge=1, le=1e11)
    backhaul_bps: float = setting(10e9, "Backhaul, split over all users", "bit/s", ge=1, le=1e15)
    data_correlation: bool = setting(True, "Use viewport overlap and tracking correlation")
    tracking_bits: float = setting(50e3, "A user's tracking data a frame", "bit", ge=1, le=1e12)
    correlation_distance_m: float = setting(100.0, "Unit of distance in ρ", "m", gt=0)
    correlation_exponent: float = setting(2.0, "α in ρ = exp(-d^α / κ)", gt=0, le=10)
    correlation_scale: float = setting(5.0, "κ in ρ = exp(-d^α / κ)", gt=0)
    viewport_width_deg: int = setting(120, "In steps of 15", "°", ge=15, le=360, multiple_of=15)
    viewport_height_deg: int = setting(120, "In steps of 15", "°", ge=15, le=180, multiple_of=15)
    head_traces: Annotated[Any, validators.recordings(HeadTraces, "load_traces")] = file_setting(
        "File or folder of head traces to replay, in place of synthetic motion"
    )
    frame_size_spread: float = setting(
        0.0, "Deviation of a frame's size over its mean; Gaussian, cut at ±50%", ge=0, le=1
    )

    observe_velocity: bool = setting(False, "Keep the features of walking users when nobody walks")
    coherence_time_s: float = setting(
        0.0,
        "Mean life of fading, with channel reports; 0 is off. Unless given, it follows speed",
        "s",
        ge=0,
        le=MAX_COHERENCE_S,
    )
    report_error_db: float = setting(0.0, "Deviation of a report's error", "dB", ge=0, le=30)
    handover_s: float = setting(0.0, "Service lost to a handover; 0 is off", "s", ge=0, le=1e4)
    power_step_db: float = setting(0.0, "Step between power levels; 0 is off", "dB", ge=0, le=30)
    num_power_levels: int = setting(4, "Power levels, from full to silent", ge=2, le=8)
    content_dwell_s: float = setting(0.0, "Mean stay with a content; 0 is off", "s", ge=0)

    @property
    def moving(self) -> bool:
        return self.walking or bool(self.content_dwell_s)

    @property
    def static(self) -> bool:
        return not (self.moving or self.coherence_time_s or self.handover_s)

    @property
    def coherence_slots(self) -> float:
        return max(1.0, self.coherence_time_s * self.frame_rate_hz)

    @property
    def handover_slots(self) -> int:
        return math.ceil(round(self.handover_s * self.frame_rate_hz, 6))

    @property
    def power_levels(self) -> list[float]:
        """The shares of full power that a downlink block may have, full first."""
        if not self.power_step_db:
            return [1.0]
        steps = range(self.num_power_levels - 1)
        return [*(from_db(-step * self.power_step_db) for step in steps), 0.0]

    def _counts(self) -> Iterator[tuple[str, str, int]]:
        yield from super()._counts()
        yield from self._rows("num_contents", "request_model", axis=1)

    def _followers(self) -> Iterator[tuple[str, float]]:
        area = self._over_default("viewport_width_deg") * self._over_default("viewport_height_deg")
        yield "visible_bps", self.visible_bps * area
        yield from super()._followers()
        if self.coherence_time_s and "coherence_time_s" not in self.model_fields_set:
            doppler = self.typical_speed_mps() / WALKING_PACE_MPS * self._over_default("carrier_hz")
            time_s = self.coherence_time_s / doppler if doppler else math.inf
            yield "coherence_time_s", min(time_s, MAX_COHERENCE_S)

    def _unused(self) -> Iterator[Unused]:
        yield from super()._unused()
        yield not self.power_step_db, "while power_step_db is 0", "num_power_levels"
        yield not self.coherence_time_s, "while coherence_time_s is 0", "report_error_db"

    def _products(self) -> dict[str, int]:
        blocks = self.num_downlink_blocks + self.num_uplink_blocks
        return super()._products() | {"num_sbs² × blocks": self.num_sbs**2 * blocks}

    @model_validator(mode="after")
    def _check_dwelling(self) -> Self:
        self._refuse_within_refresh("content_dwell_s")
        return self


@with_defaults(
    walking_speed_mps=WALKING_PACE_MPS,
    coherence_time_s=0.045,
    handover_s=0.05,
    power_step_db=10.0,
    content_dwell_s=30.0,
    slots_per_period=10_800,
)
class MobileCorrelationConfig(CorrelationConfig):
    """VRCorrelation with walking users, channel reports, handovers and power control."""

"""The settings of UAVCaching-v0 and UAVCachingDynamic-v0."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.problems.frames.config import FrameConfig
from vr_envs.settings import Unused, file_setting, setting, with_defaults

_BANDWIDTH: dict[str, Any] = {"unit": "Hz", "ge": 1, "le": 1e12}
_RATE: dict[str, Any] = {"unit": "bit/s", "ge": 1, "le": 1e15}


@with_defaults(num_users=20, visible_bps=12.5e6)
class CachingConfig(FrameConfig):
    """Choose users, and cache the 360° video that UAVs feed to the SBSs."""

    version = 2
    problem = "vr_envs.problems.caching.problem:CachingProblem"

    num_uavs: int = setting(5, "UAVs that film the contents", ge=1, le=1000)
    contents_per_uav: int = setting(3, "Contents that each UAV offers", ge=1, le=1000)
    uav_height_m: float = setting(100.0, "Height of the UAVs", "m", ge=1, le=1e5)
    uav_positions: Annotated[Any, validators.positions("x", "y", "height")] = file_setting(
        "Fixed (x, y, height) rows, or a CSV file", "m"
    )
    cache_bits: float = setting(300e6, "Size of an SBS's cache", "bit", ge=0, le=1e15)
    segment_s: float = setting(1.0, "Video that one cached item holds", "s", ge=1e-3, le=1e4)
    action_mode: Literal["cache", "format"] = setting(
        "cache", "What an action picks for each content: its cache entry, or its feed format"
    )
    random_cache: bool = setting(False, "Ablation: fill the caches at random every slot")
    random_format: bool = setting(False, "Ablation: pick feed formats at random every slot")

    downlink_bandwidth_hz: float = setting(16e6, "From an SBS to its users", **_BANDWIDTH)
    uplink_bandwidth_hz: float = setting(4e6, "From its users to an SBS", **_BANDWIDTH)
    feed_bandwidth_hz: float = setting(2e9, "From a UAV to an SBS", **_BANDWIDTH)
    relay_bandwidth_hz: float = setting(500e6, "From an SBS to a UAV, for tracking", **_BANDWIDTH)
    tracking_bps: float = setting(50e3, "A user's tracking data", **_RATE)
    uav_processing_bps: float = setting(1e9, "A UAV's viewport extraction for an SBS", **_RATE)
    sbs_processing_bps: float = setting(2e9, "An SBS's viewport extraction", **_RATE)

    uav_power_dbm: float = setting(20.0, "UAV power on a feed", "dBm", ge=-50, le=80)
    feed_carrier_hz: float = setting(38e9, "Carrier of the feed", "Hz", ge=1e6, le=1e12)
    feed_reference_m: float = setting(5.0, "d₀ of the feed's free-space loss", "m", gt=0, le=1e3)
    feed_los_exponent: float = setting(2.0, "Feed's slope with line of sight", ge=1, le=8)
    feed_nlos_exponent: float = setting(2.4, "Feed's slope without it", ge=1, le=8)
    feed_los_shadowing_db: float = setting(5.3, "Deviation with line of sight", "dB", ge=0, le=30)
    feed_nlos_shadowing_db: float = setting(5.27, "Deviation without it", "dB", ge=0, le=30)
    sight_offset: float = setting(11.9, "X of the line-of-sight probability", ge=0, le=90)
    sight_slope: float = setting(0.13, "Y of the line-of-sight probability", "1/°", ge=0, le=5)
    relay_exponent: float = setting(2.0, "Slope of the tracking link to a UAV", ge=1, le=8)
    relay_nlos_loss_db: float = setting(20.0, "Its extra loss out of sight", "dB", ge=0, le=100)

    cache_fill_s: float = setting(
        0.0,
        "Feed time a slot for filling caches; 0 is instant. Unless given, it follows frame rate",
        "s",
        ge=0,
    )
    popularity_drift_s: float = setting(0.0, "Correlation time of popularity; 0 is off", "s", ge=0)
    popularity_spread: float = setting(1.0, "Deviation of the drift in log-odds", ge=0, le=5)
    flash_crowd_interval_s: float = setting(0.0, "Mean time between crowds; 0 is off", "s", ge=0)
    flash_crowd_boost: float = setting(20.0, "A new crowd's factor on the odds", ge=1, le=1e4)
    flash_crowd_decay_s: float = setting(15.0, "Time in which a crowd falls to 1/e", "s", gt=0)
    request_memory_s: float = setting(5.0, "Memory of the observed request shares", "s", gt=0)
    uav_speed_mps: float = setting(
        0.0, "UAVs' speed on their circles; 0 is off", "m/s", ge=0, le=300
    )
    uav_orbit_m: float = setting(200.0, "Radius of those circles", "m", ge=1, le=1e6)
    feed_forecast_s: float = setting(5.0, "How far ahead feeds are observed", "s", ge=0, le=1e4)

    @property
    def num_contents(self) -> int:
        return self.num_uavs * self.contents_per_uav

    @property
    def drifting(self) -> bool:
        """Whether popularity changes within a period, and so is seen only through requests."""
        return bool(self.popularity_drift_s or self.flash_crowd_interval_s)

    @property
    def moving(self) -> bool:
        return self.drifting or bool(self.uav_speed_mps)

    @property
    def static(self) -> bool:
        return not (self.moving or self.cache_fill_s)

    @classmethod
    def checked(cls, values: Mapping[str, Any], kind: str = "setting") -> Self:
        for name in values.keys() & {"user_tracks", "walking_speed_mps"}:
            raise InputError(
                f"{kind} {name}: in the caching environments users stand still, "
                "at user_positions or by user_layout"
            )
        return super().checked(values, kind)

    def _counts(self) -> Iterator[tuple[str, str, int]]:
        yield from super()._counts()
        yield from self._rows("num_uavs", "uav_positions")

    def _followers(self) -> Iterator[tuple[str, float]]:
        yield from super()._followers()
        yield "cache_fill_s", self.cache_fill_s / self._over_default("frame_rate_hz")

    def _unused(self) -> Iterator[Unused]:
        yield from super()._unused()
        yield self.uav_positions is not None, "with uav_positions", "uav_height_m"
        placed = None not in (self.sbs_positions, self.user_positions, self.uav_positions)
        yield placed, "with all positions fixed", "area_radius_m"
        no_room = self.cache_bits < self.visible_bps * self.segment_s
        yield no_room, "where cache_bits holds no item", "random_cache"
        yield not self.cache_bits, "while cache_bits is 0", "segment_s"
        hidden = "sight_slope feed_nlos_exponent feed_nlos_shadowing_db relay_nlos_loss_db"
        yield not self.sight_offset, "while sight_offset is 0, which keeps UAVs in sight", hidden
        yield not self.popularity_drift_s, "while popularity_drift_s is 0", "popularity_spread"
        crowds = "flash_crowd_boost flash_crowd_decay_s"
        yield not self.flash_crowd_interval_s, "while flash_crowd_interval_s is 0", crowds
        yield not self.drifting, "while popularity stands still", "request_memory_s"
        yield not self.uav_speed_mps, "while uav_speed_mps is 0", "uav_orbit_m feed_forecast_s"

    def _products(self) -> dict[str, int]:
        products = super()._products()
        if self.action_mode == "format":
            name = "in format mode, num_sbs × num_uavs × max_candidates³"
            products[name] = self.num_sbs * self.num_uavs * self.max_candidates**3
        return products

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        if self.cache_fill_s * self.frame_rate_hz > 1 + 1e-9:
            raise InputError(f"cache_fill_s is longer than a slot, {1 / self.frame_rate_hz:.4g} s")
        if self.cache_fill_s and self.random_cache:
            raise InputError("random_cache draws a new cache every slot: set cache_fill_s=0")
        if self.flash_crowd_interval_s:
            self._refuse_within_refresh("flash_crowd_decay_s")
        if self.drifting:
            self._refuse_within_refresh("request_memory_s", least_share=0.25)
        return self


@with_defaults(
    cache_fill_s=0.004,
    popularity_drift_s=60.0,
    flash_crowd_interval_s=30.0,
    uav_speed_mps=15.0,
    slots_per_period=10_800,
)
class DynamicCachingConfig(CachingConfig):
    """UAVCaching with a lasting cache, drifting popularity and flying UAVs."""

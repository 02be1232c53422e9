"""The settings of requests, frames and deadlines."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from vr_envs.config import NetworkConfig
from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.physics.propagation import from_db
from vr_envs.settings import Unused, setting

LINK_LIMIT_SLOTS = 1.2  # the overlap of frames that the papers' 20 ms allows at 60 Hz


class FrameConfig(NetworkConfig):
    """Each slot carries one frame of the content that each served user requests."""

    if TYPE_CHECKING:

        @property
        def num_contents(self) -> int: ...

    coverage_radius_m: float = setting(500.0, "Farthest that a candidate may be", "m", gt=0)
    user_power_dbm: float = setting(20.0, "User power on a link", "dBm", ge=-50, le=80)
    rician_k: float = setting(
        0.0, "Direct over scattered power on a serving link, as a ratio", ge=0, le=1000
    )
    sbs_antennas: int = setting(1, "Antennas that beam to each served user", ge=1, le=1024)

    request_model: Annotated[Any, BeforeValidator(validators.requests)] = setting(
        "zipf", "zipf, a function, or (users, contents) probabilities"
    )
    zipf_exponent: float = setting(1.0, "Skew of popularity", ge=0, le=10)
    taste_concentration: float = setting(5.0, "How alike users' tastes are", ge=0.01, le=1e6)
    visible_bps: float = setting(12e6, "Video rate of one viewport", "bit/s", ge=1, le=1e12)
    panorama_bps: float = setting(
        50e6, "Video rate in 360°; unless given, at least visible_bps", "bit/s", ge=1, le=1e12
    )
    frame_rate_hz: float = setting(60.0, "Frames, and so slots, a second", "Hz", ge=0.01, le=1e4)
    deadline_s: float = setting(0.02, "Most that a frame's delays may sum to", "s", ge=1e-6, le=1e3)

    catalogue_candidates: int = setting(5, "Candidates that the catalogue combines", ge=1, le=10)
    reward: Annotated[Any, validators.name_or_function(["own", "team", "fair"])] = setting(
        "own", "own, team, fair, or a function"
    )
    fairness_memory_s: float = setting(2.0, "Memory of the fair reward's success rates", "s", gt=0)

    @property
    def slots_per_second(self) -> float:
        return self.frame_rate_hz

    @property
    def user_snr(self) -> float:
        return from_db(self.user_power_dbm - self.noise_dbm)

    @property
    def link_limit_s(self) -> float:
        """The longest that a frame on time takes on its downlink, and on its uplink."""
        return min(self.deadline_s, LINK_LIMIT_SLOTS / self.frame_rate_hz)

    @property
    def rayleigh(self) -> bool:
        """Whether serving links fade as interfering ones do."""
        return self.rician_k == 0 and self.sbs_antennas == 1

    def _counts(self) -> Iterator[tuple[str, str, int]]:
        yield from super()._counts()
        yield from self._rows("num_users", "request_model")

    def _followers(self) -> Iterator[tuple[str, float]]:
        yield from super()._followers()
        yield "panorama_bps", max(self.panorama_bps, self.visible_bps)

    def _unused(self) -> Iterator[Unused]:
        yield from super()._unused()
        yield self.gains_without_places, "with mean_gains but no positions", "coverage_radius_m"
        zipf = "zipf_exponent taste_concentration"
        yield self.request_model != "zipf", "unless request_model is zipf", zipf
        yield self.num_contents == 1, "with one content", zipf
        spare = self.catalogue_candidates > self.max_candidates
        yield spare, f"above max_candidates={self.max_candidates}", "catalogue_candidates"
        yield self.reward != "fair", "unless reward is fair", "fairness_memory_s"

    def _products(self) -> dict[str, int]:
        return {
            "num_users × contents": self.num_users * self.num_contents,
            "num_sbs × max_candidates × contents": (
                self.num_sbs * self.max_candidates * self.num_contents
            ),
        }

    @model_validator(mode="after")
    def _check_contents(self) -> Self:
        model = self.request_model
        if isinstance(model, tuple) and len(model[0]) != self.num_contents:
            raise InputError(f"request_model should have {self.num_contents} contents in a row")
        if self.panorama_bps < self.visible_bps:
            raise InputError(
                f"panorama_bps={self.panorama_bps:g} is less than the "
                f"visible_bps={self.visible_bps:g} of a viewport within it"
            )
        return self

"""The settings of requests, frames and deadlines."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from vr_envs.config import NetworkConfig
from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.physics.propagation import from_db
from vr_envs.settings import Unused, setting


class FrameConfig(NetworkConfig):
    """Each slot carries one frame of the content that each served user requests."""

    if TYPE_CHECKING:

        @property
        def num_contents(self) -> int: ...

    coverage_radius_m: float = setting(500.0, "Farthest that a candidate may be", "m", gt=0)
    user_power_dbm: float = setting(20.0, "User power on a link", "dBm", ge=-50, le=80)

    request_model: Annotated[Any, BeforeValidator(validators.requests)] = setting(
        "zipf", "zipf, a function, or (users, contents) probabilities"
    )
    zipf_exponent: float = setting(1.0, "Skew of popularity", ge=0, le=10)
    taste_concentration: float = setting(5.0, "How alike users' tastes are", ge=0.01, le=1e6)
    visible_bps: float = setting(12e6, "Video rate of one viewport", "bit/s", ge=1, le=1e12)
    panorama_bps: float = setting(50e6, "Video rate in 360°", "bit/s", ge=1, le=1e12)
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

    @classmethod
    def _counted_tables(cls) -> list[tuple[str, str, int]]:
        return [*super()._counted_tables(), ("num_users", "request_model", 0)]

    def _unused(self) -> Iterator[Unused]:
        yield from super()._unused()
        yield self.gains_without_places, "with mean_gains but no positions", "coverage_radius_m"
        zipf = "zipf_exponent taste_concentration"
        yield self.request_model != "zipf", "unless request_model is zipf", zipf
        yield self.reward != "fair", "unless reward is fair", "fairness_memory_s"

    def _products(self) -> dict[str, int]:
        return {
            "num_users × contents": self.num_users * self.num_contents,
            "num_sbs × max_candidates × contents": (
                self.num_sbs * self.max_candidates * self.num_contents
            ),
        }

    @model_validator(mode="after")
    def _check_requests(self) -> Self:
        model = self.request_model
        if isinstance(model, tuple) and len(model[0]) != self.num_contents:
            raise InputError(f"request_model should have {self.num_contents} contents in a row")
        return self

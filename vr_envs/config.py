"""The settings that every problem shares."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, model_validator

from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.physics.layouts import LAYOUTS
from vr_envs.physics.propagation import STANDARD_LOSSES, from_db
from vr_envs.settings import Settings, Unused, setting
from vr_envs.traces import HeadTraces

GroundPositions = Annotated[Any, validators.positions("x", "y")]
Layout = Annotated[Any, validators.name_or_function(LAYOUTS)]
PathLoss = Annotated[Any, validators.name_or_function(["power-law", *STANDARD_LOSSES])]
Function = Annotated[Any, validators.name_or_function()]

MAX_PRODUCT = 20_000_000


class NetworkConfig(Settings):
    """SBSs, users, their radio links and their requests. Every field is a `gym.make` keyword."""

    version: ClassVar[int] = 1  # rises whenever scores would change
    problem: ClassVar[str]  # the module:Class that simulates it
    if TYPE_CHECKING:

        @property
        def num_contents(self) -> int: ...

    num_sbs: int = setting(5, "Small base stations", ge=1, le=1000)
    num_users: int = setting(25, "VR users", ge=1, le=8000)
    max_candidates: int = setting(8, "Strongest users that an SBS may choose from", ge=1, le=64)
    coverage_radius_m: float = setting(500.0, "Farthest that a candidate may be", "m", gt=0)
    area_radius_m: float = setting(500.0, "Radius of the disc", "m", gt=0, le=1e6)
    sbs_layout: Layout = setting("uniform", f"{', '.join(LAYOUTS)}, or a function")
    user_layout: Layout = setting("uniform", "As sbs_layout")
    sbs_positions: GroundPositions = setting(None, "Fixed (x, y) rows, or a CSV file", "m")
    user_positions: GroundPositions = setting(None, "Fixed (x, y) rows, or a CSV file", "m")

    path_loss: PathLoss = setting("power-law", "power-law, urban-micro, indoor, or a function")
    path_loss_exponent: float = setting(3.67, "Slope of the power law", ge=1, le=8)
    min_distance_m: float = setting(10.0, "The power law is flat within this", "m", ge=1)
    carrier_hz: float = setting(4e9, "Carrier for urban-micro and indoor", "Hz", ge=5e8, le=1e11)
    shadowing_db: float = setting(0.0, "Deviation of a link's fixed shadowing", "dB", ge=0, le=20)
    mean_gains: Annotated[Any, BeforeValidator(validators.gains)] = setting(
        None, "Fixed (users, SBSs) linear gains, or a file, in place of path loss"
    )
    sbs_power_dbm: float = setting(30.0, "SBS power on a link", "dBm", ge=-50, le=80)
    user_power_dbm: float = setting(20.0, "User power on a link", "dBm", ge=-50, le=80)
    noise_dbm: float = setting(-105.0, "Noise on a link", "dBm", ge=-180, le=0)

    request_model: Annotated[Any, BeforeValidator(validators.requests)] = setting(
        "zipf", "zipf, a function, or (users, contents) probabilities"
    )
    zipf_exponent: float = setting(1.0, "Skew of popularity", ge=0, le=10)
    taste_concentration: float = setting(5.0, "How alike users' tastes are", ge=0.01, le=1e6)
    visible_bps: float = setting(12e6, "Video rate of one viewport", "bit/s", ge=1, le=1e12)
    panorama_bps: float = setting(50e6, "Video rate in 360°", "bit/s", ge=1, le=1e12)
    frame_rate_hz: float = setting(60.0, "Frames, and so slots, a second", "Hz", ge=0.01, le=1e4)
    deadline_s: float = setting(0.02, "Most that a frame's delays may sum to", "s", ge=1e-6, le=1e3)

    num_periods: int = setting(1, "Periods an episode, each with new tastes", ge=1, le=10**6)
    slots_per_period: int = setting(1000, "Length of a period", "slots", ge=1, le=10**9)
    refresh_s: float = setting(1.0, "Time between updates of whatever moves", "s", gt=0, le=1e4)

    action_form: Literal["native", "catalogue", "scores"] = setting(
        "native",
        "An SBS's action space: native (MultiDiscrete), catalogue (Discrete), scores (Box)",
    )
    catalogue_candidates: int = setting(5, "Candidates that the catalogue combines", ge=1, le=10)
    reward: Annotated[Any, validators.name_or_function(["own", "team", "fair"])] = setting(
        "own", "own, team, fair, or a function"
    )
    fairness_memory_s: float = setting(2.0, "Memory of the fair reward's success rates", "s", gt=0)
    extra_observations: Function = setting(None, "A function that adds observation features")
    extra_metrics: Function = setting(None, "A function that adds infos")

    @property
    def moving(self) -> bool:
        """Whether the deployment changes within a period."""
        raise NotImplementedError

    @property
    def static(self) -> bool:
        """Whether slots are independent: nothing moves, and nothing persists between them."""
        raise NotImplementedError

    @property
    def refresh_slots(self) -> int:
        return max(1, round(self.refresh_s * self.frame_rate_hz))

    @property
    def sbs_snr(self) -> float:
        """An SBS's power over the noise: the downlink SNR at a gain of 1."""
        return from_db(self.sbs_power_dbm - self.noise_dbm)

    @property
    def user_snr(self) -> float:
        return from_db(self.user_power_dbm - self.noise_dbm)

    @property
    def gains_without_places(self) -> bool:
        """Whether gains were given with no map to match, so that distances mean nothing."""
        return self.mean_gains is not None and None in (self.sbs_positions, self.user_positions)

    def describe(self) -> dict[str, Any]:
        """Every setting as JSON can hold it: functions by name, large tables by digest."""
        return {name: _described(value) for name, value in self}

    def input_files(self) -> list[Path]:
        """The files and folders that these settings name and do not already hold."""
        sources = (
            validators.source_file(value) for _, value in self if validators.is_function(value)
        )
        return [file for file in sources if file]

    @classmethod
    def _counted_tables(cls) -> list[tuple[str, str, int]]:
        """(count, table, axis): a table sets a count that is left out, and must fit one given."""
        return [
            ("num_sbs", "sbs_positions", 0),
            ("num_users", "user_positions", 0),
            ("num_users", "mean_gains", 0),
            ("num_sbs", "mean_gains", 1),
            ("num_users", "request_model", 0),
        ]

    def _unused(self) -> Iterator[Unused]:
        propagation = "path_loss path_loss_exponent min_distance_m carrier_hz shadowing_db"
        standard = self.path_loss in STANDARD_LOSSES
        yield self.mean_gains is not None, "with mean_gains", propagation
        yield self.gains_without_places, "with mean_gains but no positions", "coverage_radius_m"
        yield self.sbs_positions is not None, "with sbs_positions", "sbs_layout"
        yield self.user_positions is not None, "with user_positions", "user_layout"
        power_law = "path_loss_exponent min_distance_m"
        yield self.path_loss != "power-law", "unless path_loss is power-law", power_law
        yield not standard, "unless path_loss is urban-micro or indoor", "carrier_hz"
        yield standard, "where path_loss brings its own shadowing", "shadowing_db"
        zipf = "zipf_exponent taste_concentration"
        yield self.request_model != "zipf", "unless request_model is zipf", zipf
        yield self.reward != "fair", "unless reward is fair", "fairness_memory_s"
        yield not self.moving, "where nothing moves", "refresh_s"

    def _products(self) -> dict[str, int]:
        """Sizes that set the memory of one network."""
        return {
            "num_users × contents": self.num_users * self.num_contents,
            "num_sbs × max_candidates × contents": (
                self.num_sbs * self.max_candidates * self.num_contents
            ),
        }

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        given = set(self.model_fields_set)
        for count, table, axis in self._counted_tables():
            rows = getattr(self, table)
            if isinstance(rows, tuple):
                self._fit_count(count, table, len(rows[0] if axis else rows), count in given)
                given.add(count)
        if (
            isinstance(self.request_model, tuple)
            and len(self.request_model[0]) != self.num_contents
        ):
            raise InputError(f"request_model should have {self.num_contents} contents in a row")
        self.refuse_unused(self._unused())
        for product, size in self._products().items():
            if size > MAX_PRODUCT:
                raise InputError(f"{product} is {size:,}; the limit is {MAX_PRODUCT:,}")
        return self

    def _fit_count(self, count: str, table: str, size: int, given: bool) -> None:
        if given and getattr(self, count) != size:
            raise InputError(
                f"{table} is for {count}={size}, but {count} is {getattr(self, count)}"
            )
        limit = next(
            each.le for each in type(self).model_fields[count].metadata if hasattr(each, "le")
        )
        if size > limit:
            raise InputError(f"{table} is for {count}={size}; the limit is {limit}")
        self.__dict__[count] = size


def _described(value: Any) -> Any:
    if isinstance(value, HeadTraces):
        return f"sha256:{value.digest}"
    if callable(value):
        return f"{value.__module__}:{getattr(value, '__qualname__', None) or repr(value)}"
    if isinstance(value, tuple):
        if len(value) * len(value[0]) > 1000:
            return f"sha256:{hashlib.sha256(repr(value).encode()).hexdigest()}"
        return [list(row) for row in value]
    return value

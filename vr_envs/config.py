"""The settings that every problem shares: places, propagation, episodes and hooks."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.physics.layouts import LAYOUTS
from vr_envs.physics.propagation import STANDARD_RANGES_M, check_area, check_places, from_db
from vr_envs.settings import Settings, Unused, file_setting, setting
from vr_envs.traces.recording import Recording

GroundPositions = Annotated[Any, validators.positions("x", "y")]
Layout = Annotated[Any, validators.name_or_function(LAYOUTS)]
PathLoss = Annotated[Any, validators.name_or_function(["power-law", *STANDARD_RANGES_M])]
Function = Annotated[Any, validators.name_or_function()]

MAX_PRODUCT = 20_000_000


class NetworkConfig(Settings):
    """SBSs, users and the radio links between them. Every field is a `gym.make` keyword."""

    version: ClassVar[int] = 1  # rises whenever scores would change
    problem: ClassVar[str]  # the module:Class that simulates it

    num_sbs: int = setting(5, "Small base stations", ge=1, le=1000)
    num_users: int = setting(25, "VR users", ge=1, le=8000)
    max_candidates: int = setting(8, "Places for users at an SBS", ge=1, le=64)
    area_radius_m: float = setting(500.0, "Radius of the disc", "m", gt=0, le=1e6)
    sbs_layout: Layout = setting("uniform", f"{', '.join(LAYOUTS)}, or a function")
    user_layout: Layout = setting("uniform", "As sbs_layout")
    sbs_positions: GroundPositions = file_setting("Fixed (x, y) rows, or a CSV file", "m")
    user_positions: GroundPositions = file_setting("Fixed (x, y) rows, or a CSV file", "m")

    path_loss: PathLoss = setting("power-law", "power-law, urban-micro, indoor, or a function")
    path_loss_exponent: float = setting(3.67, "Slope of the power law", ge=1, le=8)
    min_distance_m: float = setting(10.0, "The power law is flat within this", "m", ge=1)
    carrier_hz: float = setting(4e9, "Carrier for urban-micro and indoor", "Hz", ge=5e8, le=1e11)
    shadowing_db: float = setting(0.0, "Deviation of a link's fixed shadowing", "dB", ge=0, le=20)
    mean_gains: Annotated[Any, BeforeValidator(validators.gains)] = file_setting(
        "Fixed (users, SBSs) linear gains, or a file, in place of path loss"
    )
    sbs_power_dbm: float = setting(30.0, "SBS power on a link", "dBm", ge=-50, le=80)
    noise_dbm: float = setting(-105.0, "Noise on a link", "dBm", ge=-180, le=0)

    num_periods: int = setting(1, "Periods in an episode", ge=1, le=10**6)
    slots_per_period: int = setting(1000, "Length of a period", "slots", ge=1, le=10**9)
    refresh_s: float = setting(1.0, "Time between updates of whatever moves", "s", gt=0, le=1e4)

    action_form: Literal["native", "catalogue", "scores"] = setting(
        "native",
        "An SBS's action space: native (MultiDiscrete), catalogue (Discrete), scores (Box)",
    )
    reward: Annotated[Any, validators.name_or_function(["own", "team"])] = setting(
        "own", "own, team, or a function"
    )
    extra_observations: Function = setting(None, "A function that adds observation features")
    extra_metrics: Function = setting(None, "A function that adds infos")

    @property
    def slots_per_second(self) -> float:
        raise NotImplementedError

    @property
    def moving(self) -> bool:
        """Whether the deployment changes within a period."""
        return False

    @property
    def static(self) -> bool:
        """Whether slots are independent: nothing moves, and nothing persists between them."""
        return False

    @property
    def refresh_slots(self) -> int:
        return max(1, round(self.refresh_s * self.slots_per_second))

    @property
    def sbs_snr(self) -> float:
        """An SBS's power over the noise: the downlink SNR at a gain of 1."""
        return from_db(self.sbs_power_dbm - self.noise_dbm)

    @property
    def gains_without_places(self) -> bool:
        """Whether gains were given with no map to match, so that distances mean nothing."""
        return self.mean_gains is not None and None in (self.sbs_positions, self.user_positions)

    def describe(self) -> dict[str, Any]:
        """Every setting as JSON can hold it: functions by name, large tables by digest."""
        return {name: _described(value) for name, value in self}

    def input_files(self) -> list[Path]:
        """The files and folders that these settings name and do not already hold."""
        values = dict(self)
        code = map(validators.source_file, filter(validators.is_function, values.values()))
        named = (values[name] for name in self.file_settings())
        data = (each for each in named if isinstance(each, str))
        return [*filter(None, code), *(Path(each) for each in data if Path(each).exists())]

    def _counts(self) -> Iterator[tuple[str, str, int]]:
        """(count, table, size): a table sets a count that is left out, and must fit one given."""
        yield from self._rows("num_sbs", "sbs_positions")
        yield from self._rows("num_users", "user_positions")
        yield from self._rows("num_users", "mean_gains")
        yield from self._rows("num_sbs", "mean_gains", axis=1)

    def _rows(self, count: str, table: str, axis: int = 0) -> Iterator[tuple[str, str, int]]:
        if isinstance(rows := getattr(self, table), tuple):
            yield count, table, len(rows[0] if axis else rows)

    def _followers(self) -> Iterator[tuple[str, float]]:
        """The values of settings that follow others, which hold unless the setting is given."""
        yield from ()

    def _given_user_positions(self) -> Any:
        """Where the users start, if the area has no say in where they are."""
        return self.user_positions

    def _unused(self) -> Iterator[Unused]:
        propagation = "path_loss path_loss_exponent min_distance_m carrier_hz shadowing_db"
        standard = self.path_loss in STANDARD_RANGES_M
        yield self.mean_gains is not None, "with mean_gains", propagation
        yield self.sbs_positions is not None, "with sbs_positions", "sbs_layout"
        yield self.user_positions is not None, "with user_positions", "user_layout"
        power_law = "path_loss_exponent min_distance_m"
        yield self.path_loss != "power-law", "unless path_loss is power-law", power_law
        yield not standard, "unless path_loss is urban-micro or indoor", "carrier_hz"
        yield standard, "where path_loss brings its own shadowing", "shadowing_db"
        yield not self.moving, "where nothing moves", "refresh_s"

    def _products(self) -> dict[str, int]:
        """Sizes that set the memory of one network."""
        return {}

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        given = set(self.model_fields_set)
        for count, table, size in self._counts():
            self._fit_count(count, table, size, count in given)
            given.add(count)
        self.refuse_unused(self._unused())
        for name, value in self._followers():
            if name not in given:
                self.__dict__[name] = value
        if self.path_loss in STANDARD_RANGES_M:
            self._check_range()
        for product, size in self._products().items():
            if size > MAX_PRODUCT:
                raise InputError(f"{product} is {size:,}; the limit is {MAX_PRODUCT:,}")
        return self

    def _check_range(self) -> None:
        users = self._given_user_positions()
        if users is None or self.sbs_positions is None:
            check_area(self.path_loss, self.area_radius_m)
        else:
            check_places(self.path_loss, users, self.sbs_positions)

    def _refuse_within_refresh(self, name: str, least_share: float = 1.0) -> None:
        """Refuse a time too short to show in something that changes only at a refresh."""
        if 0 < (time_s := getattr(self, name)) < least_share * self.refresh_s:
            raise InputError(
                f"{name}={time_s:g} is too short for updates every refresh_s={self.refresh_s:g}: "
                f"set refresh_s to {time_s / least_share:g} or less"
            )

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
    if isinstance(value, Recording):
        return f"sha256:{value.digest}"
    if callable(value):
        return f"{value.__module__}:{getattr(value, '__qualname__', None) or repr(value)}"
    if isinstance(value, tuple):
        table = np.array(value)
        if table.size > 1000:
            return f"sha256:{hashlib.sha256(repr(value).encode()).hexdigest()}"
        return table.tolist()
    return value

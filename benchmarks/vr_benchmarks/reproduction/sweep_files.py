"""The sweeps behind the figures and studies, with a user's changes to their settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vr_benchmarks.reporting.wording import are_numbers
from vr_benchmarks.sweep import Sweep
from vr_envs.errors import InputError
from vr_envs.registry import make_config

SWEEP_FOLDER = Path(__file__).parent / "sweeps"

QUICK_SEEDS = 5
QUICK_SHORTENING = 5
QUICK_PLANNER = {"effort": 0.02}

_FEWEST_PERIODS = {"A12": 3, "A13": 2}  # that their claims compare

Changes = Mapping[str, list[Any]]  # one value for a setting, or several for the one that is swept


def read_sweeps(name: str, quick: bool = False, changes: Changes | None = None) -> list[Sweep]:
    """The sweep of a figure, or the sweeps of a study: NAME.toml and NAME.*.toml."""
    files = sorted([*SWEEP_FOLDER.glob(f"{name}.toml"), *SWEEP_FOLDER.glob(f"{name}.*.toml")])
    sweeps = list(map(Sweep.read, files))
    if changes:
        try:
            sweeps = [_changed(sweep, changes, _FEWEST_PERIODS.get(name, 1)) for sweep in sweeps]
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return list(map(_shortened, sweeps)) if quick else sweeps


def _changed(sweep: Sweep, changes: Changes, fewest_periods: int) -> Sweep:
    settings, grid = dict(sweep.settings), dict(sweep.grid)
    for name, values in changes.items():
        for spec in sweep.agents:
            if name in spec.settings:
                raise InputError(
                    f"{name} is what sets {spec.name!r} apart, so it cannot be changed"
                )
        if name in grid and (len(values) < 2 or not are_numbers(values)):
            raise InputError(f"{name} is swept here, so give it two or more numbers")
        if name in grid:
            grid[name] = sorted(values)  # claims compare the two ends
        elif len(values) == 1:
            (settings[name],) = values
        else:
            raise InputError(f"{name} is not swept here, so give it one value")
    config = make_config(sweep.env[0], **settings, **{name: xs[0] for name, xs in grid.items()})
    if config.num_periods < fewest_periods:
        raise InputError(f"its claims need num_periods to be {fewest_periods} or more")
    return Sweep.checked(dict(sweep) | {"settings": settings, "grid": grid})


def _shortened(sweep: Sweep) -> Sweep:
    slots = max(1, sweep.settings["slots_per_period"] // QUICK_SHORTENING)
    agents = [
        spec.model_copy(update={"hyperparameters": spec.hyperparameters | QUICK_PLANNER})
        if spec.agent == "planner"
        else spec
        for spec in sweep.agents
    ]
    settings = sweep.settings | {"slots_per_period": slots}
    return sweep.model_copy(update={"seeds": QUICK_SEEDS, "settings": settings, "agents": agents})

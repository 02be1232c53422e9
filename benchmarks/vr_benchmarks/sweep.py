"""What a user asks for: environments, agents, grids and budgets, from Python or a TOML file."""

from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from vr_agents.loops.seeds import MAX_SEEDS, Split
from vr_envs.errors import InputError
from vr_envs.inputs.files import read_toml
from vr_envs.settings import Settings, setting

Protocol = Literal["online", "holdout"]

FORMAT_VERSION = 1
DEFAULT_STEPS = 5000
MAX_EPISODE_SLOTS, MAX_TRAINING_SLOTS = 10**8, 10**11


class AgentSpec(Settings):
    """One agent of a sweep."""

    agent: Any = setting(..., "A name, module:name or file.py:name; in Python, the object too.")
    label: str | None = setting(None, "Its name in the results; by default, `agent`.", min_length=1)
    hyperparameters: dict[str, Any] = setting({}, "Fixed hyperparameters.")
    grid: dict[str, list[Any]] = setting({}, "Hyperparameters to sweep, each with its values.")
    settings: dict[str, Any] = setting({}, "Environment settings that differ for this agent.")
    checkpoint: Path | list[Path] | None = setting(
        None, "A file that the agent's `save` wrote, or a list with one for each training."
    )
    inputs: list[Path] = setting([], "Files or folders that it reads through compiled code.")

    @model_validator(mode="after")
    def _has_a_sound_grid(self) -> Self:
        _check_grid(self.grid, self.hyperparameters)
        if self.checkpoint == []:
            raise InputError("checkpoint=[] names no file")
        return self

    @property
    def checkpoints(self) -> list[Path]:
        return [self.checkpoint] if isinstance(self.checkpoint, Path) else self.checkpoint or []

    @property
    def name(self) -> str:
        """The label, or else the agent as it was given."""
        if self.label is not None:
            return self.label
        if isinstance(self.agent, str):
            return self.agent
        return getattr(self.agent, "__name__", type(self.agent).__name__)


class Sweep(Settings):
    """Every agent, at every point of the grid, on every seed."""

    format: int = setting(1, "The file's format version; one that names none is in 1.")
    env: list[str] = setting(["VRCorrelation-v0"], "One environment, or several.", min_length=1)
    agents: list[AgentSpec] = setting(..., "Names, or tables as below.", min_length=1)
    settings: dict[str, Any] = setting({}, "Fixed environment settings.")
    grid: dict[str, list[Any]] = setting({}, "Settings to sweep, each with its values.")
    protocol: Protocol = setting("online", "online or holdout.")
    seeds: int = setting(10, "Deployments at each point.", ge=1, le=MAX_SEEDS)
    steps: int | None = setting(
        None, f"The episode online, or training; {DEFAULT_STEPS} unless set.", "slots",
        ge=0, le=MAX_TRAINING_SLOTS,
    )  # fmt: skip
    split: Split = setting("test", "The seed range that is scored: test, tune or train.")
    train_seeds: int | None = setting(
        None, "Under holdout, the trainings, each of which is scored on every seed.",
        ge=1, le=MAX_SEEDS,
    )  # fmt: skip
    train_once: bool = setting(False, "The same as `train_seeds = 1`.")
    train_at: dict[str, Any] = setting({}, "Settings that differ while those policies train.")
    train_further: bool = setting(False, "Under holdout, train checkpoints for `steps` more.")
    keep_best: int = setting(
        0, "Under holdout, keep each training's best policy on this many tuning deployments.",
        ge=0, le=1000,
    )  # fmt: skip
    save_agents: bool = setting(False, "Keep each trained agent that has `save` and `load`.")
    bound: bool = setting(False, "Add an upper bound on any policy's expected score.")

    @classmethod
    def read(cls, path: str | Path, **changes: Any) -> Self:
        """The sweep in a TOML file, with `changes` in place of its own values."""
        return cls.checked(read_toml(path) | changes, "sweep key")

    @property
    def shared_trainings(self) -> int:
        """How many policies the seeds share; 0 if each trains its own."""
        return self.train_seeds or int(self.train_once)

    @field_validator("format")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise InputError(f"this release reads sweep files in format {FORMAT_VERSION}")
        return version

    @field_validator("env", mode="before")
    @classmethod
    def _one_or_several(cls, env: Any) -> Any:
        return [env] if isinstance(env, str) else env

    @field_validator("agents", mode="before")
    @classmethod
    def _names_or_tables(cls, agents: Any) -> Any:
        return [_as_spec(each) for each in agents] if isinstance(agents, list | tuple) else agents

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _check_grid(self.grid | {"env": self.env}, self.settings)
        self._check_training()
        if self.steps == 0 and self.protocol == "online":
            raise InputError("steps=0: an online run needs at least one slot")
        names = [spec.name for spec in self.agents]
        for spec in self.agents:
            if names.count(spec.name) > 1:
                raise InputError(f"two agents are called {spec.name!r}; give one a label")
            for name in spec.settings.keys() & self.grid.keys():
                raise InputError(f"{name} is swept, so agent {spec.name!r} cannot fix it")
        return self

    def _check_training(self) -> None:
        for name in ("train_once", "train_seeds", "train_at", "train_further", "keep_best"):
            if getattr(self, name) and self.protocol != "holdout":
                raise InputError(f"{name} needs the holdout protocol")
        if self.train_once and self.shared_trainings > 1:
            raise InputError(f"train_once contradicts train_seeds={self.train_seeds}")
        if not self.train_further:
            return
        counts = {len(spec.checkpoints) for spec in self.agents} - {0}
        if not counts or self.steps == 0:
            raise InputError("train_further needs a checkpoint, and steps above 0")
        if self.shared_trainings and counts != {self.shared_trainings}:
            raise InputError(
                f"train_further trains each checkpoint once, so {self.shared_trainings} "
                "trainings need as many checkpoints for each agent that has any"
            )


def grid_points(grid: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """Every combination of a grid's values; an empty grid has one point."""
    for values in product(*grid.values()):
        yield dict(zip(grid, values, strict=True))


def _as_spec(agent: Any) -> AgentSpec:
    if isinstance(agent, AgentSpec):
        return agent
    return AgentSpec.checked(agent if isinstance(agent, dict) else {"agent": agent}, "agent key")


def _check_grid(grid: Mapping[str, list[Any]], fixed: Mapping[str, Any]) -> None:
    for name, values in grid.items():
        if name in fixed:
            raise InputError(f"{name} is both fixed and swept")
        if not values:
            raise InputError(f"{name} is swept over no values")
        if len(set(map(repr, values))) < len(values):
            raise InputError(f"{name} is given the same value twice")

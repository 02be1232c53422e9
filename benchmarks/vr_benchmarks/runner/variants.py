"""One agent of a sweep with one set of hyperparameters, and how its policies come about."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from vr_agents.registry import is_saveable, learns
from vr_benchmarks.runner.identities import Loaded, code_identity, digests, load_agent
from vr_benchmarks.storage.fingerprints import as_json, digest
from vr_benchmarks.sweep import AgentSpec, Sweep, grid_points
from vr_envs.errors import InputError


class Variant(NamedTuple):
    """Each of a label's checkpoints is a variant of its own."""

    spec: AgentSpec
    label: str
    loaded: Loaded
    checkpoint: Path | None
    training_slots: int  # 0 if this sweep does not train it before it is scored
    trainings: list[int | None]  # the numbers of the policies that its seeds share, or only None
    meaning: str  # the digest of what its label stands for

    @property
    def shares_policies(self) -> bool:
        """Whether its trainings are made once, and handed to the runs as checkpoints."""
        is_shared = self.training_slots > 0 and self.trainings != [None]
        return is_shared and is_saveable(self.loaded.found)


def variants_of(
    spec: AgentSpec, sweep: Sweep, steps: int, env: str, has_users_code: bool
) -> Iterator[Variant]:
    contents = [content for each in spec.checkpoints for content in digests([each]).values()]
    if len(set(contents)) < len(contents):
        raise InputError("two of its checkpoints are the same, and would count as two trainings")
    is_holdout = sweep.protocol == "holdout"
    checkpoints: list[Any] = spec.checkpoints or [None]
    for swept in grid_points(spec.grid):
        values = ", ".join(f"{name}={value}" for name, value in as_json(swept).items())
        label = f"{spec.name} ({values})" if values else spec.name
        loaded = [load_agent(spec, swept, each, env, has_users_code) for each in checkpoints]
        found = loaded[0].found
        trains = is_holdout and learns(found) and (sweep.train_further or not spec.checkpoints)
        slots = steps if trains else 0
        for name in ("train_at", "keep_best"):
            if slots and getattr(sweep, name) and not is_saveable(found):
                raise InputError(f"{name} needs it to have the methods save(path) and load(path)")
        if slots and sweep.train_at and not (spec.checkpoints or sweep.shared_trainings):
            raise InputError("train_at needs train_seeds, the number of policies to train there")
        meaning = digest([[each.identity for each in loaded], _regime(sweep) if trains else None])
        for number, (checkpoint, each) in enumerate(zip(checkpoints, loaded, strict=True)):
            trainings: list[int | None] = [None]
            if checkpoint is not None and (is_holdout or len(checkpoints) > 1):
                trainings = [number]
            elif slots and sweep.shared_trainings:
                trainings = [*range(sweep.shared_trainings)]
            yield Variant(spec, label, each, checkpoint, slots, trainings, meaning)


def _regime(sweep: Sweep) -> list[Any]:
    """What else a label's trainings must share to be one method. Their files are traced."""
    train_at = {
        name: code_identity(value) if callable(value) else as_json(value)
        for name, value in sweep.train_at.items()
    }
    return [train_at, sweep.keep_best]

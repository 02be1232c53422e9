"""What an agent must do, what it may do, and what it is told."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from vr_envs.errors import InputError

if TYPE_CHECKING:
    from vr_envs.views.batch import BatchEnv


class Step(NamedTuple):
    """One slot as the SBSs saw it. Row j is SBS j's, and the arrays are the agent's to keep.

    Each array of `outcome` is an attribute too, as in `step.served`.
    """

    observations: np.ndarray  # (SBSs, observation size)
    actions: np.ndarray  # (SBSs, action size)
    rewards: np.ndarray  # (SBSs,)
    next_observations: np.ndarray
    new_period: bool  # next_observations belong to a new period
    truncated: bool  # this slot ended the episode
    user_ids: np.ndarray  # (SBSs, candidates); -1 at an empty place
    outcome: dict[str, np.ndarray]  # the problem's own (SBSs, candidates, ...) arrays

    def __getattr__(self, name: str) -> np.ndarray:
        try:
            return self.outcome[name]
        except KeyError:
            known = ", ".join(self.outcome)
            raise AttributeError(f"a step has no {name!r} here; its outcome has {known}") from None


@runtime_checkable
class Agent(Protocol):
    """The whole team of SBSs, built as `Agent(task, seed, **hyperparameters)`.

    It may also have:
    - `Hyperparameters`: a `vr_envs.settings.Settings` model.
    - `action_forms`: the values of the `action_form` setting that it accepts, its favourite first.
    - `learns = False`: it needs no training.
    - `ignores_observations = True`: it is ranked only under the online protocol.
    - `check(task, **hyperparameters)`: a class method that raises for a task that it cannot play.
    - `reset()`: called before each episode.
    - `privileged = True`, with `inspect(network)`: it gets a copy of the network, with draws of its
      own, whenever the deployment changes, and is labelled so in every result.

    `act` may have further parameters named `user_ids`, `cross_gains` or `action_masks`. It is then
    given what the batch view's methods of those names give, for its one network.
    """

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        """(SBSs, observation size) -> (SBSs, action size)."""

    def learn(self, step: Step) -> None:
        """Take in the slot just played. Not called while an agent is scored frozen."""


@runtime_checkable
class Saveable(Protocol):
    """An agent that can be trained once and scored later."""

    def save(self, path: str | Path) -> None:
        """Write one file."""

    def load(self, path: str | Path) -> None:
        """Take on the state that `save` wrote."""


class Training(Protocol):
    """The environments and the budget that the runner hands to a `Trainer`."""

    slots: int  # the budget, counted over the whole batch
    spent: int  # of the budget; above 0 from the start if the training is resumed
    max_envs: int  # 1 under the online protocol

    @property
    def folder(self) -> Path:
        """For this training's logs. TensorBoard's are there already."""

    def batch_env(self, num_envs: int) -> BatchEnv:
        """Seeded environments whose slots are scored and counted against the budget."""

    def log(self, name: str, value: float) -> None:
        """Show a number in TensorBoard, averaged over each stretch of the training."""

    def checkpoint(self) -> None:
        """Say that `save` would now write all that a new agent's `train` needs to go on.

        It costs nothing unless a checkpoint is due. A training that never says so starts again.
        """


@runtime_checkable
class Trainer(Protocol):
    """An agent that owns its training loop."""

    def train(self, training: Training) -> None:
        """Spend `training.slots` slots. A step past the budget raises, and so ends the training."""


def choose_action_form(found: Any, wanted: str | None) -> str:
    """The form that the user asked for, if the agent accepts it; otherwise the agent's first."""
    accepted = getattr(found, "action_forms", None)
    if wanted is None:
        return accepted[0] if accepted else "native"
    if accepted and wanted not in accepted:
        raise InputError(f"it takes action_form {' or '.join(accepted)}, not {wanted}")
    return wanted

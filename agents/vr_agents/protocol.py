"""What an agent must do, what it may do, and what it is told."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

import numpy as np

if TYPE_CHECKING:
    from vr_envs.views.batch import BatchEnv


class Step(NamedTuple):
    """One slot as the SBSs saw it. Row j is SBS j's, and the arrays are the agent's to keep."""

    observations: np.ndarray  # (SBSs, observation size)
    actions: np.ndarray  # (SBSs, action size)
    rewards: np.ndarray  # (SBSs,)
    next_observations: np.ndarray
    new_period: bool  # next_observations belong to a new period
    truncated: bool  # this slot ended the episode
    user_ids: np.ndarray  # (SBSs, candidates); -1 at an empty place
    served: np.ndarray  # (SBSs, candidates); whether this SBS served the user
    on_time: np.ndarray  # (SBSs, candidates)
    delays_s: np.ndarray  # (SBSs, candidates); 0 where not served
    delay_parts_s: np.ndarray  # (SBSs, candidates, task.delay_parts); 0 where not served
    contents: np.ndarray  # (SBSs, candidates); the content requested, -1 where not served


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
    max_envs: int  # 1 under the online protocol

    def batch_env(self, num_envs: int) -> BatchEnv:
        """Seeded environments whose slots are scored and counted against the budget."""


@runtime_checkable
class Trainer(Protocol):
    """An agent that owns its training loop."""

    def train(self, training: Training) -> None:
        """Spend `training.slots` slots. A step past the budget raises, and so ends the training."""

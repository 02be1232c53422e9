"""What a training needs beyond the weights to go on, and how SB3 reports to the runner."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from vr_agents.protocol import Training

# These begin the keys of a checkpoint's arrays, and so are part of its format.
_MOMENTS, _CRITIC, _RETURNS = "optimiser/", "state_critic/", "returns/"


class TrainingState:
    """The optimisers' moments, a critic that only training uses, and the scale of the rewards.

    A part that a checkpoint lacks, or that does not fit this size of network, starts anew.
    """

    def __init__(self, saved: Mapping[str, np.ndarray]) -> None:
        self._saved = {
            k: v for k, v in saved.items() if k.startswith((_MOMENTS, _CRITIC, _RETURNS))
        }
        self._policy: Any = None
        self._returns: Any = None

    def arrays(self) -> dict[str, np.ndarray]:
        if self._policy is None:
            return self._saved
        tensors = {_CRITIC + name: each for name, each in self._critic_weights().items()}
        for optimiser, names in self._optimisers():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{_MOMENTS}{names[index]}/{k}": v for k, v in moments.items()}
        returns = vars(self._returns) if self._returns else {}
        arrays = {_RETURNS + name: np.array(value) for name, value in returns.items()}
        return arrays | {key: tensor.cpu().numpy() for key, tensor in tensors.items()}

    def move_to(self, model: Any) -> None:
        """Put it in a new model, and follow that from now on."""
        saved, normaliser = self.arrays(), model.get_vec_normalize_env()
        self._policy, self._returns = model.policy, normaliser and normaliser.ret_rms
        if self._returns:
            vars(self._returns).update(_under(_RETURNS, saved))
        critic, weights = _under(_CRITIC, saved), self._critic_weights()
        if weights and _shapes(critic) == _shapes(weights):
            self._policy.state_critic.load_state_dict(_as_tensors(critic))
        else:
            saved = {k: v for k, v in saved.items() if not k.startswith(f"{_MOMENTS}state_critic.")}
        for optimiser, names in self._optimisers():
            moments = (_as_tensors(_under(f"{_MOMENTS}{name}/", saved)) for name in names)
            if state := {index: each for index, each in enumerate(moments) if each}:
                optimiser.load_state_dict(optimiser.state_dict() | {"state": state})

    def _critic_weights(self) -> dict[str, torch.Tensor]:
        critic = getattr(self._policy, "state_critic", None)
        return {} if critic is None else critic.state_dict()

    def _optimisers(self) -> Iterator[tuple[torch.optim.Optimizer, list[str]]]:
        """Each with the names of its parameters, in its own order."""
        names = {id(each): name for name, each in self._policy.named_parameters()}
        for module in self._policy.modules():
            if (optimiser := getattr(module, "optimizer", None)) is not None:
                parameters = (each for group in optimiser.param_groups for each in group["params"])
                yield optimiser, [names[id(each)] for each in parameters]


class TrainingLogger(Logger):
    """Passes on the losses that SB3 records. Its default logger would leave a folder behind."""

    def __init__(self, training: Training) -> None:
        super().__init__(None, [])
        self._training = training

    def record(self, key: str, value: Any, exclude: Any = None) -> None:
        if key.startswith("train/") and exclude is None:
            self._training.log(key, value)


class Checkpoints(BaseCallback):
    """Offers one before each rollout, when all that came before has been learned from."""

    def __init__(self, training: Training) -> None:
        super().__init__()
        self._training = training

    def _on_rollout_start(self) -> None:
        self._training.checkpoint()

    def _on_step(self) -> bool:
        return True


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        key.removeprefix(prefix): each for key, each in arrays.items() if key.startswith(prefix)
    }


def _as_tensors(arrays: Mapping[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(each) for name, each in arrays.items()}


def _shapes(arrays: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(each.shape) for name, each in arrays.items()}

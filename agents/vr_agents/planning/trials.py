"""Comparing fixed joint actions by playing them in the real simulator, on draws of its own."""

from collections.abc import Sequence
from math import ceil, log2

import numpy as np

from vr_envs.config import NetworkConfig
from vr_envs.network.arrays import SCORE
from vr_envs.simulator import Simulator

_ROUND_SLOTS, _MOST_BYTES = (16, 128), 2**27
# With these settings every slot is like the last, so an action has one value.
_STILL = {
    "action_form": "native",
    "reward": "own",
    "extra_observations": None,
    "extra_metrics": None,
    "coherence_time_s": 0.0,
    "handover_s": 0.0,
    "cache_fill_s": 0.0,
}


class Trials:
    """Judges actions on a network as it would be once all handovers and cache filling were over."""

    def __init__(self, config: NetworkConfig, random: np.random.Generator) -> None:
        still = {name: _STILL[name] for name in _STILL.keys() & type(config).model_fields}
        self._config = config.model_copy(update=still)
        self._seed = int(random.integers(2**31))
        self._rounds_used = 0
        self._twin: Simulator | None = None
        self._batch: Simulator | None = None

    def begin(self, network: Simulator, slots: float) -> None:
        """From now on judge this network, with about `slots` for each stage of a contest."""
        self._network, self._slots, self._loaded = network, slots, False

    def best(self, actions: Sequence[np.ndarray]) -> int:
        """Which is best, by successive halving. Within a stage, all meet the same draws."""
        totals, left = np.zeros(len(actions)), np.arange(len(actions))
        for _ in range(ceil(log2(len(actions)))):
            totals[left] += self._totals(
                [actions[each] for each in left.tolist()], self._slots / len(left)
            )
            left = left[np.argsort(-totals[left], kind="stable")[: ceil(len(left) / 2)]]
        return int(left[0])

    def beats(self, challenger: np.ndarray, holder: np.ndarray) -> bool:
        """Judged on new draws, since the ones that picked the challenger flatter it."""
        totals = self._totals([holder, challenger], self._slots)
        return bool(totals[1] > totals[0])

    def _totals(self, actions: Sequence[np.ndarray], slots: float) -> np.ndarray:
        batch, first = self._loaded_batch(), self._rounds_used
        self._rounds_used += ceil(slots / batch.num_envs)
        totals, tiled = np.zeros(len(actions)), np.empty(batch.action_shape, np.int64)
        for index, action in enumerate(actions):
            tiled[:], batch.slots[:] = action, first  # a slot's number sets its draws
            for _ in range(first, self._rounds_used):
                batch.step(tiled)
                totals[index] += batch.outcome.infos[:, SCORE].sum()
        return totals

    def _loaded_batch(self) -> Simulator:
        """Simulators are slow to build, so they are kept, and filled only when needed."""
        if self._batch is not None and self._loaded:
            return self._batch
        source, self._loaded = self._network, True
        if self._config != source.config:
            self._twin = self._twin or Simulator(self._config)
            _copy_network(source, self._twin)
            self._twin.problem.prepare(np.arange(1))
            source = self._twin
        if self._batch is None:
            wanted = int(np.clip(self._slots / 32, *_ROUND_SLOTS))
            num_envs = min(wanted, ceil(_MOST_BYTES / source.bytes_per_env))
            self._batch = source.fork(num_envs, self._seed)
        else:
            _copy_network(source, self._batch)
        return self._batch


def _copy_network(source: Simulator, target: Simulator) -> None:
    """All that the two have in common, but for the target's own draws and timetable."""
    network = target.problem.network
    for ours, theirs in zip(target.problem.arrays(), source.problem.arrays(), strict=True):
        kept = ours is network.keys or ours is network.event_slots
        if ours.shape[1:] == theirs.shape[1:] and not kept:
            ours[:] = theirs[0]

"""What a problem gives the simulator: its arrays, its kernel, and how its deployment changes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from vr_envs.jit.decorators import BoundKernel, kernel
from vr_envs.network import readings, shared_features
from vr_envs.network.arrays import Outcome, allocate_network, allocate_outcome
from vr_envs.network.candidates import choose_strongest
from vr_envs.network.catalogue import Catalogue
from vr_envs.network.deployment import Stream, allocate_deployment, draw_places, update_gains
from vr_envs.network.observation_layout import Declared, find_offsets, lay_out
from vr_envs.network.picture import Picture, plain_picture
from vr_envs.network.scoring import Scoring
from vr_envs.physics.randomness import batch_draws


class Problem(ABC):
    """A batch of networks of one kind. Methods that take `rows` work on all of those at once.

    An episode begins with `state` and `outcome` zeroed, and then `draw_episode`, `draw_period`,
    `start_episode`, `start_period` and `prepare`. A refresh is `move` or a new period, and then
    `prepare`. It leaves `state` alone, and writes anew every feature but the `lasting_features`.
    """

    lasting_features: ClassVar[tuple[str, ...]] = ()

    state: Any = ()  # a named tuple of the problem's own arrays, a row for each network
    recordings: Mapping[str, Any] = {}  # the settings that name files, as they were read

    def __init__(
        self,
        config: Any,
        num_envs: int,
        num_extra_features: int = 0,
        extra_infos: tuple[str, ...] = (),
    ) -> None:
        self.config = config
        self.info_names = (self.scoring().name, *self.other_infos(), *extra_infos)
        declared = [*self.declare_features()]
        if config.extra_observations is not None:
            declared.append(("extra", ("extra",), "What extra_observations returns"))
        self.features = lay_out(declared, self.axis_sizes() | {"extra": num_extra_features})
        self.observation_size = max(feature.slice.stop for feature in self.features.values())

        self.deployment = allocate_deployment(config, num_envs)
        self.network = allocate_network(config, self.deployment.mean_gains, self.observation_size)
        self.outcome = self.extend_outcome(allocate_outcome(self.network, len(self.info_names)))
        lasting = (each for name, each in self.features.items() if name in self.lasting_features)
        self._choose_strongest = BoundKernel(
            choose_strongest, self.deployment, self.network, self.reach_m()
        )
        self._renew_observations = BoundKernel(
            shared_features.renew_observations,
            self.deployment,
            self.network,
            self.outcome.user_ids,
            shared_features.Lasting.of(lasting, self.observation_size),
            config.sbs_snr,
            find_offsets(shared_features.Offsets, self.features),
        )

    # What it is

    @abstractmethod
    def scoring(self) -> Scoring: ...

    def other_infos(self) -> Iterable[str]:
        """The names of the infos that follow the score."""
        return ()

    @abstractmethod
    def extend_outcome(self, shared: Outcome) -> Any:
        """Its own named tuple: these arrays, then its (networks, SBSs, candidates, ...) ones."""

    @abstractmethod
    def declare_features(self) -> Iterable[Declared]:
        """An SBS's whole observation in order, `shared_features.FEATURES` included."""

    def axis_sizes(self) -> dict[str, int]:
        return {"candidate": self.config.max_candidates}

    def arrays(self) -> Iterator[np.ndarray]:
        """Every array that has a row for each network."""
        for group in (self.deployment, self.network, self.outcome, self.state):
            yield from group

    # Its actions

    @abstractmethod
    def choices(self) -> list[int]:
        """How many values each part of an SBS's native action has."""

    def useful_choices(self, present: np.ndarray) -> np.ndarray:
        """Occupied places (..., candidates) -> a mask (..., sum of choices)."""
        return np.ones((*present.shape[:-1], sum(self.choices())), bool)

    @abstractmethod
    def catalogue(self) -> Catalogue: ...

    def score_decoder(self) -> tuple[int, BoundKernel]:
        """An SBS's number of scores, and a kernel of (scores, observations, actions) in rows."""
        return len(self.choices()), BoundKernel(_bin_scores, np.array(self.choices()))

    # Its slots

    @abstractmethod
    def slot_kernel(self) -> BoundKernel:
        """A kernel of (actions, first row, end row), with scratch of its own.

        The actions are legal, and packed. It returns how many rows reached their event slot.
        """

    def reward_slot(self) -> None:
        """Write the last slot's rewards, under a `reward` that only this problem's config names."""
        raise NotImplementedError

    # Its episodes and refreshes

    def draw_episode(self, row: int, stream: Stream) -> None:
        draw_places(self.config, self.deployment, row, stream)

    def draw_period(self, row: int, rng: np.random.Generator) -> None:  # noqa: B027
        """Draw whatever lasts for one period."""

    def start_episode(self, rows: np.ndarray) -> None:
        update_gains(self.config, self.deployment, rows)

    def start_period(self, rows: np.ndarray) -> None:  # noqa: B027
        """Put the period's draws into effect."""

    def move(self, rows: np.ndarray, elapsed_s: float) -> None:
        """Advance whatever moves. Called only where the config is `moving`."""
        raise NotImplementedError

    def redraw_future(self) -> None:  # noqa: B027
        """In a fork, whose keys are new: replace whatever was drawn ahead of its time."""

    def prepare(self, rows: np.ndarray) -> None:
        """Make all that the kernel reads, and the observations, follow the deployment."""
        self.choose_candidates(rows)
        self._renew_observations.call(rows)
        self.describe(rows)

    def reach_m(self) -> float:
        """The farthest that one of the strongest candidates may be from its SBS."""
        return np.inf

    def choose_candidates(self, rows: np.ndarray) -> None:
        """Fill the network's `candidates` and `occupied`; by default, strongest first."""
        self._choose_strongest.call(rows)

    @abstractmethod
    def describe(self, rows: np.ndarray) -> None:
        """Write its own features, which are 0 unless they last, for the present candidates."""

    # What it shows

    def users(self, outcome: Any) -> dict[str, np.ndarray]:
        """A slot by user: (networks, users) arrays."""
        return readings.sums_by_user(outcome, self.config.num_users)

    def critic_parts(self) -> list[np.ndarray]:
        """What a critic is told: arrays with a row for each network, scaled as features are."""
        return [self.network.observations, readings.link_snrs(self.network, self.config.sbs_snr)]

    def picture(self, row: int, actions: np.ndarray | None) -> Picture:
        """One network's last slot, in which its SBSs took these native actions, if any."""
        return plain_picture(self.config.num_users)

    def draws(self, rows: np.ndarray, purpose: int, count: int, normal: bool = False) -> np.ndarray:
        """(rows, count) uniform or normal draws that belong to these networks' present slots."""
        keys, slots = self.network.keys[rows], self.network.slots[rows]
        return batch_draws(keys, slots, purpose, count, normal)


@kernel
def _bin_scores(
    choices: np.ndarray, scores: np.ndarray, observations: np.ndarray, actions: np.ndarray
) -> None:
    """Each part's values share the range from -1 to 1 equally."""
    for row, part in np.ndindex(actions.shape):
        value = int((scores[row, part] + 1) / 2 * choices[part])
        actions[row, part] = min(value, choices[part] - 1)

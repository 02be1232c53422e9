"""What an SBS learns in UAVCaching: how long its users' links take, and what a cache miss adds.

Every delay grows in proportion to the load, so a slot at one load teaches about all loads.
"""

from typing import Any

import numpy as np

from vr_agents.factored.fading import scatter_of
from vr_agents.factored.settings import FactoredSettings
from vr_agents.loops.observing import power_ratio
from vr_agents.planning.caching.model import Tables
from vr_agents.protocol import Step
from vr_envs.network.observation_layout import DB_PER_UNIT
from vr_envs.problems.caching.arrays import Constants
from vr_envs.problems.caching.delays import feed_and_extraction_s
from vr_envs.problems.caching.feed import feed_rates_bps
from vr_envs.problems.caching.world import DELAY_PARTS
from vr_envs.task import Task

_BINS = 400  # of the time that a frame may take on a link
_FEED_OCTAVES, _BINS_PER_OCTAVE = 4, 3  # either side of a feed's nominal delay
_FEED_BINS = np.arange(-_FEED_OCTAVES * _BINS_PER_OCTAVE, _FEED_OCTAVES * _BINS_PER_OCTAVE + 1)
_UPLINK, _RELAY, _FEED, _DOWNLINK = map(DELAY_PARTS.index, ("uplink", "relay", "feed", "downlink"))


class CacheEstimates:
    """Histograms of delay for a lone user, each starting from a prior."""

    def __init__(self, task: Task, settings: FactoredSettings) -> None:
        self._task, self._settings = task, settings
        self._constants = Constants.of(task.config)
        self._scatter = scatter_of(task.config.rician_k, task.config.sbs_antennas)
        self._limit_s = np.float32(task.config.link_limit_s)
        places = (task.num_sbs, task.config.max_candidates)
        self.access_counts = np.zeros((*places, _BINS + 1))  # the last bin is too late
        self.feed_counts = np.zeros((task.num_sbs, len(_FEED_BINS)))  # of delay over nominal
        self.nominal_s = np.ones((2, task.num_sbs, task.config.num_uavs))  # feed, and extraction
        self._steps: list[Step] = []

    def record(self, step: Step) -> None:
        self._steps.append(step)

    def learn(self) -> None:
        if not self._steps:
            return
        served, parts_s, contents = (
            np.array([getattr(step, name) for step in self._steps])
            for name in ("served", "delay_parts_s", "contents")
        )
        self._steps.clear()
        slots, sbs, places = np.nonzero(served)
        lone_s = parts_s[served] / served.sum(axis=2)[slots, sbs, None]
        access = (lone_s[:, _UPLINK] + lone_s[:, _DOWNLINK]) / self._limit_s
        # Only a user that is served has its old counts pushed out.
        self.access_counts *= np.exp(-served.sum(axis=0) / self._settings.memory_slots)[..., None]
        np.add.at(self.access_counts, (sbs, places, (np.fmin(access, 1) * _BINS).astype(int)), 1)

        missed = lone_s[:, _FEED] > 0
        uavs = contents[served][missed] // self._constants.contents_per_uav
        ratios = (lone_s[:, _RELAY] + lone_s[:, _FEED])[missed] / self.nominal_s[
            0, sbs[missed], uavs
        ]
        bins = (np.log2(ratios) * _BINS_PER_OCTAVE).round().clip(_FEED_BINS[0], _FEED_BINS[-1])
        self.feed_counts *= np.exp(-len(served) / self._settings.memory_slots)
        np.add.at(self.feed_counts, (sbs[missed], (bins - _FEED_BINS[0]).astype(int)), 1)

    def tabulate(self, observations: np.ndarray, tables: Tables) -> None:
        """Each user's chance of being on time, by load and by where its content comes from."""
        constants, cdfs = self._constants, self._access_cdfs(observations)
        self._note_feeds(self.feed_snrs_db(observations))
        loads = np.arange(1, cdfs.shape[1] + 1)
        feed_weights = self.feed_counts + (_FEED_BINS == 0)
        feed_weights /= feed_weights.sum(axis=1, keepdims=True)
        for sbs, (feed_s, extraction_s) in enumerate(self.nominal_s.swapaxes(0, 1)):
            hit_s = np.array([0, constants.sbs_extraction_s])
            miss_s = feed_s[:, None] * 2 ** (_FEED_BINS / _BINS_PER_OCTAVE) + extraction_s[:, None]
            tables.cached[sbs] = cdfs[sbs][:, self._bins(loads[:, None], hit_s)]
            missed = cdfs[sbs][:, self._bins(loads[:, None, None], miss_s)]
            tables.missed[sbs] = missed @ feed_weights[sbs]

    def feed_snrs_db(self, observations: np.ndarray) -> np.ndarray:
        by_content = self._task.feature(observations, "feed_snr")
        return by_content[:, :: self._constants.contents_per_uav] * DB_PER_UNIT

    def _access_cdfs(self, observations: np.ndarray) -> np.ndarray:
        """The prior knows only the mean downlink SINR."""
        times_s = np.arange(1, _BINS + 1) / _BINS * self._limit_s
        needed = 2 ** np.minimum(self._constants.downlink_s / times_s, 100) - 1
        sinrs = power_ratio(self._task, observations, "sinr")
        prior = self._scatter.chance_above(needed / sinrs[..., None])
        counts, weight = self.access_counts.cumsum(axis=2), self._settings.prior_slots
        cdfs = (counts[..., :-1] + weight * prior) / (counts[..., -1:] + weight)
        return np.pad(cdfs, [(0, 0), (0, 0), (1, 0)])

    def _note_feeds(self, snrs_db: np.ndarray) -> None:
        """A miss's nominal delays: at the feed's mean SNR, in the sooner format."""
        rates_bps: Any = feed_rates_bps(self._constants, snrs_db)
        visible, panorama = (
            np.array(
                np.broadcast_arrays(*feed_and_extraction_s(self._constants, each, 1, rates_bps))
            )
            for each in (False, True)
        )
        self.nominal_s[:] = np.where(visible.sum(axis=0) < panorama.sum(axis=0), visible, panorama)

    def _bins(self, loads: np.ndarray, other_delays_s: np.ndarray) -> np.ndarray:
        """The longest access delay that is on time. Both links are held to one link's limit."""
        left_s = np.minimum(
            self._constants.deadline_s / loads - other_delays_s, self._limit_s / loads
        )
        return (left_s / self._limit_s * _BINS).round().clip(0, _BINS).astype(int)

"""The most that a subset of users can bring one SBS in UAVCaching. Delays are in deadlines."""

import math
from typing import Any

import numpy as np
from scipy import signal, special

from vr_agents.planning.bound_links import TIME_STEPS, Link, company, early_masses, time_grid
from vr_agents.planning.caching.model import best_cache_gains
from vr_envs.problems.caching.arrays import Constants, Scratch
from vr_envs.problems.caching.delays import feed_and_extraction_s
from vr_envs.problems.caching.feed import feed_rates_bps
from vr_envs.simulator import Simulator

_SHADOWINGS = 512


class CacheCeilings:
    """With no uplink interference, the best cache, and the sooner feed format in every slot."""

    def __init__(self, network: Simulator, sbs: int, users: np.ndarray) -> None:
        config = self._config = network.config
        self.most_users = len(users)
        self._constants = Constants.of(config)
        self._scratch = Scratch.allocate(config)
        self._requests = network.problem.requests.probabilities[0, users].astype(float)
        gains = network.deployment.mean_gains[0, users].astype(float)
        self._link_cdfs = np.array([self._lone_link_cdfs(each, sbs) for each in gains])
        self._miss_delays = self._lone_miss_delays(network, sbs)

    def of(self, subsets: np.ndarray) -> np.ndarray:
        """(subsets, members) -> (subsets, 1, 1): each one's value under its best cache."""
        load, requests = subsets.shape[1], self._requests[subsets]
        hit_delays = np.array([0, self._constants.sbs_extraction_s / self._config.deadline_s])
        access_cdfs = self._access_cdfs(load)
        cached = _chances(access_cdfs, load, hit_delays)
        missed = _chances(access_cdfs, load, self._miss_delays[:, :load]).mean(axis=-1)
        missed = missed[:, self._scratch.uavs]  # (user, content, others on it)
        uncached = sum(
            requests[:, member] * (company(requests, member) * missed[places]).sum(axis=2)
            for member, places in enumerate(subsets.T)
        )
        values = np.einsum("smc,sme->sec", requests, cached[subsets]) - np.expand_dims(uncached, 1)
        gains, scratch = np.empty(len(subsets)), self._scratch
        best_cache_gains(
            self._constants, scratch.knapsack, scratch.last_cache[0], load, values.copy(), gains
        )
        return (np.sum(uncached, axis=1) + gains)[:, None, None]

    def _access_cdfs(self, load: int) -> np.ndarray:
        """Each user's downlink and uplink delays together, as a lone user's, on `time_grid`."""
        last = math.ceil(self._config.link_limit_s / self._config.deadline_s / load * TIME_STEPS)
        within_limit = self._link_cdfs[..., np.minimum(np.arange(TIME_STEPS), last)]
        downlink_cdfs, uplink_cdfs = within_limit.swapaxes(0, 1)
        both = signal.fftconvolve(early_masses(uplink_cdfs), downlink_cdfs, axes=1)
        return both[:, :TIME_STEPS].clip(0, 1)

    def _lone_link_cdfs(self, gains: np.ndarray, sbs: int) -> list[np.ndarray]:
        config, times_s = self._config, time_grid() * self._config.deadline_s
        downlink = Link(gains[sbs] * config.sbs_snr, np.delete(gains, sbs) * config.sbs_snr)
        uplink = Link(gains[sbs] * config.user_snr, np.zeros(0))
        return [
            downlink.chance_above(self._constants.downlink_s / times_s),
            uplink.chance_above(self._constants.uplink_s / times_s),
        ]

    def _lone_miss_delays(self, network: Simulator, sbs: int) -> np.ndarray:
        """(UAVs, others on the content, shadowings): the least in each equally likely range."""
        config, state = self._config, network.problem.state
        shadowings = special.ndtri(np.arange(_SHADOWINGS) / _SHADOWINGS).clip(min=-10)
        means_db, deviations_db = state.feed_snrs_db[0, sbs], state.feed_shadowing_db[0, sbs]
        snrs_db = means_db[:, None] - deviations_db[:, None] * shadowings
        feed_bps: Any = feed_rates_bps(self._constants, snrs_db)
        delays_s = [
            np.minimum(
                np.add(*feed_and_extraction_s(self._constants, False, requesters, feed_bps)),
                np.add(*feed_and_extraction_s(self._constants, True, requesters, feed_bps)),
            )
            for requesters in range(1, self.most_users + 1)
        ]
        relay_s = state.relay_delays_s[0, sbs, :, None, None]
        return (np.stack(delays_s, axis=1) + relay_s) / config.deadline_s


def _chances(access_cdfs: np.ndarray, load: int, other_delays: np.ndarray) -> np.ndarray:
    """Every delay grows in proportion to the load, so the deadline shrinks instead."""
    steps = np.floor((1 / load - other_delays) * TIME_STEPS).clip(-1, TIME_STEPS - 1)
    return np.where(steps < 0, 0, access_cdfs[:, steps.astype(int)])

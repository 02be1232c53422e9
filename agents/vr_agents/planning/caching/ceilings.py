"""The most that a subset of users can bring one SBS in UAVCaching. Delays are in deadlines."""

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
        self._access_cdfs = np.array([self._access_cdf(each, sbs) for each in gains])
        self._miss_delays = self._lone_miss_delays(network, sbs)

    def of(self, subsets: np.ndarray) -> np.ndarray:
        """(subsets, members) -> (subsets, 1, 1): each one's value under its best cache."""
        load, requests = subsets.shape[1], self._requests[subsets]
        hit_delays = np.array([0, self._constants.sbs_extraction_s / self._config.deadline_s])
        cached = self._chances(load, hit_delays)
        missed = self._chances(load, self._miss_delays[:, :load]).mean(axis=-1)
        missed = missed[:, self._scratch.uavs]  # (user, content, others on it)
        uncached = sum(
            requests[:, member] * (company(requests, member) * missed[places]).sum(axis=2)
            for member, places in enumerate(subsets.T)
        )
        values = np.einsum("smc,sme->sec", requests, cached[subsets]) - np.expand_dims(uncached, 1)
        gains, scratch = np.empty(len(subsets)), self._scratch
        best_cache_gains(
            self._constants, scratch.knapsack, scratch.wanted, load, values.copy(), gains
        )
        return (np.sum(uncached, axis=1) + gains)[:, None, None]

    def _chances(self, load: int, other_delays: np.ndarray) -> np.ndarray:
        """Every delay grows in proportion to the load, so the deadline shrinks instead."""
        steps = np.floor((1 / load - other_delays) * TIME_STEPS).clip(-1, TIME_STEPS - 1)
        return np.where(steps < 0, 0, self._access_cdfs[:, steps.astype(int)])

    def _access_cdf(self, gains: np.ndarray, sbs: int) -> np.ndarray:
        """A lone user's downlink and uplink delays together, on `time_grid`."""
        config, constants, times_s = (
            self._config,
            self._constants,
            time_grid() * self._config.deadline_s,
        )
        downlink = Link(gains[sbs] * config.sbs_snr, np.delete(gains, sbs) * config.sbs_snr)
        uplink = Link(gains[sbs] * config.user_snr, np.zeros(0))
        uplink_masses = early_masses(uplink.chance_above(constants.uplink_s / times_s))
        downlink_cdf = downlink.chance_above(constants.downlink_s / times_s)
        return signal.fftconvolve(uplink_masses, downlink_cdf)[:TIME_STEPS].clip(0, 1)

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

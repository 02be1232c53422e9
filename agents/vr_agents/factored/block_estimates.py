"""What an SBS learns in VRCorrelation: the worth of one block to each user, in each direction.

A delay tells the bit/s/Hz summed over a user's blocks. Kalman filters turn that into each user's
downlink SINR, and into how loudly each other SBS's user is heard on the uplink. Both are kept as
logarithmic corrections to what is observed, so they stay useful while users walk.
"""

import numpy as np

from vr_agents.factored.fading import scatter_of
from vr_agents.factored.settings import FactoredSettings
from vr_agents.loops.observing import power_ratio
from vr_agents.planning.correlation.model import Needs
from vr_agents.protocol import Step
from vr_envs.network.observation_layout import METRES_PER_UNIT
from vr_envs.problems.correlation.tracking import Tracking, sent_share
from vr_envs.problems.correlation.world import DELAY_PARTS
from vr_envs.task import Task

# A user that is no candidate is weaker than all who are: by about 6 dB, give or take 6 dB.
_STRANGER_LOG_GAIN, _STRANGER_VARIANCE = -1.4, 2.0
_LEAST_BLOCK_VARIANCE = 0.05
_DIRECTIONS = [DELAY_PARTS.index("downlink"), DELAY_PARTS.index("uplink")]


class BlockEstimates:
    """Arrays by user have one more column, for user -1."""

    def __init__(self, task: Task, settings: FactoredSettings) -> None:
        config = task.config
        self._task, self._settings, self._needs = task, settings, Needs.of(config)
        self._scatter = scatter_of(config.rician_k, config.sbs_antennas)
        self._rows = np.arange(task.num_sbs)[:, None]
        places, by_user = (
            (task.num_sbs, config.max_candidates),
            (task.num_sbs, config.num_users + 1),
        )
        own_variance = self._scatter.log_variance / settings.prior_slots
        self._prior_variances = np.array([own_variance, _STRANGER_VARIANCE])
        self.corrections = np.zeros((2, *by_user))  # to downlink SINRs, and to strangers' gains
        self.variances = np.ones((2, *by_user)) * self._prior_variances[:, None, None]
        self.observed = np.ones((2, *places))  # downlink SINRs; uplink SNRs, the weakest if empty
        self.tracking_shares = np.ones((*places, places[1]))
        self.efficiencies = np.zeros((2, *places))  # summed over slots, each over its need
        self.counts = np.zeros(places)

    def observe(self, observations: np.ndarray) -> None:
        task, config = self._task, self._task.config
        present = task.feature(observations, "present") > 0
        self.observed[0] = power_ratio(task, observations, "sinr")
        snrs = power_ratio(task, observations, "snr") * (config.user_snr / config.sbs_snr)
        self.observed[1] = np.minimum.accumulate(np.where(present, snrs, snrs[:, :1]), axis=1)
        if config.data_correlation:
            points = task.feature(observations, "x") + 1j * task.feature(observations, "y")
            apart_m = np.abs(points[:, None] - points[..., None]).astype(float) * METRES_PER_UNIT
            others = ~np.eye(config.max_candidates, dtype=bool)
            self.tracking_shares[:] = sent_share(others * Tracking.of(config).correlations(apart_m))

    def downlink_sinrs(self, users: np.ndarray) -> np.ndarray:
        return self.observed[0] * np.exp(self.corrections[0, self._rows, users])

    def uplink_snrs(self, users: np.ndarray) -> np.ndarray:
        """(SBSs, users + 1): how loudly each SBS hears every user, with no beam. -1 is silence."""
        weakest = self.observed[1].min(axis=1, keepdims=True)
        snrs = weakest * np.exp(_STRANGER_LOG_GAIN + self.corrections[1])
        snrs[self._rows, users] = self.observed[1]
        snrs[:, -1] = 0
        return snrs / self._task.config.sbs_antennas

    def record(self, step: Step) -> None:
        delays_s = np.where(step.served[..., None], step.delay_parts_s[..., _DIRECTIONS], np.inf)
        self.efficiencies += self._task.config.deadline_s / delays_s.transpose(2, 0, 1)
        self.counts += step.served

    def learn(self, plan: np.ndarray, users: np.ndarray, talkers: np.ndarray) -> None:
        """Take in the recorded slots, in all of which `plan` was played."""
        config, served = self._task.config, self.counts > 0
        if not served.any():
            return
        num_down, num_up = config.num_downlink_blocks, config.num_uplink_blocks
        holds = (plan[:, None] == np.arange(served.shape[1])[:, None]) & served[..., None]
        shares = np.where(served[:, None], self.tracking_shares, 1).min(axis=2)
        means = self.efficiencies / np.maximum(self.counts, 1)
        forgotten = -np.expm1(-self.counts.max(axis=1) / self._settings.memory_slots)[:, None]
        self.variances += forgotten * (self._prior_variances[:, None, None] - self.variances)
        self._learn_downlinks(means[0] * self._needs.downlink, holds[..., :num_down], users)
        uplink_holds = holds[..., num_down : num_down + num_up]
        self._learn_uplinks(means[1] * self._needs.uplink * shares, uplink_holds, users, talkers)
        self.efficiencies[:] = self.counts[:] = 0

    def _learn_downlinks(self, seen: np.ndarray, holds: np.ndarray, users: np.ndarray) -> None:
        blocks, own = holds.sum(axis=2), (0, self._rows, users)
        means, slopes = self._scatter.mean_efficiency(np.log(self.downlink_sinrs(users)))
        noise = self._noise(np.maximum(blocks, 1) * self._block_variances(slopes))
        slopes, variances = slopes * blocks, self.variances[own]
        gains = variances * slopes / (variances * slopes**2 + noise)
        self.corrections[own] += gains * (seen - blocks * means)
        self.variances[own] *= 1 - gains * slopes

    def _learn_uplinks(
        self, seen: np.ndarray, holds: np.ndarray, users: np.ndarray, talkers: np.ndarray
    ) -> None:
        heard = from_other_cells(self.uplink_snrs(users), talkers)
        interference = 1 + heard.sum(axis=1)
        means, slopes = self._scatter.mean_efficiency(
            np.log(self.observed[1][..., None] / interference[:, None])
        )
        surprises = seen - (holds * means).sum(axis=2)
        noise = self._noise(
            (holds * self._block_variances(slopes)).sum(axis=2) + _LEAST_BLOCK_VARIANCE
        )
        for sbs in range(len(users)):
            strangers = np.setdiff1d(talkers, [*users[sbs], -1])
            parts = (talkers[..., None] == strangers) * (heard[sbs] / interference[sbs])[..., None]
            jacobian = -(holds[sbs] * slopes[sbs]) @ parts.sum(axis=0)  # (places, strangers)
            variances = self.variances[1, sbs, strangers]
            spread = jacobian * variances @ jacobian.T + np.diag(noise[sbs])
            gains = np.linalg.solve(spread, jacobian * variances)
            self.corrections[1, sbs, strangers] += (surprises[sbs] @ gains).clip(-2, 2)
            self.variances[1, sbs, strangers] *= 1 - (gains * jacobian).sum(axis=0)

    def _noise(self, variances: np.ndarray) -> np.ndarray:
        return variances / np.maximum(self.counts, 1)

    def _block_variances(self, slopes: np.ndarray) -> np.ndarray:
        return slopes**2 * self._scatter.log_variance + _LEAST_BLOCK_VARIANCE


def from_other_cells(uplink_snrs: np.ndarray, talkers: np.ndarray) -> np.ndarray:
    """(SBSs, cells, blocks): the interference at each SBS from each other cell's talker."""
    return uplink_snrs[:, talkers] * ~np.eye(len(talkers), dtype=bool)[..., None]

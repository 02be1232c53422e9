"""The most that a subset of users can bring one SBS in VRCorrelation. Delays are in deadlines."""

import numpy as np
from scipy import special

from vr_agents.planning.bound_links import Link, company, early_masses, time_grid
from vr_agents.planning.correlation.model import Needs
from vr_envs.problems.correlation.arrays import Constants
from vr_envs.problems.correlation.tracking import sent_share
from vr_envs.simulator import Simulator

_FRAME_SIZES = 128


class BlockCeilings:
    """With the least uplink interference that there can be, and one content's viewports alike."""

    def __init__(self, network: Simulator, sbs: int, users: np.ndarray) -> None:
        config = self._config = network.config
        self.most_users = min(len(users), config.num_downlink_blocks, config.num_uplink_blocks)
        self._needs = Needs.of(config)
        self._requests = network.problem.requests.probabilities[0, users].astype(float)
        correlations = network.problem.state.tracking_correlations[0, sbs]
        self._correlations = correlations[: len(users), : len(users)] * config.data_correlation
        gains = network.deployment.mean_gains[0].astype(float)
        strangers = np.setdiff1d(np.delete(network.candidates[0], sbs, axis=0), -1)
        self._quietest_gain = np.sort(gains[strangers, sbs])[:1]  # empty, if there are none
        # (shared or clear uplink, user, its best partner, others on its content, blocks down, up)
        self._chances = np.stack(
            [self._tabulate(gains[user], sbs, place) for place, user in enumerate(users)], axis=1
        )

    def of(self, subsets: np.ndarray) -> np.ndarray:
        """(subsets, members) -> (subsets, loners, 2): values if this SBS is no loner, or is one.

        A loner has an uplink block that no other SBS uses. All its blocks are then taken as such.
        """
        num_blocks = self._config.num_uplink_blocks
        values = np.zeros((len(subsets), min(num_blocks, self._config.num_sbs) + 1, 2))
        for is_loner, chances in enumerate(self._chances):
            by_spare_blocks = self._best_splits(subsets, chances)
            for loners in range(is_loner, values.shape[1]):
                spare = num_blocks - (loners - is_loner) - subsets.shape[1]
                values[:, loners, is_loner] = by_spare_blocks[:, spare] if spare >= 0 else 0
        return values

    def _best_splits(self, subsets: np.ndarray, table: np.ndarray) -> np.ndarray:
        """Each subset's value with every number of uplink blocks beyond one a member."""
        size, requests = subsets.shape[1], self._requests[subsets]
        spare_down, spare_up = (blocks - size + 1 for blocks in table.shape[3:])
        best = np.zeros((len(subsets), spare_down, spare_up))
        for member, places in enumerate(subsets.T):
            closest = self._correlations[places[:, None], subsets].argmax(axis=1)
            partners = subsets[np.arange(len(subsets)), closest]
            sharing = np.einsum("sc,scn->sn", requests[:, member], company(requests, member))
            chances = np.einsum("sn,sndu->sdu", sharing, table[places, partners, :size])
            before = best.copy()
            for down, up in np.ndindex(spare_down, spare_up):
                with_member = before[:, : spare_down - down, : spare_up - up]
                with_member = with_member + chances[:, down, up, None, None]
                np.maximum(best[:, down:, up:], with_member, out=best[:, down:, up:])
        return best[:, -1]

    def _tabulate(self, gains: np.ndarray, sbs: int, place: int) -> np.ndarray:
        config, needs, times = self._config, self._needs, time_grid()
        # With power control, the other SBSs might all fall silent.
        interferers = np.delete(gains, sbs) * config.sbs_snr * needs.power_levels.min()
        backhaul = min(needs.viewport_backhaul, needs.panorama_backhaul)
        shared = backhaul / np.arange(1, self.most_users + 1)[:, None, None]
        sizes = self._frame_sizes()[:, None]
        left = np.minimum(times[::-1] / sizes - shared, needs.link_limit / sizes)  # by uplink delay
        downlink = Link(gains[sbs] * config.sbs_snr, interferers)
        in_time = downlink.delay_cdfs(needs.downlink, left, config.num_downlink_blocks).mean(axis=2)
        shares, tables = sent_share(self._correlations[place, :, None]), []
        stretched = np.minimum(times, needs.link_limit) / shares
        for talkers in (self._quietest_gain, np.zeros(0)):
            uplink = Link(gains[sbs] * config.user_snr, talkers * config.user_snr)
            cdfs = uplink.delay_cdfs(needs.uplink, stretched, config.num_uplink_blocks)
            chances = np.tensordot(in_time, early_masses(cdfs), axes=(2, 2))
            tables.append(chances.transpose(3, 1, 0, 2))
        return np.array(tables)

    def _frame_sizes(self) -> np.ndarray:
        """The smallest size in each of some equally likely ranges."""
        if not self._config.frame_size_spread:
            return np.ones(1)
        tail = max(float(Constants.of(self._config).frame_size_tail), 1e-12)
        quantiles = np.linspace(tail, 1 - tail, _FRAME_SIZES, endpoint=False)
        return 1 + self._config.frame_size_spread * special.ndtri(quantiles)

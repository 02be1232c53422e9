"""What the two reference models share. Slow, and meant to be read beside the docs' equations."""

import numpy as np

from tests.reference import draws
from vr_envs.physics.randomness import REQUESTS

DOWN, UP = 0, 1


def watts(dbm):
    return 10 ** (dbm / 10) / 1000


class Network:
    """One row of a simulator before a slot: its deployment and key, and nothing derived."""

    def __init__(self, simulator, row):
        self.config = config = simulator.config
        self.key = simulator.problem.network.keys[row]
        self.slot = int(simulator.slots[row])
        self.sbs_positions = simulator.deployment.sbs_positions[row].copy()
        self.user_positions = simulator.deployment.user_positions[row].copy()
        self.requests = simulator.problem.requests.probabilities[row].astype(float)
        distances = np.linalg.norm(self.user_positions[:, None] - self.sbs_positions, axis=2)
        self.gains = np.maximum(distances, config.min_distance_m) ** -config.path_loss_exponent
        self.candidates = []
        for sbs in range(config.num_sbs):
            strongest_first = np.argsort(-self.gains[:, sbs], kind="stable")
            covered = [u for u in strongest_first if distances[u, sbs] <= config.coverage_radius_m]
            self.candidates.append(covered[: config.max_candidates])

    def user_at(self, sbs, place):
        return self.candidates[sbs][place] if place < len(self.candidates[sbs]) else None

    def associate(self, claims):
        """Sets of users by SBS -> each SBS's served users, strongest first."""

        def winner(user):
            claimants = [sbs for sbs, claimed in enumerate(claims) if user in claimed]
            return max(claimants, key=lambda sbs: self.gains[user, sbs], default=None)

        return [[u for u in users if winner(u) == sbs] for sbs, users in enumerate(self.candidates)]

    def request(self, user):
        draw = draws.uniform(self.key, REQUESTS, self.slot, user)
        return int((self.requests[user].cumsum()[:-1] <= draw).sum())

    def channel(self, user, sbs, direction, block=0, serving=False):
        link = draws.link_number(user, sbs, direction, block)
        return self.gains[user, sbs] * draws.fading(self.key, self.slot, link, self.config, serving)


def assert_same_slot(simulator, row, frames, totals):
    """`frames` maps each served user to its SBS, content and delay parts."""
    users = {name: values[row] for name, values in simulator.users().items()}
    assert set(np.flatnonzero(users["served"])) == set(frames)
    deadline_s = simulator.config.deadline_s
    for user, frame in frames.items():
        assert (users["sbs"][user], users["content"][user]) == (frame["sbs"], frame["content"])
        for part, delay_s in frame["delays_s"].items():
            # Float32 loses a rate that is a millionth of the bandwidth; such a frame is long late.
            capped = np.minimum([users[f"{part}_delay_s"][user], delay_s], 100 * deadline_s)
            np.testing.assert_allclose(*capped, rtol=2e-3, atol=1e-9, err_msg=part)
        link_s = max(frame["delays_s"]["downlink"], frame["delays_s"]["uplink"])
        link_slots = link_s * simulator.config.frame_rate_hz
        share_used = max(sum(frame["delays_s"].values()) / deadline_s, link_slots / 1.2)
        if abs(share_used - 1) > 1e-4:
            assert users["on_time"][user] == (share_used <= 1)
    expected = totals | {"served": len(frames), "on_time": users["on_time"].sum()}
    for part in simulator.task.delay_parts:
        capped = [min(frame["delays_s"][part], 10 * deadline_s) for frame in frames.values()]
        expected[f"{part}_delay_s"] = sum(capped) / max(len(capped), 1)
    infos = dict(zip(simulator.task.info_names, simulator.outcome.infos[row], strict=True))
    assert infos.keys() == expected.keys()
    for name, value in expected.items():
        rounding = 20 if name.endswith("_bits") else 1e-9  # the kernel sends whole bits
        np.testing.assert_allclose(infos[name], value, rtol=1e-3, atol=rounding, err_msg=name)
    by_sbs = np.bincount(users["sbs"][users["on_time"]], minlength=simulator.config.num_sbs)
    assert simulator.outcome.rewards[row].tolist() == by_sbs.tolist()

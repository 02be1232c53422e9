"""VRCorrelation, one user at a time."""

import math
from collections import Counter

import numpy as np
from scipy.stats import truncnorm

from tests.reference import draws
from tests.reference.common import DOWN, UP, watts
from vr_envs.physics.randomness import FRAME_SIZES, HEADS
from vr_envs.traces import synthetic_traces


def viewport(yaw_deg, pitch_deg, config):
    """The set of 15° tiles in view."""
    width, height = config.viewport_width_deg // 15, config.viewport_height_deg // 15
    left = round(yaw_deg / 15 - width / 2)
    bottom = min(max(round((pitch_deg + 90) / 15 - height / 2), 0), 12 - height)
    return {((left + i) % 24, bottom + j) for i in range(width) for j in range(height)}


def viewports(net, sbs, content, count):
    traces = synthetic_traces()
    video = (draws.below(len(traces.videos), net.key, HEADS, 0, 0) + content) % len(traces.videos)
    yaw_deg, pitch_deg = traces.sampled(traces.videos[video], 10)
    num_viewers, num_samples = yaw_deg.shape
    start = draws.below(num_samples, net.key, HEADS, 0, 2 * content + 1)
    now = (start + int(net.slot * (10 * (1 / net.config.frame_rate_hz)))) % num_samples
    first = draws.below(num_viewers, net.key, HEADS, 0, 2 * sbs + 2)
    viewers = (first + np.arange(count)) % num_viewers
    return [viewport(yaw_deg[each, now], pitch_deg[each, now], net.config) for each in viewers]


def frame_size(net, content):
    spread = net.config.frame_size_spread
    if not spread:
        return 1.0
    draw = draws.uniform(net.key, FRAME_SIZES, net.slot, content)
    return truncnorm.ppf(draw, -0.5 / spread, 0.5 / spread, loc=1, scale=spread)


def tracking_correlation(net, user, other):
    config = net.config
    distance_m = math.dist(net.user_positions[user], net.user_positions[other])
    scaled = (distance_m / config.correlation_distance_m) ** config.correlation_exponent
    return math.exp(-scaled / config.correlation_scale)


class Attachments:
    """Where each user is attached, and until when a handover interrupts it."""

    def __init__(self, net):
        self.anchors = net.gains.argmax(axis=1)
        self.resume_slots = np.zeros(len(net.gains))


def play(net, actions, attachments):
    config = net.config
    every_sbs, num_down = range(config.num_sbs), config.num_downlink_blocks
    down, up, levels = np.split(actions, [num_down, num_down + config.num_uplink_blocks], axis=1)
    down, up = ([[net.user_at(s, p) for p in row[s]] for s in every_sbs] for row in (down, up))
    cells = net.associate([set(down[sbs]) & set(up[sbs]) for sbs in every_sbs])

    power_w = np.full((config.num_sbs, num_down), watts(config.sbs_power_dbm))
    if config.power_step_db:
        power_w *= 10 ** (-levels * config.power_step_db / 10) * (
            levels < config.num_power_levels - 1
        )

    def rate_bps(received_w, sbs):
        sinr = received_w[sbs] / (watts(config.noise_dbm) + sum(np.delete(received_w, sbs)))
        return config.block_bandwidth_hz * np.log2(1 + sinr)

    def downlink_bps(user, sbs, block):
        channels = [net.channel(user, each, DOWN, block, each == sbs) for each in every_sbs]
        return rate_bps(power_w[:, block] * channels, sbs)

    def uplink_bps(sbs, block):
        talkers = [
            up[each][block] if up[each][block] in cells[each] else None for each in every_sbs
        ]
        channels = [
            0 if user is None else net.channel(user, sbs, UP, block, cell == sbs)
            for cell, user in enumerate(talkers)
        ]
        return rate_bps(watts(config.user_power_dbm) * np.array(channels), sbs)

    visible_bits = config.visible_bps / config.frame_rate_hz
    panorama_bits = config.panorama_bps / config.frame_rate_hz
    frames, correlations, unions = {}, [], []
    totals = Counter(backhaul_bits=0, sent_visible=0, sent_360=0, handovers=0)
    for sbs, cell in enumerate(cells):
        for user in cell:
            content = net.request(user)
            requesters = [other for other in cell if net.request(other) == content]
            seen = viewports(net, sbs, content, len(requesters))
            union = len(set().union(*seen)) / len(seen[0])
            as_360 = not config.data_correlation or panorama_bits < union * visible_bits
            size = frame_size(net, content)
            sent_bits = size * (panorama_bits if as_360 else union * visible_bits)
            if user == requesters[0]:
                totals["backhaul_bits"] += sent_bits
                totals["sent_360" if as_360 else "sent_visible"] += 1
            rho = max((tracking_correlation(net, user, o) for o in cell if o != user), default=0)
            correlations.append(rho)
            unions.append(union)

            if config.handover_s and attachments.anchors[user] != sbs:
                attachments.anchors[user] = sbs
                attachments.resume_slots[user] = net.slot + config.handover_slots
                totals["handovers"] += 1
            wait_s = (attachments.resume_slots[user] - net.slot) / config.frame_rate_hz

            down_bps = sum(downlink_bps(user, sbs, b) for b, u in enumerate(down[sbs]) if u == user)
            up_bps = sum(uplink_bps(sbs, b) for b, u in enumerate(up[sbs]) if u == user)
            delays_s = {
                "uplink": config.tracking_bits * (1 - config.data_correlation * rho / 2) / up_bps,
                "backhaul": sent_bits / (len(requesters) * config.backhaul_bps / config.num_users),
                "downlink": size * visible_bits / down_bps if down_bps else math.inf,
                "handover": max(wait_s, config.deadline_s) if wait_s > 0 else 0,
            }
            frames[user] = {"sbs": sbs, "content": content, "delays_s": delays_s}
    return frames, dict(totals) | {
        "energy_j": power_w.sum() / config.frame_rate_hz,
        "tracking_correlation": sum(correlations) / max(len(frames), 1),
        "union_viewports": sum(unions) / max(len(frames), 1),
    }

"""VRStreaming as its page states it: one network, user by user, in plain Python.

It takes from the simulator only the gains, and each user's viewing, trace and first slot.
"""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import product

import numpy as np

from tests.reference import draws
from vr_envs.problems.streaming.arrays import SEGMENT_SIZES
from vr_envs.traces import synthetic_traces

WEIGHTS, POWERS = (0, 1, 4, 16), (1, 0.1, 0.01)


def watts(dbm):
    return 10 ** (dbm / 10 - 3)


def tiles(yaw_deg, pitch_deg, width_deg=120):
    left = math.floor((yaw_deg - width_deg / 2) / 15 + 0.5)
    bottom = min(max(round((pitch_deg + 30) / 15), 0), 4)
    return {
        (c % 24, r) for c in range(left, left + width_deg // 15) for r in range(bottom, bottom + 8)
    }


def attach(gains, places):
    """`places[sbs][place]` is a user or None, and is changed in place. Returns who moved where."""
    present = {user: sbs for sbs, held in enumerate(places) for user in held if user is not None}
    pairs = product(range(len(gains)), range(len(places)))
    attached, counts = {}, Counter()
    for user, sbs in sorted(pairs, key=lambda p: -gains[p] * (1 + (present.get(p[0]) == p[1]))):
        if user not in attached and counts[sbs] < len(places[sbs]):
            attached[user] = sbs
            counts[sbs] += 1
    for sbs, held in enumerate(places):
        held[:] = [user if attached.get(user) == sbs else None for user in held]
    moved = {user: sbs for user, sbs in attached.items() if present.get(user) != sbs}
    for user, sbs in moved.items():
        places[sbs][places[sbs].index(None)] = user
    return moved


def rate_bps(sinr, bandwidth_hz):
    return 0.0 if sinr < 0.1 else 0.6 * bandwidth_hz * math.log2(1 + min(sinr, 1000))


def share(needs, weights):
    """Each user's airtime."""
    airtimes, waiting = {}, set(needs)
    while waiting:
        per_weight = (1 - sum(airtimes.values())) / sum(weights[user] for user in waiting)
        done = {user for user in waiting if needs[user] <= weights[user] * per_weight * (1 + 1e-5)}
        if not done:
            return airtimes | {user: weights[user] * per_weight for user in waiting}
        airtimes |= {user: needs[user] for user in done}
        waiting -= done
    return airtimes


@dataclass
class Download:
    level: int
    bits: float
    tiles: set | None = None
    received: float = 0.0
    slots: int = 0

    @property
    def left(self):
        return self.bits - self.received


class Viewer:
    def __init__(self, config, key, user, directions, first_slot, first_row):
        self.config, self.key, self.user, self.first_row = config, key, user, first_row
        self.n = config.segment_slots
        self.directions = directions  # (slots, 2), over whole segments
        self.skipped, self.position = first_slot // self.n * self.n, first_slot % self.n
        self.levels = [0, 0] if config.stagger else [0]  # of the panoramas that have arrived
        self.panorama, self.patches = None, {}
        self.seen, self.last_mean, self.throughput_bps = [], None, 0.0

    @property
    def segment(self):
        return self.position // self.n

    @property
    def buffer_s(self):
        return (len(self.levels) * self.n - self.position) * self.config.slot_s

    def direction(self):
        """The trace plays forwards, then backwards, and so on."""
        loops, slot = divmod(self.skipped + self.position, len(self.directions))
        return self.directions[-1 - slot if loops % 2 else slot]

    def size_bits(self, segment, level):
        config, spread = self.config, self.config.segment_size_spread
        if config.segment_sizes is not None:
            bits = config.segment_sizes.bits
            return bits[(self.first_row + segment) % len(bits), level]
        normal = draws.normal(self.key, SEGMENT_SIZES, segment, self.user)
        return (
            config.level_bps[level] * config.segment_s * math.exp(spread * normal - spread**2 / 2)
        )

    def has_room(self):
        return self.buffer_s + self.config.segment_s <= self.config.buffer_s + 1e-9

    def work_on(self, form, level):
        if form == 0:
            if self.panorama is None and self.has_room():
                self.panorama = Download(level, self.size_bits(len(self.levels), level))
            return self.panorama
        if self.segment + 1 not in self.patches:
            box = tiles(*self.direction(), self.config.patch_widths_deg[form - 1])
            bits = self.size_bits(self.segment + 1, level) * len(box) / 288
            self.patches[self.segment + 1] = Download(level, bits, box)
        patch = self.patches[self.segment + 1]
        return patch if patch.left else None

    def view(self):
        """The quality at the play position, and the share of the viewport that a patch covers."""
        if self.segment == len(self.levels):
            return 0.0, 0.0
        utilities, patch = self.config.utilities, self.patches.get(self.segment)
        base = utilities[self.levels[self.segment]]
        if patch is None:
            return base, 0.0
        covered = len(tiles(*self.direction()) & patch.tiles) / 64
        return base + covered * max(utilities[patch.level] - base, 0), covered

    def play(self):
        config, stalled = self.config, self.segment == len(self.levels)
        patch, (quality, covered) = self.patches.get(self.segment), self.view()
        slot = {"stalled": stalled, "quality": quality, "coverage": covered, "switching": 0.0}
        if stalled:
            return slot | {
                "qoe": -config.stall_penalty * config.slot_s,
                "level": -1,
                "patch_level": -1,
            }
        slot |= {"level": self.levels[self.segment], "patch_level": patch.level if patch else -1}
        self.seen.append(quality)
        self.position += 1
        if self.position % self.n == 0:
            mean = np.mean(self.seen)
            if self.last_mean is not None:
                change = abs(mean - self.last_mean)
                slot["switching"] = config.switch_penalty * config.segment_s * change
            self.seen, self.last_mean = [], mean
        return slot | {"qoe": quality * config.slot_s - slot["switching"]}

    def receive(self, download, bits):
        """Returns the level of a panorama that this completes, or -1."""
        download.received = download.bits if bits == download.left else download.received + bits
        download.slots += 1
        if download.left == 0:
            self.throughput_bps = download.bits / (download.slots * self.config.slot_s)
            if download is self.panorama:
                self.levels.append(download.level)
                self.panorama = None
                return download.level
        return -1

    def drop_late_patch(self):
        patch = self.patches.get(self.segment)
        return self.patches.pop(self.segment).received if patch and patch.left else 0.0


def viewings(config):
    """Each viewing's directions, slot by slot, in the order of the simulator's poses."""
    traces, n = config.head_traces or synthetic_traces(), config.segment_slots
    for video in traces.videos:
        for directions in np.stack(traces.sampled(video, 1 / config.slot_s), axis=-1):
            yield directions[
                np.minimum(np.arange(max(len(directions) // n, 1) * n), len(directions) - 1)
            ]


class Network:
    """One network of a simulator that has just been reset."""

    def __init__(self, simulator, row):
        config = self.config = simulator.config
        self.gains = simulator.deployment.mean_gains[row]  # follows the simulator's
        self.links, self.slot, self.arrivals = (
            simulator.problem.state.links[row].copy(),
            0,
            Counter(),
        )
        everyone = list(viewings(config))
        starts = np.cumsum([0, *(2 * len(each) for each in everyone)]).tolist()
        key, self.viewers = simulator.problem.network.keys[row], []
        for user, player in enumerate(simulator.problem.state.players[row]):
            directions, slot = (
                everyone[starts.index(player.loop_start)],
                player.pose - player.loop_start,
            )
            first_row = int(simulator.problem.state.segments[row, user, 0].row)
            self.viewers.append(Viewer(config, key, user, directions, int(slot), first_row))
        self.places = [[None] * config.max_candidates for _ in range(config.num_sbs)]
        if config.throughput_traces is None:
            attach(self.gains, self.places)
        else:
            for user in range(config.num_users):
                self.places[user % config.num_sbs][user // config.num_sbs] = user

    def refresh(self):
        self.arrivals = Counter(attach(self.gains, self.places).values())

    def rate_bps(self, user, sbs, own_power, radiated):
        config = self.config
        if config.throughput_traces is not None:
            link = self.links[user]
            start_s = link.trace_start_s + self.slot * config.slot_s
            return float(
                config.throughput_traces.mean_bps(
                    link.trace_index, start_s, start_s + config.slot_s
                )
            )
        return rate_bps(self.sinr(user, sbs, own_power, radiated), config.bandwidth_hz)

    def sinr(self, user, sbs, own_power, radiated):
        heard = watts(self.config.sbs_power_dbm) * self.gains[user].astype(float)
        others = sum(heard[j] * power for j, power in enumerate(radiated) if j != sbs)
        signal = heard[sbs] * own_power * self.config.sbs_antennas
        return signal / (watts(self.config.noise_dbm) + others)

    def step(self, actions):
        """Returns a dict for each user, and the infos of each SBS."""
        config, downloads, weights, powers, radiated = self.config, {}, {}, [], []
        for held, action in zip(self.places, actions, strict=True):
            for user, (priority, form, level) in zip(
                held, action[:-1].reshape(3, -1).T, strict=True
            ):
                if (
                    user is not None
                    and priority
                    and (work := self.viewers[user].work_on(form, level))
                ):
                    downloads[user], weights[user] = work, WEIGHTS[priority]
            powers.append(POWERS[action[-1]])
            radiated.append(powers[-1] * any(user in downloads for user in held))
        users, infos = {}, []
        for sbs, held in enumerate(self.places):
            rates = {u: self.rate_bps(u, sbs, powers[sbs], radiated) for u in held if u is not None}
            needs = {
                user: downloads[user].left / (rate * config.slot_s) if rate else math.inf
                for user, rate in rates.items()
                if user in downloads
            }
            airtimes, info = share(needs, weights), Counter(handovers=self.arrivals.pop(sbs, 0))
            for user, rate in rates.items():
                viewer, airtime, bits, arrived = (
                    self.viewers[user],
                    airtimes.get(user, 0.0),
                    0.0,
                    -1,
                )
                slot = viewer.play()
                if user in downloads:
                    finishes = airtime == needs[user]
                    bits = downloads[user].left if finishes else airtime * rate * config.slot_s
                    arrived = viewer.receive(downloads[user], bits)
                users[user] = slot | {
                    "sbs": sbs,
                    "airtime": airtime,
                    "rate_bps": rate,
                    "received_bits": bits,
                    "arrived_level": arrived,
                    "finished": (1 if arrived >= 0 else -1) * (airtime == needs.get(user)),
                    "buffer_s": viewer.buffer_s,
                }
                info.update(
                    qoe=slot["qoe"],
                    qoe_quality=slot["quality"] * config.slot_s,
                    qoe_stalls=slot["qoe"] * slot["stalled"],
                    qoe_switching=-slot["switching"],
                    stalled=int(slot["stalled"]),
                    sent_bits=bits,
                    dropped_bits=viewer.drop_late_patch(),
                )
            if config.throughput_traces is None:
                info["energy_j"] = radiated[sbs] * watts(config.sbs_power_dbm) * config.slot_s
            infos.append(info)
        self.slot += 1
        return [users[user] for user in range(config.num_users)], infos

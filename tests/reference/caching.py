"""UAVCaching, one user at a time."""

import math
from collections import Counter

import numpy as np

from tests.reference import draws
from tests.reference.common import DOWN, UP, watts
from vr_envs.physics.randomness import RANDOM_CACHE, RANDOM_FORMAT, SHADOWING

NONE, VISIBLE, PANORAMA = range(3)


def air_rates_bps(net, sbs, uav, uav_position):
    """The whole feed's and the whole relay's rates, (2) to (7)."""
    config = net.config
    distance_m = math.dist([*net.sbs_positions[sbs], 0], uav_position)
    elevation_deg = math.degrees(math.asin(uav_position[2] / distance_m))
    x, y = config.sight_offset, config.sight_slope
    sight = 1 / (1 + x * math.exp(-y * (elevation_deg - x)))
    wavelength_m = 299_792_458 / config.feed_carrier_hz
    free_space_db = 20 * math.log10(4 * math.pi * config.feed_reference_m / wavelength_m)
    los_db = free_space_db + 10 * config.feed_los_exponent * math.log10(distance_m)
    nlos_db = free_space_db + 10 * config.feed_nlos_exponent * math.log10(distance_m)
    deviation_db = math.hypot(
        sight * config.feed_los_shadowing_db, (1 - sight) * config.feed_nlos_shadowing_db
    )
    shadowing = draws.normal(net.key, SHADOWING, net.slot, sbs * config.num_uavs + uav)
    loss_db = sight * los_db + (1 - sight) * nlos_db + deviation_db * shadowing
    feed_snr = watts(config.uav_power_dbm - loss_db) / watts(config.noise_dbm)
    relay_db = 10 * config.relay_exponent * math.log10(distance_m)
    relay_db += (1 - sight) * config.relay_nlos_loss_db
    relay_snr = watts(config.sbs_power_dbm - relay_db) / watts(config.noise_dbm)
    return (
        config.feed_bandwidth_hz * math.log2(1 + feed_snr),
        config.relay_bandwidth_hz * math.log2(1 + relay_snr),
    )


def item_bits(config, entry, num_users):
    return [0, num_users * config.visible_bps, config.panorama_bps][entry] * config.segment_s


def admit(config, wishes, num_users):
    """(content, entry) pairs in order -> the cache, skipping what no longer fits."""
    cache, free_bits = [NONE] * config.num_contents, config.cache_bits
    for content, entry in wishes:
        if 0 < item_bits(config, entry, num_users) <= free_bits:
            cache[content] = entry
            free_bits -= item_bits(config, entry, num_users)
    return cache


def random_wishes(net, sbs):
    order, start = [], 2 * sbs * net.config.num_contents
    for content in range(net.config.num_contents):
        order.append(content)
        swap = draws.below(content + 1, net.key, RANDOM_CACHE, net.slot, start + 2 * content)
        order[-1], order[swap] = order[swap], order[-1]
    return [
        (each, VISIBLE + draws.below(2, net.key, RANDOM_CACHE, net.slot, start + 2 * each + 1))
        for each in order
    ]


class Stores:
    """The lasting caches."""

    def __init__(self, net):
        self.entries = np.zeros((net.config.num_sbs, net.config.num_contents), int)
        self.loaded_bits = np.zeros(self.entries.shape)


def play(net, actions, stores, uav_positions, knapsack_caches):
    """Theorem 2's caches are given: they are held to brute force apart from this."""
    config = net.config
    claims, choices = np.split(actions, [config.max_candidates], axis=1)
    cells = net.associate(
        [{net.user_at(sbs, p) for p in np.flatnonzero(row)} for sbs, row in enumerate(claims)]
    )
    names = "backhaul_bits sent_visible sent_360 cache_hits cached_visible cached_360 fill_bits"
    frames, totals = {}, Counter(dict.fromkeys(names.split(), 0))
    for sbs, cell in enumerate(cells):
        if config.random_cache:
            cache = admit(config, random_wishes(net, sbs), len(cell))
        elif config.action_mode == "format":
            cache = list(knapsack_caches[sbs])
        else:
            cache = admit(config, enumerate(choices[sbs]), len(cell))
        totals.update(cached_visible=cache.count(VISIBLE), cached_360=cache.count(PANORAMA))
        air = [air_rates_bps(net, sbs, *uav) for uav in enumerate(uav_positions)]
        usable_bits, waits_s = fill(config, stores, sbs, cache, len(cell), air, totals)
        hits = {
            user: cache[net.request(user)] != NONE
            and usable_bits[net.request(user)] >= item_bits(config, cache[net.request(user)], rank)
            for rank, user in enumerate(cell, 1)
        }
        for user in cell:
            content = net.request(user)
            uav = content // config.contents_per_uav
            delays_s = access_delays_s(net, cells, sbs, user) | {"relay": 0, "feed": 0}
            if hits[user]:
                totals["cache_hits"] += 1
                delays_s["extraction"] = (cache[content] == PANORAMA) * extraction_s(
                    config, True, len(cell)
                )
            else:
                requesters = [u for u in cell if net.request(u) == content and not hits[u]]
                ways = [fed(config, f, len(cell), len(requesters), *air[uav]) for f in (0, 1)]
                as_360 = sum(ways[1].values()) <= sum(ways[0].values())  # Theorem 1, by brute force
                if config.random_format:
                    place = sbs * config.num_contents + content
                    as_360 = draws.below(2, net.key, RANDOM_FORMAT, net.slot, place)
                elif config.action_mode == "format":
                    as_360 = choices[sbs, content]
                delays_s |= ways[int(as_360)]
                delays_s["feed"] += waits_s[uav]
                sent_bps = config.panorama_bps / len(requesters) if as_360 else config.visible_bps
                totals["backhaul_bits"] += sent_bps / config.frame_rate_hz
                totals["sent_360" if as_360 else "sent_visible"] += user == requesters[0]
            frames[user] = {"sbs": sbs, "content": content, "delays_s": delays_s}
    return frames, dict(totals)


def fill(config, stores, sbs, cache, num_users, air, totals):
    """The bits of each entry that this slot may use, and each feed's time spent on filling."""
    sizes_bits = np.array([item_bits(config, entry, num_users) for entry in cache])
    waits_s = np.zeros(config.num_uavs)
    if not config.cache_fill_s:
        return sizes_bits, waits_s
    usable_bits = np.minimum(stores.loaded_bits[sbs], sizes_bits) * (stores.entries[sbs] == cache)
    stores.entries[sbs], stores.loaded_bits[sbs] = cache, usable_bits
    for content, missing_bits in enumerate(sizes_bits - usable_bits):
        uav = content // config.contents_per_uav
        sent_bits = min(missing_bits, max(config.cache_fill_s - waits_s[uav], 0) * air[uav][0])
        waits_s[uav] += sent_bits / air[uav][0]
        stores.loaded_bits[sbs, content] += sent_bits
        totals["fill_bits"] += sent_bits
    return usable_bits, waits_s


def extraction_s(config, at_sbs, num_users):
    rate_bps = config.sbs_processing_bps if at_sbs else config.uav_processing_bps
    return config.panorama_bps / config.frame_rate_hz / (rate_bps / num_users)


def fed(config, as_360, num_users, num_requesters, feed_bps, relay_bps):
    sent_bps = config.panorama_bps / num_requesters if as_360 else config.visible_bps
    return {
        "relay": config.tracking_bps / config.frame_rate_hz / (relay_bps / num_users),
        "feed": sent_bps / config.frame_rate_hz / (feed_bps / num_users),
        "extraction": extraction_s(config, as_360, num_users),
    }


def access_delays_s(net, cells, sbs, user):
    """(8) and (9)."""
    config, others = net.config, [each for each in range(len(cells)) if each != sbs]
    down_noise = watts(config.noise_dbm) / watts(config.sbs_power_dbm)
    down_noise += sum(net.channel(user, other, DOWN) for other in others)
    up_noise = watts(config.noise_dbm) / watts(config.user_power_dbm)
    up_noise += sum(
        np.mean([net.channel(u, sbs, UP) for u in cells[o]]) for o in others if cells[o]
    )
    down_bps = config.downlink_bandwidth_hz * math.log2(
        1 + net.channel(user, sbs, DOWN, serving=True) / down_noise
    )
    up_bps = config.uplink_bandwidth_hz * math.log2(
        1 + net.channel(user, sbs, UP, serving=True) / up_noise
    )
    return {
        "downlink": config.visible_bps / config.frame_rate_hz / (down_bps / len(cells[sbs])),
        "uplink": config.tracking_bps / config.frame_rate_hz / (up_bps / len(cells[sbs])),
    }

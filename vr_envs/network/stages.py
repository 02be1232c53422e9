"""The stages of a slot that every kernel shares."""

from typing import Any

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import flat, keep_rolled, lowest_bit, prefetch, signed, unsigned
from vr_envs.jit.simd import WIDTH, Lanes, as_bits, counting, load, repeated, store, where
from vr_envs.network.arrays import FIRST_MEAN, ON_TIME, SERVED, Network, Outcome, Rules, Served
from vr_envs.physics.randomness import REQUESTS, stream_key, uniform
from vr_envs.physics.requests import requested_contents

ILLEGAL_ACTION = -1
# A Rayleigh link's mean delay is infinite, so infos count each part up to this many deadlines.
DELAY_CAP_DEADLINES = 10


@kernel
def all_legal(actions: np.ndarray, choices: np.ndarray, start: int, stop: int) -> bool:
    """Whether these rows' actions are all from 0 up to `choices`, one network's limits, flat."""
    signs = 0
    for env in range(start, stop):
        parts = flat(actions[unsigned(env)])
        for index in range(len(choices)):
            signs |= parts[index] | (choices[index] - 1 - parts[index])
    return signs >= 0


@stage
def fill(array: np.ndarray, value: Any) -> None:
    cells = flat(array)
    for index in range(len(cells)):
        cells[index] = value


@stage
def fetch_early(network: Network, outcome: Outcome, actions: np.ndarray, env: int) -> None:
    """A large batch outgrows the processor's cache: ask for the next network's small arrays."""
    prefetch(actions[env])
    prefetch(network.candidates[env])
    prefetch(network.claim_ranks[env])
    prefetch(network.mean_gains[env])
    prefetch(outcome.delay_parts_s[env])
    prefetch(outcome.sbs_infos[env])
    prefetch(outcome.delays_s[env])
    prefetch(outcome.contents[env])


@stage
def associate(network: Network, env: int, served: Served) -> int:
    """Give each claimed user to the strongest SBS that claims it. Returns how many are served."""
    num_claims = unsigned(0)
    for sbs in range(len(served.claims)):
        claims = served.claims[sbs] & network.occupied[env, sbs]
        while claims:
            keep_rolled()
            place = unsigned(lowest_bit(claims))
            claims &= claims - uint64(1)
            user = np.uint32(network.candidates[env, sbs, place])
            served.sbs[num_claims], served.place[num_claims] = sbs, place
            served.user[num_claims] = user
            served.best_rank[user] = max(
                served.best_rank[user], network.claim_ranks[env, sbs, place]
            )
            num_claims += unsigned(1)
    fill(served.position, -1)
    fill(served.first, 0)
    count = unsigned(0)
    for claim in range(num_claims):
        keep_rolled()
        sbs, place, user = served.sbs[claim], served.place[claim], served.user[claim]
        won = served.best_rank[user] == network.claim_ranks[env, sbs, place]
        served.sbs[count], served.place[count], served.user[count] = sbs, place, user
        served.position[sbs, place] = np.int32(count) if won else np.int32(-1)
        served.first[sbs + unsigned(1)] += won
        count += unsigned(won)
    for sbs in range(len(served.claims)):
        keep_rolled()
        served.first[sbs + 1] += served.first[sbs]
    for index in range(count):
        served.best_rank[served.user[index]] = 0  # ready for the next slot
        prefetch(network.request_cdf[env, served.user[index]])
    return signed(count)


@stage
def draw_requests(network: Network, outcome: Outcome, env: int, served: Served, count: int) -> None:
    key = stream_key(network.keys[env], REQUESTS, network.slots[env])
    for start in range(0, count, WIDTH):
        users = load(served.user, start, count)
        contents = requested_contents(network.request_cdf[env], users, uniform(key, users))
        store(served.content, start, start + WIDTH, contents)
    for index in range(count):
        keep_rolled()
        outcome.contents[env, served.sbs[index], served.place[index]] = served.content[index]


@stage
def co_requesters(outcome: Outcome, env: int, sbs: int, content: int) -> uint64:
    """A bit for each place whose user the SBS serves with this content."""
    contents, places = outcome.contents[env, sbs], uint64(0)
    for start in range(0, len(contents), WIDTH):
        same = load(contents, start, len(contents)) == content
        places |= as_bits(same) << uint64(start)
    return places & (~uint64(0) >> uint64(64 - len(contents)))


@stage
def clear_outcome(network: Network, outcome: Outcome, rules: Rules, env: int) -> None:
    fill(outcome.served[env], False)
    fill(outcome.on_time[env], False)
    fill(outcome.contents[env], -1)
    fill(outcome.delays_s[env], 0)
    fill(outcome.delay_parts_s[env], 0)
    fill(outcome.sbs_infos[env], 0)
    for sbs in range(outcome.served.shape[1]):
        stop = rules.served_at + 2 * outcome.served.shape[2]
        for start in range(rules.served_at, stop, WIDTH):
            store(network.observations[env, sbs], start, stop, repeated(float32(0)))


@stage
def meet_deadline(
    network: Network,
    outcome: Outcome,
    rules: Rules,
    env: int,
    served: Served,
    index: int,
    delay_parts_s: tuple[float32, ...],
) -> None:
    """Record one served user's frame: on time if its delays sum to the deadline or less."""
    sbs, place = served.sbs[index], served.place[index]
    totals = outcome.sbs_infos[env, sbs]
    cap_s = rules.deadline_s * float32(DELAY_CAP_DEADLINES)
    delay_s = float32(0)
    for part in range(len(delay_parts_s)):
        delay_s += delay_parts_s[part]
        outcome.delay_parts_s[env, sbs, place, part] = delay_parts_s[part]
        totals[FIRST_MEAN + part] += min(delay_parts_s[part], cap_s)
    on_time = delay_s <= rules.deadline_s
    outcome.served[env, sbs, place] = True
    outcome.on_time[env, sbs, place] = on_time
    outcome.delays_s[env, sbs, place] = delay_s
    totals[ON_TIME] += float32(on_time)
    totals[SERVED] += float32(1)
    flag = rules.served_at + place
    network.observations[env, sbs, unsigned(flag)] = 1
    network.observations[env, sbs, unsigned(flag + outcome.served.shape[2])] = on_time


@stage
def end_slot(
    network: Network, outcome: Outcome, rules: Rules, env: int, observations: np.ndarray
) -> bool:
    """Total the infos, hand out the observations, and say whether the simulator is due to act."""
    num_sbs, num_infos = outcome.sbs_infos.shape[1:]
    for start in range(0, num_infos, WIDTH):
        is_mean = counting(start - FIRST_MEAN) < rules.num_means
        network_totals, served = repeated(float32(0)), float32(0)
        for sbs in range(num_sbs):
            infos = outcome.sbs_infos[env, sbs]
            totals = load(infos, start, num_infos)
            network_totals, served = network_totals + totals, served + infos[SERVED]
            outcome.rewards[env, sbs] = infos[ON_TIME]
            if start < FIRST_MEAN + rules.num_means:
                store(infos, start, num_infos, _means(totals, is_mean, infos[SERVED]))
        store(outcome.infos[env], start, num_infos, _means(network_totals, is_mean, served))
    source, target = flat(network.observations[env]), flat(observations[env])
    for index in range(len(source)):
        target[index] = source[index]
    network.slots[env] += 1
    return network.slots[env] >= network.event_slots[env]


@stage
def _means(totals: Lanes, is_mean: Lanes, served: float32) -> Lanes:
    return totals / where(is_mean, max(served, float32(1)), float32(1))

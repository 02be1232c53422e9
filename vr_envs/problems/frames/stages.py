"""The stages of a slot that both papers' kernels share."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import keep_rolled, lowest_bit, rolled, signed, unsigned
from vr_envs.jit.simd import WIDTH, as_bits, load, repeated, store, where
from vr_envs.network.arrays import Network
from vr_envs.network.stages import advance, fill, total_infos
from vr_envs.physics.randomness import REQUESTS, stream_key, uniform
from vr_envs.physics.requests import requested_contents
from vr_envs.problems.frames.arrays import (
    FIRST_MEAN,
    ON_TIME,
    SERVED,
    FrameConstants,
    FrameOutcome,
    Requests,
    Served,
)

# A Rayleigh link's mean delay is infinite, so infos count each part up to this many deadlines.
DELAY_CAP_DEADLINES = 10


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
            user, rank = network.candidates[env, sbs, place], network.claim_ranks[env, sbs, place]
            claim = served.claimed[num_claims]
            claim.sbs, claim.place, claim.user, claim.rank = sbs, place, user, rank
            served.best_rank[unsigned(user)] = max(served.best_rank[unsigned(user)], rank)
            num_claims += unsigned(1)
    fill(served.position, -1)
    fill(served.first, 0)
    count = unsigned(0)
    for index in rolled(num_claims):
        claim = served.claimed[index]
        sbs, place, user = claim.sbs, claim.place, claim.user
        won = served.best_rank[user] == claim.rank
        served.sbs[count], served.place[count], served.user[count] = sbs, place, user
        served.position[sbs, place] = where(won, np.int32(count), -1)
        count += unsigned(won)
        served.first[sbs + unsigned(1)] = count
    for sbs in rolled(len(served.claims)):  # some claim nobody
        served.first[sbs + 1] = max(served.first[sbs + 1], served.first[sbs])
    for index in rolled(count):
        served.best_rank[served.user[index]] = 0  # ready for the next slot
    return signed(count)


@stage
def draw_requests(
    network: Network,
    requests: Requests,
    outcome: FrameOutcome,
    env: int,
    served: Served,
    count: int,
) -> None:
    key = stream_key(network.keys[env], REQUESTS, network.slots[env])
    for start in range(0, count, WIDTH):
        users = load(served.user, start, count)
        contents = requested_contents(requests.cdf[env], users, uniform(key, users))
        store(served.content, start, start + WIDTH, contents)
    for index in rolled(count):
        outcome.contents[env, served.sbs[index], served.place[index]] = served.content[index]


@stage
def co_requesters(outcome: FrameOutcome, env: int, sbs: int, content: int) -> uint64:
    """A bit for each place whose user the SBS serves with this content."""
    contents, places = outcome.contents[env, sbs], uint64(0)
    for start in range(0, len(contents), WIDTH):
        same = load(contents, start, len(contents)) == content
        places |= as_bits(same) << uint64(start)
    return places & (~uint64(0) >> uint64(64 - len(contents)))


@stage
def clear_outcome(
    network: Network, outcome: FrameOutcome, frames: FrameConstants, env: int
) -> None:
    fill(outcome.served[env], False)
    fill(outcome.on_time[env], False)
    fill(outcome.contents[env], -1)
    fill(outcome.delays_s[env], 0)
    fill(outcome.delay_parts_s[env], 0)
    fill(outcome.sbs_infos[env], 0)
    for sbs in range(outcome.served.shape[1]):
        stop = frames.served_offset + 2 * outcome.served.shape[2]
        for start in range(frames.served_offset, stop, WIDTH):
            store(network.observations[env, sbs], start, stop, repeated(float32(0)))


@stage
def meet_deadline(
    network: Network,
    outcome: FrameOutcome,
    frames: FrameConstants,
    env: int,
    served: Served,
    index: int,
    delay_parts_s: tuple[float32, ...],
    slower_link_s: float32,
) -> None:
    """Record one served user's frame: on time if it meets the deadline, over links that keep up."""
    sbs, place = served.sbs[index], served.place[index]
    totals = outcome.sbs_infos[env, sbs]
    cap_s = frames.deadline_s * float32(DELAY_CAP_DEADLINES)
    delay_s = float32(0)
    for part in range(len(delay_parts_s)):
        delay_s += delay_parts_s[part]
        outcome.delay_parts_s[env, sbs, place, part] = delay_parts_s[part]
        totals[FIRST_MEAN + part] += min(delay_parts_s[part], cap_s)
    on_time = (delay_s <= frames.deadline_s) & (slower_link_s <= frames.link_limit_s)
    outcome.served[env, sbs, place] = True
    outcome.on_time[env, sbs, place] = on_time
    outcome.delays_s[env, sbs, place] = delay_s
    totals[ON_TIME] += float32(on_time)
    totals[SERVED] += float32(1)
    flag = frames.served_offset + place
    network.observations[env, sbs, unsigned(flag)] = 1
    network.observations[env, sbs, unsigned(flag + outcome.served.shape[2])] = on_time


@stage
def end_slot(network: Network, outcome: FrameOutcome, frames: FrameConstants, env: int) -> bool:
    total_infos(outcome, env)
    _average(outcome.infos[env], frames.num_means)
    for sbs in range(outcome.sbs_infos.shape[1]):
        _average(outcome.sbs_infos[env, sbs], frames.num_means)
    return advance(network, env)


@stage
def _average(infos: np.ndarray, num_means: int) -> None:
    """Turn the sums over served users into their means."""
    served, stop = max(infos[SERVED], float32(1)), FIRST_MEAN + num_means
    for start in range(FIRST_MEAN, stop, WIDTH):
        store(infos, start, stop, load(infos, start, stop) / repeated(served))

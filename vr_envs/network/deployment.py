"""All that changes slowly in a network: positions and mean gains.

Users' layouts and path loss plug in here, and never touch a kernel.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy import float32

from vr_envs.config import NetworkConfig
from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.inputs.positions import check_reach
from vr_envs.inputs.user_code import as_function
from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import exp2
from vr_envs.jit.intrinsics import flat, rolled, unsigned
from vr_envs.jit.simd import WIDE, load_wide, store
from vr_envs.physics.layouts import LAYOUTS
from vr_envs.physics.propagation import OCTAVES_PER_DB, STANDARD_RANGES_M, distances_m, from_db
from vr_envs.physics.tr38901 import DISTANCE, SHADOW, SIGHT, tabulate_losses

Stream = Callable[[str], np.random.Generator]  # one episode's generator for a purpose


class Deployment(NamedTuple):
    """A row for each network of a batch."""

    sbs_positions: np.ndarray  # (SBSs, 2), metres
    user_positions: np.ndarray  # (users, 2), metres
    link_draws: (
        np.ndarray
    )  # (users, SBSs, 2): a uniform for sight and a normal for shadow, or empty
    mean_gains: np.ndarray  # (users, SBSs), linear


def allocate_deployment(config: NetworkConfig, num_envs: int) -> Deployment:
    links = (config.num_users, config.num_sbs)
    random_links = config.shadowing_db > 0 or config.path_loss in STANDARD_RANGES_M
    return Deployment(
        sbs_positions=np.zeros((num_envs, config.num_sbs, 2)),
        user_positions=np.zeros((num_envs, config.num_users, 2)),
        link_draws=np.zeros((num_envs, *(links if random_links else (0, 0)), 2)),
        mean_gains=np.zeros((num_envs, *links), np.float32),
    )


def draw_places(config: NetworkConfig, deployment: Deployment, row: int, stream: Stream) -> None:
    radius_m = config.area_radius_m
    deployment.sbs_positions[row] = config.sbs_positions or _lay_out(
        "sbs_layout", config.sbs_layout, config.num_sbs, radius_m, stream
    )
    deployment.user_positions[row] = config.user_positions or _lay_out(
        "user_layout", config.user_layout, config.num_users, radius_m, stream
    )
    if deployment.link_draws.size:
        links = deployment.mean_gains.shape[1:]
        deployment.link_draws[row, ..., 0] = stream("sight").random(links)
        deployment.link_draws[row, ..., 1] = stream("shadow").standard_normal(links)


def update_gains(config: NetworkConfig, deployment: Deployment, rows: np.ndarray) -> None:
    if config.mean_gains is not None:
        deployment.mean_gains[rows] = config.mean_gains
    elif config.path_loss in STANDARD_RANGES_M:
        links = np.empty((3, config.num_users * config.num_sbs), float32)
        _standard_gains(config.path_loss == "indoor", config.carrier_hz, *deployment, links, rows)
    else:
        distance_m = distances_m(deployment.user_positions[rows], deployment.sbs_positions[rows])
        gains = _gains_by_distance(config, distance_m)
        if config.shadowing_db:
            gains *= from_db(config.shadowing_db * deployment.link_draws[rows, ..., 1])
        deployment.mean_gains[rows] = gains


def _gains_by_distance(config: NetworkConfig, distance_m: np.ndarray) -> np.ndarray:
    if config.path_loss == "power-law":
        nearest_m = np.maximum(distance_m, config.min_distance_m)
        return np.exp(np.log(nearest_m) * -config.path_loss_exponent)
    returned = as_function(config.path_loss)(distance_m)
    own_loss_db = validators.checked_result("path_loss", returned, distance_m.shape)
    if own_loss_db.min() < 0 or own_loss_db.max() <= 1:
        raise InputError("path_loss should return losses in dB, such as 80, and not gains")
    return from_db(-own_loss_db)


@kernel
def _standard_gains(
    indoor: bool,
    carrier_hz: float,
    sbs_positions: np.ndarray,
    user_positions: np.ndarray,
    link_draws: np.ndarray,
    mean_gains: np.ndarray,
    links: np.ndarray,
    rows: np.ndarray,
) -> None:
    """`links` is scratch, for one network's table of them."""
    count = links.shape[1]
    for row in rows:
        env = unsigned(row)
        _list_links(sbs_positions[env], user_positions[env], flat(link_draws[env]), links)
        gains = flat(mean_gains[env])
        tabulate_losses(indoor, carrier_hz, links, gains)
        for start in range(0, count, WIDE):
            store(gains, start, count, exp2(load_wide(gains, start, count) * -OCTAVES_PER_DB))


@stage
def _list_links(sbss: np.ndarray, users: np.ndarray, draws: np.ndarray, links: np.ndarray) -> None:
    distances, sights, shadows, link = links[DISTANCE], links[SIGHT], links[SHADOW], unsigned(0)
    for user in range(len(users)):
        for sbs in rolled(len(sbss)):
            east_m, north_m = users[user, 0] - sbss[sbs, 0], users[user, 1] - sbss[sbs, 1]
            distances[link] = east_m * east_m + north_m * north_m
            link += unsigned(1)
    for each in range(len(distances)):
        distances[each] = math.sqrt(distances[each])
        sights[each], shadows[each] = draws[2 * each], draws[2 * each + 1]


def _lay_out(name: str, layout: Any, count: int, radius_m: float, stream: Stream) -> np.ndarray:
    if layout in LAYOUTS:
        return LAYOUTS[layout](count, radius_m, stream(name))
    placed = as_function(layout)(count, radius_m, stream(name))
    return check_reach(validators.checked_result(name, placed, (count, 2)), f"{name}'s positions")

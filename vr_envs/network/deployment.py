"""All that changes slowly in a network: positions and mean gains.

Users' layouts and path loss plug in here, and never touch a kernel.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vr_envs.config import NetworkConfig
from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.inputs.user_code import as_function
from vr_envs.physics.layouts import LAYOUTS
from vr_envs.physics.propagation import STANDARD_LOSSES, distances_m, from_db

Stream = Callable[[str], np.random.Generator]  # one episode's generator for a purpose


class Deployment(NamedTuple):
    """A row for each network of a batch."""

    sbs_positions: np.ndarray  # (SBSs, 2), metres
    user_positions: np.ndarray  # (users, 2), metres
    link_draws: np.ndarray  # (users, SBSs, 2): sight and shadow, where the path loss is random
    mean_gains: np.ndarray  # (users, SBSs), linear


def allocate_deployment(config: NetworkConfig, num_envs: int) -> Deployment:
    links = (config.num_users, config.num_sbs)
    random_links = config.shadowing_db > 0 or config.path_loss in STANDARD_LOSSES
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
        return
    distance_m = distances_m(deployment.user_positions[rows], deployment.sbs_positions[rows])
    deployment.mean_gains[rows] = mean_gains(config, distance_m, deployment.link_draws[rows])


def mean_gains(config: NetworkConfig, distance_m: np.ndarray, link_draws: np.ndarray) -> np.ndarray:
    """Linear power gains. `link_draws[..., 0]` is uniform (sight), `[..., 1]` normal (shadow)."""
    if config.path_loss == "power-law":
        nearest_m = np.maximum(distance_m, config.min_distance_m)
        gains = np.exp(np.log(nearest_m) * -config.path_loss_exponent)
    elif config.path_loss in STANDARD_LOSSES:
        loss_db = STANDARD_LOSSES[config.path_loss]
        sight, shadow = link_draws[..., 0], link_draws[..., 1]
        gains = from_db(-loss_db(distance_m, config.carrier_hz, sight, shadow))
    else:
        returned = as_function(config.path_loss)(distance_m)
        own_loss_db = validators.checked_result("path_loss", returned, distance_m.shape)
        if own_loss_db.min() < 0 or own_loss_db.max() <= 1:
            raise InputError("path_loss should return losses in dB, such as 80, and not gains")
        gains = from_db(-own_loss_db)
    if config.shadowing_db:
        gains = gains * from_db(config.shadowing_db * link_draws[..., 1])
    return gains


def _lay_out(name: str, layout: Any, count: int, radius_m: float, stream: Stream) -> np.ndarray:
    if layout in LAYOUTS:
        return LAYOUTS[layout](count, radius_m, stream(name))
    placed = as_function(layout)(count, radius_m, stream(name))
    return validators.check_reach(
        validators.checked_result(name, placed, (count, 2)), f"{name}'s positions"
    )

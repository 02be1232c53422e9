"""All that changes slowly in a network: positions, mean gains and tastes.

Users' layouts, path loss and request models plug in here, and never touch a kernel.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vr_envs.config import NetworkConfig
from vr_envs.inputs import validators
from vr_envs.inputs.user_code import as_function
from vr_envs.physics.layouts import LAYOUTS
from vr_envs.physics.propagation import STANDARD_LOSSES, distances_m, mean_gains
from vr_envs.physics.requests import zipf_dirichlet

Stream = Callable[[str], np.random.Generator]  # one episode's generator for a purpose


class Deployment(NamedTuple):
    """A row for each network of a batch."""

    sbs_positions: np.ndarray  # (SBSs, 2), metres
    user_positions: np.ndarray  # (users, 2), metres
    link_draws: np.ndarray  # (users, SBSs, 2): sight and shadow, where the path loss is random
    mean_gains: np.ndarray  # (users, SBSs), linear
    tastes: np.ndarray  # (users, contents): the period's request distributions
    request_probabilities: np.ndarray  # the tastes, after any drift or dwelling


def allocate_deployment(config: NetworkConfig, num_envs: int) -> Deployment:
    links = (config.num_users, config.num_sbs)
    random_links = config.shadowing_db > 0 or config.path_loss in STANDARD_LOSSES
    return Deployment(
        sbs_positions=np.zeros((num_envs, config.num_sbs, 2)),
        user_positions=np.zeros((num_envs, config.num_users, 2)),
        link_draws=np.zeros((num_envs, *(links if random_links else (0, 0)), 2)),
        mean_gains=np.zeros((num_envs, *links), np.float32),
        tastes=np.zeros((num_envs, config.num_users, config.num_contents), np.float32),
        request_probabilities=np.zeros(
            (num_envs, config.num_users, config.num_contents), np.float32
        ),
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


def draw_tastes(config: NetworkConfig, rng: np.random.Generator) -> Any:
    shape = (config.num_users, config.num_contents)
    if config.request_model == "zipf":
        return zipf_dirichlet(*shape, rng, config.zipf_exponent, config.taste_concentration)
    if isinstance(config.request_model, tuple):
        return config.request_model
    tastes = as_function(config.request_model)(*shape, rng)
    return validators.probabilities(validators.checked_result("request_model", tastes, shape))


def update_gains(config: NetworkConfig, deployment: Deployment, rows: np.ndarray) -> None:
    if config.mean_gains is not None:
        deployment.mean_gains[rows] = config.mean_gains
        return
    distance_m = distances_m(deployment.user_positions[rows], deployment.sbs_positions[rows])
    deployment.mean_gains[rows] = mean_gains(config, distance_m, deployment.link_draws[rows])


def _lay_out(name: str, layout: Any, count: int, radius_m: float, stream: Stream) -> np.ndarray:
    if layout in LAYOUTS:
        return LAYOUTS[layout](count, radius_m, stream(name))
    placed = as_function(layout)(count, radius_m, stream(name))
    return validators.check_reach(
        validators.checked_result(name, placed, (count, 2)), f"{name}'s positions"
    )

"""Where SBSs and users stand: each layout puts `count` points in a disc about the origin."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

Layout = Callable[[int, float, np.random.Generator], np.ndarray]
"""layout(count, radius_m, rng) -> (count, 2) positions in metres."""

NUM_CLUSTERS = 4


def uniform(count: int, radius_m: float, rng: np.random.Generator) -> np.ndarray:
    """Uniform in the disc. A larger count adds points and moves none."""
    return _ring_sector(count, 0.0, radius_m, 2 * np.pi, rng)


def stadium(count: int, radius_m: float, rng: np.random.Generator) -> np.ndarray:
    """Uniform in an oval ring of stands, 3:2, about an empty pitch of 60% of its size."""
    return _ring_sector(count, 0.6 * radius_m, radius_m, 2 * np.pi, rng) * (1.0, 2 / 3)


def theatre(count: int, radius_m: float, rng: np.random.Generator) -> np.ndarray:
    """Uniform in a 70° fan of seats that faces a stage in the west of the disc."""
    fan = np.radians(70)
    seats = _ring_sector(count, 0.3 * radius_m, 1.3 * radius_m, fan, rng, start=-fan / 2)
    return seats - (0.7 * radius_m, 0.0)


def clusters(count: int, radius_m: float, rng: np.random.Generator) -> np.ndarray:
    """Four hot spots at random, each a disc of 15% of the radius, filled in turn."""
    centres = uniform(NUM_CLUSTERS, 0.85 * radius_m, rng)
    return centres[np.arange(count) % NUM_CLUSTERS] + uniform(count, 0.15 * radius_m, rng)


def hexagonal(count: int, radius_m: float, rng: np.random.Generator) -> np.ndarray:
    """The sites of a hexagonal grid nearest the origin. Their cells add up to the disc's area."""
    spacing, sites = _hexagonal_grid(count)
    return radius_m * spacing * sites


@lru_cache(maxsize=16)
def _hexagonal_grid(count: int) -> tuple[float, np.ndarray]:
    """The spacing that suits a disc of radius 1, and the sites at a spacing of 1."""
    reach = int(np.sqrt(count)) + 1
    steps = np.arange(-reach, reach + 1)
    east, north_east = (each.ravel() for each in np.meshgrid(steps, steps))
    sites = east + north_east * np.exp(1j * np.pi / 3)
    ring = east**2 + east * north_east + north_east**2
    # Opposite sites come in pairs, so that a ring that is not full stays balanced.
    bearing_deg = np.round(np.angle(sites, deg=True), 6) % 180
    nearest = sites[np.lexsort((bearing_deg, ring))[:count]]
    spacing = np.sqrt(2 * np.pi / (np.sqrt(3) * max(count, 1)))
    spacing = min(spacing, 0.99 / np.abs(nearest).max(initial=1e-9))
    return spacing, np.column_stack((nearest.real, nearest.imag))


def _ring_sector(
    count: int,
    inner_m: float,
    outer_m: float,
    angle: float,
    rng: np.random.Generator,
    start: float = 0.0,
) -> np.ndarray:
    area, turn = rng.random((count, 2)).T
    distance_m = np.sqrt(inner_m**2 + area * (outer_m**2 - inner_m**2))
    points = distance_m * np.exp(turn * (1j * angle) + 1j * start)
    return points.view(np.float64).reshape(count, 2)


LAYOUTS: dict[str, Layout] = {
    layout.__name__: layout for layout in (uniform, hexagonal, stadium, theatre, clusters)
}

"""The map: SBSs, users, any other stations, and the links between them."""

import numpy as np

from vr_envs.config import NetworkConfig
from vr_envs.network.picture import FAINT, GREY, INK, PAPER, Mark, Picture
from vr_envs.rendering.canvas import Canvas

SIZE, MARGIN = 560, 26
MAX_LABELLED_USERS = 60
SBS = Mark("square", INK)


class NetworkMap:
    """Keeps the view of one episode, which widens for whatever leaves it and never shrinks."""

    def __init__(self, config: NetworkConfig) -> None:
        self._config = config
        self._has_disc = config.sbs_positions is None or config.user_positions is None
        self._bounds_m = np.empty((0, 2))
        if self._has_disc:
            self._bounds_m = config.area_radius_m * np.array([[-1.0, -1.0], [1.0, 1.0]])

    def draw(
        self, canvas: Canvas, picture: Picture, sbs_m: np.ndarray, users_m: np.ndarray
    ) -> None:
        places = (sbs_m, users_m, picture.stations.positions if picture.stations else sbs_m[:0])
        points_m = np.concatenate((self._bounds_m, *places))
        self._bounds_m = np.array([points_m.min(axis=0), points_m.max(axis=0)])
        span_m = max(np.ptp(self._bounds_m, axis=0).max(), 1.0)
        per_metre = (SIZE - 2 * MARGIN) / span_m
        origin, sbs, users, others = (
            SIZE / 2 + (each - self._bounds_m.mean(axis=0)) * (per_metre, -per_metre)
            for each in (np.zeros(2), *places)
        )
        if self._has_disc:
            canvas.ring(origin, self._config.area_radius_m * per_metre, FAINT)
        if self._config.gains_without_places:
            canvas.text(
                (12, SIZE - 16), "The links were given without positions: these are arbitrary"
            )
        else:
            _draw_scale(canvas, span_m, per_metre)
        _draw_network(canvas, picture, sbs, users, others)


def _draw_scale(canvas: Canvas, span_m: float, per_metre: float) -> None:
    decade_m = 10 ** np.floor(np.log10(span_m / 6))
    length_m = max(each * decade_m for each in (1, 2, 5) if each * decade_m <= span_m / 5.9)
    canvas.line([(14, SIZE - 14), (14 + length_m * per_metre, SIZE - 14)], INK, 2)
    canvas.text((14, SIZE - 26), f"{length_m:g} m", 11)


def _draw_network(
    canvas: Canvas, picture: Picture, sbs: np.ndarray, users: np.ndarray, others: np.ndarray
) -> None:
    is_sparse = len(users) <= MAX_LABELLED_USERS
    radius = 6 if is_sparse else max(2.5, 50 / np.sqrt(len(users)))
    served = np.flatnonzero(picture.serving_sbs >= 0)
    for user in np.flatnonzero(picture.serving_sbs < 0):
        canvas.mark(users[user], picture.user_marks[user], 0.7 * radius)
    numbered = [(sbs, SBS, PAPER)]
    if picture.stations:
        numbered.insert(0, (others, picture.stations.mark, INK))
        for station, linked_sbs in picture.stations.links:
            canvas.dashes(others[station], sbs[linked_sbs], GREY)
    for user in served:
        link = [sbs[picture.serving_sbs[user]], users[user]]
        canvas.line(link, picture.user_marks[user].fill, 2 if is_sparse else 1)
    for stations, mark, ink in numbered:
        for number, station in enumerate(stations):
            canvas.mark(station, mark, 8 if len(stations) <= 30 else 3.5)
            if len(stations) <= 30:
                canvas.text(station, str(number), 11, ink, "mm")
    for user in served:
        canvas.mark(users[user], picture.user_marks[user], radius)
        if is_sparse:
            away = users[user] - sbs[picture.serving_sbs[user]]
            label_at = users[user] + 16 * away / max(np.hypot(*away), 1e-9)
            canvas.text(label_at, str(user), 10, INK, "mm")

"""How viewers move, and how much their viewports share."""

from typing import NamedTuple

import numpy as np

from vr_envs.traces.tracks import HeadTraces, wrapped

RATE_HZ, FIRST_S = 10.0, 60.0
UNION_SIZES = (2, 3, 5, 10, 20)
VIEWPORT_DEG, MAX_CENTRE_PITCH_DEG = 120.0, 30.0
_MERIDIANS_DEG = np.arange(-178.5, 180, 3, dtype=np.float32)


class Statistics(NamedTuple):
    """Over the first minute of each video, at 10 Hz. What the traces cannot tell is NaN."""

    pitch_sd_deg: float
    resultant_length: float  # R: of yaw across viewers at one instant; 1 if all agree
    median_speed_deg_s: float
    p90_speed_deg_s: float
    memory_s: float  # τ: the lag at which yaw's autocorrelation falls to 1/e
    pair_overlap: float  # in viewports
    unions: dict[int, float]  # in viewports, by number of viewers


def first_minute(traces: HeadTraces, video: str) -> tuple[np.ndarray, np.ndarray]:
    """Yaw and pitch, each (viewers, samples), with NaN where a viewer's trace does not reach."""
    times_s = traces.sample_times(video, RATE_HZ)[: int(FIRST_S * RATE_HZ)]
    directions = []
    for viewer in traces.viewers(video):
        track = traces.track(video, viewer)
        start_s, end_s = track.times_s[[0, -1]] + np.array([-0.5, 0.5]) / RATE_HZ
        covered = (times_s >= start_s) & (times_s <= end_s)
        directions.append(np.where(covered, track.at(times_s), np.nan))
    yaw_deg, pitch_deg = np.stack(directions, axis=1)
    return yaw_deg, pitch_deg


def trace_statistics(traces: HeadTraces) -> Statistics:
    """The statistics of a set of traces."""
    videos = [first_minute(traces, video) for video in traces.videos]
    rng = np.random.default_rng(0)
    pitches_deg = _pooled([pitch for _, pitch in videos])
    speeds = _pooled([_speeds_deg_s(*video) for video in videos])
    median, p90 = np.percentile(speeds, [50, 90]) if speeds.size else (np.nan, np.nan)
    areas = [_union_areas(*video, rng) for video in videos]
    unions = {size: _mean([area[size - 1 : size] for area in areas]) for size in UNION_SIZES}
    return Statistics(
        pitch_sd_deg=float(pitches_deg.std()) if pitches_deg.size else np.nan,
        resultant_length=_mean([_resultant_lengths(yaw) for yaw, _ in videos]),
        median_speed_deg_s=float(median),
        p90_speed_deg_s=float(p90),
        memory_s=_memory_s([yaw for yaw, _ in videos]),
        pair_overlap=2 - unions[2],
        unions=unions,
    )


def _pooled(arrays: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([array[np.isfinite(array)] for array in arrays])


def _mean(arrays: list[np.ndarray]) -> float:
    values = _pooled(arrays)
    return float(values.mean()) if values.size else np.nan


def _headings(yaw_deg: np.ndarray) -> np.ndarray:
    """Yaw on the unit circle, and 0 where it is missing."""
    return np.exp(1j * np.radians(np.nan_to_num(yaw_deg))) * np.isfinite(yaw_deg)


def _resultant_lengths(yaw_deg: np.ndarray) -> np.ndarray:
    watching = np.isfinite(yaw_deg).sum(axis=0)
    return np.abs(_headings(yaw_deg).sum(axis=0))[watching > 1] / watching[watching > 1]


def _speeds_deg_s(yaw_deg: np.ndarray, pitch_deg: np.ndarray) -> np.ndarray:
    """Along great circles, by the haversine formula."""
    yaw, pitch = np.radians(yaw_deg), np.radians(pitch_deg)
    level = np.cos(pitch[:, 1:]) * np.cos(pitch[:, :-1])
    haversine = np.sin(np.diff(pitch) / 2) ** 2 + level * np.sin(np.diff(yaw) / 2) ** 2
    return np.degrees(2 * np.arcsin(np.sqrt(haversine.clip(0, 1)))) * RATE_HZ


def _memory_s(yaws_deg: list[np.ndarray]) -> float:
    """From the autocorrelation of each viewer's heading about its own mean, pooled."""
    samples = int(FIRST_S * RATE_HZ)
    power = np.zeros(2 * samples)
    for yaw_deg in yaws_deg:
        headings, watching = _headings(yaw_deg), np.isfinite(yaw_deg)
        means = headings.sum(axis=1) / np.maximum(watching.sum(axis=1), 1)
        swings = (headings - means[:, np.newaxis]) * watching
        power += (np.abs(np.fft.fft(swings, 2 * samples)) ** 2).sum(axis=0)
    covariance = np.fft.ifft(power).real[:samples]
    fallen = np.flatnonzero(covariance < covariance[0] / np.e)
    return float(fallen[0] / RATE_HZ) if covariance[0] > 1e-9 and fallen.size else np.nan


def _union_areas(
    yaw_deg: np.ndarray, pitch_deg: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Row k: the union in viewports of k + 1 viewers, drawn afresh at each instant, or NaN."""
    order = np.argsort(rng.random(yaw_deg.shape) + np.isnan(yaw_deg), axis=0)[: max(UNION_SIZES)]
    yaw_deg, pitch_deg = (
        np.take_along_axis(angle, order, axis=0).astype(np.float32)[..., np.newaxis]
        for angle in (yaw_deg, pitch_deg)
    )
    crosses = np.abs(wrapped(yaw_deg - _MERIDIANS_DEG)) < VIEWPORT_DEG / 2
    centre_deg = pitch_deg.clip(-MAX_CENTRE_PITCH_DEG, MAX_CENTRE_PITCH_DEG)
    # Every viewport holds the horizon, so on each meridian their union is one interval.
    top_deg = np.maximum.accumulate(crosses * (VIEWPORT_DEG / 2 + centre_deg))
    depth_deg = np.maximum.accumulate(crosses * (VIEWPORT_DEG / 2 - centre_deg))
    return (top_deg + depth_deg).mean(axis=-1) * 360 / VIEWPORT_DEG**2

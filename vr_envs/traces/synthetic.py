"""The default head motion: viewers dwell, then turn, about a point of interest that drifts."""

from functools import cache
from typing import NamedTuple

import numpy as np

from vr_envs.traces.tracks import HeadTraces, Track

NUM_VIDEOS, NUM_VIEWERS, NUM_SAMPLES, RATE_HZ = 10, 30, 600, 10.0


class Motion(NamedTuple):
    """The process's constants, fitted to the statistics of Nasrabadi et al.'s data set."""

    dwell_s: float = 3.5  # mean time between turns
    turn_s: float = 0.5  # s.d. of the Gaussian that smooths a turn
    yaw_spread_deg: float = 77.0  # s.d. of where viewers dwell, in the median video
    contrast: float = 3.0  # the widest video's spread over the median's
    pitch_spread_deg: float = 17.0
    sway_deg: float = 7.0  # s.d. of the small movements in between
    sway_s: float = 0.3
    focus_deg: float = 15.0  # s.d. of the point of interest's yaw
    focus_s: float = 3.0


@cache
def synthetic_traces() -> HeadTraces:
    """Ten one-minute videos of thirty viewers, always the same. Each loops without a jump."""
    return generate(Motion(), np.random.default_rng(0))


def generate(motion: Motion, rng: np.random.Generator) -> HeadTraces:
    """Draw a set of traces from the process."""
    shape = (NUM_VIDEOS, NUM_VIEWERS, NUM_SAMPLES)
    turns = rng.random(shape, np.float32) < 1 / (motion.dwell_s * RATE_HZ)
    turns[..., 0] = True
    lengths = np.diff(np.flatnonzero(turns), append=turns.size)
    aims = rng.standard_normal((2, len(lengths)), np.float32).repeat(lengths, 1).reshape(2, *shape)
    yaw, pitch = np.fft.irfft(_low_pass(np.fft.rfft(aims), motion.turn_s), NUM_SAMPLES)
    # Some videos hold the eye, and in others viewers look all round.
    spreads = motion.contrast ** np.linspace(-1, 1, NUM_VIDEOS, dtype=np.float32).reshape(-1, 1, 1)
    focus_deg = motion.focus_deg * _wander(rng, (NUM_VIDEOS, 1), motion.focus_s)
    sway_deg = motion.sway_deg * _wander(rng, shape[:2], motion.sway_s)
    yaw_deg = focus_deg + motion.yaw_spread_deg * spreads * yaw + sway_deg
    pitch_deg = (motion.pitch_spread_deg * pitch).clip(-90, 90)
    times_s = np.arange(NUM_SAMPLES) / RATE_HZ
    return HeadTraces(
        {
            str(video + 1): {
                str(viewer + 1): Track(times_s, yaw_deg[video, viewer], pitch_deg[video, viewer])
                for viewer in range(NUM_VIEWERS)
            }
            for video in range(NUM_VIDEOS)
        }
    )


def _low_pass(spectra: np.ndarray, width_s: float) -> np.ndarray:
    """Smooth with a Gaussian window, which wraps round from the video's end to its start."""
    frequencies_hz = np.fft.rfftfreq(NUM_SAMPLES, 1 / RATE_HZ)
    response = np.exp(-2 * (np.pi * frequencies_hz * width_s) ** 2)
    response = response[response > 1e-4].astype(np.float32)
    return spectra[..., : len(response)] * response


def _wander(rng: np.random.Generator, shape: tuple[int, ...], width_s: float) -> np.ndarray:
    """Smooth noise of unit variance over the video."""
    parts = rng.random((*shape, NUM_SAMPLES + 2), np.float32) - 0.5
    noise = np.fft.irfft(_low_pass(parts.view(np.complex64), width_s), NUM_SAMPLES)
    return noise / noise.std()

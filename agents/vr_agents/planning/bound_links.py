"""Exact distributions for the bound, on grids that always round in the policy's favour."""

from typing import NamedTuple, SupportsFloat

import numpy as np
from scipy import fft

from vr_envs.physics.fading import rayleigh_tail
from vr_envs.physics.requests import add_requester

TIME_STEPS = 2048
_EFFICIENCY_STEPS = 2048
_DEEPEST_FADE = 20.0  # the grid ends at this times the mean SNR; all above counts as instant


class Link(NamedTuple):
    snr: float
    interferer_snrs: np.ndarray

    def chance_above(self, bits_per_hz: np.ndarray) -> np.ndarray:
        sinrs = np.expm1(np.minimum(bits_per_hz, 200) * np.log(2))
        with np.errstate(over="ignore"):
            return rayleigh_tail(sinrs, np.append(self.snr, self.interferer_snrs), 0, 1.0)

    def delay_cdfs(
        self, delay_at_1_bit: SupportsFloat, times: np.ndarray, most_blocks: int
    ) -> np.ndarray:
        """(blocks - 1, *times.shape): at least the chance that the link takes no longer."""
        step = np.log1p(self.snr * _DEEPEST_FADE) / np.log(2) / _EFFICIENCY_STEPS
        above = self.chance_above(np.arange(_EFFICIENCY_STEPS + 1) * step)
        masses = -np.diff(above, prepend=1)  # each moved up to its cell's top
        size = fft.next_fast_len(most_blocks * _EFFICIENCY_STEPS + 1, real=True)
        spectra = fft.rfft(masses, size) ** np.arange(1, most_blocks + 1)[:, None]
        at_most = fft.irfft(spectra, size).cumsum(axis=1)
        needed_steps = float(delay_at_1_bit) / np.maximum(times, 1e-30) / step
        too_slow = at_most[:, np.ceil(np.minimum(needed_steps, size)).astype(int) - 1]
        return np.where(times > 0, np.clip(1 - too_slow, 0, 1), 0)


def time_grid() -> np.ndarray:
    """From one step to the whole deadline, which is 1."""
    return np.arange(1, TIME_STEPS + 1) / TIME_STEPS


def early_masses(cdfs: np.ndarray) -> np.ndarray:
    """Distributions on `time_grid`, with each step's mass moved to the step's start."""
    return np.diff(cdfs, prepend=0)


def company(requests: np.ndarray, member: int) -> np.ndarray:
    """(subsets, members, contents) -> (subsets, contents, n): the chance that n others ask too."""
    chances = np.ones((requests.shape[1], len(requests), requests.shape[2]))
    for counted, other in enumerate(np.delete(requests, member, axis=1).swapaxes(0, 1)):
        add_requester(chances, counted, other)
    return np.moveaxis(chances, 0, -1)

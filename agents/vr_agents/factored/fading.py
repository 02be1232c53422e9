"""How the agent takes an SINR to scatter: the serving link's own fading, over Gamma interference.

The interference is a guess at a shape. Where each link lies is learned.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from vr_envs.physics.fading import FadingLaw

_INTERFERERS = 1.5  # the Gamma's shape
_LOG_SINRS = np.linspace(-25, 35, 601)
_CHANCES = np.linspace(0.001, 0.999, 500)


def interference_at(chances: np.ndarray) -> np.ndarray:
    """Quantiles of the interference, over its mean."""
    return special.gammaincinv(_INTERFERERS, chances) / _INTERFERERS


class Scatter:
    """Of an SINR about its mean, which includes the gain of the antennas."""

    def __init__(self, rician_k: float, antennas: int) -> None:
        law, self._tail = FadingLaw.of(rician_k, antennas), None
        if len(law.quantiles):
            signals = law.serving_powers(-np.log(_CHANCES)) / antennas
            bearable = signals / np.exp(_LOG_SINRS)[:, None]
            self._tail = special.gammainc(_INTERFERERS, _INTERFERERS * bearable).mean(axis=1)
            ratios = np.exp(np.interp(-_CHANCES, -self._tail, _LOG_SINRS))
        else:
            ratios = _INTERFERERS * (_CHANCES ** (-1 / _INTERFERERS) - 1)
        self._means = np.log2(1 + np.exp(_LOG_SINRS)[:, None] * ratios).mean(axis=1)
        self._slopes = np.gradient(self._means, _LOG_SINRS)
        self.log_variance = float(np.log(ratios).var())

    def chance_above(self, needed_over_mean: np.ndarray) -> np.ndarray:
        if self._tail is None:
            return (1 + needed_over_mean / _INTERFERERS) ** -_INTERFERERS
        return np.interp(needed_over_mean, np.exp(_LOG_SINRS), self._tail)

    def mean_efficiency(self, log_sinrs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A block's mean bit/s/Hz, and its slope against the logarithm of the mean SINR."""
        means = np.interp(log_sinrs, _LOG_SINRS, self._means)
        return means, np.interp(log_sinrs, _LOG_SINRS, self._slopes)


scatter_of = lru_cache(maxsize=16)(Scatter)

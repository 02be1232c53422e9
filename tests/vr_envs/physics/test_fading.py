import numpy as np
import pytest
from scipy import stats

from vr_envs.jit.decorators import kernel
from vr_envs.jit.simd import WIDTH, load, store
from vr_envs.physics.fading import fading_power, link_number, slot_fading
from vr_envs.physics.randomness import EpisodeStreams

# users, SBSs, directions, blocks
LINKS = link_number(*np.indices((25, 5, 2, 5))).astype(np.uint32)


@kernel
def _draw(key, coherence_slots, links, out):
    for slot in range(len(out)):
        fading = slot_fading(key, slot, coherence_slots)
        for start in range(0, len(links), WIDTH):
            store(
                out[slot], start, len(links), fading_power(fading, load(links, start, len(links)))
            )


def powers(seed=0, slots=800, coherence_slots=1.0):
    out = np.empty((slots, LINKS.size), np.float32)
    _draw(np.uint64(EpisodeStreams.episode_key(seed, 0)), coherence_slots, LINKS.ravel(), out)
    return out.reshape(slots, *LINKS.shape).astype(float)


def assert_independent(first, second):
    """By chi-square on a 16 × 16 grid of quantiles, which sees more than a correlation does."""
    cells = [(np.exp(-each.ravel()) * 16).astype(int) for each in (first, second)]
    assert stats.chisquare(np.bincount(cells[0] * 16 + cells[1], minlength=256)).pvalue > 1e-4


@pytest.mark.parametrize("coherence_slots", [1.0, 2.7])
def test_power_is_a_unit_exponential(coherence_slots):
    sample = powers(coherence_slots=coherence_slots)[::3].ravel()
    assert stats.kstest(sample, "expon").pvalue > 1e-3
    assert (sample > 7).mean() == pytest.approx(np.exp(-7), rel=0.2)


@pytest.mark.parametrize("axis", range(5), ids=["slot", "user", "sbs", "direction", "block"])
def test_neighbours_are_independent(axis):
    sample = np.moveaxis(powers(), axis, 0)
    pairs = len(sample) // 2
    assert_independent(sample[0::2][:pairs], sample[1::2])


def test_no_pair_of_links_is_correlated():
    correlations = np.corrcoef(np.exp(-powers(slots=4000)).reshape(4000, -1).T)
    z_scores = correlations[np.triu_indices(LINKS.size, 1)] * np.sqrt(4000)
    assert np.abs(z_scores).max() < 5.8
    assert z_scores.std() == pytest.approx(1, abs=0.01)


def test_neighbouring_seeds_are_independent():
    assert_independent(powers(seed=0), powers(seed=1))


@pytest.mark.parametrize("coherence_slots", [1.5, 2.7, 10.0])
def test_autocorrelation_is_the_stated_triangle(coherence_slots):
    sample = powers(slots=2000, coherence_slots=coherence_slots)
    for lag in (1, 2, 3, 12):
        measured = np.corrcoef(sample[lag:].ravel(), sample[:-lag].ravel())[0, 1]
        assert measured == pytest.approx(max(0, 1 - lag / coherence_slots), abs=0.01)

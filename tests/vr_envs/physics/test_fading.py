import numpy as np
import pytest
from scipy import stats

from vr_envs.jit.decorators import kernel
from vr_envs.physics.fading import (
    FadingLaw,
    draw_fading,
    draw_shaped,
    is_shaped,
    link_number,
    slot_fading,
)
from vr_envs.physics.randomness import EpisodeStreams

# users, SBSs, directions, blocks
LINKS = link_number(*np.indices((25, 5, 2, 5))).astype(np.uint32)


@kernel
def _draw(law, key, links, out):
    for slot in range(out.shape[1]):
        fading = slot_fading(law, key, slot)
        draw_fading(fading, links, out[0, slot])
        if is_shaped(fading):
            draw_shaped(fading, links, out[1, slot])


def both_powers(law, seed=0, slots=800):
    """As interference, and as signals."""
    out = np.zeros((2, slots, LINKS.size), np.float32)
    _draw(law, np.uint64(EpisodeStreams.episode_key(seed, 0)), LINKS.ravel(), out)
    return out.reshape(2, slots, *LINKS.shape).astype(float)


def powers(seed=0, slots=800, coherence_slots=1.0):
    return both_powers(FadingLaw.of(0, 1, coherence_slots), seed, slots)[0]


def assert_independent(first, second):
    """By chi-square on a 16 × 16 grid of quantiles, which sees more than a correlation does."""
    cells = [(np.exp(-each.ravel()) * 16).astype(int) for each in (first, second)]
    assert stats.chisquare(np.bincount(cells[0] * 16 + cells[1], minlength=256)).pvalue > 1e-4


@pytest.mark.parametrize("coherence_slots", [1.0, 2.7])
def test_power_is_a_unit_exponential(coherence_slots):
    sample = powers(slots=6000, coherence_slots=coherence_slots)[::20].ravel()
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


@pytest.mark.parametrize("coherence_slots", [1.1, 2.7, 10.0, 100.0])
def test_autocorrelation_falls_geometrically(coherence_slots):
    sample = powers(slots=6000, coherence_slots=coherence_slots)
    for lag in (1, 2, 3, 12):
        measured = np.corrcoef(sample[lag:].ravel(), sample[:-lag].ravel())[0, 1]
        assert measured == pytest.approx((1 - 1 / coherence_slots) ** lag, abs=0.01)


@pytest.mark.parametrize("coherence_slots", [2.7, 6.0])
def test_nothing_in_the_past_foretells_a_renewal(coherence_slots):
    renewed = (np.diff(powers(slots=4000, coherence_slots=coherence_slots), axis=0) != 0).reshape(
        3999, -1
    )
    now, last_six = renewed[6:], sum(renewed[6 - lag : -lag] << lag - 1 for lag in range(1, 7))
    slots, links = np.indices(now.shape)
    for known in (last_six, slots, links, np.roll(now, 1, axis=1)):
        counts, renewals = (np.bincount(known.ravel(), each) for each in (None, now.ravel()))
        chance = 1 / coherence_slots
        surprise = ((renewals - counts * chance) ** 2 / (counts * chance * (1 - chance))).sum()
        assert stats.chi2.sf(surprise, len(counts)) > 1e-4


def test_lasting_fading_does_not_depend_on_the_value_before():
    sample = powers(slots=2000, coherence_slots=2.7)
    renewed = sample[1:] != sample[:-1]
    assert_independent(sample[:-1][renewed], sample[1:][renewed])


@pytest.mark.parametrize(("rician_k", "antennas"), [(0, 4), (3, 1), (10, 64), (1000, 1024)])
def test_a_signal_is_the_sum_of_its_antennas_and_interference_stays_rayleigh(rician_k, antennas):
    interference, signals = both_powers(FadingLaw.of(rician_k, antennas), slots=200)
    scattered = np.random.default_rng(0).normal(
        0, 0.5**0.5, (2, 2 * 10**6 // (antennas + 50), antennas)
    )
    beams = ((rician_k**0.5 + scattered[0]) ** 2 + scattered[1] ** 2).sum(axis=1) / (rician_k + 1)
    assert stats.ks_2samp(signals.ravel(), beams).pvalue > 1e-3
    assert signals.mean() == pytest.approx(antennas, rel=0.01)
    np.testing.assert_array_equal(interference, powers(slots=200))
    assert abs(stats.spearmanr(signals.ravel(), interference.ravel()).statistic) < 0.02

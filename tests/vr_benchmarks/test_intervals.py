from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from vr_benchmarks import intervals
from vr_benchmarks.intervals import by_training, mean_band, mean_interval, paired_interval


@pytest.mark.parametrize("seeds", [10, 30])
@pytest.mark.parametrize("shape", ["normal", "skewed", "counts"])
def test_intervals_cover_a_known_mean_95_times_in_100(seeds, shape):
    rng, size = np.random.default_rng(0), (4000, seeds)
    samples = {
        "normal": rng.normal(8, 1.5, size),
        "skewed": rng.gamma(4, 2, size),
        "counts": rng.binomial(25, 8 / 25, size),
    }[shape]
    covered = [each.low <= 8 <= each.high for each in map(mean_interval, samples)]
    assert 0.92 <= np.mean(covered) <= 0.98


def test_differences_are_paired_by_seed_and_not_by_position():
    ours = pd.Series([5.1, 9.3, 2.2, 7.4, 4.1, 100.0], index=[0, 1, 2, 3, 4, 9])
    theirs = pd.Series([4.0, 7.0, 2.0, 9.0, 5.0], index=[4, 3, 2, 1, 0])
    interval = paired_interval(ours, theirs)
    expected = stats.ttest_rel(ours[:5], theirs[::-1]).confidence_interval()
    assert (interval.low, interval.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([1, 1.1, 0.9, 1, 1.2], "better"),
        ([-1, -1.1, -0.9, -1, -1.2], "worse"),
        ([1, -1, 2, -1, 0.5], "not significant"),
        ([0, 0, 0, 0, 0], "not significant"),
        ([1, 1.1, 0.9], "too few seeds"),
    ],
)
def test_a_verdict_says_only_what_the_interval_allows(differences, verdict):
    assert mean_interval(differences).verdict == verdict


def test_one_seed_has_no_interval():
    assert mean_interval([3.0]).text() == "3.00"


STUDIES = 5000
# The spread between trainings, and what is left, in units of the spread between deployments.
SPREADS = list(product([0, 0.1, 0.3, 1, 3, 10], [0.1, 1]))


def simulated(random, seeds, trainings, training_spread, noise):
    """(seeds, trainings, studies) scores about 0, without what all methods' deployments share."""
    lucky_trainings = training_spread * random.normal(size=(trainings, STUDIES))
    return lucky_trainings + noise * random.normal(size=(seeds, trainings, STUDIES))


@pytest.mark.parametrize("seeds", [10, 30])
@pytest.mark.parametrize("trainings", [3, 10])
def test_intervals_cover_the_luck_of_training_and_of_deployment(trainings, seeds):
    random = np.random.default_rng(0)
    for spreads in SPREADS:
        deployments = random.normal(size=(seeds, 1, STUDIES))
        mean, half_width = mean_band(deployments + simulated(random, seeds, trainings, *spreads))
        assert 0.92 <= np.mean(abs(mean) <= half_width) <= 0.98, spreads


@pytest.mark.parametrize(("ours", "theirs"), [(3, 1), (3, 3), (3, 10), (10, 1), (10, 10)])
def test_differences_cover_the_luck_of_both_methods_trainings(ours, theirs):
    random, seeds = np.random.default_rng(0), 20
    for training_spread, noise in SPREADS:
        favoured = random.normal(size=(seeds, 1, STUDIES))  # deployments that suit our method
        own = favoured + simulated(random, seeds, ours, training_spread, noise)
        # A rival with one column is a rule, or the one trained policy that it is.
        rival = simulated(random, seeds, theirs, training_spread * (theirs > 1), noise)
        mean, half_width = intervals._sum_of_means([own, -rival])
        assert 0.92 <= np.mean(abs(mean) <= half_width) <= 0.98, (training_spread, noise)

    first = paired_interval(*(pd.DataFrame(each[..., 0]) for each in (own, rival)))
    assert first == pytest.approx((mean[0], half_width[0], seeds))


def test_where_only_one_thing_varies_the_interval_is_students_over_it():
    values = [6.1, 6.4, 6.7]
    over_trainings, over_seeds = np.tile(values, (8, 1)), np.tile(values, (8, 1)).T
    assert mean_interval(over_trainings)[:2] == pytest.approx(mean_interval(values)[:2])
    assert mean_interval(over_seeds) == pytest.approx(mean_interval(values))
    assert mean_interval(np.ones((5, 3))) == (1, 0, 5)


def test_what_deployments_share_drops_out_of_a_difference():
    deployments = pd.Series([2.0, 9.0, 5.0, 24.0, 1.0])
    ours = pd.DataFrame({name: deployments + lead for name, lead in enumerate([0.9, 1.0, 1.1])})
    assert paired_interval(ours, deployments)[:2] == pytest.approx(mean_interval([0.9, 1, 1.1])[:2])


def test_a_seed_that_one_training_lacks_is_left_out_for_all():
    runs = pd.DataFrame(
        {"training": [1, 0, 0, 0, 1], "seed": [1, 0, 1, 2, 0], "score": [4, 1, 2, 100, 3]}
    )
    assert mean_interval(by_training(runs, "score")) == mean_interval([[1, 3], [2, 4]])
    with pytest.raises(ValueError, match="a seed appears twice"):
        by_training(runs.drop(columns="training"), "score")

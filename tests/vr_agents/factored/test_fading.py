import numpy as np
import pytest

from tests.vr_agents.planning.measuring import A, B, mean_score
from vr_agents.factored.fading import Scatter


@pytest.mark.parametrize(("rician_k", "antennas"), [(0, 1), (0, 8), (5, 1)])
def test_the_scatter_is_a_serving_links_power_over_gamma_interference(rician_k, antennas):
    rng = np.random.default_rng(0)
    signals = rng.noncentral_chisquare(2 * antennas, 2 * antennas * rician_k, 200_000)
    ratios = signals / signals.mean() / rng.gamma(1.5, 1 / 1.5, 200_000)
    scatter, needed = Scatter(rician_k, antennas), np.array([0.1, 0.5, 1, 4])
    measured = (ratios > needed[:, None]).mean(axis=1)
    np.testing.assert_allclose(scatter.chance_above(needed), measured, atol=0.005)
    efficiency = scatter.mean_efficiency(np.log([10.0]))[0]
    assert efficiency == pytest.approx(np.log2(1 + 10 * ratios).mean(), rel=0.01)


@pytest.mark.parametrize("env", [A, B])
@pytest.mark.parametrize("settings", [{"sbs_antennas": 16}, {"deadline_s": 0.2}])
def test_its_priors_alone_come_near_the_planner_on_another_radio(env, settings):
    factored = mean_score(env, "factored", 200, 2, settings, learning=False)
    assert factored > 0.93 * mean_score(env, "planner", 200, 2, settings, effort=0.1)

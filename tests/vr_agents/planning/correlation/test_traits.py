import numpy as np

from tests.vr_agents.planning.measuring import MOBILE, network
from vr_agents.planning.correlation.traits import look_ahead


def test_looking_ahead_extrapolates_a_track_and_does_not_read_its_future():
    turning = [(0, 0, 50, 0), (2, 0, 54, 0), (10, 0, 54, 80)]
    forked = network(MOBILE, user_tracks=turning).fork(1, seed=0)
    look_ahead(forked, 5.0)
    expected = network(MOBILE, user_positions=[(60, 0)]).deployment.mean_gains
    np.testing.assert_allclose(forked.deployment.mean_gains, expected, rtol=1e-5)

import numpy as np
import pytest

from tests.vr_envs.support import FRAME_ENVS, everywhere, started
from vr_envs import InputError

A, B = "VRCorrelation-v0", "UAVCaching-v0"
CROWD = {"num_sbs": 1, "area_radius_m": 100}


def entry(catalogue, *places):
    return [tuple(np.flatnonzero(row)) for row in catalogue.members].index(places)


def test_the_block_catalogue_deals_spare_blocks_from_the_weakest_up_among_those_present():
    full, pair = started(A, **CROWD), started(A, num_users=2, **CROWD)
    catalogue = full.task.catalogue
    assert len(catalogue) == 31
    index = entry(catalogue, 0, 1, 3)
    assert catalogue.actions(index, full.observe()[0, 0]).tolist() == [0, 1, 1, 3, 3] * 2
    assert catalogue.actions(index, pair.observe()[0, 0]).tolist() == [0, 0, 1, 1, 1] * 2


@pytest.mark.parametrize(("places", "kind", "count"), [((0, 2), 1, 12), ((0, 1, 2, 3, 4), 2, 6)])
def test_the_cache_catalogue_stores_what_its_users_ask_for_most(places, kind, count):
    simulator = started(B, **CROWD)
    catalogue = simulator.task.catalogue
    action = catalogue.actions(entry(catalogue, *places), simulator.observe()[0, 0])
    users = simulator.candidates[0, 0, list(places)]
    demand = simulator.problem.requests.probabilities[0, users].sum(axis=0)
    assert tuple(np.flatnonzero(action[:8])) == places
    assert set(np.flatnonzero(action[8:] == kind)) == set(np.argsort(-demand)[:count])
    assert np.count_nonzero(action[8:]) == count


def test_the_format_catalogue_sends_360_over_strong_feeds_only():
    simulator = started(
        B, action_mode="format", sbs_positions=[(0, 0)], uav_positions=[(0, 0, 30), (900, 0, 100)]
    )
    assert simulator.task.catalogue.actions(0, simulator.observe()[0, 0])[8:].tolist() == [
        1,
        1,
        1,
        0,
        0,
        0,
    ]


@pytest.mark.parametrize("env_id", FRAME_ENVS)
def test_the_catalogue_form_plays_the_catalogues_actions(env_id):
    native, indexed = started(env_id, 3), started(env_id, 3, action_form="catalogue")
    entries = np.random.default_rng(0).integers(31, size=(3, 5))
    actions = native.task.catalogue.actions(entries, native.observe())
    np.testing.assert_array_equal(indexed.step(entries), native.step(actions))
    with pytest.raises(InputError, match="from 0 to 30"):
        indexed.step(entries + 31)


def test_scores_choose_users_and_share_blocks_in_proportion():
    simulator = started("VRCorrelationMobile-v0", action_form="scores", **CROWD)
    downlink, uplink = [0.1, -1, 1, -0.2, 0, 0, 0, 0], [1, 1, -1, 1, 1, 1, 1, 1]
    scores = [*downlink, *uplink, 1, 0.4, -0.1, -1, 1]
    simulator.step(everywhere(simulator, scores))
    down, up, powers = simulator.last_actions[0, 0].reshape(3, 5).tolist()
    assert (sorted(down), sorted(up), powers) == ([0, 0, 2, 2, 2], [0, 0, 0, 0, 2], [0, 1, 2, 3, 0])


def test_scores_fill_the_cache_by_priority():
    simulator = started(B, action_form="scores", num_uavs=1, cache_bits=80e6, **CROWD)
    claims, formats, priorities = [1, -1, 0.5] + [-1] * 5, [1, 1, -1], [0.2, 0.9, 0.1]
    simulator.step(everywhere(simulator, claims + formats + priorities))
    assert simulator.last_actions[0, 0].tolist() == [1, 0, 1, 0, 0, 0, 0, 0, 0, 2, 1]


@pytest.mark.parametrize(
    ("env_id", "form", "expected"),
    [
        (A, "native", [1, 1, 0] * 10),
        (B, "native", [1, 1, 1, 1, 1, 0] + [1] * 45),
        (A, "catalogue", [1, 1, 0, 1, 0, 0, 0]),
    ],
)
def test_masks_mark_empty_places(env_id, form, expected):
    simulator = started(env_id, num_users=2, max_candidates=3, action_form=form, **CROWD)
    assert simulator.action_masks()[0, 0].tolist() == expected


@pytest.mark.parametrize("env_id", FRAME_ENVS)
def test_features_describe_the_candidates_radio(env_id):
    simulator = started(env_id, coverage_radius_m=250)
    gains, seen = simulator.deployment.mean_gains[0].astype(float), simulator.observe()[0]
    assert (simulator.candidates < 0).any()
    for sbs, place in np.ndindex(5, 8):
        user = simulator.candidates[0, sbs, place]
        own, rivals = gains[user, sbs], np.delete(gains[user], sbs)
        east_m = (
            simulator.deployment.user_positions[0, user, 0]
            - simulator.deployment.sbs_positions[0, sbs, 0]
        )
        expected = {
            "present": 1,
            "snr": np.log10(own * 10**13.5) / 3,
            "sinr": np.log10(own / (10**-13.5 + rivals.sum())) / 3,
            "margin": np.log10(own / rivals.max()) / 3,
            "x": east_m / 500,
        }
        for name, value in expected.items():
            assert simulator.task.feature(seen, name)[sbs, place] == pytest.approx(
                value * (user >= 0), abs=1e-5
            )

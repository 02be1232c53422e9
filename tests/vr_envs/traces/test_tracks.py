import pickle

import numpy as np
import pytest

from vr_envs.errors import InputError
from vr_envs.traces import HeadTraces, Track


def turning(end_s, start_s=0):
    return Track.of([start_s, end_s], [10 * start_s, 10 * end_s], [0, 0])


def test_yaw_is_interpolated_the_short_way_round():
    traces = HeadTraces({"v": {"a": Track.of([0, 4], [170, -170], [0, 8])}})
    yaw_deg, pitch_deg = traces.direction("v", "a", [-1, 1, 2, 3, 9])
    assert yaw_deg.tolist() == [170, 175, 180, -175, -170]
    assert pitch_deg.tolist() == [0, 2, 4, 6, 8]


def test_a_short_viewer_plays_backwards_and_cuts_nobody_short():
    traces = HeadTraces({"v": {"a": turning(5), "b": turning(2), "c": turning(9, start_s=1)}})
    assert traces.sampled("v", 1)[0].tolist() == [
        [0, 10, 20, 30, 40, 50],
        [0, 10, 20, 10, 0, 10],
        [20, 10, 20, 30, 40, 50],
    ]


def test_a_single_row_is_a_still_viewer():
    traces = HeadTraces({"v": {"a": Track.of([0.26], [30], [5])}})
    assert np.array(traces.sampled("v", 10)).tolist() == [[[30]], [[5]]]


def test_the_digest_follows_the_content():
    traces = HeadTraces({"v": {"a": turning(5), "b": turning(2)}})
    assert pickle.loads(pickle.dumps(traces)).digest == traces.digest
    assert HeadTraces({"v": {"b": turning(2), "a": turning(5)}}).digest == traces.digest
    assert HeadTraces({"v": {"a": turning(5), "b": turning(3)}}).digest != traces.digest


def test_unknown_names_suggest_the_nearest():
    traces = HeadTraces({"reef": {"ann": turning(5)}})
    with pytest.raises(InputError, match="'reef'"):
        traces.viewers("reefs")
    with pytest.raises(InputError, match="'ann'"):
        traces.direction("reef", "anne", 0)

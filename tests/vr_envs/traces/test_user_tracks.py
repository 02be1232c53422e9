import pickle

import numpy as np
import pandas as pd
import pytest

from tests.vr_envs.saved_files import SAVED_AS
from tests.vr_envs.traces.trace_files import write
from vr_envs.errors import InputError
from vr_envs.traces import load_user_tracks

TRACKS = "time,user,x,y\n100,10,0,0\n101.5,2,50,-20\n104,10,8,4\n103.5,2,54,-20\n"
ROWS = [[100, 10, 0, 0], [101.5, 2, 50, -20], [104, 10, 8, 4], [103.5, 2, 54, -20]]


@pytest.fixture
def load(tmp_path):
    return lambda text: load_user_tracks(write(tmp_path / "walk.csv", text))


def test_users_move_straight_between_rows_and_wait_outside_them(load):
    tracks = load(TRACKS)
    assert (tracks.users, tracks.duration_s) == (["2", "10"], 4)
    assert tracks.positions_m([0, 2, 9]).tolist() == [
        [[50, -20], [0, 0]],
        [[51, -20], [4, 2]],
        [[54, -20], [8, 4]],
    ]
    assert tracks.positions_m(2).shape == (2, 2)


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them_equal_the_array(load, form):
    assert load(SAVED_AS[form](TRACKS)) == load_user_tracks(ROWS)


def test_units_column_order_and_spellings_of_a_number_change_nothing(load):
    text = "y_km,x (cm),User,Time (ms)\n0,0,1e1,0\n-.02,5000,2,1500\n.004,800,10,4000\n"
    assert load(text + "-.02,5400,2.0,3500\n" * 2) == load_user_tracks(ROWS)
    frame = pd.DataFrame(ROWS, columns=["time", "user", "x", "y"])
    assert load_user_tracks(frame[["user", "y", "x", "time"]]) == load_user_tracks(ROWS)


def test_tracks_are_known_by_their_content(load):
    tracks = load(TRACKS)
    assert len({tracks, pickle.loads(pickle.dumps(tracks)), load_user_tracks(ROWS)}) == 1
    assert load(TRACKS.replace("54", "55")).digest != tracks.digest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TRACKS + "102,2,0,0\n", "line 6: time runs backwards in the track of user '2'"),
        (TRACKS + "104,10,9,9\n", "user '10' is in two places at 104 s"),
        (TRACKS + "105,,9,9\n", "line 6: column 'user' is empty"),
        (TRACKS + "409,Total,112,-36\n", "line 6: 'Total'"),
        ("time,user,x,y\n0,Ann,0,0\n1,ann,9,9\n", "line 3: .* also spelt"),
        ("user,x,y\n1,2,3\n", "no column 'time'"),
        ("0,1,20,30\n", "expected a header with the columns time, user, x, y"),
        ("time,user,lat,lon\n0,1,52.52,13.40\n", "latitude and longitude"),
        ("time,user,x,y\n0,1,13.4050,52.5200\n1,1,13.4071,52.5213\n", "latitude and longitude"),
        ("time,user,x,y\n" + "".join(f"{t}00,1,{t},0\n" for t in range(20)), "milliseconds"),
        ("time,user,x,y\n1700000000000,1,0,0\n", "milliseconds"),
        ("time,user,x,y\n0,1,4e6,0\n", "within 1e\\+06 m"),
    ],
    ids=range(12),
)
def test_doubtful_files_are_refused_with_the_cause(load, text, cause):
    with pytest.raises(InputError, match=f"walk.csv.*{cause}"):
        load(text)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([*ROWS, [102, 2, 0, 0]], "time runs backwards in the track of user '2'"),
        ([[0, 1, 2]], "each row should be"),
        ([[0, 0.5, 10, 20]], "whole number for the user"),
        ([[0, 1, np.nan, 20]], "finite"),
    ],
)
def test_wrong_arrays_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        load_user_tracks(rows)

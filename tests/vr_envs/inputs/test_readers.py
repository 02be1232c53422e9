import io

import numpy as np
import pandas as pd
import pytest

from tests.vr_envs.saved_files import SAVED_AS, damaged
from vr_envs.errors import InputError
from vr_envs.inputs.files import read_toml
from vr_envs.inputs.gains import MAX_GAINS_BYTES, read_gains
from vr_envs.inputs.positions import read_positions

POSITIONS = "name,x,y\nnorth,-150.5,0\nsouth,160,20.25\nwest,0,260\n"
POSITIONS_M = [[-150.5, 0], [160, 20.25], [0, 260]]
GAINS = "user,sbs0,sbs1\n0,1.5e-9,2e-12\n1,0,0.25\n"
GAIN_VALUES = [[1.5e-9, 2e-12], [0, 0.25]]
SCENARIO = 'num_sbs = 3\nreward = "team"\nsbs_positions = [[0, 1.5], [2, 3]]\n'


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_as_people_save_them_give_the_clean_result(write, form):
    assert read_positions(write(SAVED_AS[form](POSITIONS))).tolist() == POSITIONS_M
    assert read_gains(write(SAVED_AS[form](GAINS))).tolist() == GAIN_VALUES


@pytest.mark.parametrize(
    "text",
    [
        "X (m),Y (m),Height (m)\n100,-200,50\n",
        "z,y,x\n50,-200,100\n",
        "x_km,y [km],altitude\n0.1,-0.2,50\n",
        "# x y z\n1e2 -2e2 5e1\n",
        "x;y;height\n100;−200;50\n",
    ],
)
def test_columns_are_found_by_name_and_unit(write, text):
    assert read_positions(write(text), ("x", "y", "height")).tolist() == [[100, -200, 50]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("10,20\n30,40\n", "line 1: expected a header"),
        ("x,y\n1,2\n\n3,nan\n", "line 4: column 'y' is 'nan'"),
        ("x,y\n1,2\n3,\n", "line 3: column 'y' is empty"),
        ("x,y\n1,5,2,5\n", "line 2: 4 values where 2"),
        ("x;y\n1.200;30\n", "line 2: '1.200' is ambiguous"),
        ('x,y\n"1,200",30\n', "line 2: '1,200' is ambiguous"),
        ("x;y\n1,5;30\n1.200;30\n", "line 3: .* one decimal mark"),
        ("x,y,X (m)\n1,2,3\n", "mean the same"),
        ("name,x,y\na,10,20\nTotal,10,20\n", "line 3: 'Total'"),
        ("x,y\n10,20\n,\n30,40\n", "line 3: a row with no values"),
        ("x,y,note\n10,20,a\n30,b\n", "line 3: 2 values where 3"),
        ("x,y\n10,20\n30,40,,50\n", "line 3: 4 values where 2"),
        ('x,y,note\n10,20,"a\n30,40,b"\n', "line 2: a quote is not closed"),
        ("x,y\n" + "10,20\n" * 70_000 + "ten,20\n10,20\n", "line 70002: column 'x' is 'ten'"),
        ("time,user,x,y\n0,a,10,20\n0,b,50,60\n1,a,11,20\n1,b,51,60\n", "user_tracks"),
        ("step,walker,x,y\n0,a,10,20\n0,b,50,60\n1,a,11,20\n1,b,51,60\n", "user_tracks"),
        ("t,x,y\n0,10,20\n1,11,20\n", "user_tracks"),
        ("Lat,Lon\n52.52,13.40\n", "latitude and longitude"),
        ("x,y\n13.4050,52.5200\n13.4071,52.5213\n", "latitude and longitude"),
        ("x,y\n-122.4194,37.7749\n", "latitude and longitude"),
        ("x,y\n1,2\n".encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_doubtful_positions_are_refused_with_the_cause(write, text, cause):
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        read_positions(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\na,10,20\n,,\nb,50,60\n",
        "time,user,x,y\n0,a,10,20\n0,b,50,60\n",
        "site,timestamp,x,y\na,2024-03-01,10,20\nb,2024-03-02,50,60\n",
        'note,x,y\n"near 1,5", 10, 20\n#2,50,60,\n',
    ],
    ids=["an empty row among named ones", "one instant", "times of a survey", "odd notes"],
)
def test_other_columns_are_ignored(write, text):
    assert read_positions(write(text)).tolist() == [[10, 20], [50, 60]]


def test_degrees_labelled_as_metres_are_warned_of(write):
    with pytest.warns(UserWarning, match="latitude"):
        read_positions(write("x_m,y_m\n13.4050,52.5200\n13.4071,52.5213\n"))


@pytest.mark.parametrize(
    "text",
    [
        "1.5e-9,2e-12\n0,0.25\n",
        "1.5e-9 2e-12\n0 0.25\n",
        "a,b\n1.5e-9,2e-12\n0,0.25\n",
        ",0,1\n0,1.5e-9,2e-12\n1,0,0.25\n",
        "user,0,1\n7,1.5e-9,2e-12\n,,\n9,0,0.25\n",
        "# a b\n1.5e-9 2e-12\n0 0.25\n",
        "Ray tracing,\n,\na,b\n1.5e-9,2e-12\n0,0.25\n",
        "who,a,b\nAnn,1.5e-9,2e-12\nBo,0,0.25\n",
    ],
)
def test_gains_may_have_headers_and_row_labels(write, text):
    assert read_gains(write(text)).tolist() == GAIN_VALUES


@pytest.mark.parametrize(
    ("text", "gains"),
    [
        ("0,1e-9\n0,3e-9\n", [[0, 1e-9], [0, 3e-9]]),
        ("0,1e-9;0,3e-9\n", [[1e-10, 3e-10]]),
        ('"0,1e-9"\n"0,3e-9"\n', [[1e-10], [3e-10]]),
        ("1e-9\n3e-9\n", [[1e-9], [3e-9]]),
        ("user,sbs\nAnn,1e-9\nBo,3e-9\n", [[1e-9], [3e-9]]),
    ],
)
def test_a_bare_comma_parts_two_gains(write, text, gains):
    assert read_gains(write(text)).tolist() == gains


@pytest.mark.parametrize("options", [{"index": False}, {}, {"sep": ";", "decimal": ","}])
@pytest.mark.parametrize("shape", [(1, 2), (2, 2), (4, 3), (3, 12)])
def test_gains_load_as_pandas_writes_them(write, shape, options):
    gains = 1e-9 * np.random.default_rng(0).random(shape)
    assert np.array_equal(read_gains(write(pd.DataFrame(gains).to_csv(**options))), gains)


@pytest.mark.parametrize("missing", ["", "nan", "NA", "#N/A", "inf", "null", "-", "?"])
@pytest.mark.parametrize("header", ["", "a,b\n"])
@pytest.mark.parametrize("row", [0, 1])
def test_a_user_without_gains_never_shifts_the_later_ones(write, missing, header, row):
    rows = ["1e-9,2e-9\n", "3e-9,4e-9\n"]
    rows.insert(row, f"{missing},{missing}\n")
    with pytest.raises(InputError, match=f"line {1 + bool(header) + row}: "):
        read_gains(write(header + "".join(rows)))


def test_gains_load_from_numpy_files(write):
    assert read_gains(write(npy(GAIN_VALUES), "gains.npy")).tolist() == GAIN_VALUES


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("1e-9,1e-9\n-90,-80\n", "g.csv", "line 2: .*decibels"),
        ("nan,1e-9\n1e-9,1e-9\n", "g.csv", "line 1"),
        ("oops,1e-9,1e-9\n1e-9,1e-9,1e-9\n", "g.csv", "line 1"),
        ("nan,1e-9,1e-9\nnan,1e-9,1e-9\n", "g.csv", "line 1: column 1 is 'nan'"),
        ("nan,\n1e-9,1e-9\n", "g.csv", "line 2: 2 values where 1"),
        ("1e-9\n\n3e-9\n", "g.csv", "line 2: a row with no values"),
        ("0,1e-9\n1,3e-9\n", "g.csv", "counts the users"),
        ("0\n1e-9\n", "g.csv", "a header or gains"),
        ("0,1\n1,0\n", "g.csv", "a header or gains"),
        ("1,5e-9\n1,2e-9\n", "g.csv", "two gains, or one with a decimal comma"),
        (GAINS + "Mean,1e-9,0.1\n", "g.csv", "line 4: 'Mean'"),
        (npy([[1e-9, 95.0]]), "g.npy", r"\[0, 1\] is 95"),
        (npy([[np.nan]]), "g.npy", "nan"),
        (npy([0.1, 0.2]), "g.npy", "shape"),
        (npy(np.array([[None]])), "g.npy", "not a NumPy array of numbers"),
    ],
    ids=range(15),
)
def test_wrong_gains_are_refused(write, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read_gains(write(content, name))


def test_toml_may_come_from_windows(write):
    clean = read_toml(write(SCENARIO))
    assert clean["num_sbs"] == 3
    assert read_toml(write("\ufeff" + SCENARIO.replace("\n", "\r\n"))) == clean


def test_an_empty_toml_file_does_not_pass_for_the_defaults(write):
    with pytest.raises(InputError, match="empty"):
        read_toml(write("\n"))


def test_a_toml_error_names_its_line(write):
    with pytest.raises(InputError, match=r"s\.toml.*line 2"):
        read_toml(write("num_sbs = 3\ndeadline_s = 0,02\n", "s.toml"))


@pytest.mark.parametrize("reader", [read_positions, read_gains, read_toml])
def test_missing_files_folders_and_vast_files_are_refused(tmp_path, reader):
    with (tmp_path / "vast").open("wb") as file:
        file.truncate(MAX_GAINS_BYTES + 1)
    for name, cause in [("missing", "no such file"), ("", "not a file"), ("vast", "limit")]:
        with pytest.raises(InputError, match=cause):
            reader(tmp_path / name)


@pytest.mark.parametrize(
    ("reader", "content", "name"),
    [
        (read_positions, POSITIONS.encode(), "p.csv"),
        (read_gains, GAINS.encode(), "g.csv"),
        (read_gains, npy(GAIN_VALUES), "g.npy"),
        (read_toml, SCENARIO.encode(), "s.toml"),
    ],
    ids=["positions", "gains", "npy", "toml"],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_damaged_files_give_finite_numbers_or_one_line(write, reader, content, name):
    messages = []
    for seed in range(300):
        try:
            result = reader(write(damaged(content, seed), name))
        except InputError as error:
            messages.append(str(error))
        else:
            assert isinstance(result, dict) or (result.size and np.isfinite(result).all()), seed
    assert 0 < len(messages) < 300
    assert all(name in message and len(message.splitlines()) == 1 for message in messages)

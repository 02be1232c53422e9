import numpy as np
import pytest

from tests.vr_envs.saved_files import SAVED_AS, damaged
from tests.vr_envs.traces.trace_files import (
    FILES,
    PITCH_DEG,
    TIMES_S,
    YAW_DEG,
    corbillon,
    lines,
    plain,
    unity,
    write,
    wu,
)
from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText
from vr_envs.traces import load_traces
from vr_envs.traces.discovery import read_file
from vr_envs.traces.tracks import wrapped

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def track_of(tmp_path):
    def track_of(text, name="trace.csv"):
        path = write(tmp_path / name, text)
        contents = read_file(DelimitedText.read(path, 10**6))
        if contents is None:
            load_traces(path)  # raises
        return contents[1][0].track

    return track_of


def assert_is_the_viewing(track):
    yaw_deg, pitch_deg = track.at(TIMES_S)
    assert np.abs(wrapped(yaw_deg - YAW_DEG)).max() < 0.01
    assert pitch_deg == pytest.approx(PITCH_DEG, abs=0.01)


@pytest.mark.parametrize("kind", FILES)
def test_the_top_folder_an_inner_one_and_the_file_agree(tmp_path, kind):
    name, text, video, viewer = FILES[kind]
    path = write(tmp_path / name, text)
    for start in (tmp_path, path.parent, path):
        traces = load_traces(start)
        assert (traces.videos, traces.viewers(video)) == ([video], [viewer])
        assert_is_the_viewing(traces.track(video, viewer))


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("kind", FILES)
def test_traces_as_people_save_them_give_the_clean_result(track_of, kind, form):
    name, text, _, _ = FILES[kind]
    text = text.replace(" ", ",") if name.endswith(".txt") else text
    assert_is_the_viewing(track_of(SAVED_AS[form](text), name))


@pytest.mark.parametrize(
    ("times_s", "kept_rows"),
    [
        ([0, 0, 1, 1, 2], [1, 3, 4]),
        ([34, 34.02, 0, 1, 2], [2, 3, 4]),
        ([0, 1, 2, 1.5, 2.5], [0, 1, 3, 4]),
        ([0, 1, 2, 3, 0, 1.5], [4, 5, 2, 3]),
        ([9, 0.02, 0.04, 0.03, 1], [1, 3, 4]),
    ],
    ids=["repeats", "stale start", "step back", "restart", "stale, then a step back"],
)
def test_the_last_pass_over_a_time_counts(track_of, times_s, kept_rows):
    track = track_of(wu(times_s, np.arange(len(times_s)), 0))
    assert track.unwrapped_yaw_deg.round(2).tolist() == kept_rows
    assert track.times_s.tolist() == [times_s[row] for row in kept_rows]


def test_a_placeholder_first_row_is_dropped(track_of):
    rest = FILES["corbillon"][1].split("\n", 1)[1]
    assert (
        track_of("0.0 2 0.7071067811865476 0.0 0.0 -0.7071067811865475\n" + rest).times_s[0] == 0.1
    )


@pytest.mark.parametrize("kind", ["corbillon", "nasrabadi", "wu"])
def test_half_a_last_line_never_gives_a_wrong_direction(track_of, kind):
    text = FILES[kind][1]
    for cut in range(2, 50):
        track = track_of(text[:-cut])
        row = len(track.times_s) - 1
        assert row >= 28
        assert track.at(TIMES_S[row]) == pytest.approx((YAW_DEG[row], PITCH_DEG[row]), abs=0.1)


def test_aggregated_lines_may_be_short_and_out_of_range(track_of):
    track = track_of(f"0.0 0.1 0.2 0.3\n0 {0.75 * np.pi}\n{1.5 * np.pi} 0.1 0.1\n")
    assert track.times_s.tolist() == [0, 0.1]
    assert track.at(0.0) == pytest.approx((-90, 0), abs=1e-3)
    assert track.at(0.1) == pytest.approx((np.degrees(0.1) - 180, 45), abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        plain(TIMES_S * 1000, header="Time (ms),Yaw (°),Pitch (°)"),
        plain(TIMES_S, *np.radians([YAW_DEG, PITCH_DEG]), header="t,yaw_rad,pitch_rad"),
        plain(yaw=YAW_DEG % 360),
    ],
    ids=["units", "radians", "yaw from 0 to 360"],
)
def test_a_plain_file_may_name_its_units(track_of, text):
    assert_is_the_viewing(track_of(text))


def test_a_plain_file_may_interleave_viewers(tmp_path):
    text = "t,user,video,pitch,yaw\n0,01,a,5,10\n0,1,a,6,50\n1,01,a,7,20\n1,1,a,8,70\n0,1,b,9,90\n"
    traces = load_traces(write(tmp_path / "all.csv", text))
    assert (traces.videos, traces.viewers("a")) == (["a", "b"], ["01", "1"])
    assert traces.direction("a", "01", 0.5) == (15, 6)
    assert traces.direction("a", "1", 0.5) == (60, 7)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (plain(TIMES_S, *np.radians([YAW_DEG, PITCH_DEG])), "look like radians"),
        (plain(header="time,yaw_rad,pitch_rad"), "line 2: .*degrees"),
        (plain(pitch=PITCH_DEG + 90), "pitch is beyond"),
        (plain(TIMES_S * 1000), "milliseconds"),
        (plain(TIMES_S + 1.7e9), "line 2: .*clock time"),
        (plain(TIMES_S % 2), "line 22: time runs backwards in .* 'ann'"),
        (plain().replace("viewer", "veiwer"), "no column 'viewer'"),
        (plain().replace("152.500000", "n/a"), "line 3: column 'yaw' is 'n/a'"),
        (wu() + "2016,3.0,0,0,0,0\n", "line 32: the quaternion is zero"),
        ("0.0 0.1 0.2\n10 12 14\n100 110 120\n", "line 2: .*degrees"),
        ("0.0 0.1 0.2\n0.1 0.1 0.1\n", "a line is missing"),
        ("a,b\n1,2\n", "not in a known trace format"),
        ("", "empty"),
        (plain().replace("ann", "Ann", 1), "line 3: the viewer 'ann' is also spelt 'Ann'"),
        ("0,2,1.6,3,0,0.6,0,0.8\n" * 3, "not in a known trace format"),
        ("t,frame,x,y,z,w\n0,0,0,0.6,0,0.8\n", "not in a known trace format"),
        (corbillon(frames=90 * TIMES_S), "90 frames a second"),
        ("0,0.1,0.2\n,,\n,,\n0,0,0\n0,0,0\n", "line 2: a row with no values"),
    ],
    ids=range(18),
)
def test_doubtful_traces_are_refused_with_the_cause(track_of, text, cause):
    with pytest.raises(InputError, match=f"trace.csv.*{cause}"):
        track_of(text)


def test_radians_labelled_as_degrees_are_warned_of_at_every_load(tmp_path):
    text = plain(TIMES_S, *np.radians([YAW_DEG, PITCH_DEG]), header="t,yaw_deg,pitch_deg")
    path = write(tmp_path / "trace.csv", text)
    for _ in range(2):
        with pytest.warns(UserWarning, match="radians"):
            load_traces(path)


@pytest.mark.parametrize("rate_hz", [25, 30, 60])
@pytest.mark.parametrize("stalls_first", [False, True])
def test_corbillons_time_is_the_videos_however_the_player_lags(track_of, rate_hz, stalls_first):
    clock_s = np.arange(0, 83, 0.1)
    video_s = np.interp(clock_s, [0, 13, 83], [0, 0 if stalls_first else 13, 70])
    frames = np.floor(video_s * rate_hz)
    track = track_of(corbillon(clock_s, frames, 2 * frames / rate_hz, 0))
    assert track.at(np.array([10, 40, 65]))[0] == pytest.approx([20, 80, 130], abs=0.01)


_TURNED = unity(np.full(30, 60), 0).as_quat()
_STANDING = np.tile([0.02, 1.0, 0.05], (30, 1))


@pytest.mark.parametrize(
    "text",
    [
        "time,frame,rot_x,rot_y,rot_z,rot_w\n" + lines(TIMES_S, 30 * TIMES_S, _TURNED),
        "time frame rot_x rot_y rot_z rot_w\n" + corbillon(),
        "# time frame rot_x rot_y rot_z rot_w\n" + corbillon(),
        lines(TIMES_S, 30 * TIMES_S, _TURNED),
        "time,rot_x,rot_y,rot_z,rot_w,pos_x,pos_y,pos_z\n" + lines(TIMES_S, _TURNED, _STANDING),
        lines(TIMES_S, _TURNED, _STANDING),
        "a,b,c\n0,0.1,0.2\n0.1,0.1,0.2\n0.2,0.1,0.2\n",
    ],
    ids=range(7),
)
def test_other_peoples_logs_do_not_pass_for_public_formats(track_of, text):
    with pytest.raises(InputError, match="not in a known trace format"):
        track_of(text)


@pytest.mark.parametrize("kind", FILES)
def test_damaged_files_give_a_sound_track_or_one_line(track_of, kind):
    messages = []
    for seed in range(200):
        try:
            track = track_of(damaged(FILES[kind][1].encode(), seed))
        except InputError as error:
            messages.append(str(error))
        else:
            assert np.isfinite(track).all(), seed
            assert (np.diff(track.times_s) > 0).all(), seed
            assert np.abs(track.pitch_deg).max() <= 90, seed
    assert 0 < len(messages) < 200
    assert all("trace.csv" in message and len(message.splitlines()) == 1 for message in messages)


@pytest.mark.parametrize(
    ("pattern", "clock", "answers"),
    [
        (
            "nasrabadi2019/Traces/0EUCC2/0EUCC2_4.csv",
            (0, 1),
            {1: (-1.43, 11.91), 500: (-14.92, 12.26), 1000: (158.98, -1.13)},
        ),
        (
            "wu2017/Formated_Data/Experiment_1/1/video_0.csv",
            (1, 1),
            {5: (-143.88, -7.62), 1000: (-35.18, -7.81), 1800: (-90.94, 12.91)},
        ),
        (
            "corbillon2017/results/uid-41345251-*/test0/Rollercoaster-*/*_0.txt",
            (1, 30),
            {1: (-40.34, -33.04), 400: (-151.23, -18.59), 800: (78.83, -21.50)},
        ),
        (
            "corbillon2017/results/uid-6d002325-*/test0/Paris-*/*_0.txt",
            (1, 60),
            {1200: (146.24, 2.55), 2400: (-19.88, 10.67)},
        ),
    ],
)
def test_real_rows_give_their_known_directions(shared, pattern, clock, answers):
    (path,) = (shared / "head_traces").glob(pattern)
    traces, rows = load_traces(path), path.read_text().splitlines()
    (video,), (time_column, ticks_per_s) = traces.videos, clock
    for line, answer in answers.items():
        cells = rows[line - 1].split("," if path.suffix == ".csv" else " ")
        time_s = float(cells[time_column]) / ticks_per_s
        direction = traces.direction(video, traces.viewers(video)[0], time_s)
        assert direction == pytest.approx(answer, abs=0.1)


def test_real_aggregated_rows_give_their_known_directions(shared):
    traces = load_traces(shared / "head_traces/aggregated360")
    yaw_deg, pitch_deg = traces.direction("7", "1", [0, 10, 59.9])
    assert yaw_deg == pytest.approx([-1.53, -3.62, -10.21], abs=0.1)
    assert pitch_deg == pytest.approx([-0.95, -6.43, -0.31], abs=0.1)

import pytest

from tests.vr_envs.traces.trace_files import FILES, YAW_DEG, plain, write
from vr_envs.errors import InputError
from vr_envs.traces import folders, load_traces

pytestmark = pytest.mark.filterwarnings("error")


def test_other_files_are_listed_as_skipped(tmp_path):
    name, text, video, _ = FILES["nasrabadi"]
    write(tmp_path / name, text)
    others = ["videoMeta.csv", "testInfo.txt", "formAnswers.txt", "a.ini", "AB12/AB12_Intro.csv"]
    paths = {write(tmp_path / other, text) for other in others}
    write(tmp_path / "._AB12_4.csv", b"\0")
    traces = load_traces(tmp_path)
    assert (traces.videos, traces.formats, set(traces.skipped)) == (
        [video],
        {"Nasrabadi": 1},
        paths,
    )


def test_a_damaged_file_among_sound_ones_is_warned_of_at_every_load(tmp_path):
    write(tmp_path / "good.csv", plain())
    bad = write(tmp_path / "bad.csv", plain().replace("152.500000", "?"))
    for _ in range(2):
        with pytest.warns(UserWarning, match="bad.csv, line 3"):
            assert list(load_traces(tmp_path).skipped) == [bad]


def test_unrelated_files_are_listed_but_not_warned_of(tmp_path):
    write(tmp_path / FILES["nasrabadi"][0], FILES["nasrabadi"][1])
    others = {
        "Questionnaires/AB12_4.csv": "user,video,time,liking\nAB12,4,0.5,a lot\n",
        "Questionnaires/ages.csv": "1,23,f,4\n2,31,m,n/a\n",
        "Saliency/4.txt": b"\0\1\2",
        "Traces/AB12/notes.txt": "wore glasses\n",
    }
    paths = {write(tmp_path / name, text) for name, text in others.items()}
    assert set(load_traces(tmp_path).skipped) == paths


@pytest.mark.parametrize("content", ["", "what,is\nthis,here\n", b"t\0i\0m\0e\0"])
def test_a_file_that_is_named_like_its_neighbours_but_is_no_trace_is_warned_of(tmp_path, content):
    write(tmp_path / "viewer_1.csv", plain())
    write(tmp_path / "viewer_2.csv", content)
    with pytest.warns(UserWarning, match="skipped .*viewer_2.csv"):
        load_traces(tmp_path)


def test_a_folder_in_an_unknown_format_is_blamed_itself(tmp_path):
    write(tmp_path / "answers.csv", "1,23,f,4\n2,31,m,n/a\n")
    write(tmp_path / "blank.txt", "")
    write(tmp_path / "logs/ann.csv", "clock,theta,phi\n0,1,2\n")
    with pytest.raises(InputError, match=f"{tmp_path}: its files are not in a known trace format"):
        load_traces(tmp_path)


def test_one_name_in_two_formats_is_two_videos(tmp_path):
    for kind in ("nasrabadi", "aggregated"):
        write(tmp_path / FILES[kind][0], FILES[kind][1])
    assert load_traces(tmp_path).videos == ["Nasrabadi/4", "aggregated/4"]


def test_a_second_viewing_is_kept_and_a_copy_is_not(tmp_path):
    for name, text in [("a", plain()), ("b", plain(yaw=YAW_DEG + 1)), ("c", plain())]:
        write(tmp_path / f"{name}.csv", text)
    traces = load_traces(tmp_path)
    assert traces.viewers("reef") == ["ann", "ann (2)"]
    assert list(traces.skipped) == [tmp_path / "c.csv"]


def test_a_path_is_read_once_until_its_files_change(tmp_path):
    write(tmp_path / "a.csv", plain())
    first = load_traces(tmp_path)
    assert load_traces(str(tmp_path)) is first
    write(tmp_path / "a.csv", plain(yaw=YAW_DEG / 2))
    assert load_traces(tmp_path).digest != first.digest
    write(tmp_path / "b.csv", plain().replace("reef", "cave"))
    assert load_traces(tmp_path).videos == ["cave", "reef"]


def test_links_in_a_circle_are_followed_once(tmp_path):
    write(tmp_path / "inner/a.csv", plain())
    (tmp_path / "inner/up").symlink_to(tmp_path)
    assert load_traces(tmp_path).skipped == {}


def test_missing_and_empty_folders_are_refused(tmp_path):
    for path, cause in [(tmp_path / "gone", "gone: no such"), (tmp_path, "no .csv"), ("", "empty")]:
        with pytest.raises(InputError, match=cause):
            load_traces(path)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_TOTAL_BYTES", "MAX_ENTRIES"])
def test_limits_are_enforced(tmp_path, monkeypatch, limit):
    for name in "ab":
        write(tmp_path / f"{name}.csv", plain())
    monkeypatch.setattr(folders, limit, 1)
    with pytest.raises(InputError, match="over the limit"):
        load_traces(tmp_path)

import pickle

import pytest

from tests.vr_envs.traces.trace_files import plain, write
from vr_envs import InputError, make_config
from vr_envs.settings import Settings
from vr_envs.traces.setting_types import (
    SegmentSizesSetting,
    ThroughputTracesSetting,
    UserTracksSetting,
)


class Recorded(Settings):
    user_tracks: UserTracksSetting = None
    throughput_traces: ThroughputTracesSetting = None
    segment_sizes: SegmentSizesSetting = None


def test_settings_hold_the_data_and_so_outlive_the_files(tmp_path):
    paths = {
        "user_tracks": write(tmp_path / "12:30", "time,user,x,y\n0,1,10,20\n"),
        "throughput_traces": write(tmp_path / "bus", "0 1\n1 1\n"),
        "segment_sizes": write(tmp_path / "sizes", "100\n"),
    }
    settings = Recorded.checked({name: str(path) for name, path in paths.items()})
    for path in paths.values():
        path.unlink()
    assert hash(pickle.loads(pickle.dumps(settings))) == hash(settings)
    arrays = {"user_tracks": [[0, 1, 10, 20]], "segment_sizes": [[800]]}
    assert Recorded.checked(dict(settings) | arrays) == settings


def test_tracks_may_be_a_function():
    assert Recorded.checked({"user_tracks": "math:sin"}).user_tracks == "math:sin"
    with pytest.raises(InputError, match="not a function"):
        Recorded.checked({"user_tracks": "math:pi"})


@pytest.mark.parametrize("name", Recorded.model_fields)
def test_a_windows_path_is_a_path(name):
    with pytest.raises(InputError, match="no such file"):
        Recorded.checked({name: r"C:\data\walk.csv"})


@pytest.mark.parametrize("folder", ["C:", "run:a", "2024-03-01T12:30"])
def test_a_path_with_a_colon_is_not_a_function(tmp_path, folder):
    traces = write(tmp_path / folder / "study.csv", plain()).parent
    assert make_config("VRCorrelation-v0", head_traces=str(traces)).input_files() == [traces]

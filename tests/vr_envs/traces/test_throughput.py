import json
import pickle

import numpy as np
import pytest

from tests.vr_envs.saved_files import SAVED_AS
from tests.vr_envs.traces.trace_files import write
from vr_envs.errors import InputError
from vr_envs.traces import ThroughputTraces, load_throughput_traces

BUS = ThroughputTraces.of({"bus": ([1, 2, 4, 5], [9e6, 4.5e6, 0, 1.5e6])})
TWO_COLUMNS = "1,9\n2,4.5\n4,0\n5,1.5\n"
PLAIN = "time_ms,throughput_kbps\n0,0\n1000,4500\n3000,0\n4000,1500\n"


def sabre(*periods):
    return json.dumps([{"duration_ms": ms, "bandwidth_kbps": kbps} for ms, kbps in periods])


def test_a_rate_holds_up_to_its_own_row_and_the_trace_loops():
    assert BUS.durations_s.tolist() == [4]
    assert BUS.bits_until(0, [0.5, 2, 4, 8.5]).tolist() == [2.25e6, 4.5e6, 6e6, 14.25e6]
    assert BUS.mean_bps(0, [1, 3.5], [3, 4.5]).tolist() == [0, 3e6]
    assert BUS.scaled(0.5).mean_bps(0, 0, 4) == 0.75e6


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("text", [TWO_COLUMNS, PLAIN], ids=["two columns", "plain"])
def test_files_as_people_save_them_give_the_clean_result(tmp_path, text, form):
    assert load_throughput_traces(write(tmp_path / "bus", SAVED_AS[form](text))) == BUS


def test_a_folder_holds_any_formats_in_the_order_of_their_names(tmp_path):
    write(tmp_path / "bus_10", TWO_COLUMNS)
    write(tmp_path / "bus_9.json", sabre((1000, 4500), (2000, 0), (1000, 1500)))
    write(tmp_path / "mine/a.csv", "trace,t,rate (Mbit/s)\nb,0,0\na,0,0\nb,1,7\na,2,3\n")
    write(tmp_path / "README", "Measured on buses.")
    traces = load_throughput_traces(tmp_path)
    assert traces.names == ["bus_9.json", "bus_10", "mine/a.csv/a", "mine/a.csv/b"]
    assert traces.mean_bps(range(4), 0, 4).tolist() == [1.5e6, 1.5e6, 3e6, 7e6]
    assert load_throughput_traces(tmp_path) is traces
    assert len({traces, pickle.loads(pickle.dumps(traces)), traces.scaled(0.9)}) == 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("bad", "0,1\n2,1\n1,1\n", "bad, line 3: time runs backwards in the trace 'bad'"),
        ("bad.json", sabre((1000, 1), (-500, 1)), "time runs backwards in the trace 'bad.json'"),
        ("bad.json", sabre((1000, None)), "bad.json, entry 1: bandwidth_kbps should be a number"),
        ("bad.json", "{}", "bad.json: expected a list"),
        ("bad", "0,1\n", "'bad' needs rows at two times"),
        ("bad", "0,1\n1,-2\n", "bad, line 2: a rate should be"),
        ("bad", "0,4e6\n1,4e6\n", "bad, line 1: .*unit"),
        ("bad", "".join(f"{t}000,1\n" for t in range(20)), "bad: .*milliseconds"),
        ("bad", "0\n3\n3\n7\n", "bad, line 1: not a throughput trace"),
        ("bad", "time,rsrp\n0,70\n1,80\n", "bad, line 1: not a throughput trace"),
        ("bad", "time,throughput\n0,1\n1,1\n", "bad: column 'throughput' needs a unit"),
        ("bad", "time,throughput_MBps\n0,1\n1,1\n", "bad: .*needs a unit of bits"),
    ],
    ids=range(12),
)
def test_a_doubtful_trace_is_refused_by_name_even_among_sound_ones(tmp_path, name, text, cause):
    write(tmp_path / "good", TWO_COLUMNS)
    write(tmp_path / name, text)
    with pytest.raises(InputError, match=cause):
        load_throughput_traces(tmp_path)


@pytest.mark.parametrize(
    ("folder", "count", "name", "duration_s", "mean_mbps"),
    [
        ("norway_3g", 142, "norway_bus_1", 154.76, 2.912),
        ("lumos_5g", 3, "5g_trace_100_walking", 799, 499.06),
        ("belgium_4g", 3, "report_bus_0001.json", 606.726, 27.597),
        ("belgium_4g", 3, "report_train_0001.json", 505.734, 23.091),
    ],
)
def test_real_traces_have_their_known_means(shared, folder, count, name, duration_s, mean_mbps):
    traces = load_throughput_traces(shared / "streaming_data" / folder)
    trace = traces.names.index(name)
    found = [len(traces), traces.durations_s[trace], traces.mean_bps(trace, 0, duration_s) / 1e6]
    assert np.round(found, 3).tolist() == [count, duration_s, mean_mbps]

import json
import pickle

import pytest

from tests.vr_envs.saved_files import SAVED_AS
from tests.vr_envs.traces.trace_files import write
from vr_envs.errors import InputError
from vr_envs.traces import SegmentSizes, load_segment_sizes

BITS = [[800, 2400], [1600, 3200]]
PLAIN = "segment,level,size_bytes\n1,0,100\n1,1,300\n2,1,400\n2,0,200\n"
TILED = "segment,tile,level,bits\n0,0,0,10\n0,1,0,20\n0,0,1,40\n0,1,1,80\n"


def sabre(sizes, rates_kbps=(1, 2)):
    movie = {"segment_duration_ms": 2000, "bitrates_kbps": rates_kbps, "segment_sizes_bits": sizes}
    return json.dumps(movie)


@pytest.mark.parametrize("form", SAVED_AS)
def test_plain_files_as_people_save_them_give_the_clean_result(tmp_path, form):
    sizes = load_segment_sizes(write(tmp_path / "sizes.csv", SAVED_AS[form](PLAIN)))
    assert sizes == SegmentSizes(BITS)


def test_a_folder_has_a_file_of_bytes_for_each_level(tmp_path):
    write(tmp_path / "video_size_9", "# 300 kbit/s\n100\n200\n")
    write(tmp_path / "video_size_10", "300\n400\n")
    sizes = load_segment_sizes(tmp_path)
    assert (sizes.bits.tolist(), sizes.segment_s, sizes.level_bps) == (BITS, None, None)


def test_tiles_are_summed(tmp_path):
    tiled = [[[300, 400], [500, 2000]], [[1600, 3000], [0, 200]]]
    sizes = load_segment_sizes(write(tmp_path / "tiled.json", sabre(tiled)))
    assert (sizes.bits.tolist(), sizes.segment_s, sizes.level_bps) == (BITS, 2, (1e3, 2e3))
    flat = load_segment_sizes(write(tmp_path / "flat.json", sabre(BITS)))
    assert len({sizes, flat, pickle.loads(pickle.dumps(sizes)), SegmentSizes(BITS)}) == 2
    assert load_segment_sizes(write(tmp_path / "tiled.csv", TILED)).bits.tolist() == [[30, 120]]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"0": "300\n400\n", "1": "100\n200\n"}, "the ladder does not rise: level 1"),
        ({"0": "100\n200\n", "1": "300\n"}, "1: 1 segments, but 0 has 2"),
        ({"0": "100\n\n200\n"}, "0, line 2: a row with no values"),
        ({"0": "100\n0\n"}, "segment 1 cannot have 0 bits"),
        ({"0": "0.18\n0.15\n"}, "line 1: .*whole number of bytes"),
        ({"0": "181,801\n155,580\n"}, "not a file of segment sizes"),
        ({"0": "kilobytes\n181\n155\n"}, "not a file of segment sizes"),
        ({"a.csv": PLAIN, "b.csv": PLAIN}, "several videos"),
        ({"a.csv": PLAIN + "2,0,200\n"}, "line 6: an earlier row has the same segment and level"),
        ({"a.csv": PLAIN + "3,0,200\n"}, "segment 3 lacks a level"),
        ({"a.csv": PLAIN.replace("\n2,", "\n3,")}, "segment 2 is missing"),
        ({"a.csv": PLAIN.replace("_bytes", "")}, "need a unit"),
        ({"a.json": sabre([[1, 2], [3]])}, "a.json: segment_sizes_bits should be"),
        ({"a.json": sabre(BITS, (2, 1))}, "2 rising bitrates"),
    ],
    ids=range(14),
)
def test_doubtful_sizes_are_refused_with_the_cause(tmp_path, files, cause):
    for name, text in files.items():
        write(tmp_path / name, text)
    with pytest.raises(InputError, match=cause):
        load_segment_sizes(tmp_path)


def test_real_videos_have_their_known_sizes(shared):
    assert load_segment_sizes(shared / "streaming_data/envivio").bits.shape == (49, 6)
    movie = load_segment_sizes(shared / "streaming_data/sabre360")
    assert (len(movie.bits), movie.bits[0, 0], movie.bits[0, 4]) == (293, 868_984, 4_783_112)

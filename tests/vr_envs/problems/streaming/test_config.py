import numpy as np
import pytest

from tests.vr_envs.problems.streaming.scenes import (
    STEADY_LINK,
    STRAIGHT_AHEAD,
    STREAMING,
    lively_actions,
)
from tests.vr_envs.support import started
from vr_envs import InputError, make_config
from vr_envs.traces import SegmentSizes

SIZES = [[1e6, 3e6], [2e6, 5e6]]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"level_bps": [1e6, 3e6, 3e6]}, "level_bps: the ladder should rise"),
        ({"level_bps": [3, 6, 12]}, "level_bps: .* in bit/s"),
        ({"level_bps": []}, "level_bps: .* one or more"),
        ({"level_bps": "fast"}, "level_bps=fast: .* list of numbers"),
        ({"level_bps": np.arange(1, 99) * 1e6}, "at most 32"),
        ({"level_utilities": [0, 1]}, "level_utilities has 2 values for 6 levels"),
        ({"level_utilities": [5, 4, 3, 2, 1, 0]}, "level_utilities: .* not fall"),
        ({"patch_widths_deg": [100]}, "patch_widths_deg: .* multiples of 15"),
        ({"patch_widths_deg": [0, 120]}, "patch_widths_deg: .* rising"),
        ({"segment_s": 0.25}, "segment_s=0.25 should be a whole number of slots"),
        ({"segment_s": 0.01}, "whole number of slots"),
        ({"buffer_s": 1.5}, "buffer_s=1.5 should hold from 2 to 1,000 segments"),
        ({"buffer_s": 1e300}, "buffer_s=1e.300 should hold"),
        ({"num_users": 57}, "num_users=57 is more than the 56 places"),
        ({"num_sbs": 1000, "max_candidates": 64}, "num_sbs² × max_candidates"),
        ({"mean_gains": [[1e-9]]}, "walking_speed_mps=0"),
        ({"reward": "fair"}, "fair"),
        ({"segment_sizes": [[2e6, 1e6]]}, "the ladder does not rise"),
        ({"segment_sizes": SIZES, "level_bps": [1e6]}, "has 2 levels, but level_bps has 1"),
        ({"segment_sizes": SIZES, "level_bps": [3e5, 1e6]}, "at segment_s=1, where level_bps"),
        ({"segment_sizes": SegmentSizes(SIZES, 2), "segment_s": 1}, "is for segment_s=2, not 1"),
        ({"segment_sizes": SIZES, "segment_size_spread": 0.1}, "spread has no effect"),
        ({"patch_widths_deg": [], "head_traces": STRAIGHT_AHEAD}, "no effect without patches"),
        ({"patch_widths_deg": [], "viewport_predictor": max}, "no effect without patches"),
        ({"walking_speed_mps": 0, "refresh_s": 2}, "refresh_s has no effect"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, words):
    with pytest.raises(InputError, match=words):
        make_config(STREAMING, **settings)


@pytest.mark.parametrize(
    "radio",
    [
        {"bandwidth_hz": 1e6},
        {"sbs_antennas": 2},
        {"sbs_power_dbm": 20},
        {"noise_dbm": -100},
        {"path_loss": "indoor"},
        {"shadowing_db": 3},
        {"walking_speed_mps": 3},
        {"walking_spread": 1},
        {"user_tracks": [(0, 0, 5, 5), (9, 0, 50, 5)]},
        {"user_layout": "clusters"},
        {"refresh_s": 3},
    ],
)
def test_recorded_throughput_refuses_the_radios_settings(radio):
    with pytest.raises(InputError, match=f"{next(iter(radio))} has no effect"):
        make_config(STREAMING, throughput_traces=STEADY_LINK, **radio)


def test_a_trace_whose_time_runs_backwards_is_refused(tmp_path):
    (tmp_path / "link").write_text("0 1.5\n2 1.5\n1 1.5\n")
    with pytest.raises(InputError, match=r"throughput_traces.*backwards"):
        make_config(STREAMING, throughput_traces=tmp_path / "link")


def test_real_sizes_set_the_ladder_and_the_segment_that_are_left_out():
    assert make_config(STREAMING, segment_sizes=SIZES, segment_s=2).level_bps == (0.75e6, 2e6)
    stated = make_config(STREAMING, segment_sizes=SegmentSizes(SIZES, 0.5, [4e6, 8e6]))
    assert (stated.segment_slots, stated.level_bps) == (5, (4e6, 8e6))
    assert stated.utilities.tolist() == [0, 1]


OTHER_VALUES = {
    "area_radius_m": 200,
    "sbs_layout": "uniform",
    "user_layout": "clusters",
    "path_loss": "power-law",
    "carrier_hz": 6e9,
    "sbs_power_dbm": 20,
    "noise_dbm": -80,
    "refresh_s": 0.5,
    "walking_speed_mps": 5,
    "walking_spread": 1,
    "walking_memory_s": 3,
    "bandwidth_hz": 1e7,
    "sbs_antennas": 4,
    "slot_s": 0.2,
    "segment_s": 0.5,
    "buffer_s": 3,
    "level_bps": np.arange(1, 7) * 1e6,
    "level_utilities": np.arange(6) ** 2,
    "segment_size_spread": 0.5,
    "patch_widths_deg": [90, 105, 135, 165],
    "head_traces": STRAIGHT_AHEAD,
    "stagger": False,
    "stall_penalty": 1,
    "switch_penalty": 0,
}


@pytest.mark.parametrize("name", OTHER_VALUES)
def test_a_setting_changes_the_score(name):
    def score(**settings):
        simulator, rng = started(STREAMING, **settings), np.random.default_rng(0)
        total = 0.0
        for _ in range(80):
            simulator.step(lively_actions(simulator, rng))
            total += simulator.outcome.team_rewards.item()
        return total

    assert score() != score(**{name: OTHER_VALUES[name]})

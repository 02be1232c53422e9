import gymnasium as gym
import numpy as np
import pytest

import vr_envs
from vr_envs import InputError, make_config

A, B = "VRCorrelation-v0", "UAVCaching-v0"
MOBILE, DYNAMIC = "VRCorrelationMobile-v0", "UAVCachingDynamic-v0"


@pytest.mark.parametrize(
    ("env_id", "settings", "words"),
    [
        ("VRCorelation-v0", {}, "did you mean 'VRCorrelation-v0'"),
        (A, {"num_sb": 3}, "unknown setting 'num_sb'; did you mean 'num_sbs'"),
        (A, {"num_sbs": -1}, "num_sbs=-1: .* greater than or equal to 1"),
        (A, {"num_users": 2.5}, "num_users=2.5: .*integer"),
        (A, {"num_users": True}, "num_users=True"),
        (A, {"num_users": 10**9}, "num_users=.* 8000"),
        (A, {"deadline_s": float("nan")}, "deadline_s=nan"),
        (A, {"num_users": 8000, "num_contents": 10_000}, "num_users × contents is .* limit"),
        (A, {"num_sbs": 1000, "num_uplink_blocks": 200}, "num_sbs² × blocks is .* limit"),
        (B, {"action_mode": "cash"}, "did you mean 'cache'"),
        (B, {"user_layout": "stadum"}, "user_layout.* did you mean 'stadium'"),
        (A, {"head_traces": "no/such/folder"}, "head_traces=no/such/folder: no such"),
        (A, {"num_sbs": 3, "sbs_positions": [(0, 0)]}, "sbs_positions is for num_sbs=1, but .* 3"),
        (A, {"user_positions": [(0, 0)], "mean_gains": [[0.1], [0.1]]}, "mean_gains is for"),
        (A, {"sbs_positions": [(0, 0), (1,)]}, "sbs_positions: .* rows of numbers"),
        (A, {"sbs_positions": [(13.405, 52.52), (13.407, 52.521)]}, "latitude and longitude"),
        (B, {"uav_positions": [(0, 0)]}, r"\(x, y, height\)"),
        (A, {"mean_gains": [[-80.0]]}, "not decibels"),
        (A, {"request_model": [[0.5, 0.2]]}, "sum to 1"),
        (B, {"request_model": [[0.5, 0.5]]}, "15 contents"),
        (A, {"reward": "nowhere:nothing"}, "cannot load nowhere"),
        (A, {"path_loss": "indoor", "path_loss_exponent": 3}, "path_loss_exponent has no effect"),
        (B, {"uav_orbit_m": 50}, "uav_orbit_m has no effect while uav_speed_mps is 0"),
        ("VRCorrelationMobile-v0", {"mean_gains": [[0.1]]}, "cannot follow users who walk"),
        ("UAVCachingDynamic-v0", {"cache_fill_s": 0.1}, "longer than a slot"),
        (A, {"path_loss": "indoor"}, "up to 150 m.* area_radius_m=500: a radius of up to 75 fits"),
        (B, {"path_loss": "urban-micro", "area_radius_m": 1e4}, "a radius of up to 2500 fits"),
        (A, {"path_loss": "urban-micro", "area_radius_m": 8}, "a radius of 30 or more fits"),
        (
            A,
            {"path_loss": "indoor", "sbs_positions": [(0, 0)], "user_positions": [(400, 0)]},
            "users are 400 m or more from every SBS",
        ),
        (A, {"catalogue_candidates": 9}, "catalogue_candidates has no effect above max_c.*=8"),
        (B, {"random_cache": True, "cache_bits": 0}, "random_cache has no effect"),
        (B, {"random_cache": True, "cache_bits": 1e6}, "random_cache has no effect"),
        (B, {"segment_s": 2, "cache_bits": 0}, "segment_s has no effect"),
        (B, {"sight_offset": 0, "sight_slope": 1}, "sight_slope has no effect"),
        (A, {"num_contents": 1, "zipf_exponent": 2}, "zipf_exponent has no effect with one"),
        (A, {"report_error_db": 3}, "report_error_db has no effect while coherence_time_s is 0"),
        (MOBILE, {"walking_spread": 0, "walking_memory_s": 1}, "walking_memory_s has no effect"),
        (A, {"panorama_bps": 1e6}, "panorama_bps=1e.06 is less than the visible_bps"),
        (MOBILE, {"content_dwell_s": 0.1}, "content_dwell_s=0.1 .* refresh_s to 0.1 or less"),
        (DYNAMIC, {"flash_crowd_decay_s": 0.5}, "flash_crowd_decay_s=0.5 is too short"),
        (DYNAMIC, {"request_memory_s": 0.1}, "request_memory_s=0.1 .* refresh_s to 0.4 or less"),
        (A, {"scenario": 3}, "path of a TOML file"),
    ],
)
def test_a_wrong_setting_is_refused_by_name_in_one_line(env_id, settings, words):
    with pytest.raises(InputError, match=words) as refusal:
        make_config(env_id, **settings)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("batch", "words"),
    [
        ({"num_envs": 0}, "num_envs=0"),
        ({"num_envs": 10**9}, "num_envs=.* 262,144"),
        ({"num_envs": 2, "num_threads": 1.5}, "num_threads=1.5"),
        ({"num_envs": 100_000, "num_users": 2000}, "GiB"),
        ({"num_envs": 2, "render_mode": "rgb"}, "did you mean 'rgb_array'"),
    ],
)
def test_a_wrong_batch_is_refused(batch, words):
    with pytest.raises(InputError, match=words):
        vr_envs.batch_env(A, **batch)


@pytest.mark.parametrize(
    ("env_id", "settings", "name", "expected"),
    [
        (A, {"viewport_width_deg": 90, "viewport_height_deg": 60}, "visible_bps", 4.5e6),
        (A, {"viewport_width_deg": 90, "visible_bps": 12e6}, "visible_bps", 12e6),
        (A, {"viewport_width_deg": 360, "viewport_height_deg": 180}, "panorama_bps", 54e6),
        (B, {"visible_bps": 100e6}, "panorama_bps", 100e6),
        (B, {"visible_bps": 30e6}, "panorama_bps", 50e6),
        (DYNAMIC, {"frame_rate_hz": 480}, "cache_fill_s", 0.0005),
        (DYNAMIC, {"frame_rate_hz": 120, "cache_fill_s": 0.004}, "cache_fill_s", 0.004),
        (A, {"walking_speed_mps": 3}, "coherence_time_s", 0),
    ],
)
def test_a_setting_follows_others_unless_it_is_given(env_id, settings, name, expected):
    assert make_config(env_id, **settings).describe()[name] == pytest.approx(expected)


def test_positions_set_the_counts_and_outlast_a_reset():
    env = gym.make(B, sbs_positions=np.array([[0, 0], [50, 0]]), uav_positions=[(0, 0, 80)])
    simulator = env.unwrapped.simulator
    assert (simulator.config.num_sbs, simulator.config.num_contents) == (2, 3)
    users = []
    for _ in range(2):
        env.reset()
        assert simulator.deployment.sbs_positions[0].tolist() == [[0, 0], [50, 0]]
        users.append(simulator.deployment.user_positions.copy())
    assert not np.array_equal(*users)


def test_a_scenario_file_finds_its_own_files_and_yields_to_keywords(tmp_path):
    (tmp_path / "cells.csv").write_text("x,y\n0,0\n100,0\n")
    (tmp_path / "loss.py").write_text("def flat(distance_m):\n    return 80 + 0 * distance_m\n")
    scenario = tmp_path / "town.toml"
    scenario.write_text('SBS_positions = "cells.csv"\nnum_users = 9\npath_loss = "loss.py:flat"\n')
    config = make_config(A, scenario=scenario, num_users=4)
    assert (config.num_sbs, config.num_users) == (2, 4)
    assert config.input_files() == [tmp_path / "loss.py"]
    scenario.write_text("num_users = 0\n")
    with pytest.raises(InputError, match=r"town\.toml: setting num_users=0"):
        make_config(A, scenario=scenario)


@pytest.mark.parametrize("env_id", vr_envs.ENVIRONMENTS)
def test_every_setting_is_described_and_survives_its_description(env_id):
    config = make_config(env_id)
    assert all(description for *_, description in config.table())
    assert make_config(env_id, **config.describe()).describe() == config.describe()

"""Settings and actions for VRStreaming's tests."""

import numpy as np

from tests.vr_envs.support import random_actions
from vr_envs.traces import HeadTraces, ThroughputTraces, Track

STREAMING = "VRStreaming-v0"
STRAIGHT_AHEAD = HeadTraces({"1": {"1": Track.of([0, 60], [0, 0], [0, 0])}})
STEADY_LINK = ThroughputTraces.of({"steady": ([0, 10], [0, 12.5e6])})
EXACT_CASE = {
    "mean_gains": 10
    ** (-np.array([(95, 110), (104, 108), (100, 118), (112, 98), (109, 106)]) / 10),
    "walking_speed_mps": 0,
    "stagger": False,
    "segment_size_spread": 0,
    "head_traces": STRAIGHT_AHEAD,
}


def exact_actions(t):
    j, k = np.mgrid[:2, :8]
    priorities = np.where((t + 3 * k) % 11 == 0, 0, 1 + (t // 7 + k + j) % 3)
    formats = np.where((t + 2 * k) % 10 < 5, 0, 1 + (t // 10 + k) % 4)
    levels = (t // 20 + k + j) % 3 + 2 * (formats > 0)
    return np.hstack((priorities, formats, levels, (t // 13 + j[:, :1]) % 3))[None]


def lively_actions(simulator, rng):
    """Random, but with enough small panoramas that users mostly play."""
    actions, size = random_actions(simulator, rng), simulator.config.max_candidates
    formats, levels = actions[..., size : 2 * size], actions[..., 2 * size : -1]
    formats *= rng.random(formats.shape) < 0.6
    levels //= np.where(formats, 1, 3)
    return actions


def played(simulator, slots, policy=lively_actions):
    rng = np.random.default_rng(0)
    for _ in range(slots):
        simulator.step(policy(simulator, rng))
    return simulator


def restless_heads(rng):
    """Short viewings, which loop within a test."""

    def track(seconds):
        times_s = np.linspace(0, seconds, 12)
        return Track.of(times_s, rng.normal(0, 40, 12).cumsum(), rng.uniform(-70, 70, 12))

    return HeadTraces({str(s): {str(v): track(s) for v in range(3)} for s in (0.25, 1.7, 4)})


def random_settings(rng):
    num_sbs, places = int(rng.choice([1, 2, 3, 9])), int(rng.choice([1, 2, 3, 8, 11]))
    slot_s, slots = float(rng.choice([0.05, 0.1, 0.25])), int(rng.choice([1, 2, 5, 10]))
    levels = 2e6 * rng.uniform(1.2, 2.5, rng.integers(1, 7)).cumprod()
    settings = {
        "num_sbs": num_sbs,
        "max_candidates": places,
        "num_users": min(int(rng.integers(1, 20)), num_sbs * places),
        "slot_s": slot_s,
        "segment_s": slots * slot_s,
        "buffer_s": slots * slot_s * float(rng.choice([2, 2.5, 3, 11])),
        "level_bps": levels,
        "stagger": bool(rng.random() < 0.7),
        "stall_penalty": rng.uniform(0, 9),
        "switch_penalty": rng.uniform(0, 2),
        "patch_widths_deg": sorted(rng.choice([15, 105, 120, 180, 345, 360], 3, replace=False)),
        "head_traces": restless_heads(rng),
        "num_periods": 4,
        "slots_per_period": 17,
    }
    if rng.random() < 0.3:
        settings["level_utilities"] = np.sort(rng.normal(0, 3, len(levels)))
    if rng.random() < 0.3:
        settings["segment_sizes"] = (
            levels * slots * slot_s * rng.uniform(0.95, 1.05, (7, len(levels)))
        )
    if rng.random() < 0.25:
        rates_bps = rng.uniform(-2e7, 1e8, (3, 9)).clip(0)
        traces = {str(i): (rng.random(9).cumsum(), each) for i, each in enumerate(rates_bps)}
        return settings | {"throughput_traces": ThroughputTraces.of(traces)}
    return settings | {
        "area_radius_m": float(rng.choice([60, 278, 500])),
        "walking_speed_mps": 40,
        "refresh_s": 0.5,
        "sbs_antennas": int(rng.choice([1, 4])),
        "path_loss": str(rng.choice(["urban-micro", "urban-micro", "power-law"])),
    }

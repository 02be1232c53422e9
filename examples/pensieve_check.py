"""Checks VRStreaming's player against a published table: one user on a recorded link.

    python examples/pensieve_check.py TRACES VIDEO

TRACES is the folder of Pensieve's 142 test traces (Mao et al., SIGCOMM 2017, cut from the 3G
measurements of Riiser et al., MMSys 2013), and VIDEO that of its test video's `video_size_*` files.
Both are in the repository yindaheng98/Pensieve-PPO on GitHub, whose logs give the published scores.
"""

import argparse

import numpy as np

import vr_agents
from vr_envs.traces import load_throughput_traces

LEVEL_MBPS = np.array([0.3, 0.75, 1.2, 1.85, 2.85, 4.3])
SEGMENT_S, SEGMENTS, STALL_PENALTY, PAYLOAD_SHARE = 4.0, 48, 4.3, 0.95
SLOT_S, SLOTS = 0.1, 3000  # long enough for the last segment to arrive on the slowest trace

# Each rule as that work defines it, and the QoE that it had there.
PUBLISHED = {
    "buffer-based": ({"reservoir_s": 5, "cushion_s": 10, "hysteresis": 0}, 0.639),
    "robust-mpc": ({"window": 5, "safety": 1, "reserve_s": 0, "steadiness": 1}, 0.925),
}


def pensieve_settings(traces_path, video_path):
    """Each trace has a cell and a user to itself."""
    traces = load_throughput_traces(traces_path).scaled(PAYLOAD_SHARE)
    return {
        "throughput_traces": traces,
        "num_sbs": len(traces),
        "num_users": len(traces),
        "max_candidates": 1,
        "segment_sizes": video_path,
        "segment_s": SEGMENT_S,
        "level_bps": LEVEL_MBPS * 1e6,
        "level_utilities": LEVEL_MBPS / SEGMENT_S,
        "stall_penalty": STALL_PENALTY,
        "buffer_s": 64,
        "patch_widths_deg": [],
        "stagger": False,
        "slots_per_period": SLOTS,
    }


def pensieve_qoe(arrived_levels, stalled):
    """One user's mean over segments 1 to 47, which count as they arrive and not as they play."""
    arrivals = np.flatnonzero(arrived_levels >= 0)
    last_slot = arrivals[SEGMENTS - 2]
    rates = LEVEL_MBPS[[0, *arrived_levels[arrivals[: SEGMENTS - 1]]]]
    stalls_s = stalled[: last_slot + 1].sum() * SLOT_S
    total = rates[1:].sum() - STALL_PENALTY * stalls_s - np.abs(np.diff(rates)).sum()
    return total / (SEGMENTS - 1)


def measure(agent, settings):
    episode = vr_agents.record_episode(
        agent, "VRStreaming-v0", settings=settings, hyperparameters=PUBLISHED[agent][0]
    )
    by_user = (episode.outcome[name][..., 0].T for name in ("arrived_level", "stalled"))
    return np.mean([pensieve_qoe(*user) for user in zip(*by_user, strict=True)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("traces")
    parser.add_argument("video")
    arguments = parser.parse_args()
    settings = pensieve_settings(arguments.traces, arguments.video)
    for agent, (_, published) in PUBLISHED.items():
        qoe = measure(agent, settings)
        print(f"{agent}: {qoe:.3f} here, {published} published, {qoe / published - 1:+.1%}")

"""Helpers for the environments' tests."""

import numpy as np

import vr_envs
from vr_envs.simulator import Simulator

FRAME_ENVS = [env_id for env_id in vr_envs.ENVIRONMENTS if env_id != "VRStreaming-v0"]
# Three SBSs and eight users whose scores two independent models of the papers agree on.
KNOWN_NETWORK = {
    "sbs_positions": [(-150, 0), (160, 20), (0, 260)],
    "user_positions": [
        *[(-120, 30), (-190, -60), (-60, -40), (130, 60)],
        *[(230, -30), (90, -50), (20, 210), (-70, 300)],
    ],
    "max_candidates": 4,
}
EVERY_SLOT_A_SECOND = {"frame_rate_hz": 1, "slots_per_period": 10**6}


def started(env_id, num_envs=1, seed=0, **settings):
    simulator = Simulator(vr_envs.make_config(env_id, **settings), num_envs)
    simulator.reset(range(seed, seed + num_envs))
    return simulator


def random_actions(simulator, rng):
    return rng.integers(simulator.task.action_space.nvec, size=simulator.action_shape)


def everywhere(simulator, action):
    return np.broadcast_to(action, simulator.action_shape)


def info(simulator, name):
    return simulator.outcome.infos[:, simulator.task.info_names.index(name)].copy()


def mean_score(simulator, action, slots):
    total = 0.0
    for _ in range(slots):
        simulator.step(everywhere(simulator, action))
        total += info(simulator, "on_time").mean()
    return total / slots


def history(simulator, slots, read):
    readings = [read().copy()]
    for _ in range(slots):
        simulator.step(everywhere(simulator, 0))
        readings.append(read().copy())
    return np.array(readings)


def random_network(rng):
    """Settings that both problems share, with counts that seldom agree."""
    return {
        "num_sbs": int(rng.choice([1, 2, 3, 4, 9, 17])),
        "num_users": int(rng.integers(1, 30)),
        "max_candidates": int(rng.choice([1, 2, 3, 6, 11])),
        "area_radius_m": float(rng.choice([15, 200, 500])),
        "coverage_radius_m": float(rng.choice([150, 500])),
        "path_loss_exponent": rng.uniform(2.5, 4),
        "frame_rate_hz": float(rng.choice([30, 60, 90, 240])),
        "deadline_s": float(rng.choice([0.02, 0.1])),
        "rician_k": float(rng.choice([0, 0, 4])),
        "sbs_antennas": int(rng.choice([1, 1, 8])),
        "noise_dbm": rng.uniform(-110, -80),
        "num_periods": 2,
        "slots_per_period": 7,
    }

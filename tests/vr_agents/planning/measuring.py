"""Scores of agents and of fixed actions, on tuning deployments."""

import numpy as np

from vr_agents import make_agent
from vr_agents.loops.playing import play
from vr_envs.registry import make_config
from vr_envs.simulator import Simulator

A, MOBILE = "VRCorrelation-v0", "VRCorrelationMobile-v0"
B, DYNAMIC = "UAVCaching-v0", "UAVCachingDynamic-v0"
EVERY_SHAPE = [
    (A, {}),
    (A, {"num_sbs": 1, "num_users": 1, "max_candidates": 1, "reward": "fair"}),
    (A, {"num_sbs": 7, "num_users": 4, "num_uplink_blocks": 2, "data_correlation": False}),
    (MOBILE, {"refresh_s": 0.05, "walking_speed_mps": 50}),
    (MOBILE, {"num_sbs": 2, "num_users": 70, "max_candidates": 64, "coverage_radius_m": 2000}),
    (MOBILE, {"coverage_radius_m": 1}),
    (MOBILE, {"num_sbs": 2, "sbs_antennas": 4, "rician_k": 2, "report_error_db": 3}),
    (MOBILE, {"refresh_s": 0.05, "user_tracks": [(0, 0, 50, 0), (1, 0, 90, 0), (0, 1, -9, 70)]}),
    (B, {}),
    (B, {"action_mode": "format", "num_sbs": 3}),
    (B, {"coverage_radius_m": 1, "cache_bits": 0}),
    (DYNAMIC, {"refresh_s": 0.05, "num_sbs": 2, "num_users": 3, "max_candidates": 2}),
    (DYNAMIC, {"refresh_s": 0.05, "action_mode": "format", "num_sbs": 2}),
]


def network(env, seed=0, **settings):
    simulator = Simulator(make_config(env, **settings))
    simulator.reset([10**9 + 10_000 * seed])
    return simulator


def played(simulator, agent, slots, **hyperparameters):
    """Each slot's infos by name, under an agent or the name of one."""
    if isinstance(agent, str):
        agent = make_agent(agent, simulator.task, 0, **hyperparameters)
    infos = []
    simulator.after_step = lambda played: infos.append(played.outcome.infos[0].copy())
    play(agent, simulator, simulator.observe(), slots)
    simulator.after_step = None
    return dict(zip(simulator.task.info_names, np.transpose(infos), strict=True))


def mean_score(env, agent, slots, seeds, settings=None, **hyperparameters):
    runs = (network(env, seed, **(settings or {})) for seed in range(seeds))
    return np.mean([played(each, agent, slots, **hyperparameters)["on_time"] for each in runs])


def values(simulator, actions, slots):
    """The mean score of each fixed joint action, all on the same draws."""
    batch, totals = simulator.fork(250, seed=slots), np.zeros(len(actions))
    for index, action in enumerate(actions):
        batch.slots[:] = 0
        for _ in range(slots // 250):
            batch.step(np.broadcast_to(action, batch.action_shape))
            totals[index] += batch.outcome.infos[:, 0].sum()
    return totals / slots


def planned(simulator, **hyperparameters):
    planner = make_agent("planner", simulator.task, 0, **hyperparameters)
    planner.inspect(simulator.fork(1, seed=1))
    return planner.act(simulator.observe()[0], False)

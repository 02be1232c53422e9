from pathlib import Path

import gymnasium as gym
import numpy as np

import vr_benchmarks
from vr_envs.inputs.user_code import load_object

XR = Path(__file__).parents[2] / "examples/xr"


def test_the_scheduler_serves_every_user_of_the_hall():
    env = gym.make("VRCorrelation-v0", scenario=XR / "scenario.toml", num_users=36).unwrapped
    agent = load_object(f"{XR}/hall.py:EqualRates")(env.task, 0)
    observations, _ = env.reset(seed=0)
    env.step(agent.act(observations.reshape(12, -1), False).ravel())
    deployment = env.simulator.deployment
    assert (np.abs(deployment.user_positions) <= (60, 25)).all()
    assert np.array_equal(env.users()["sbs"], deployment.mean_gains[0].argmax(axis=1))


def test_capacity_is_the_last_load_at_which_nine_in_ten_are_satisfied(tmp_path):
    agents = [f"{XR}/hall.py:EqualRates"]
    sweep = {"agents": agents, "seeds": 2, "steps": 100, "out": tmp_path}
    users_a_cell = load_object(f"{XR}/capacity.py:capacity")({"visible_bps": 20e6}, **sweep)
    shares = vr_benchmarks.load_results(tmp_path).groupby("num_users")["satisfied_share"].mean()
    assert users_a_cell >= 1
    assert shares[12 * users_a_cell] >= 0.9 > shares[12 * (users_a_cell + 1)]
    assert shares.index.max() == 12 * (users_a_cell + 1)

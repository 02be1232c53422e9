import subprocess
import sys

import numpy as np
import pytest

import vr_envs
from tests.vr_envs.support import FRAME_ENVS, everywhere, info, random_actions, started
from tests.vr_envs.traces import trace_files
from vr_envs.simulator import Simulator

every_env = pytest.mark.parametrize("env_id", vr_envs.ENVIRONMENTS)
frame_envs = pytest.mark.parametrize("env_id", FRAME_ENVS)


@frame_envs
def test_a_seed_gives_every_policy_the_same_channels_and_requests(env_id):
    steady, erratic, rng = started(env_id, 8), started(env_id, 8), np.random.default_rng(0)
    for _ in range(130):
        steady.step(everywhere(steady, 0))
        erratic.step(random_actions(erratic, rng))
    actions = steady.task.catalogue.actions(7, steady.observe())
    steady.step(actions)
    erratic.step(actions)
    for name in ("content", "downlink_delay_s", "uplink_delay_s"):
        np.testing.assert_array_equal(steady.users()[name], erratic.users()[name])
    assert steady.users()["served"].any()


@every_env
def test_periods_and_the_episode_end_on_time(env_id):
    simulator = started(env_id, num_periods=3, slots_per_period=4)
    flags = []
    for _ in range(12):
        simulator.step(everywhere(simulator, 0))
        flags.append((simulator.new_period[0], simulator.truncated[0]))
    new_periods, truncations = (np.flatnonzero(each) + 1 for each in zip(*flags, strict=True))
    assert (new_periods.tolist(), truncations.tolist()) == ([4, 8], [12])


@frame_envs
def test_a_fork_keeps_the_deployment_and_none_of_the_draws(env_id):
    original = started(env_id, 2, slots_per_period=3)
    copies = original.fork(2, seed=0, row=1)
    np.testing.assert_array_equal(copies.observe()[0], original.observe()[1])
    actions = original.task.catalogue.actions(0, original.observe()[[1, 1]])
    original.step(actions)
    copies.step(actions)
    delays_s = [*info(copies, "downlink_delay_s"), info(original, "downlink_delay_s")[1]]
    assert len(set(delays_s)) == 3
    for _ in range(70):
        copies.step(actions)
    np.testing.assert_array_equal(
        copies.deployment.mean_gains[0], original.deployment.mean_gains[1]
    )
    assert not copies.truncated.any()


@frame_envs
def test_a_reset_leaves_nothing_of_the_last_episode(env_id):
    used, fresh = started(env_id, seed=5, reward="fair"), started(env_id, reward="fair")
    rng = np.random.default_rng(0)
    for _ in range(70):
        used.step(random_actions(used, rng))
    np.testing.assert_array_equal(used.reset([0]), fresh.observe())
    for _ in range(70):
        actions = random_actions(used, rng)
        np.testing.assert_array_equal(used.step(actions), fresh.step(actions))
        np.testing.assert_equal(tuple(used.outcome), tuple(fresh.outcome))


@frame_envs
def test_an_sbs_with_nobody_in_reach_serves_nobody(env_id):
    simulator = started(env_id, 4, coverage_radius_m=0.01)
    seen = simulator.step(random_actions(simulator, np.random.default_rng(0)))
    assert np.isfinite(seen).all()
    assert np.isfinite(simulator.outcome.infos).all()
    assert not info(simulator, "served").any()


@frame_envs
def test_a_network_in_a_batch_takes_at_most_32_kilobytes(env_id):
    assert 1000 < Simulator(vr_envs.make_config(env_id)).bytes_per_env <= 32_000


def test_importing_the_package_only_registers():
    heavy = "{'numba', 'pydantic', 'scipy', 'pandas', 'matplotlib', 'torch'}"
    check = f"import sys, vr_envs; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"


@pytest.mark.parametrize("env_id", ["VRCorrelation-v0", "VRStreaming-v0"])
def test_a_fork_does_not_read_the_head_traces_again(env_id, tmp_path):
    path = tmp_path / "heads.csv"
    trace_files.write(path, trace_files.plain())
    simulator = started(env_id, head_traces=str(path))
    before = simulator.fork(2, seed=0)
    path.unlink()
    after, actions = simulator.fork(2, seed=0), everywhere(before, 1)
    np.testing.assert_array_equal(after.step(actions), before.step(actions))

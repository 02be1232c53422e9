import ast
import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numba
import numpy as np

import vr_envs

ROOT = Path(__file__).resolve().parents[3]


def trajectories():
    played = {}
    for env_id in vr_envs.ENVIRONMENTS:
        env = gym.make(env_id)
        env.action_space.seed(0)
        values = [env.reset(seed=0)[0]]
        for _ in range(12):
            observation, reward, _, _, info = env.step(env.action_space.sample())
            values += [observation, [reward], list(info.values())]
        played[env_id] = np.concatenate(values)
    return played


def test_without_the_compiler_every_environment_plays_the_same(tmp_path):
    command = [sys.executable, "-W", "error::RuntimeWarning", __file__, tmp_path / "plain.npz"]
    switches = {"NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    subprocess.run(command, env=os.environ | switches, check=True)
    assert not (tmp_path / "cache").exists()
    with np.load(tmp_path / "plain.npz") as plain:
        for env_id, compiled in trajectories().items():
            np.testing.assert_allclose(plain[env_id], compiled, 1e-3, 1e-4, err_msg=env_id)


def test_only_the_jit_folder_extends_numba():
    """Anything else would have no plain form, and fingerprints would miss edits to it."""
    for package in ("vr_envs", "agents/vr_agents", "benchmarks/vr_benchmarks"):
        for file in set((ROOT / package).rglob("*.py")) - set(ROOT.glob("vr_envs/jit/*.py")):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    names = [getattr(node, "module", ""), *(each.name for each in node.names)]
                    roots = {str(name).partition(".")[0] for name in names}
                    assert not roots & {"numba", "llvmlite", "intrinsic"}, file


if __name__ == "__main__":
    assert numba.config.DISABLE_JIT
    np.savez(sys.argv[1], **trajectories())

"""Small agents, as users write them, and a small sweep to run them in."""

import json
import os
import time
from pathlib import Path

import numpy as np

import vr_benchmarks

SMALL = {"num_sbs": 2, "num_users": 8}
POLICY = "import numpy as np\n{}\ndef policy(seen):\n    return np.full((len(seen), 10), {})\n"
# Its actions depend on its seed, on each slot that it learned from, and on a file that it read.
MARKED = """
import json, os, numpy as np
class Agent:
    def __init__(self, task, seed):
        self.task, self.marks, self.slots = task, [seed], 0
    def act(self, observations, explore):
        return np.random.default_rng(self.marks).integers(3, size=(len(observations), 10))
    def learn(self, step):
        self.slots += 1
        if self.slots > int(os.environ.get("DIE_AFTER", self.slots)):
            raise KeyboardInterrupt
        config = self.task.config
        self.marks.append(config.num_sbs + 100 * config.num_users)
        if len(self.marks) <= 3:
            self.marks[-1] += int(open("weights.txt").read())
    def save(self, path):
        path.write_text(json.dumps(self.marks))
    def load(self, path):
        self.marks = json.loads(path.read_text())
"""


def run_small(out, *agents, **keys):
    keys = {"seeds": 2, "steps": 40, "settings": SMALL} | keys
    return vr_benchmarks.run(agents=list(agents), out=out, progress=False, **keys)


def stored_files(folder):
    """When each finished run was written."""
    return {file: file.stat().st_mtime_ns for file in Path(folder).glob("runs/*/*.npz")}


class Fixed:
    """Gives every block to one candidate."""

    def __init__(self, task, seed, place=0):
        self.actions = np.full((task.num_sbs, *task.action_space.shape), place)

    def act(self, observations, explore):
        return self.actions

    def learn(self, step):
        pass


class Careless(Fixed):
    """Draws from NumPy's global generator."""

    def act(self, observations, explore):
        return np.random.randint(3, size=self.actions.shape)  # noqa: NPY002


class Raises(Fixed):
    def learn(self, step):
        raise ZeroDivisionError("no luck")


class Crashes(Fixed):
    def learn(self, step):
        os._exit(0)


class Hangs(Fixed):
    def __init__(self, task, seed, pid_folder):
        super().__init__(task, seed)
        Path(pid_folder, str(os.getpid())).touch()

    def learn(self, step):
        time.sleep(600)


class Counting(Fixed):
    """Serves its strongest candidate only once it has learned from 30 slots."""

    def __init__(self, task, seed):
        super().__init__(task, seed)
        self.learned = 0

    def act(self, observations, explore):
        return self.actions if self.learned >= 30 else self.actions + 7

    def learn(self, step):
        self.learned += 1

    def save(self, path):
        Path(path).write_text(json.dumps(self.learned))

    def load(self, path):
        self.learned = json.loads(Path(path).read_text())


class OwnLoop(Counting):
    """Trains on as many environments as it may, up to 4, with a seed of its own choosing."""

    def __init__(self, task, seed, stop_after=10**9):
        super().__init__(task, seed)
        self.stop_after = stop_after

    def act(self, observations, explore):
        return self.actions

    def train(self, training):
        envs = training.batch_env(min(4, training.max_envs))
        envs.reset(seed=123)
        while self.learned < self.stop_after:
            envs.step(np.stack([self.actions] * envs.num_envs))
            self.learned += envs.num_envs

"""The disjoint ranges from which training, tuning and test deployments are seeded."""

from typing import Literal

import numpy as np

Split = Literal["train", "tune", "test"]

SEEDS_PER_RUN = 10_000  # a run's batch of environments takes consecutive seeds
MAX_SEEDS = 100_000
FIRST_SEED: dict[Split, int] = {"train": 0, "tune": 1_000_000_000, "test": 2_000_000_000}


def environment_seed(split: Split, seed: int) -> int:
    """What `reset(seed=)` is given in run number `seed` of a split."""
    return FIRST_SEED[split] + seed * SEEDS_PER_RUN


def training_seed(seed: int, slots_before: int = 0) -> int:
    """The same for a training. One that goes on meets new deployments, from the same split."""
    if slots_before:
        seed = int(np.random.default_rng([seed, slots_before]).integers(MAX_SEEDS))
    return environment_seed("train", seed)


def agent_seed(env_seed: int) -> int:
    """A 31-bit seed whose draws are independent of the environment's."""
    return int(np.random.SeedSequence(env_seed, spawn_key=(0xA6E47,)).generate_state(1)[0] >> 1)

"""One run of a series, under the online or the holdout protocol, or of its bound."""

import random
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from vr_agents.loops.playing import play
from vr_agents.loops.training import BudgetedTraining
from vr_agents.protocol import Trainer
from vr_agents.registry import load_checkpoint, make_agent
from vr_benchmarks.metrics.recording import Recorder, final_slots
from vr_benchmarks.metrics.training_curve import TrainingCurve
from vr_benchmarks.runner.seeds import SEEDS_PER_RUN, agent_seed, environment_seed
from vr_benchmarks.storage.series import Series
from vr_benchmarks.storage.store import Record
from vr_envs.errors import InputError
from vr_envs.simulator import Simulator

_TIMED_DECISIONS = 20


def run_online(series: Series, seed: int) -> tuple[Record, Any]:
    """One episode in which the agent learns while it is scored. Returns the agent too."""
    env_seed = environment_seed(series.recipe.split, seed)
    simulator = Simulator(series.config)
    agent = _new_agent(series, simulator, env_seed, series.recipe.checkpoint)
    if not isinstance(agent, Trainer):
        return _score_episode(agent, simulator, series, env_seed, learning=True), agent

    slots = series.episode_slots
    recorder = Recorder(simulator.task, slots)
    training = BudgetedTraining(
        series.config, env_seed, slots, max_envs=1, one_episode=True, after_step=recorder
    )
    training.run(agent)
    simulator = training.simulator or training.batch_env(1).simulator
    observations = simulator.observe()
    play(agent, simulator, observations, slots - training.spent, learning=False, seed=env_seed)
    record = recorder.record()
    record.summary["decision_s"] = _time_decisions(agent, observations[0])
    return record, agent


def train(series: Series, seed: int) -> tuple[np.ndarray, Any]:
    """A new agent after its holdout training, and its mean score along the way."""
    env_seed, slots = environment_seed("train", seed), series.recipe.training_slots
    simulator = Simulator(series.config)
    agent = _new_agent(series, simulator, env_seed, None)
    curve = TrainingCurve(slots)
    if isinstance(agent, Trainer):
        BudgetedTraining(
            series.config, env_seed, slots,
            max_envs=SEEDS_PER_RUN, one_episode=False, after_step=curve,
        ).run(agent)  # fmt: skip
    else:
        simulator.after_step = curve
        play(agent, simulator, simulator.reset([env_seed]), slots, seed=agent_seed(env_seed))
    return curve.points(), agent


def run_frozen(series: Series, seed: int, agent: Any, checkpoint: Path | None) -> Record:
    """One episode with no learning: of `agent`, or else of a new one that loads `checkpoint`."""
    env_seed = environment_seed(series.recipe.split, seed)
    simulator = Simulator(series.config)
    if agent is None:
        agent = _new_agent(series, simulator, env_seed, checkpoint)
    return _score_episode(agent, simulator, series, env_seed, learning=False)


def run_bound(series: Series, seed: int) -> Record:
    """The bound in each slot of the episode that agents meet on this seed, averaged."""
    from vr_agents.planning.bound import upper_bound

    env_seed = environment_seed(series.recipe.split, seed)
    simulator = Simulator(series.config)
    simulator.reset([env_seed])
    task = simulator.task
    idle = np.zeros((1, task.num_sbs, *(task.action_space.shape or ())), np.int64)
    bounds = np.empty(series.episode_slots)
    for slot in range(len(bounds)):
        if slot == 0 or simulator.deployment_changed[0]:
            bounds[slot:] = upper_bound(simulator.fork(1, agent_seed(env_seed + slot + 1)))
        simulator.step(idle)
    final_bound = bounds[-final_slots(len(bounds)) :].mean()
    return Record({"bound": float(bounds.mean()), "final_bound": float(final_bound)}, {})


def save(agent: Any, path: Path) -> bytes:
    """What the agent writes to `path`."""
    agent.save(path)
    if not path.is_file():
        raise InputError("save(path) should write one file at exactly that path")
    return path.read_bytes()


def _time_decisions(agent: Any, observations: np.ndarray) -> float:
    """For a trainer, whose own loop decides out of sight."""
    started = perf_counter()
    for _ in range(_TIMED_DECISIONS):
        agent.act(observations, False)
    return (perf_counter() - started) / _TIMED_DECISIONS


def _new_agent(series: Series, simulator: Simulator, env_seed: int, checkpoint: Path | None) -> Any:
    recipe, seed = series.recipe, agent_seed(env_seed)
    assert recipe.agent is not None
    # An agent that draws from a global generator must not depend on which run came before.
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)
    agent = make_agent(recipe.agent, simulator.task, seed, **recipe.hyperparameters)
    if checkpoint is not None:
        load_checkpoint(agent, checkpoint)
    return agent


def _score_episode(
    agent: Any, simulator: Simulator, series: Series, env_seed: int, *, learning: bool
) -> Record:
    slots = series.episode_slots
    recorder = simulator.after_step = Recorder(simulator.task, slots)
    observations = simulator.reset([env_seed])
    deciding_s = play(
        agent, simulator, observations, slots, learning=learning, seed=agent_seed(env_seed)
    )
    record = recorder.record()
    record.summary["decision_s"] = deciding_s / slots
    return record

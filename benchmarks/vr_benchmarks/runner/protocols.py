"""One run under the online or the holdout protocol, or of the bound."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from vr_agents.loops.acting import bind_act
from vr_agents.loops.playing import play
from vr_agents.loops.seeds import SEEDS_PER_RUN, agent_seed, environment_seed
from vr_agents.loops.training import BudgetedTraining
from vr_agents.protocol import Trainer
from vr_benchmarks.metrics.record import Record
from vr_benchmarks.metrics.recording import Recorder, final_slots
from vr_benchmarks.metrics.training_curve import TrainingCurve
from vr_benchmarks.runner.setup import Setup
from vr_envs.simulator import Simulator

_TIMED_DECISIONS = 20


class Trained(NamedTuple):
    agent: Any
    slots: int  # that it really played
    curve: np.ndarray  # its mean score along the way


def run_online(setup: Setup, seed: int) -> tuple[Record, Any]:
    """One episode in which the agent learns while it is scored. Returns the agent too."""
    env_seed = environment_seed(setup.split, seed)
    simulator = Simulator(setup.config)
    agent = setup.new_agent(simulator.task, env_seed)
    if not isinstance(agent, Trainer):
        return _score_episode(agent, simulator, setup, env_seed, learning=True), agent

    slots = setup.episode_slots
    recorder = Recorder(simulator.task, slots)
    training = BudgetedTraining(
        setup.config, env_seed, slots, max_envs=1, one_episode=True, after_step=recorder
    )
    simulator.reset([env_seed])
    deployment = _fingerprint(simulator)
    training.run(agent)
    simulator = training.simulator or training.batch_env(1).simulator
    observations = simulator.observe()
    play(agent, simulator, observations, slots - training.spent, learning=False, seed=env_seed)
    record = recorder.record()
    decision_s = _time_decisions(bind_act(agent, simulator), observations[0])
    record.summary.update(decision_s=decision_s, deployment=deployment)
    return record, agent


def train(setup: Setup, seed: int, slots: int) -> Trained:
    """A new agent after its holdout training."""
    env_seed = environment_seed("train", seed)
    simulator = Simulator(setup.config)
    agent = setup.new_agent(simulator.task, env_seed)
    curve = TrainingCurve(slots)
    if isinstance(agent, Trainer):
        training = BudgetedTraining(
            setup.config, env_seed, slots,
            max_envs=SEEDS_PER_RUN, one_episode=False, after_step=curve,
        )  # fmt: skip
        training.run(agent)
        return Trained(agent, training.spent, curve.points())
    simulator.after_step = curve
    play(agent, simulator, simulator.reset([env_seed]), slots, seed=agent_seed(env_seed))
    return Trained(agent, slots, curve.points())


def run_frozen(setup: Setup, seed: int, agent: Any = None) -> Record:
    """One episode with no learning: of `agent`, or else of a new one."""
    env_seed = environment_seed(setup.split, seed)
    simulator = Simulator(setup.config)
    if agent is None:
        agent = setup.new_agent(simulator.task, env_seed)
    return _score_episode(agent, simulator, setup, env_seed, learning=False)


def run_bound(setup: Setup, seed: int) -> Record:
    """The bound in each slot of the episode that agents meet on this seed, averaged."""
    from vr_agents.planning.bound import upper_bound

    env_seed = environment_seed(setup.split, seed)
    simulator = Simulator(setup.config)
    simulator.reset([env_seed])
    task = simulator.task
    idle = np.zeros((1, task.num_sbs, *(task.action_space.shape or ())), np.int64)
    bounds = np.empty(setup.episode_slots)
    for slot in range(len(bounds)):
        if slot == 0 or simulator.deployment_changed[0]:
            bounds[slot:] = upper_bound(simulator.fork(1, agent_seed(env_seed + slot + 1)))
        simulator.step(idle)
    bounds *= task.scoring.network_scale
    final_bound = bounds[-final_slots(len(bounds)) :].mean()
    return Record({"bound": float(bounds.mean()), "final_bound": float(final_bound)}, {})


def _time_decisions(act: Any, observations: np.ndarray) -> float:
    """For a trainer, whose own loop decides out of sight."""
    started = perf_counter()
    for _ in range(_TIMED_DECISIONS):
        act(observations, False)
    return (perf_counter() - started) / _TIMED_DECISIONS


def _fingerprint(simulator: Simulator) -> float:
    """Tells networks apart. It is a number, since processors differ in their last bits."""
    deployment = simulator.deployment
    places = [deployment.sbs_positions, deployment.user_positions]
    values = np.concatenate([np.log(deployment.mean_gains + 1e-30), *places], axis=None)
    return float(np.abs(values) @ (2 + np.sin(np.arange(len(values)))))


def _score_episode(
    agent: Any, simulator: Simulator, setup: Setup, env_seed: int, *, learning: bool
) -> Record:
    slots = setup.episode_slots
    recorder = simulator.after_step = Recorder(simulator.task, slots)
    observations = simulator.reset([env_seed])
    deployment = _fingerprint(simulator)
    deciding_s = play(
        agent, simulator, observations, slots, learning=learning, seed=agent_seed(env_seed)
    )
    record = recorder.record()
    record.summary.update(decision_s=deciding_s / slots, deployment=deployment)
    return record

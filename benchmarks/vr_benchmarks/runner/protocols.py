"""One run under the online or the holdout protocol, or of the bound."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from vr_agents.loops.acting import bind_act
from vr_agents.loops.playing import play
from vr_agents.loops.seeds import (
    MAX_SEEDS,
    SEEDS_PER_RUN,
    agent_seed,
    environment_seed,
    training_seed,
)
from vr_agents.loops.training import BudgetedTraining
from vr_agents.protocol import Trainer
from vr_benchmarks.metrics.record import Record
from vr_benchmarks.metrics.recording import Recorder, final_slots
from vr_benchmarks.runner.jobs import Job
from vr_benchmarks.runner.journal import Journal
from vr_benchmarks.runner.setup import Setup
from vr_benchmarks.runner.supervising import HoldoutSupervisor, Terms
from vr_benchmarks.storage.unfinished import Unfinished
from vr_envs.simulator import Simulator

_TIMED_DECISIONS = 20


class Trained(NamedTuple):
    agent: Any  # as the training left it
    course: Unfinished  # the slots that it really played, its curve, and any best policy


def run_online(setup: Setup, seed: int, job: Job | None = None) -> tuple[Record, Any]:
    """One episode in which the agent learns while it is scored. Returns the agent too."""
    env_seed = environment_seed(setup.split, seed)
    simulator = Simulator(setup.config)
    agent = setup.new_agent(simulator.task, env_seed)
    if not isinstance(agent, Trainer):
        return _score_episode(agent, simulator, setup, env_seed, learning=True), agent

    slots = setup.episode_slots
    recorder = Recorder(simulator.task, slots)
    journal = Journal(job, slots)

    def count(played: Simulator) -> None:
        recorder(played)
        journal.after_step(played)

    training = BudgetedTraining(
        setup.config, env_seed, slots,
        max_envs=1, one_episode=True, after_step=count, supervisor=journal,
    )  # fmt: skip
    simulator.reset([env_seed])
    deployment = _fingerprint(simulator)
    with closing(journal):
        training.run(agent)
        simulator = training.simulator or training.batch_env(1).simulator
        observations = simulator.observe()
        play(agent, simulator, observations, slots - training.spent, learning=False, seed=env_seed)
    record = recorder.record()
    decision_s = _time_decisions(bind_act(agent, simulator), observations[0])
    record.summary.update(decision_s=decision_s, deployment=deployment)
    return record, agent


def train(setup: Setup, seed: int, slots: int, terms: Terms | None = None) -> Trained:
    """An agent after its holdout training."""
    terms = terms or Terms()
    spent = terms.earlier.slots
    # A checkpoint that does not say how long it was trained has met the first deployments too.
    before = 0 if setup.checkpoint is None else terms.starting_slots or 1
    env_seed = training_seed(seed, before + spent)
    simulator = Simulator(setup.config)
    with setup.starting_from(terms.earlier.agent) as start:
        agent = start.new_agent(simulator.task, env_seed)
    tuning_score = partial(_tuning_score, setup, terms.keep_best)
    with closing(HoldoutSupervisor(agent, slots, terms, tuning_score)) as supervisor:
        if isinstance(agent, Trainer):
            BudgetedTraining(
                setup.config, env_seed, slots, max_envs=SEEDS_PER_RUN, one_episode=False,
                spent=spent, after_step=supervisor.after_step, supervisor=supervisor,
            ).run(agent)  # fmt: skip
        else:
            simulator.before_step = supervisor.between_slots
            simulator.after_step = supervisor.after_step
            observations = simulator.reset([env_seed])
            play(agent, simulator, observations, slots - spent, seed=agent_seed(env_seed))
        return Trained(agent, supervisor.finish())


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


def _tuning_score(setup: Setup, seeds: int, saved: bytes) -> float:
    """On the split's last deployments, so that its first are still new to `--split tune`."""
    with replace(setup, split="tune").starting_from(saved) as frozen:
        records = (run_frozen(frozen, seed) for seed in range(MAX_SEEDS - seeds, MAX_SEEDS))
        return float(np.mean([record.summary["score"] for record in records]))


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

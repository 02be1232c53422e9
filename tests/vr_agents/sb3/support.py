import numpy as np

from vr_agents import make_agent
from vr_agents.loops.training import BudgetedTraining
from vr_envs import make_config
from vr_envs.simulator import Simulator

A, MOBILE = "VRCorrelation-v0", "VRCorrelationMobile-v0"
B, DYNAMIC = "UAVCaching-v0", "UAVCachingDynamic-v0"
STREAMING = "VRStreaming-v0"


def task_of(env_id, **settings):
    return Simulator(make_config(env_id, **settings)).task


def trained(name, task, slots, online=False, after_step=None, **hyperparameters):
    agent = make_agent(name, task, 0, **hyperparameters)
    training = BudgetedTraining(
        task.config, 0, slots,
        max_envs=1 if online else 1000, one_episode=online, after_step=after_step,
    )  # fmt: skip
    training.run(agent)
    return agent, training


def frozen_score(agent, num_envs=40):
    """Users on time on unseen static deployments, each under the agent's first action."""
    simulator = Simulator(agent.task.config, num_envs)
    observations = simulator.reset(range(10**6, 10**6 + num_envs))
    actions = np.array([agent.act(each, False) for each in observations])
    scores = []
    for _ in range(20):
        simulator.step(actions)
        scores.append(simulator.outcome.infos[:, 0].mean())
    return np.mean(scores)

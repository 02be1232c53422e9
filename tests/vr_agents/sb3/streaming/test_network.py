import numpy as np
import torch

from tests.vr_agents.sb3.support import STREAMING, task_of
from vr_agents import make_agent
from vr_agents.sb3.choosing import Chooser
from vr_agents.sb3.streaming.viewers import PANORAMA, PATCH, PAUSE, Viewers, choice_sizes
from vr_envs.simulator import Simulator


def played(num_slots, **settings):
    """An untrained agent, and its network after it has explored for a while."""
    agent = make_agent("set-ppo", task_of(STREAMING, **settings), 0)
    simulator = Simulator(agent.task.config)
    observations = simulator.reset([0])
    torch.manual_seed(0)
    for _ in range(num_slots):
        observations = simulator.step(agent.act(observations[0], True)[None])
    return agent, simulator, observations[0]


def test_a_part_of_a_choice_is_judged_exactly_where_the_player_reads_it():
    agent, simulator, observations = played(23, num_sbs=2, num_users=12, bandwidth_hz=2e8)
    viewers = Viewers(agent.task, observations)
    rows, choices = viewers.inputs(), agent.network.choices(viewers.inputs(), True)

    def log_probability(choices):
        chooser = Chooser(given=torch.from_numpy(choices))
        agent.network.choose(torch.from_numpy(rows), chooser)
        return chooser.log_probability().detach().numpy()

    def next_observations(choices):
        return simulator.fork(1, 0).step(viewers.actions(choices)[None])

    assert set(choices[:, 0]) == {PAUSE, PANORAMA, PATCH}
    for part in (2, 3):  # the level and the width
        judged, read = [], []
        for viewer in range(len(choices)):
            other = choices.copy()
            other[viewer, part] = (other[viewer, part] + 1) % choice_sizes(agent.task)[part]
            judged.append((log_probability(other) != log_probability(choices)).any())
            read.append((next_observations(other) != next_observations(choices)).any())
        assert judged == read
        assert any(read)
        assert not all(read)


def test_a_download_that_cannot_begin_is_never_chosen():
    agent, _, observations = played(17, bandwidth_hz=1e9, buffer_s=2)
    viewers = Viewers(agent.task, observations)
    kinds = np.array([agent.network.choices(viewers.inputs(), True)[:, 0] for _ in range(40)])
    for kind, name in ((PANORAMA, "can_panorama"), (PATCH, "can_patch")):
        assert 0 < viewers[name].mean() < 1
        np.testing.assert_array_equal((kinds == kind).any(axis=0), viewers[name])


def test_a_viewers_inputs_depend_on_no_other_sbs_and_on_no_order_of_places():
    agent, _, observations = played(12)
    task, order = agent.task, np.random.default_rng(0).permutation(8)
    reordered = observations[2:3].copy()
    for name, feature in task.features.items():
        if "candidate" in feature.axes:
            reordered[:, feature.slice] = task.feature(reordered, name)[:, order].reshape(1, -1)
    everyone, alone = Viewers(task, observations), Viewers(task, reordered)
    everyone.sort_by_user()
    alone.sort_by_user()
    assert len(alone.cells) > 1
    np.testing.assert_allclose(alone.inputs(), everyone.inputs()[everyone.cells == 2], atol=1e-5)


def test_an_sbs_takes_the_power_that_its_most_urgent_viewer_asks_for():
    task = task_of(STREAMING, num_sbs=1, num_users=3, max_candidates=3)
    viewers = Viewers(task, Simulator(task.config).reset([0])[0])
    choices = np.array([[PAUSE, 2, 0, 0, 0], [PANORAMA, 0, 4, 3, 2], [PATCH, 1, 5, 1, 1]])
    assert viewers.actions(choices).tolist() == [[0, 1, 2, 0, 0, 2, 0, 4, 5, 1]]

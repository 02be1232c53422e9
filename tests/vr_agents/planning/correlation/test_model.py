import numpy as np
import pytest

from tests.vr_agents.planning.measuring import A, network, planned, values
from vr_agents.planning.correlation.annealing import Annealer, follow_users
from vr_agents.planning.correlation.model import BlockModel
from vr_agents.planning.correlation.search import describe


def _annealer(simulator, num_draws):
    config = simulator.config
    model = BlockModel.allocate(config, config.num_sbs, num_draws)
    describe(model, simulator, np.random.default_rng(0))
    size = simulator.action_shape[-1]
    return Annealer(model, size, power_control=config.power_step_db > 0)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"power_step_db": 10},
        {"frame_rate_hz": 120},
        {"deadline_s": 0.1, "rician_k": 3},
        {"sbs_antennas": 8, "power_step_db": 10},
        {"data_correlation": False, "backhaul_bps": 1.5e9, "num_contents": 3},
    ],
)
def test_the_model_agrees_with_the_simulator(settings):
    simulator = network(A, **settings)
    nvec = simulator.task.action_space.nvec
    # Among few places, random actions serve several users and contest some.
    actions = [*np.random.default_rng(0).integers(np.minimum(nvec, 4), size=(8, 5, len(nvec)))]
    actions.append(planned(simulator, effort=0.1))
    annealer = _annealer(simulator, 16_384)
    modelled = [annealer.score(action) for action in actions]
    assert modelled == pytest.approx(values(simulator, actions, 20_000), abs=0.05)


def test_a_score_kept_up_move_by_move_is_the_score_made_afresh():
    simulator = network(A, power_step_db=10)
    annealer, actions = _annealer(simulator, 32), np.zeros(simulator.action_shape[1:], np.int64)
    start = annealer.score(actions)
    for seed in range(20):
        kept_up = annealer.improve(actions, 300, 0.1, seed)
        assert kept_up == pytest.approx(annealer.score(actions))
    assert kept_up > start + 1


def test_blocks_follow_their_users():
    blocks = np.array([[0, 1, 1, 2]])
    follow_users(blocks, np.array([[7, 8, 9]]), np.array([[8, 7, 4]]))
    assert blocks.tolist() == [[1, 0, 0, 2]]

import numpy as np
import pytest

from vr_agents.learners import liquid as constants
from vr_agents.learners.liquid import NEURONS, Liquid
from vr_agents.learners.lsm import backpropagate, descend
from vr_agents.learners.reservoir import Reservoir
from vr_agents.learners.values import Readout, predict, train_readout

PERIOD_S = 10 * constants.STEPS_PER_SAMPLE * constants.STEP_MS / 1000


def response(liquid, inputs):
    samples = np.zeros((10, NEURONS), np.float32)
    liquid.respond(3.0 * inputs, samples)
    return samples.ravel()


@pytest.mark.parametrize("seed", range(3))
def test_the_liquid_spikes_at_plausible_rates_and_only_when_driven(seed):
    random = np.random.default_rng(seed)
    liquid = Liquid.draw(random, 5)
    assert response(liquid, np.zeros(5)).max() < 1e-20
    for inputs in random.random((100, 5)):
        response(liquid, inputs)
    rates_hz = liquid.spikes / (100 * PERIOD_S)
    assert 5 < rates_hz.mean() < 50
    assert rates_hz.max() < 200
    assert (rates_hz > 1).mean() > 0.7


def test_a_lone_neuron_fires_at_the_closed_form_rate():
    liquid = Liquid.draw(np.random.default_rng(0), 1)
    liquid.weights_na[:] = 0
    liquid.input_weights[:] = 1
    for _ in range(50):
        response(liquid, np.ones(1))
    # 3 nA above the background lifts it 1.5 mV in 30 ms × ln 2.
    interval_ms = 30 * np.log(2) + np.where(liquid.kinds, 2, 3)
    np.testing.assert_allclose(liquid.spikes, 50_000 * PERIOD_S / interval_ms, rtol=0.03)


def test_neurons_that_hear_no_input_are_fired_by_the_others():
    liquid = Liquid.draw(np.random.default_rng(0), 5)
    for _ in range(20):
        response(liquid, np.full(5, 0.5))
    assert liquid.spikes[~liquid.input_weights.any(axis=1)].sum() > 100


def test_a_linear_readout_tells_held_out_inputs_apart():
    random = np.random.default_rng(0)
    liquid, patterns = Liquid.draw(random, 5), random.random((6, 5))
    labels = random.integers(6, size=400)
    noisy = np.clip(patterns[labels] + random.normal(0, 0.03, (400, 5)), 0, 1)
    states = np.array([response(liquid, inputs) for inputs in noisy])
    weights = np.linalg.lstsq(states[:200], np.eye(6)[labels[:200]])[0]
    assert ((states[200:] @ weights).argmax(axis=1) == labels[200:]).mean() > 0.9


def test_the_reservoir_agrees_with_reservoirpy():
    nodes = pytest.importorskip("reservoirpy.nodes")
    random = np.random.default_rng(0)
    ours, series = Reservoir.draw(random, 20, 4), random.random((50, 4), np.float32)
    cycle = 0.9 * np.roll(np.eye(20), 1, axis=0)
    theirs = nodes.Reservoir(W=cycle, Win=0.7 * ours.input_weights, bias=np.zeros(20), lr=1.0)
    for inputs, expected in zip(series, theirs.run(series), strict=True):
        ours.advance(inputs, 0.9, 0.7)
        np.testing.assert_allclose(ours.state, expected, atol=1e-5)


@pytest.mark.parametrize("scale", [0.01, 100])
def test_an_update_corrects_its_share_of_the_error_at_any_scale_of_features(scale):
    weights, features, values, visits = Readout.empty(2, 3, 5)
    features[:] = scale * np.random.default_rng(0).normal(size=features.shape)
    train_readout(weights, features, visits, np.array([2, 0]), np.array([1.0, 2.0]), 0.3, 0.0)
    predict(weights, features, values)
    np.testing.assert_allclose(values, [[0, 0, 0.3], [0.6, 0, 0]], rtol=1e-5)


def test_the_hidden_layer_descends_the_numerical_gradient():
    random = np.random.default_rng(0)
    hidden, inputs = random.normal(size=(1, 3, 4)), random.normal(size=4)
    weights = random.normal(size=(1, 2, 4))

    def features(hidden):
        return np.append(np.tanh(hidden[0] @ inputs), 1.0)

    def loss(hidden):
        return (weights[0, 1] @ features(hidden) - 2.0) ** 2 / 2

    nudges = 1e-6 * np.eye(hidden.size).reshape(-1, *hidden.shape)
    numerical = [(loss(hidden + nudge) - loss(hidden - nudge)) / 2e-6 for nudge in nudges]
    gradients, stepped = np.zeros((1, 3)), hidden.copy()
    readout = weights.astype(np.float32), features(hidden)[None].astype(np.float32)
    backpropagate(*readout, np.array([1]), np.array([2.0]), gradients)
    descend(stepped, gradients, inputs, 0.1)
    np.testing.assert_allclose((hidden - stepped).ravel() / 0.1, numerical, rtol=1e-4)

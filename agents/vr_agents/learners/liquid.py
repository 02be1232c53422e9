"""A liquid of leaky integrate-and-fire neurons, with the constants of Maass and others (2002).

Tables are indexed by kind, excitatory then inhibitory; those of synapses by [source, target].
"""

import itertools
import math
from typing import NamedTuple, Self

import numpy as np

from vr_envs.jit.decorators import kernel, stage

COLUMN = (5, 5, 5)
NEURONS = math.prod(COLUMN)
INHIBITORY_SHARE = 0.2
STEP_MS = 1.0
STEPS_PER_SAMPLE = 10

MEMBRANE_MS = 30.0
RESISTANCE_MOHM = 1.0
BACKGROUND_NA = 13.5
THRESHOLD_MV = 15.0
RESET_MV = 13.5
REFRACTORY_MS = (3.0, 2.0)
SYNAPSE_MS = (3.0, 6.0)

INPUT_PROBABILITY = 0.3
CONNECTION_CONSTANTS = ((0.3, 0.2), (0.4, 0.1))
CONNECTION_LENGTH = 2.0
WEIGHTS_NA = ((30.0, 60.0), (-19.0, -19.0))
# Synapses tire with use. Without that, one spike at these weights sets the whole liquid firing.
RELEASE = ((0.5, 0.05), (0.25, 0.32))
DEPRESSION_MS = ((1100.0, 125.0), (700.0, 144.0))
FACILITATION_MS = ((50.0, 1200.0), (20.0, 60.0))

_SYNAPSE_DECAY = tuple(math.exp(-STEP_MS / each) for each in SYNAPSE_MS)
_TRACE_DECAY = math.exp(-STEP_MS / MEMBRANE_MS)
_FLOOR = 1e-30  # keeps decaying numbers from becoming subnormal, and so slow


class Liquid(NamedTuple):
    """The wiring and the state of one column."""

    kinds: np.ndarray  # (neurons,); 1 where inhibitory
    input_weights: np.ndarray  # (neurons, inputs); inputs of 1 give a mean current of 1
    weights_na: np.ndarray  # (source, target's kind, target); 0 where not connected
    potentials_mv: np.ndarray  # (neurons,)
    currents_na: np.ndarray  # (source's kind, neurons)
    quiet_ms: np.ndarray  # (neurons,); time since the last spike
    release: np.ndarray  # (source, target's kind); share of the resources that a spike uses
    resources: np.ndarray  # (source, target's kind)
    traces: np.ndarray  # (neurons,); spikes through a low-pass filter
    spikes: np.ndarray  # (neurons,); counted since the start

    @classmethod
    def draw(cls, random: np.random.Generator, num_inputs: int) -> Self:
        kinds = (random.permutation(NEURONS) < INHIBITORY_SHARE * NEURONS).astype(np.int64)
        places = np.array(list(itertools.product(*map(range, COLUMN))))
        distances = np.linalg.norm(places[:, None] - places, axis=-1)
        pairs = np.ix_(kinds, kinds)
        nearness = np.exp(-((distances / CONNECTION_LENGTH) ** 2)) * (distances > 0)
        linked = random.random(distances.shape) < np.array(CONNECTION_CONSTANTS)[pairs] * nearness
        weights_na = linked * np.array(WEIGHTS_NA)[pairs]
        hears = random.random((NEURONS, num_inputs)) < INPUT_PROBABILITY
        strengths = random.uniform(0, 2 / (INPUT_PROBABILITY * num_inputs), hears.shape)
        return cls(
            kinds=kinds,
            input_weights=hears * strengths,
            weights_na=np.stack([weights_na * (kinds == kind) for kind in (0, 1)], axis=1),
            potentials_mv=random.uniform(RESET_MV, THRESHOLD_MV, NEURONS),
            currents_na=np.zeros((2, NEURONS)),
            quiet_ms=np.full(NEURONS, 1e6),
            release=np.zeros((NEURONS, 2)),
            resources=np.ones((NEURONS, 2)),
            traces=np.zeros(NEURONS),
            spikes=np.zeros(NEURONS, np.int64),
        )

    def respond(self, inputs_na: np.ndarray, samples: np.ndarray) -> None:
        """Hold the inputs steady, and fill `samples` (samples, neurons) with the traces."""
        _simulate(self, (self.input_weights * inputs_na).sum(axis=1), samples)


@kernel
def _simulate(liquid: Liquid, drive_na: np.ndarray, samples: np.ndarray) -> None:
    for sample in samples:
        for _ in range(STEPS_PER_SAMPLE):
            _integrate(liquid, drive_na)
            for neuron in range(NEURONS):
                if liquid.potentials_mv[neuron] >= THRESHOLD_MV:
                    _fire(liquid, neuron)
        for neuron in range(NEURONS):
            sample[neuron] = liquid.traces[neuron]


@stage
def _integrate(liquid: Liquid, drive_na: np.ndarray) -> None:
    """τ dv/dt = R I - v, for the neurons that are not refractory."""
    excitation_na, inhibition_na = liquid.currents_na[0], liquid.currents_na[1]
    for neuron in range(NEURONS):
        current_na = (
            BACKGROUND_NA + drive_na[neuron] + excitation_na[neuron] + inhibition_na[neuron]
        )
        gap_mv = RESISTANCE_MOHM * current_na - liquid.potentials_mv[neuron]
        refractory_ms = REFRACTORY_MS[1] if liquid.kinds[neuron] else REFRACTORY_MS[0]
        awake = liquid.quiet_ms[neuron] >= refractory_ms
        liquid.potentials_mv[neuron] += awake * gap_mv * (STEP_MS / MEMBRANE_MS)
    for neuron in range(NEURONS):
        liquid.quiet_ms[neuron] += STEP_MS
        liquid.traces[neuron] = liquid.traces[neuron] * _TRACE_DECAY + _FLOOR
        excitation_na[neuron] = excitation_na[neuron] * _SYNAPSE_DECAY[0] + _FLOOR
        inhibition_na[neuron] = inhibition_na[neuron] * _SYNAPSE_DECAY[1] - _FLOOR


@stage
def _fire(liquid: Liquid, neuron: int) -> None:
    """Reset a neuron, and pass its spike on through Tsodyks-Markram synapses."""
    kind, quiet_ms = liquid.kinds[neuron], liquid.quiet_ms[neuron]
    currents_na = liquid.currents_na[kind]
    for target_kind in range(2):
        least = RELEASE[kind][target_kind]
        release = liquid.release[neuron, target_kind]
        spent = 1 - liquid.resources[neuron, target_kind] * (1 - release)
        resources = 1 - spent * math.exp(-quiet_ms / DEPRESSION_MS[kind][target_kind])
        lingering = release * math.exp(-quiet_ms / FACILITATION_MS[kind][target_kind])
        release = least + (1 - least) * lingering
        liquid.release[neuron, target_kind] = release
        liquid.resources[neuron, target_kind] = resources
        weights_na = liquid.weights_na[neuron, target_kind]
        for target in range(NEURONS):
            currents_na[target] += release * resources * weights_na[target]
    liquid.potentials_mv[neuron] = RESET_MV
    liquid.quiet_ms[neuron] = 0.0
    liquid.traces[neuron] += 1.0
    liquid.spikes[neuron] += 1

"""What the built-in agents' defaults were chosen from, and with how many runs."""

from typing import Any, NamedTuple

Space = dict[str, list[Any]]


class Round(NamedTuple):
    candidates: int  # the best of the round before
    seeds: int  # tuning deployments of each environment, the earlier rounds' included


class Campaign(NamedTuple):
    """One budget for every agent on an environment."""

    rounds: tuple[Round, ...]
    episode: dict[str, int]  # its settings under the online protocol, unless the user has others
    spaces: dict[str, Space]


_STEPS = {"learning_rate": [0.003, 0.01, 0.03, 0.1, 0.3], "first_step": [0.3, 0.5, 0.7, 1.0]}
_EXPLORATION = {"exploration_slots": [10, 20, 40, 80, 160]}
_GREEDY = _EXPLORATION | {"epsilon": [0.0, 0.01, 0.03]}
_BOLTZMANN = _EXPLORATION | {"temperature": [0.01, 0.03, 0.1]}
_READOUT = _STEPS | {"bias": [1, 3, 10, 30]}
_RESERVOIR = _READOUT | {"input_scale": [0.03, 0.1, 0.3, 1.0]}

_LEARNERS: dict[str, Space] = {
    "q-learning": _STEPS | _GREEDY,
    "ucb": {
        "learning_rate": [0.0, 0.003, 0.01, 0.03, 0.1, 0.3],
        "confidence": [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0, 1.4],
    },
    "esn": _RESERVOIR | _GREEDY,
    "esn-transfer": _RESERVOIR | _GREEDY | {"transfer_rate": [0.001, 0.003, 0.01, 0.03]},
    "elsm": _RESERVOIR | _BOLTZMANN,
    "lsm": _READOUT | _BOLTZMANN | {"hidden_learning_rate": [0.01, 0.1, 1.0, 10.0]},
}

_WINDOW = {"window": [2, 3, 5, 7, 10, 20]}
_STREAMING_RULES: dict[str, Space] = {
    "buffer-based": {
        "reservoir_s": [0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0],
        "cushion_s": [7.0, 8.0, 9.0, 9.5, 10.0, 10.5, 11.0, 12.0],
        "hysteresis": [0.0, 0.2, 0.3, 0.4, 0.5, 0.7],
    },
    "rate-based": _WINDOW
    | {
        "safety": [0.9, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5],
        "hysteresis": [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7],
    },
    "bola": _WINDOW
    | {
        "gamma_p": [1.0, 1.5, 2.0, 3.0, 5.0],
        "target_share": [0.9, 1.0],
        "safety": [0.7, 0.8, 0.9, 1.0, 1.1],
    },
    "robust-mpc": _WINDOW
    | {
        "safety": [0.7, 0.8, 0.9, 1.0, 1.1, 1.3],
        "reserve_s": [0.0, 0.5, 1.0, 2.0],
        "steadiness": [1.0, 2.0, 2.5, 3.0, 4.0],
    },
    "two-tier": {
        "reserve_s": [0.5, 1.5, 3.0],
        "panorama_budget": [0.6, 0.7, 0.8, 0.9],
        "patch_budget": [0.22, 0.25, 0.28, 0.31],
        "width_budget": [0.15, 0.2, 0.25],
        "window": [3, 6, 12, 24],
        "hysteresis": [0.3, 0.5, 0.7],
    },
    "greedy": {
        "price": [1.1, 1.2, 1.3],
        "price_slope": [0.6, 0.8],
        "steadiness": [0.45, 0.55, 0.65],
        "panorama_worth": [0.6, 0.7, 0.8],
        "panorama_steadiness": [0.15, 0.25],
        "panorama_slope": [0.6, 1.0],
        "reserve_s": [0.7, 1.5],
        "lead_s": [0.25, 0.35],
        "patch_margin": [2.0, 2.5],
        "miss_share": [0.13, 0.17],
        "margin_deg": [25.0, 40.0],
    },
}

ROUNDS = (Round(48, 2), Round(16, 6), Round(4, 24))
# The papers' learners are tuned on both papers' networks, played for as long as in their figures.
PAPERS = ("VRCorrelation-v0", "UAVCaching-v0")
CAMPAIGNS = {
    "VRCorrelation-v0": Campaign(ROUNDS, {"num_periods": 5, "slots_per_period": 1000}, _LEARNERS),
    "UAVCaching-v0": Campaign(ROUNDS, {"slots_per_period": 5000}, _LEARNERS),
    "VRStreaming-v0": Campaign(
        (Round(256, 2), Round(32, 12), Round(6, 48)), {"slots_per_period": 1200}, _STREAMING_RULES
    ),
}
ELSEWHERE = Campaign(ROUNDS, {}, {})

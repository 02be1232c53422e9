"""How each agent is drawn: a colour of its own, and a marker and dashes that outlast greyscale."""

import zlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vr_benchmarks.reporting.markup import shown_name

_BUILTIN = {
    "random": "#8c8c8c",
    "greedy": "#8c564b",
    "round-robin": "#b5a642",
    "max-sinr": "#c49c94",
    "proportional-fair": "#556b2f",
    "lru": "#d2a05a",
    "lfu": "#7a5c00",
    "buffer-based": "#c2843a",
    "rate-based": "#5f7f9c",
    "bola": "#3f9a5c",
    "robust-mpc": "#c4402f",
    "two-tier": "#8a5aa8",
    "q-learning": "#1f77b4",
    "ucb": "#2ca02c",
    "esn": "#ff7f0e",
    "esn-transfer": "#d62728",
    "elsm": "#a50f4e",
    "lsm": "#e377c2",
    "factored": "#7b3fb8",
    "planner": "#000000",
    "ppo": "#17becf",
    "a2c": "#7fb2e5",
    "dqn": "#8fce6b",
    "sac": "#f4988f",
    "td3": "#b9a0d8",
    "maskable-ppo": "#0b6e78",
    "set-ppo": "#1b2f8f",
    "mappo": "#00a884",
}
_SPARE = (
    "#e6009e", "#3d5afe", "#e0a800", "#00796b", "#bf4b00", "#5aa9e6",
    "#6a1b6a", "#7cb342", "#455a64", "#ff6f69", "#9c7ae8", "#24d0a0",
)  # fmt: skip
_MARKERS = "os^DvPX<*>phd"
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (3, 1.2, 1, 1.2, 1, 1.2))


class Look(NamedTuple):
    name: str  # in the legend
    colour: str
    marker: str
    hollow: bool
    dashes: tuple[float, ...]


def agent_looks(privileged: Mapping[str, bool], colours: Mapping[str, str]) -> dict[str, Look]:
    """For each label that `privileged` has, in order. No two of the first 26 share a marker."""
    return {
        label: Look(
            shown_name(label, sees_deployment),
            colours[label],
            _MARKERS[index % len(_MARKERS)],
            index % 2 == 1,
            _DASHES[index % len(_DASHES)],
        )
        for index, (label, sees_deployment) in enumerate(privileged.items())
    }


def agent_colours(labels: Iterable[str]) -> dict[str, str]:
    """A built-in name always has its own. Other labels keep theirs unless two would share one."""
    colours, free = {}, list(_SPARE)
    for label in sorted(set(labels)):
        if label in _BUILTIN:
            colours[label] = _BUILTIN[label]
            continue
        free = free or list(_SPARE)
        start = zlib.crc32(label.encode()) % len(_SPARE)
        colours[label] = next(each for each in _SPARE[start:] + _SPARE[:start] if each in free)
        free.remove(colours[label])
    return colours

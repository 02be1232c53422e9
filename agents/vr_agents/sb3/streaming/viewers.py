"""VRStreaming's observations, recast as one row for each viewer."""

import numpy as np

from vr_envs.problems.streaming.features import from_rate_units
from vr_envs.task import Task

PAUSE, PANORAMA, PATCH = range(3)  # what a viewer works on
# The first four inputs, which also say what parts of a choice will have an effect.
PANORAMA_OPEN, PATCH_OPEN, CAN_PANORAMA, CAN_PATCH = range(4)

# A usual value and a usual spread, by which each feature is brought near to ±1.
SCALES = {
    "sinr": (0.4, 0.3), "sinr_trend": (0, 0.15), "margin": (0.3, 0.3),
    "full_rate": (0.9, 0.15), "rate": (0.9, 0.15), "airtime": (0.2, 0.4),
    "buffer": (0.5, 0.25), "until_next": (0.5, 0.2),
    "panorama_level": (0.2, 0.2), "next_level": (0.2, 0.3), "last_level": (0.2, 0.2),
    "playing_level": (0.2, 0.3), "buffer_level": (0.2, 0.2),
    "patch_level": (0.3, 0.3), "patch_width": (0.2, 0.2),
    "quality": (0.5, 0.2), "last_quality": (0.5, 0.2),
    "head_speed": (0.3, 0.5), "head_motion": (0.3, 0.3),
}  # fmt: skip
LONGEST_NEED_S = 3.0
SOON_SLOTS = (2, 4)


class Viewers:
    """Everyone present in a batch of SBSs' observations (SBSs, size), in the order of places."""

    def __init__(self, task: Task, observations: np.ndarray) -> None:
        self._task, self.observations = task, observations
        self.cells, self.places = np.nonzero(task.feature(observations, "present"))
        self._starts = self.cells * observations.shape[1] + self.places

    def __getitem__(self, name: str) -> np.ndarray:
        return self.observations.take(self._starts + self._task.features[name].slice.start)

    def sort_by_user(self) -> None:
        """Into the order of networks, and of each one's users, which no handover changes."""
        order = np.lexsort((self["user"], self.cells // self._task.num_sbs))
        self.cells, self.places, self._starts = (
            each[order] for each in (self.cells, self.places, self._starts)
        )

    def at_places(self, values: np.ndarray) -> np.ndarray:
        """Each viewer's entry of (..., SBSs, places) values."""
        return values.take(self.cells * values.shape[-1] + self.places)

    def actions(self, choices: np.ndarray) -> np.ndarray:
        """Native actions, a row an SBS, at the power that its most urgent viewer asks for."""
        kind, priority, level, width, power = choices.T
        num_places, works = self._task.config.max_candidates, kind != PAUSE
        actions = np.zeros((len(self.observations), 3 * num_places + 1), np.int64)
        parts = (priority + 1) * works, (width + 1) * (kind == PATCH), level
        for part, values in enumerate(parts):
            actions[self.cells, part * num_places + self.places] = values
        leads = actions[:, :num_places].argmax(axis=1)[self.cells] == self.places
        actions[self.cells[leads], -1] = power[leads]
        return actions

    def in_cell(self, values: np.ndarray) -> np.ndarray:
        """For each viewer, the sum over its cell."""
        return np.bincount(self.cells, values)[self.cells].astype(np.float32)

    def cell_sizes(self) -> np.ndarray:
        return self.in_cell(np.ones(len(self.cells)))

    def inputs(self) -> np.ndarray:
        """(viewers, inputs), from the observation of each one's own SBS alone."""
        return np.array(list(self.named_inputs().values()), np.float32).T

    def named_inputs(self) -> dict[str, np.ndarray]:
        """Its own state, sums over the others in its cell, and its SBS's features; all near ±1."""
        config = self._task.config
        buffer_s, can_patch = self["buffer"] * config.buffer_s, self["can_patch"]
        slots_left = np.rint(self["until_next"] * config.segment_slots)
        panorama_s = self._airtime_s(self["panorama_left"])
        patch_s = self._airtime_s(self["patch_left"])
        own = {
            "panorama_open": self["panorama_left"] > 0,
            "patch_open": self["patch_left"] > 0,
            "can_panorama": self["can_panorama"],
            "can_patch": can_patch,
            **{name: (self[name] - usual) / spread for name, (usual, spread) in SCALES.items()},
            "levels_in_store": buffer_s * self["buffer_level"] - 1,
            "near_a_stall": np.exp(1 - buffer_s),
            "near_next_segment": 2 / slots_left,
            "panorama_need": 2 * np.sqrt(panorama_s),
            "patch_need": 2 * np.sqrt(patch_s),
            "patch_haste": np.minimum(patch_s / (slots_left * config.slot_s), 2) * 2,
            "panorama_size": self._first_size("sizes"),
            "patch_size": self._first_size("patch_sizes"),
        }
        summed = {
            "number": np.full_like(buffer_s, 0.5),
            "airtime": self["airtime"],
            "panorama_need": own["panorama_need"] / 2,
            "patch_need": own["patch_need"],
            "near_a_stall": own["near_a_stall"],
            "slowness": (SCALES["full_rate"][0] - self["full_rate"]) * 2,
            **{f"patch_due_in_{soon}": (slots_left <= soon) * can_patch for soon in SOON_SLOTS},
        }
        others = {f"others_{name}": self.in_cell(each) - each for name, each in summed.items()}
        others["others_number"] -= 2
        return own | others | self._cell_inputs()

    def _airtime_s(self, top_segments: np.ndarray) -> np.ndarray:
        """How long so many segments of the top level take each viewer, with all the airtime."""
        level_bps, segment_s = self._task.config.level_bps, self._task.config.segment_s
        rate_bps = from_rate_units(self["full_rate"], level_bps[0])
        return np.minimum(
            top_segments * (level_bps[-1] * segment_s) / (rate_bps + 1), LONGEST_NEED_S
        )

    def _first_size(self, name: str) -> np.ndarray:
        """How much larger than usual the coming segment is, at the lowest level."""
        feature = self._task.features[name]
        stride = int(np.prod(feature.shape[1:]))
        starts = self._starts + self.places * (stride - 1) + feature.slice.start
        return (self.observations.take(starts) - 1) * 3

    def _cell_inputs(self) -> dict[str, np.ndarray]:
        return {
            f"{name}_{number}": values
            for name, feature in self._task.features.items()
            if "candidate" not in feature.axes
            for number, values in enumerate(self.observations[:, feature.slice][self.cells].T)
        }


def input_names(task: Task) -> list[str]:
    nobody = np.zeros((1, *task.observation_space.shape), np.float32)
    return list(Viewers(task, nobody).named_inputs())


def choice_sizes(task: Task) -> list[int]:
    """How many kinds of work, priorities, levels, widths and powers a viewer chooses among."""
    priorities, formats, levels, powers = task.native_action_space.nvec[
        :: task.config.max_candidates
    ].tolist()
    return [3, priorities - 1, levels, max(formats - 1, 1), powers]

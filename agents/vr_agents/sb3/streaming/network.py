"""set-ppo's network for VRStreaming: one small policy decides for each viewer."""

from typing import Any

import torch
from torch import Tensor, nn

from vr_agents.sb3.choice_agent import ChoiceNetwork
from vr_agents.sb3.choosing import BARRED, Chooser, head, through
from vr_agents.sb3.streaming.viewers import (
    CAN_PANORAMA,
    CAN_PATCH,
    PANORAMA,
    PANORAMA_OPEN,
    PATCH,
    PATCH_OPEN,
    PAUSE,
    choice_sizes,
    input_names,
)
from vr_envs.task import Task


class StreamNetwork(ChoiceNetwork):
    """Picks what a viewer works on, then those parts of the action that the player will read."""

    breadth = 0.4  # early stalls would else bar high panoramas and low powers for good

    def __init__(self, task: Task, hidden_size: int) -> None:
        super().__init__()
        self.task = task
        self.num_inputs = len(input_names(task))
        kinds, priorities, levels, widths, powers = choice_sizes(task)
        self.output_sizes = [kinds, priorities, priorities, levels, levels, widths, powers]
        self.actor = two_layers(self.num_inputs, hidden_size)
        self.logits = head(hidden_size, sum(self.output_sizes))
        self.critic = nn.Sequential(*two_layers(self.num_inputs, hidden_size), head(hidden_size, 1))

    def encode(self, rows: Tensor) -> Tensor:
        return rows[:, : self.num_inputs]

    def value(self, encoded: Tensor) -> Tensor:
        return self.critic(encoded)

    def choose(self, encoded: Tensor, chooser: Chooser) -> None:
        outputs = through(self.logits, self.actor(encoded).T)[None].split(self.output_sizes, dim=1)
        kinds, panorama_priority, patch_priority, panorama_level, patch_level, *rest = outputs
        widths, powers = rest
        flags = encoded[:, : CAN_PATCH + 1].T.contiguous()
        idle = torch.zeros_like(kinds)  # a download that cannot begin would only be a pause
        idle[0, PANORAMA] = 1 - flags[CAN_PANORAMA]
        idle[0, PATCH] = 1 - flags[CAN_PATCH] if self.task.config.patch_widths_deg else 1
        kind = chooser.pick(kinds + BARRED * idle)
        works, patches = kind != PAUSE, kind == PATCH
        begins = works & (torch.where(patches, flags[PATCH_OPEN], flags[PANORAMA_OPEN]) == 0)
        share = patches.float()
        chooser.pick(panorama_priority.lerp(patch_priority, share), works)
        chooser.pick(panorama_level.lerp(patch_level, share), begins)
        chooser.pick(widths, begins & patches)
        chooser.pick(powers, works)

    def sizes(self) -> dict[str, Any]:
        config = self.task.config
        return {
            "features": input_names(self.task),
            "num_levels": len(config.level_bps),
            "num_patch_widths": len(config.patch_widths_deg),
        }


class NetworkCritic(nn.Module):
    """What the state of a whole network adds to the value of each of its viewers."""

    def __init__(self, task: Task, hidden_size: int) -> None:
        super().__init__()
        self.num_users, self.num_inputs = task.config.num_users, len(input_names(task))
        self.layers = nn.Sequential(*two_layers(self.num_inputs, hidden_size), head(hidden_size, 1))

    def forward(self, rows: Tensor) -> Tensor:
        means = rows.unflatten(0, (-1, self.num_users)).mean(dim=1)[:, : self.num_inputs]
        return self.layers(means).repeat_interleave(self.num_users, dim=0)


def two_layers(input_size: int, hidden_size: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(input_size, hidden_size), nn.ReLU(inplace=True),
        nn.Linear(hidden_size, hidden_size), nn.ReLU(inplace=True),
    )  # fmt: skip

"""An agent plays, and its slots go to a window or a GIF."""

import contextlib
import io
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image
from pydantic import model_validator

from vr_agents.checkpoints.files import write_atomically
from vr_agents.loops.playing import play
from vr_agents.loops.seeds import MAX_SEEDS, agent_seed, environment_seed
from vr_agents.protocol import Trainer
from vr_benchmarks.runner.setup import set_up
from vr_benchmarks.sweep import MAX_EPISODE_SLOTS
from vr_envs.errors import InputError
from vr_envs.network.arrays import SCORE
from vr_envs.network.scoring import Scoring
from vr_envs.rendering.renderer import Renderer
from vr_envs.settings import Settings, setting
from vr_envs.simulator import Simulator

MAX_GIF_FRAMES = 1000


class Showing(Settings):
    """Which slots are played and drawn, and how fast."""

    seed: int = setting(0, "A test seed", ge=0, lt=MAX_SEEDS)
    steps: int = setting(200, "Slots to play", ge=1, le=MAX_EPISODE_SLOTS)
    every: int = setting(1, "Slots a frame", ge=1)
    fps: float = setting(10.0, "Frames a second", ge=0.1, le=50)

    @model_validator(mode="after")
    def _draws_something(self) -> Self:
        if self.every > self.steps:
            raise InputError(f"--every {self.every} would draw none of --steps {self.steps}")
        return self


class _Dismissed(Exception):
    """The user closed the window."""


def show(
    env: str,
    settings: dict[str, Any],
    agent_name: str,
    hyperparameters: dict[str, Any],
    checkpoint: Path | None,
    showing: Showing,
    gif: Path | None,
) -> tuple[float, Scoring]:
    """Play, learning unless from a checkpoint, and return the score with what it means."""
    setup = set_up(env, settings, agent_name, hyperparameters, checkpoint, slots=showing.steps)
    _check_output(showing, gif)
    simulator, env_seed = Simulator(setup.config), environment_seed("test", showing.seed)
    agent = setup.new_agent(simulator.task, env_seed)
    if checkpoint is None and isinstance(agent, Trainer):
        advice = "train it with `vr-bench run --save-agents`, then give --checkpoint"
        raise InputError(f"{agent_name} trains in a loop of its own: {advice}")

    label = agent_name + " (privileged)" * getattr(agent, "privileged", False)
    mode = "rgb_array" if gif else "human"
    renderer = Renderer(simulator, mode, title=f"{env}: {label}", frames_per_second=showing.fps)
    frames: list[Image.Image] = []
    slots, total = 0, 0.0

    def after_step(simulator: Simulator) -> None:
        nonlocal slots, total
        slots, total = slots + 1, total + float(simulator.outcome.infos[0, SCORE])
        renderer.count_slot()
        if slots % showing.every == 0 and (frame := renderer.render()) is not None:
            frames.append(_in_palette(frame, frames[0] if frames else None))
        if renderer.is_dismissed:
            raise _Dismissed

    simulator.after_step = after_step
    with contextlib.closing(renderer), contextlib.suppress(_Dismissed):
        observations, learning = simulator.reset([env_seed]), checkpoint is None
        play(
            agent,
            simulator,
            observations,
            showing.steps,
            learning=learning,
            seed=agent_seed(env_seed),
        )
    if gif:
        content = io.BytesIO()
        options = {"append_images": frames[1:], "duration": 1000 / showing.fps, "loop": 0}
        frames[0].save(content, "GIF", save_all=True, **options)
        write_atomically(gif, content.getvalue())
    scoring = simulator.task.scoring
    return scoring.network_scale * total / slots, scoring


def _check_output(showing: Showing, gif: Path | None) -> None:
    if gif is None:
        from vr_envs.rendering.window import has_screen

        if not has_screen():
            raise InputError("there is no screen to draw on; write a GIF with --out watch.gif")
    elif gif.suffix.lower() != ".gif" or gif.is_dir():
        raise InputError(f"--out {gif}: it should be a file whose name ends in .gif")
    elif showing.steps // showing.every > MAX_GIF_FRAMES:
        raise InputError(
            f"a GIF has at most {MAX_GIF_FRAMES} frames: lower --steps, or raise --every"
        )


def _in_palette(frame: np.ndarray, first: Image.Image | None) -> Image.Image:
    """Frames share the first one's colours, so that a GIF stores only what changes."""
    image = Image.fromarray(frame)
    first = first or image.quantize(63, Image.Quantize.MAXCOVERAGE, kmeans=1)
    return image.quantize(palette=first, dither=Image.Dither.NONE)

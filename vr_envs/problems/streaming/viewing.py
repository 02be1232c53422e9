"""What each user watches: how an episode starts, and how a fork forgets what was to come."""

import numpy as np

from vr_envs.jit.decorators import kernel
from vr_envs.physics.viewports import COLUMNS
from vr_envs.problems.streaming.arrays import State, Video
from vr_envs.problems.streaming.heads import Heads, pick_viewings
from vr_envs.problems.streaming.player import draw_sizes, look, store_panorama

NUM_LOOKALIKES = 16


def draw_viewings(
    heads: Heads, video: Video, stagger: bool, players: np.ndarray, rng: np.random.Generator
) -> None:
    """Give one network's users their viewings, and with `stagger` a random slot of each."""
    videos, viewers, positions, rows = rng.random((len(players), 4)).T
    start, stop = pick_viewings(heads, videos, viewers)
    position = (positions * stagger * ((stop - start) // 2)).astype(int)
    players["loop_start"], players["loop_stop"], players["pose"] = start, stop, start + position
    players["slot"] = position % video.segment_slots
    players["size_row"] = rows * stagger * len(video.sizes_bits)


@kernel
def fill_buffers(
    video: Video, keys: np.ndarray, state: State, num_segments: int, rows: np.ndarray
) -> None:
    """Start each user with so many segments at the lowest level."""
    for env in rows:
        for user, player in enumerate(state.players[env]):
            segments = state.segments[env, user]
            draw_sizes(video, keys[env], user, player, segments)
            for _ in range(num_segments):
                store_panorama(video, player, segments, 0)
                draw_sizes(video, keys[env], user, player, segments)
            look(video, player)


def redraw_viewings(
    heads: Heads, video: Video, players: np.ndarray, rng: np.random.Generator
) -> None:
    """Move users to random moments of random viewings, in which heads move about as fast.

    Patches move with the heads, so that each viewport keeps its place in its patch.
    """
    videos, viewers, positions = rng.random((3, NUM_LOOKALIKES, *players.shape))
    start, stop = pick_viewings(heads, videos, viewers)
    segments = (positions * ((stop - start) // video.segment_slots)).astype(int)
    poses = start + segments * video.segment_slots + players["slot"]
    old, offered = heads.poses[players["pose"]], heads.poses[poses]
    unlike = sum(
        np.abs(offered[name] - old[name].astype(int)) for name in ("speed_dps", "motion_dps")
    )
    best = np.argmin(unlike, axis=0)[None]
    for name, values in (("loop_start", start), ("loop_stop", stop), ("pose", poses)):
        players[name] = np.take_along_axis(values, best, axis=0)[0]
    new = heads.poses[players["pose"]]
    for patch in (players["patch"], players["shown_patch"]):
        patch["left"] = (patch["left"] + new["left"] - old["left"]) % COLUMNS
        patch["bottom"] += new["bottom"] - old["bottom"]
    players["size_row"] = rng.integers(len(video.sizes_bits), size=players.shape)

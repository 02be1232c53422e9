import copy

import gymnasium as gym
import matplotlib
import numpy as np
import pytest
from moviepy import VideoFileClip
from PIL import ImageColor

import vr_envs
from vr_envs.network.picture import NOT_SERVED
from vr_envs.problems.frames.picture import LATE, ON_TIME
from vr_envs.registry import ENVIRONMENTS, make_config
from vr_envs.rendering.network_map import SIZE
from vr_envs.rendering.renderer import Renderer
from vr_envs.simulator import Simulator

SHAPE = (560, 896, 3)
ONE_CELL = {"sbs_positions": [[0, 0]], "user_positions": [[20, 0], [0, 25], [-30, 0]]}
TWO_USERS = [0, 0, 0, 1, 1, 0, 0, 1, 1, 2]  # the third has an uplink block alone


def played(env_id, action, **settings):
    simulator = Simulator(make_config(env_id, **ONE_CELL, **settings))
    simulator.reset([0])
    simulator.step([[action]])
    return simulator


def picture_of(simulator):
    return simulator.problem.picture(0, simulator.last_actions[0])


def on_the_map(frame, mark):
    return (frame[:, :SIZE] == ImageColor.getrgb(mark.fill)).all(axis=-1).any()


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_frames_follow_the_episode_and_leave_it_alone(env_id):
    env = gym.make(env_id, render_mode="rgb_array")
    env.reset(seed=0)
    undrawn, frames = copy.deepcopy(env), [env.render()]
    for action in (env.action_space.sample() for _ in range(3)):
        assert np.array_equal(env.step(action)[0], undrawn.step(action)[0])
        frames.append(env.render())
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {(SHAPE, "uint8")}
    assert len({frame.tobytes() for frame in frames}) == 4
    assert np.array_equal(env.render(), frames[-1])
    env.reset(seed=0)
    assert np.array_equal(env.render(), frames[0])


def test_every_view_draws_the_same_network():
    env_id, mode = "VRCorrelation-v0", {"render_mode": "rgb_array"}
    views = [make(env_id, **mode) for make in (gym.make, vr_envs.parallel_env, vr_envs.aec_env)]
    vector, batch = (make(env_id, num_envs=2, **mode) for make in (gym.make_vec, vr_envs.batch_env))
    for view in (*views, vector, batch):
        view.reset(seed=3)
    frames = [*(view.render() for view in views), vector.render()[0], batch.render()]
    assert len({frame.tobytes() for frame in frames}) == 1
    assert not np.array_equal(*vector.render())


@pytest.mark.parametrize(
    ("settings", "mark"),
    [
        ({}, ON_TIME),
        ({"backhaul_bps": 1e3}, LATE["backhaul"]),
        ({"tracking_bits": 1e10}, LATE["uplink"]),
        ({"sbs_power_dbm": -50, "visible_bps": 50e6}, LATE["downlink"]),
    ],
)
def test_users_are_marked_by_what_made_them_late(settings, mark):
    simulator = played("VRCorrelation-v0", TWO_USERS, **settings)
    scene = picture_of(simulator)
    assert scene.user_marks == [mark, mark, NOT_SERVED]
    assert {each: n for each, n in scene.legend.values() if n} == {mark: 2, NOT_SERVED: 1}
    frame = Renderer(simulator, "rgb_array").render()
    assert [each for each in {ON_TIME, *LATE.values()} if on_the_map(frame, each)] == [mark]


def test_blocks_show_their_users_and_power():
    simulator = played("VRCorrelationMobile-v0", [*TWO_USERS, 0, 0, 1, 0, 3])
    (downlink,), (uplink,) = picture_of(simulator).grid.groups.values()
    assert [cell.text for cell in downlink + uplink] == [*"000110011", ""]
    assert [cell.level for cell in downlink] == pytest.approx([1, 1, 2 / 3, 1, 0])


@pytest.mark.parametrize(
    ("choice", "letter", "feeds"), [(0, "", [(0, 0)]), (1, "V", []), (2, "P", [])]
)
def test_a_cached_content_shows_and_needs_no_feed(choice, letter, feeds):
    simulator = played("UAVCaching-v0", [1] * 8 + [choice], num_uavs=1, contents_per_uav=1)
    scene = picture_of(simulator)
    ((cells,),) = scene.grid.groups.values()
    assert ([cell.text for cell in cells], scene.stations.links) == ([letter], feeds)


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_marks_differ_in_shape_as_well_as_colour(env_id):
    parts = Simulator(make_config(env_id)).task.delay_parts
    shapes, colours, _ = zip(ON_TIME, *(LATE[part] for part in parts), strict=True)
    assert len(set(shapes)) == len(set(colours)) == len(parts) + 1


@pytest.mark.parametrize(
    "settings",
    [
        {"sbs_positions": [[5, 5]], "user_positions": [[5, 5]]},
        {"mean_gains": np.full((3, 2), 1e-9)},
        {"num_sbs": 40, "num_users": 300},
        {"action_form": "catalogue"},
        {"action_form": "scores"},
    ],
)
@pytest.mark.parametrize("env_id", ["VRCorrelation-v0", "UAVCaching-v0"])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_unusual_networks_are_drawn(env_id, settings):
    env = gym.make(env_id, render_mode="rgb_array", **settings)
    env.reset(seed=0)
    env.step(env.action_space.sample())
    assert env.render().shape == SHAPE


def test_with_no_screen_a_human_is_warned_once_and_play_goes_on():
    matplotlib.use("agg")
    env = gym.make("VRCorrelation-v0", render_mode="human")
    with pytest.warns(UserWarning, match="no screen") as caught:
        env.reset(seed=0), env.step(env.action_space.sample())
    assert (len(caught), env.render()) == (1, None)
    env.close()


def test_gymnasium_records_a_video(tmp_path):
    env = gym.make("VRCorrelation-v0", render_mode="rgb_array", slots_per_period=4)
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "videos"), lambda episode: True)
    env.reset(seed=0)
    for _ in range(4):
        env.step(env.action_space.sample())
    last = env.unwrapped.render()
    env.close()
    (path,) = (tmp_path / "videos").glob("*.mp4")
    with VideoFileClip(path) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) == 5
    assert np.abs(frames[-1] - last.astype(int)).mean() < 3

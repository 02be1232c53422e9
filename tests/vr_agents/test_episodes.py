import numpy as np
import pytest

import vr_benchmarks
import vr_envs
from vr_agents import make_agent, record_episode
from vr_envs.errors import InputError

A, MOBILE, STREAMING = "VRCorrelation-v0", "VRCorrelationMobile-v0", "VRStreaming-v0"
SHORT = {"num_sbs": 3, "num_users": 9, "num_periods": 2, "slots_per_period": 40}


class Scribbler:
    """Draws from the global generator, and writes on all that it is given."""

    action_forms = ("scores",)

    def __init__(self, task, seed):
        self.shape = (task.num_sbs, *task.action_space.shape)

    def act(self, observations, explore):
        observations[:] = 0
        return np.random.uniform(-1, 1, self.shape)  # noqa: NPY002

    def learn(self, step):
        step.rewards[:] = step.actions[:] = step.next_observations[:] = step.on_time[:] = 0


@pytest.mark.parametrize(
    ("agent", "env", "settings", "hyperparameters"),
    [
        ("planner", MOBILE, {"refresh_s": 0.2}, {"effort": 0.05}),
        ("factored", "UAVCachingDynamic-v0", {}, {}),
        ("esn", STREAMING, {}, {}),
        (f"{__name__}:Scribbler", A, {}, {}),
    ],
)
def test_an_episode_replays_and_scores_as_a_run(agent, env, settings, hyperparameters, tmp_path):
    settings = SHORT | settings
    episode = record_episode(
        agent, env, seed=1, split="test", settings=settings, hyperparameters=hyperparameters,
        inputs=["cross_gains"],
    )  # fmt: skip
    envs = vr_envs.batch_env(env, **settings, action_form=episode.task.config.action_form)
    observations, _ = envs.reset(episode.env_seed)
    for slot, actions in enumerate(episode.actions):
        np.testing.assert_array_equal(episode.inputs["cross_gains"][slot], envs.cross_gains()[0])
        following, rewards, _, _, infos = envs.step(actions[None])
        following = infos.pop("final_observations", following)
        np.testing.assert_array_equal(episode.next_observations[slot], following[0])
        np.testing.assert_array_equal(episode.rewards[slot], rewards[0])
        for name, values in {"user_ids": episode.user_ids, **episode.outcome}.items():
            np.testing.assert_array_equal(values[slot], getattr(envs.last_slot, name)[0])
        assert all(values[slot] == infos[name][0] for name, values in episode.infos.items())
    np.testing.assert_array_equal(episode.observations[0], observations[0])
    assert np.flatnonzero(episode.new_period).tolist() == [39]
    assert np.flatnonzero(episode.truncated).tolist() == [79]
    assert episode.rewards.any()

    results = vr_benchmarks.run(
        env=env, agents=[{"agent": agent, "hyperparameters": hyperparameters}],
        settings=settings, seeds=2, out=tmp_path,
    )  # fmt: skip
    assert episode.score == pytest.approx(results.set_index("seed").score[1], rel=1e-9)


def test_observations_are_kept_as_they_were_before_the_agent_had_them():
    episode = record_episode(Scribbler, settings=SHORT)
    assert episode.observations[0].any()
    np.testing.assert_array_equal(episode.observations[1:], episode.next_observations[:-1])


def test_by_default_it_keeps_off_the_test_deployments():
    seeds = {
        record_episode("random", settings=SHORT, **s).env_seed for s in ({}, {"split": "test"})
    }
    assert len(seeds) == 2


def test_a_built_or_loaded_agent_is_frozen_unless_told_to_learn(tmp_path):
    agent = make_agent("ucb", vr_envs.batch_env(A, **SHORT).task, 0)
    record_episode(agent, settings=SHORT, learning=True)
    agent.save(tmp_path / "ucb")
    built = record_episode(agent, settings=SHORT)
    loaded = record_episode("ucb", settings=SHORT, checkpoint=tmp_path / "ucb")
    assert agent.trained_slots == 80
    assert (built.actions[:40] == built.actions[0]).all()
    np.testing.assert_array_equal(built.actions, loaded.actions)
    with pytest.raises(InputError, match="built for num_users=9, but here it is 10"):
        record_episode(agent, settings=SHORT | {"num_users": 10})
    with pytest.raises(InputError, match="already built"):
        record_episode(agent, settings=SHORT, hyperparameters={"confidence": 1})


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        ("random", {"seed": -1}, "seed=-1"),
        ("random", {"split": "tset"}, "did you mean 'test'"),
        ("random", {"inputs": ["gains"]}, "did you mean 'cross_gains'"),
        ("random", {"settings": {"slots_per_period": 10**9}}, "the limit is 8 GiB"),
        (type("Trains", (Scribbler,), {"train": print}), {}, "give a checkpoint"),
    ],
)
def test_what_cannot_be_recorded_is_refused(agent, options, message):
    with pytest.raises(InputError, match=message):
        record_episode(agent, **options)

import zipfile
from functools import partial

import numpy as np
import pytest
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import mattock
from mattock.errors import FormatError, InputError, StateError
from mattock.learn.sb3 import SB3VecEnv, remember_env
from mattock.tasks import Achievements, DistanceTo, Ticks

SMALL = {"size": (40, 36), "max_ticks": 12}


class Stroll(mattock.Scenario):
    """Some episodes are terminated, at different steps, and the rest are truncated."""

    terrain = "flat"
    max_ticks = 6
    memory = {"home": (0.0, 0.0, 0.0), "patience": 0}
    reward = DistanceTo("home")
    score = Ticks()
    achievements = Achievements({"far": DistanceTo("home") > 2})

    def build(self, world, rng):
        world.memory["home"] = rng.uniform(-3, 3), 4, rng.uniform(-3, 3)
        world.memory["patience"] = rng.integers(3, 10)

    def terminated(self, step):
        return step.elapsed >= step.memory["patience"]


@pytest.mark.parametrize("observe", [("image",), ("image", "state")])
def test_the_batch_behaves_as_stable_baselines3s_own_loop_over_single_envs(observe):
    options = {"observe": observe, "size": (16, 16)}
    ours = SB3VecEnv(Stroll, 3, **options)
    theirs = DummyVecEnv([lambda: Monitor(mattock.make(Stroll, **options))] * 3)
    rng, endings = np.random.default_rng(0), set()
    for seed in 7, None:  # The second reset comes in the middle of episodes, and continues the streams.
        for envs in (ours, theirs) if seed else ():
            envs.seed(seed)
        np.testing.assert_equal(ours.reset(), theirs.reset())
        for actions in rng.integers(7, size=(20, 3)):
            got, expected = ours.step(actions), theirs.step(actions)
            for info, its in zip(got[3], expected[3], strict=True):
                if "episode" in its:
                    episode, its_episode = info.pop("episode"), its.pop("episode")
                    assert episode == pytest.approx(its_episode | {"t": episode["t"]})
                    endings.add(its["TimeLimit.truncated"])
            np.testing.assert_equal(got, expected)
            np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)
    assert endings == {True, False}


def test_reset_options_apply_once():
    envs = SB3VecEnv("treechop", 2, observe="blocks")
    envs.set_options({"world_seed": 5})
    assert np.array_equal(*envs.reset()["blocks"])
    assert not np.array_equal(*envs.reset()["blocks"])


def test_players_who_finish_together_are_seats():
    envs = SB3VecEnv("commons", 2, players=3, observe="state", max_ticks=4)
    envs.seed(0)
    envs.reset()
    _, _, ended, infos = envs.step(np.zeros(6, int))
    assert ended.tolist() == [info["TimeLimit.truncated"] for info in infos] == [True] * 6


def test_a_player_who_finishes_alone_is_refused():
    class Elimination(mattock.Scenario):
        terrain = "flat"
        players = 2

        def terminated(self, step):
            return step.player == 0

    envs = SB3VecEnv(Elimination, observe="state")
    envs.reset()
    with pytest.raises(StateError, match="finished before the rest"):
        envs.step(np.zeros(2, int))


def ppo(observe=("image",), **options):
    envs = SB3VecEnv("TreechopShaped-v0", 2, observe=observe, **SMALL, **options)
    network = "CnnPolicy" if observe == ("image",) else "MultiInputPolicy"
    return PPO(network, envs, n_steps=4, batch_size=8, n_epochs=1, seed=0)


@pytest.mark.parametrize("observe", [("image",), ("image", "state", "blocks")])
def test_a_saved_model_plays_with_the_options_that_it_trained_with(observe, tmp_path):
    model = ppo(observe, frame_skip=2)
    remember_env(model)
    model.learn(16).save(tmp_path / "model.zip")
    assert [episode["l"] for episode in model.ep_info_buffer] == [6, 6]

    play = partial(mattock.evaluate, tmp_path / "model.zip", episodes=4)
    together = play()
    assert (together.env, together.episodes[0].steps) == ("mattock/TreechopShaped-v0", 6)
    assert len({episode.reward for episode in together.episodes}) > 1
    assert play(worlds=1).episodes == together.episodes
    mattock.record_video([tmp_path / "model.zip"], tmp_path / "model.gif", seconds=0.1, size=(32, 32))
    assert (tmp_path / "model.gif").is_file()


def test_a_saved_model_samples_its_own_probabilities(tmp_path):
    model, chances = ppo(), torch.tensor([0.5, 0.3, 0.1, 0.05, 0.03, 0.02, 1e-9])
    with torch.no_grad():
        model.policy.action_net.weight.zero_()
        model.policy.action_net.bias.copy_(chances.log())
    model.save(tmp_path / "model.zip")
    policy, images = mattock.load_policy(tmp_path / "model.zip"), np.zeros((2000, 36, 40, 3), np.uint8)
    actions, _ = policy.act(images, policy.initial_state(2000), np.ones(2000, bool))
    assert np.bincount(actions, minlength=7) / 2000 == pytest.approx(chances.numpy(), abs=0.03)


def test_a_saved_dqn_scores_what_stable_baselines3_says_that_it_does(tmp_path):
    envs = SB3VecEnv(Stroll, observe="state", split="eval")
    model = DQN("MultiInputPolicy", envs, buffer_size=32, learning_starts=8, seed=0).learn(16)
    model.save(tmp_path / "model.zip")
    result = mattock.evaluate(tmp_path / "model.zip", Stroll, episodes=3, env_options={"observe": "state"})
    for episode in result.episodes:
        envs.seed(episode.seed)
        assert evaluate_policy(model, envs, 1)[0] == pytest.approx(episode.reward)


def test_mistakes_are_named(tmp_path):
    for options, message in ({"actions": "keyboard"}, "actions='discrete'"), ({"copy": False}, "copy=True"):
        with pytest.raises(InputError, match=message):
            SB3VecEnv("treechop", **options)
    model, path = ppo(), tmp_path / "model.zip"
    model.save(path)
    with pytest.raises(InputError, match="--env"):
        mattock.evaluate(path)
    with pytest.raises(InputError, match=r"observations \(36, 40, 3\), not on \(64, 64, 3\)"):
        mattock.evaluate(path, "treechop", episodes=1)
    with pytest.raises(InputError, match=r"actions Discrete\(7\), not on Discrete\(9\)"):
        mattock.evaluate(path, "hunt", episodes=1, env_options=SMALL)
    normalized = PPO("MultiInputPolicy", VecNormalize(SB3VecEnv(Stroll, observe="state")))
    with pytest.raises(InputError, match="norm_obs=False"):
        remember_env(normalized)

    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(FormatError, match="damaged"):
        mattock.load_policy(path)
    zipfile.ZipFile(path, "w").close()
    with pytest.raises(FormatError, match="not a model"):
        mattock.load_policy(path)

import copy

import gymnasium
import minari
import numpy as np
import psutil
import pytest
from gymnasium import spaces
from recording.episodes import observation, record

import mattock
from mattock import InputError
from mattock.recording import (
    RecordEpisodes,
    Recording,
    RecordParallelEpisodes,
    export_minari,
    find_recordings,
)


class Dig(mattock.Scenario):
    terrain = "flat"
    actions = {"wait": {}, "dig": {"attack": 1}}
    max_ticks = 60
    pitch_range = (-90, 90)

    def build(self, world, rng):
        world.players[0].teleport(world.players[0].position, pitch=90)


class Chatty(gymnasium.Env):
    """Like MineRL's: it takes a key that its space lacks, and rewrites the action and the observation."""

    observation_space = spaces.Box(0, 99, (1,), np.int64)
    action_space = spaces.Dict(say=spaces.Text(5, min_length=0), jump=spaces.Discrete(2))

    def reset(self, *, seed=None, options=None):
        self.count = np.zeros(1, np.int64)
        return self.count, {}

    def step(self, action):
        action.clear()
        self.count += 1
        return self.count, 0, False, False, {}


def play(env, seed, choose):
    seen, actions, rewards, over = [copy.deepcopy(env.reset(seed=seed)[0])], [], [], False
    while not over:
        actions.append(choose(len(actions)))
        following, reward, terminated, truncated, _ = env.step(actions[-1])
        seen.append(copy.deepcopy(following))
        rewards.append(reward)
        over = terminated or truncated
    return seen, actions, rewards


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))


def test_our_env_is_recorded_with_its_events_and_description(tmp_path):
    env = mattock.make(Dig, observe=["image", "state"], frame_skip=2, frame_stack=2, copy=False)
    with RecordEpisodes(env, tmp_path, lossless=True, controller="script") as env:
        seen, actions, _ = play(env, 3, lambda k: int(k >= 4))
        world_seed = env.unwrapped.world.seed
        env.reset()
    (recording,) = map(Recording, find_recordings(tmp_path))
    np.testing.assert_equal([recording.observation(k) for k in range(31)], seen)
    assert recording.actions.tolist() == actions and set(recording.controllers) == {"script"}
    assert recording.truncated.nonzero()[0].tolist() == [29] and recording.complete
    assert (recording.seed, recording.fps, recording.action_names) == (3, 10, ("wait", "dig"))
    assert (recording.options["frame_stack"], recording.metadata["world_seed"]) == (2, world_seed)
    step, event = next((k, each[0]) for k, each in enumerate(recording.events) if each)
    assert (event.kind, event.actor, event.object) == ("break", 0, "grass_block")
    assert step == 4 + 17 // 2  # by hand, a grass block takes 18 ticks
    np.testing.assert_array_equal(recording.picture(5), seen[5]["image"][..., 3:])


def test_an_env_without_pixels_can_be_filmed_and_handed_over(tmp_path):
    env = mattock.make(Dig, observe="state", actions="keyboard", render_mode="rgb_array")
    with RecordEpisodes(env, tmp_path, lossless=True, render=True) as env:
        env.reset(seed=0)
        env.step({"camera": [-50, 0]})
        env.controller = "human"
        env.step({"jump": 1})
        last = env.render()
    recording = Recording(tmp_path / "episode_000000")
    assert recording.controllers.tolist() == ["agent", "human"] and recording.actions["jump"].tolist() == [
        0,
        1,
    ]
    np.testing.assert_array_equal(recording.frame(-1), last)
    with pytest.raises(InputError, match="render_mode"):
        RecordEpisodes(Chatty(), tmp_path, render=True)


def test_several_players(tmp_path):
    env = RecordParallelEpisodes(mattock.parallel_env("duel", max_ticks=20), tmp_path, lossless=True)
    env.controllers["player_1"] = "human"
    seen = [env.reset(seed=0)[0]]
    while env.agents:
        seen.append(env.step({"player_0": 1, "player_1": 2})[0])
    for index, (player, controller) in enumerate({"player_0": "agent", "player_1": "human"}.items()):
        recording = Recording(tmp_path / "episode_000000", player)
        np.testing.assert_equal(
            [recording.observation(k) for k in range(21)], [each[player] for each in seen]
        )
        assert recording.actions.tolist() == [index + 1] * 20 and set(recording.controllers) == {controller}
        assert (recording.env, recording.complete) == ("mattock/Duel-v0", True)


def test_an_env_that_rewrites_its_arrays_and_takes_extra_keys(tmp_path):
    with RecordEpisodes(Chatty(), tmp_path) as env:
        env.reset()
        env.step({"jump": 1, "chat": "/time set 0"})
        env.step({"say": "hi"})
    recording = Recording(tmp_path / "episode_000000")
    assert recording.observations().tolist() == [[0], [1], [2]]
    assert (recording.actions["jump"].tolist(), recording.actions["say"].tolist()) == ([1, 0], ["", "hi"])
    assert recording.infos == [{}, {"action": {"chat": "/time set 0"}}, {}]


def test_envs_share_a_folder_and_leak_no_files(tmp_path):
    record(tmp_path / "episode_000004", 1)
    before = psutil.Process().num_fds()
    envs = [RecordEpisodes(gymnasium.make("CartPole-v1"), tmp_path) for _ in range(2)]
    for seed in range(30):
        play(envs[seed % 2], seed, lambda k: 0)
    assert psutil.Process().num_fds() <= before
    recordings = [Recording(tmp_path / f"episode_{number:06}") for number in range(5, 35)]
    assert [(each.env, each.seed, each.fps) for each in recordings] == [
        ("CartPole-v1", k, 50) for k in range(30)
    ]


def test_a_bad_folder_is_refused_before_any_play(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write"):
        RecordEpisodes(Chatty(), tmp_path / "file/recordings")


def test_minari_gives_back_what_the_env_gave(tmp_path, datasets):
    env = RecordEpisodes(mattock.make("treechop", max_ticks=130), tmp_path / "all", lossless=True)
    played = [play(env, seed, lambda k: k % 5) for seed in (1, 2)]
    export_minari(tmp_path / "all", "mattock/chop-v0", author="Ada")
    dataset = minari.load_dataset("mattock/chop-v0")
    assert (dataset.total_episodes, dataset.total_steps) == (2, 260)
    assert (dataset.observation_space, dataset.action_space) == (env.observation_space, env.action_space)
    for episode, expected in zip(dataset, played, strict=True):
        np.testing.assert_equal((episode.observations, episode.actions, episode.rewards), expected)
    about = list(dataset.storage.get_episode_metadata([0, 1]))
    assert [(each["seed"], each["total_steps"]) for each in about] == [(1, 130), (2, 130)]
    with pytest.raises(InputError, match="exists already"):
        export_minari(tmp_path / "all", "mattock/chop-v0")
    assert minari.load_dataset("mattock/chop-v0").total_steps == 260


def test_minari_takes_dicts_text_and_episodes_that_were_cut_off(tmp_path, datasets):
    (episode,) = export_minari(record(tmp_path / "a", 256), "a-v0")
    np.testing.assert_array_equal(
        episode.observations["image"], [observation(k)["image"] for k in range(257)]
    )
    assert episode.actions["camera"][:, 0].tolist() == (episode.rewards * 4).tolist() == list(range(256))
    assert episode.truncations.nonzero()[0].tolist() == [255]
    with RecordEpisodes(Chatty(), tmp_path / "b") as env:
        env.reset()
        for k in range(130):
            env.step({"say": str(k)})
    assert export_minari(tmp_path / "b", "b-v0")[0].actions["say"] == [str(k) for k in range(130)]


def test_a_failed_export_leaves_no_dataset(tmp_path, datasets, monkeypatch):
    record(tmp_path / "all/a", 2)
    play(RecordEpisodes(gymnasium.make("CartPole-v1"), tmp_path / "all"), 0, lambda k: 0)
    with pytest.raises(InputError, match="does not match"):
        export_minari(tmp_path / "all", "mixed-v0")
    with pytest.raises(InputError, match="looks like"):
        export_minari(tmp_path / "all", "no version")
    assert minari.list_local_datasets() == {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "minari")
    with pytest.raises(InputError, match="absolute"):
        export_minari("all/a", "a-v0")

from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageSequence

import mattock
from mattock.errors import InputError
from mattock.experiments.panels import compose
from mattock.experiments.video import record_video


class Walker:
    """Walks for a while, writing every action into one array."""

    actions = np.zeros(1, int)

    def initial_state(self, batch_size):
        return 0

    def act(self, observations, state, reset):
        self.actions[:] = state < 3
        return self.actions, state + 1


def test_the_film_replays_the_rehearsal_even_if_the_scenario_cannot_repeat_itself(tmp_path):
    path = []

    class Wayward(mattock.Scenario):
        terrain = "flat"
        max_ticks = 10
        actions = {"wait": {}, "walk": {"forward": 1}}

        def build(self, world, rng):
            world.players[0].teleport((np.random.default_rng().uniform(-99, 99), 4, 0), yaw=0)

        def reward(self, step):
            path.append(step.position[0].tolist())
            return np.zeros(1)

    record_video([Walker()], tmp_path / "a.gif", Wayward, env_options={"frame_skip": 2}, size=(96, 64))
    assert path[:5] == path[5:]
    assert path[4][2] > 1
    with Image.open(tmp_path / "a.gif") as image:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(image)) == 500


def test_a_bare_name_is_not_taken_for_a_list_of_letters(tmp_path):
    for name, policies in ("bare.gif", "random"), ("listed.gif", ["random"]):
        record_video(policies, tmp_path / name, "treechop", seconds=0.2, size=(96, 64))
    assert (tmp_path / "bare.gif").read_bytes() == (tmp_path / "listed.gif").read_bytes()
    with pytest.raises(InputError, match="at least one policy"):
        record_video([], tmp_path / "a.gif", "treechop")


def test_what_train_returns_stands_for_its_folder(tmp_path, monkeypatch):
    brief = {"env_options": {"max_ticks": 8, "observe": "state"}, "budget": mattock.Budget(steps=1)}
    run = mattock.train("treechop", tmp_path / "run", **brief)
    assert mattock.evaluate(run, episodes=2) == mattock.evaluate(run.folder, episodes=2)
    assert mattock.load_policy(run).env == "mattock/Treechop-v0"
    assert len(mattock.record_episodes(run, tmp_path / "played", view_size=None)) == 1
    assert mattock.train("treechop", tmp_path / "next", init=run, **brief).config.training.init == str(
        run.folder
    )

    monkeypatch.setattr("mattock.experiments.video.compose", spy := Mock(wraps=compose))
    record_video(run, tmp_path / "a.gif", size=(96, 64))
    assert spy.call_args.args[0] == ("Before training", "After 2,048 steps")  # in the budget's own unit


def test_the_last_frame_of_several_players_shows_the_final_scores(tmp_path):
    def last_frame(prize):
        class Race(mattock.Scenario):
            terrain, players, max_ticks, actions = "flat", 2, 2, {"wait": {}}

            def score(self, step):
                return prize * (step.elapsed == 2)

        record_video(["random"], tmp_path / "a.gif", Race, size=(160, 100))
        with Image.open(tmp_path / "a.gif") as image:
            return [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)][-1]

    assert (last_frame(1) != last_frame(0)).any()

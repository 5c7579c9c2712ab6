import numpy as np
import pytest
from PIL import Image, ImageSequence

import mattock
from mattock.errors import InputError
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
    with pytest.raises(InputError, match=r"\['random'\]"):
        record_video("random", tmp_path / "a.gif", "treechop")

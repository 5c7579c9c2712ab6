import tracemalloc

import numpy as np
import pytest
from gymnasium import spaces

from mattock.errors import InputError
from mattock.learn.recorded import RecordedSteps
from mattock.recording import Recorder

PLACE = spaces.Box(0, 9999, (3,))  # the episode, the player and the step
ACTIONS = spaces.Discrete(5, start=1)


def record(folder, episodes, steps=6, players=1, space=PLACE, dress=lambda place: place, ends="terminated"):
    """Step k takes the action 1 + k % 5 and pays k + 1. A person takes steps 2 and 3."""
    for episode in range(episodes):
        with Recorder(folder / f"episode_{episode}", space, ACTIONS) as recorder:
            for player in range(players):
                recorder.start(dress(np.array([episode, player, 0.0])), player=f"p{player}")
            for step in range(steps):
                flags = [step == steps - 1 and ends == each for each in ("terminated", "truncated")]
                for player in range(players):
                    seen, who = dress(np.array([episode, player, step + 1.0])), step in (2, 3)
                    notes = {"player": f"p{player}", "controller": "human" if who else "agent"}
                    recorder.step(1 + step % 5, seen, step + 1, *flags, **notes)
    return folder


def places_in(feed, draws=1, batch=500):
    return {tuple(row) for _ in range(draws) for row in feed.sample(batch, 1).observations[0][0].tolist()}


def test_rows_line_up_across_the_cuts_of_a_long_episode(tmp_path):
    data = RecordedSteps(record(tmp_path, 1, steps=600), PLACE, ACTIONS, discount=0.5)
    assert data.validation is None
    shown = data.training.sample(2000, 4)
    step = shown.observations[0][..., 2]
    assert set(step[shown.starts]) == {0, 512} and set(step[~shown.acted]) == {512, 600}
    assert (np.diff(step, axis=0) == 1)[~shown.starts[1:]].all()
    np.testing.assert_array_equal(shown.actions[..., 0], np.where(shown.acted, step % 5, 0))
    np.testing.assert_array_equal(shown.rewards, step)
    np.testing.assert_array_equal(shown.terminated, step == 600)
    np.testing.assert_allclose(shown.returns[step < 570], 2 * step[step < 570] + 4, rtol=1e-5)


@pytest.mark.parametrize(("ends", "expected"), [("terminated", 2), ("truncated", 2 + 0.5 * 2 * 1.5)])
def test_a_time_limit_does_not_end_the_returns(tmp_path, ends, expected):
    data = RecordedSteps(record(tmp_path, 1, steps=2, ends=ends), PLACE, ACTIONS, discount=0.5)
    shown = data.training.sample(50, 8)  # longer than all that there is
    assert set(shown.returns[shown.observations[0][..., 2] == 1]) == {expected}


def test_the_split_is_by_episode_and_follows_the_seed(tmp_path):
    record(tmp_path, 8, steps=2, players=2)
    held = []
    for seed in 0, 0, 1:
        data = RecordedSteps(tmp_path, PLACE, ACTIONS, held_out=0.25, seed=seed)
        training, validation = (
            {row[:2] for row in places_in(each)} for each in (data.training, data.validation)
        )
        assert (len(training), len(validation)) == (12, 4)
        assert not {episode for episode, _ in training} & {episode for episode, _ in validation}
        held.append(validation)
    assert held[0] == held[1] != held[2]


def test_only_a_controllers_steps_are_kept(tmp_path):
    shown = RecordedSteps(record(tmp_path, 1), PLACE, ACTIONS, controller="human").training.sample(99, 1)
    assert set(shown.observations[0][shown.acted][:, 2]) == {2, 3}
    with pytest.raises(InputError, match=r"controller 'humen'.*human"):
        RecordedSteps(tmp_path, PLACE, ACTIONS, controller="humen")


def test_everything_passes_through_a_small_buffer(tmp_path):
    data = RecordedSteps(record(tmp_path, 10), PLACE, ACTIONS, held_out=0, megabytes=0.0005)
    assert len(places_in(data.training)) < 20
    assert len(places_in(data.training, draws=200, batch=32)) == 10 * 7
    with pytest.raises(InputError, match="too few for a run of 50"):
        data.training.sample(1, 50)


def test_memory_grows_neither_with_the_episodes_nor_with_their_length(tmp_path):
    wide = spaces.Box(0, 9999, (3000,))  # 12 kB, as a frame is

    def peak(name, episodes, steps):
        record(tmp_path / name, episodes, steps, space=wide, dress=lambda place: np.tile(place, 1000))
        tracemalloc.start()
        try:
            feed = RecordedSteps(tmp_path / name, wide, ACTIONS, held_out=0, megabytes=1).training
            for _ in range(episodes * steps // 4):  # enough to read them all
                feed.sample(32, 1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    usual = peak("usual", 1, 128)
    assert peak("many", 10, 128) < 1.2 * usual and peak("long", 1, 1280) < 1.2 * usual


def test_the_env_takes_its_part_of_a_larger_observation(tmp_path):
    whole = spaces.Dict({"secret": spaces.Discrete(2), "place": PLACE})
    record(tmp_path, 1, space=whole, dress=lambda place: {"secret": 1, "place": place})
    data = RecordedSteps(tmp_path, spaces.Dict({"place": PLACE}), ACTIONS)
    assert places_in(data.training) == {(0, 0, step) for step in range(7)}
    with pytest.raises(InputError, match=r"has no observation\['image'\].*only place, secret"):
        RecordedSteps(tmp_path, spaces.Box(0, 255, (8, 8, 3), np.uint8), ACTIONS)


def test_bad_recordings(tmp_path):
    with pytest.raises(InputError, match="no readable recording"):
        RecordedSteps(tmp_path, PLACE, ACTIONS)
    record(tmp_path, 2)
    with pytest.raises(InputError, match=r"action is Discrete\(5, start=1\), and the env's is Discrete\(7\)"):
        RecordedSteps(tmp_path, PLACE, spaces.Discrete(7))
    with pytest.raises(InputError, match=r"observation is Box.*\(3,\).*env's is Box.*\(4,\)"):
        RecordedSteps(tmp_path, spaces.Box(0, 9999, (4,)), ACTIONS)
    (tmp_path / "episode_0/player_0/arrays.zlib").write_bytes(b"")
    with pytest.warns(UserWarning, match="skipping the recording .*episode_0"):
        data = RecordedSteps(tmp_path, PLACE, ACTIONS)
    assert {row[0] for row in places_in(data.training)} == {1}

import pickle
from pathlib import Path

import av
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from recording.episodes import ACTIONS, OBSERVATIONS, add_step, check, observation, record

import mattock
from mattock import InputError, StateError
from mattock.recording import Recorder, Recording, VideoWriter

SHAPES = [(64, 64, 3), (33, 35, 3), (41, 33, 1), (40, 33), (33, 32, 12), (32, 32, 4), (4, 40, 41)]
SHAPES += [(3, 33, 40, 3), (7, 9, 3), (1, 1, 3)]


def record_all(path, space, observations, **options):
    with Recorder(path, space, spaces.Discrete(1), **options) as recorder:
        recorder.start(observations[0])
        for each in observations[1:]:
            recorder.step(0, each)
    return Recording(path)


@pytest.mark.parametrize("steps", [0, 1, 15, 16, 17, 50])
def test_everything_lines_up(tmp_path, steps):
    recording = Recording(record(tmp_path / "a", steps))
    assert (len(recording), recording.complete) == (steps, True)
    check(recording)
    check(pickle.loads(pickle.dumps(recording)))


def test_format_1_stays_readable():
    recording = Recording(Path(__file__).parent / "format_1")
    assert (len(recording), recording.env, recording.seed, recording.fps) == (20, "sample", 7, 10)
    assert (recording.observation_space, recording.action_space) == (OBSERVATIONS, ACTIONS)
    assert recording.events[5] == [mattock.Event("break", 0, "oak_log", 1, (0, 0, 0), 5)]
    check(recording)


def test_frames_come_in_any_order_and_as_slices(tmp_path):
    recording, rng = Recording(record(tmp_path / "a", 50)), np.random.default_rng(0)
    expected = np.array([observation(k)["image"] for k in range(51)])
    for k in [*range(51), *rng.integers(-51, 51, 100)]:
        frame = recording.frame(k)
        np.testing.assert_array_equal(frame, expected[k])
        frame[:] = 0  # the caller's own
    for start, stop in rng.integers(-60, 60, (50, 2)):
        np.testing.assert_array_equal(recording.frames(start, stop), expected[start:stop], strict=True)
    with pytest.raises(IndexError, match="0 to 50, not 51"):
        recording.frame(51)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_lossless_gives_back_the_bytes_of_any_image(tmp_path, shape):
    noise = np.random.default_rng(0).integers(0, 256, (20, *shape), np.uint8)
    recording = record_all(tmp_path / "a", spaces.Box(0, 255, shape, np.uint8), noise, lossless=True)
    np.testing.assert_array_equal(recording.frames(), noise, strict=True)
    np.testing.assert_array_equal(recording.observation(18), noise[18], strict=True)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_lossy_frames_are_close_and_in_step(tmp_path, shape):
    frames = np.array([np.full(shape, level, np.uint8) for level in range(0, 256, 15)])
    recording = record_all(tmp_path / "a", spaces.Box(0, 255, shape, np.uint8), frames)
    np.testing.assert_allclose(recording.frames().astype(int), frames, atol=4)


def test_a_stack_of_three_gray_images_is_not_taken_for_colour(tmp_path):
    stack = np.random.default_rng(0).integers(0, 256, (1, 32, 32, 3), np.uint8)
    recording = record_all(
        tmp_path / "a", spaces.Box(0, 255, (32, 32, 3), np.uint8), stack, options={"gray": True}
    )
    assert np.abs(recording.picture(0) - stack[0, ..., 2:].astype(int)).mean() < 5


def test_every_kind_of_space_comes_back_exactly(tmp_path):
    space = spaces.Dict(
        map=spaces.Box(0, 255, (40, 40), np.uint8),  # not pixels, so never blurred
        bounds=spaces.Box(np.array([-np.inf, 0.1]), np.array([1, np.inf]), dtype=np.float64),
        large=spaces.Box(0, 2**62, (), np.int64),
        flags=spaces.Box(0, 1, (3,), np.bool_),
        pair=spaces.Tuple([spaces.Discrete(3, start=-1), spaces.MultiBinary([2, 3])]),
        inner=spaces.Dict(say=spaces.Text(9, charset="aé✓ "), many=spaces.MultiDiscrete([[2, 9], [4, 5]])),
        seed=0,
    )
    samples = [space.sample() for _ in range(40)]
    with Recorder(tmp_path / "a", space, space) as recorder:
        recorder.start(samples[0])
        for each in samples[1:]:
            recorder.step(each, each, np.inf)
    recording = Recording(tmp_path / "a")
    assert recording.observation_space == recording.action_space == space
    assert all(data_equivalence(recording.observation(k)["inner"], samples[k]["inner"]) for k in range(40))
    np.testing.assert_equal([recording.observation(k) for k in range(40)], samples)
    np.testing.assert_equal(recording.actions["pair"][1], [each["pair"][1] for each in samples[1:]])
    assert recording.actions["inner"]["say"].tolist() == [each["inner"]["say"] for each in samples[1:]]
    assert np.isposinf(recording.rewards).all() and not recording.has_frames
    with pytest.raises(InputError, match="without pixels"):
        recording.frame(0)


def test_a_view_is_kept_beside_the_observation(tmp_path):
    views = np.random.default_rng(0).integers(0, 256, (21, 45, 81, 3), np.uint8)
    with Recorder(tmp_path / "a", OBSERVATIONS, ACTIONS, lossless=True) as recorder:
        recorder.start(observation(0), view=views[0], info={"score": 0})
        for k in range(20):
            add_step(recorder, k, view=views[k + 1])
        with pytest.raises(InputError, match="view"):
            add_step(recorder, 20)
    check(recording := Recording(tmp_path / "a"))
    np.testing.assert_array_equal(recording.frames(), views)


def test_players_join_late_and_leave_early(tmp_path):
    with Recorder(tmp_path / "a", OBSERVATIONS, ACTIONS, lossless=True) as recorder:
        recorder.start(observation(0), player="../Ada", info={"score": 0})
        for k in range(30):
            if k == 7:
                recorder.start(5, player="Bo", spaces=(spaces.Discrete(9), spaces.Discrete(2)))
            add_step(recorder, k, player="../Ada")
            if 7 <= k < 10:
                recorder.step(1, 6, terminated=k == 9, player="Bo")
    check(Recording(tmp_path / "a"))
    late = Recording(tmp_path / "a", "Bo")
    assert (late.players, late.first_step, late.terminated.tolist()) == (("../Ada", "Bo"), 7, [0, 0, 1])
    assert late.observations().tolist() == [5, 6, 6, 6]
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
    with pytest.raises(InputError, match="did you mean 'Bo'"):
        Recording(tmp_path / "a", "Bob")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"action": {"jmup": 1}}, "did you mean 'jump'"),
        ({"action": {"jump": 0.5}}, "cannot hold 0.5"),
        ({"action": {"camera": [1, 2, 3]}}, r"shape \(2,\)"),
        ({"action": 3}, "must be a dict"),
        ({"observation": {"image": observation(0)["image"]}}, "lacks 'state'"),
        ({"observation": observation(0) | {"image": np.full((33, 40, 3), 300)}}, "cannot hold 300"),
        ({"reward": None}, "reward must be numbers"),
        ({"terminated": "no"}, "terminated"),
        ({"events": ["break"]}, "events"),
        ({"controller": None}, "controller"),
        ({"info": [1]}, "info"),
        ({"player": "player_1"}, "player_0"),
    ],
)
def test_a_refused_step_changes_nothing(tmp_path, change, message):
    with Recorder(tmp_path / "a", OBSERVATIONS, ACTIONS, lossless=True) as recorder:
        recorder.start(observation(0), info={"score": 0})
        add_step(recorder, 0)
        with pytest.raises(InputError, match=message):
            recorder.step(**{"action": {}, "observation": observation(9)} | change)
        add_step(recorder, 1)
    check(recording := Recording(tmp_path / "a"))
    assert len(recording) == 2


def test_calls_out_of_order_and_spaces_of_no_fixed_shape_are_refused(tmp_path):
    with (
        Recorder(tmp_path / "a", OBSERVATIONS, ACTIONS) as recorder,
        pytest.raises(StateError, match="start"),
    ):
        add_step(recorder, 0)
    with pytest.raises(StateError, match="closed"):
        recorder.start(observation(0))
    with pytest.raises(InputError, match="Sequence"):
        Recorder(tmp_path / "a", spaces.Sequence(ACTIONS), ACTIONS)
    with pytest.raises(InputError, match="seed"):
        Recorder(tmp_path / "a", OBSERVATIONS, ACTIONS, seed="one")
    assert list(tmp_path.iterdir()) == []


def test_other_programs_can_play_the_videos(tmp_path):
    recording = Recording(record(tmp_path / "a", 20, fps=10))
    recording.save_video(tmp_path / "a.mp4")
    with av.open(tmp_path / "a/player_0/image.h264") as raw, av.open(tmp_path / "a.mp4") as saved:
        frames = [frame.to_ndarray(format="rgb24")[:33] for frame in raw.decode(video=0)]
        assert (saved.streams.video[0].frames, saved.streams.video[0].average_rate) == (21, 10)
    np.testing.assert_array_equal(frames, [observation(k)["image"] for k in range(21)])


def test_the_video_writer_makes_an_ordinary_mp4(tmp_path):
    with VideoWriter(tmp_path / "new/a.mp4", fps=25) as video:
        for k in range(60):
            video.write(np.full((33, 65, 3), (k * 4, 100, 30), np.uint8))
        with pytest.raises(InputError, match="first one's shape"):
            video.write(np.zeros((32, 32, 3), np.uint8))
    with av.open(video.path) as container:
        stream = container.streams.video[0]
        assert (stream.name, stream.frames, stream.average_rate, stream.width) == ("h264", 60, 25, 66)
        colours = [frame.to_ndarray(format="rgb24")[9, 9] for frame in container.decode(stream)]
    np.testing.assert_allclose(colours, [(k * 4, 100, 30) for k in range(60)], atol=6)
    with pytest.raises(InputError, match="never overwritten"):
        VideoWriter(video.path)

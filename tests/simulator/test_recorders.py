import json
import resource
import shutil
import signal
from contextlib import contextmanager

import av
import numpy as np
import psutil
import pytest

from mattock import InputError
from mattock.recording import Recording, find_recordings
from mattock.simulator.callbacks import (
    CommandsCallback,
    JudgeResetCallback,
    MaskActionsCallback,
    MinecraftCallback,
    RecordCallback,
    RecordingCallback,
    TaskCallback,
)

EVERYTHING = {"record_actions": True, "record_infos": True, "record_origin_observation": True}


def frames_of(path):
    with av.open(path) as video:
        return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])


def turn_about(sim, steps):
    """The observation and the info of the reset and of each step."""
    return [sim.reset(), *(sim.step({"camera": np.array([0.0, 20 + k])})[::4] for k in range(steps))]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def files_limited_to(size):
    """As a full disk does, this makes a write stop part of the way and the next one fail."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_minestudios_files_line_up_and_are_whole_before_the_close(make_sim, tmp_path):
    sim = make_sim(RecordCallback(tmp_path / "new", fps=30, **EVERYTHING))
    infos, stem = [info for _, info in turn_about(sim, 11)], tmp_path / "new" / "episode_1"
    frames = np.array([info["pov"] for info in infos])
    assert np.array_equal(np.load(f"{stem}.npy"), frames)
    actions = json.loads(stem.with_name("episode_1_action.json").read_text())
    assert actions == [{}, *({"camera": [0, 20 + k]} for k in range(11))]
    stored = json.loads(stem.with_name("episode_1_info.json").read_text())
    assert [each["player_pos"] for each in stored] == [info["player_pos"] for info in infos]
    assert ("pov" in stored[0], stored[0]["inventory"]["35"]["type"]) == (False, "none")
    assert stored[3]["custom"]["play_one_minute"] == 23
    sim.close()
    errors = np.abs(frames_of(f"{stem}.mp4")[:, None].astype(int) - frames).mean((2, 3, 4))
    assert errors.argmin(1).tolist() == list(range(12))
    with av.open(f"{stem}.mp4") as video:
        assert (video.streams.video[0].average_rate, video.streams.video[0].codec.name) == (30, "h264")


def test_r_turns_recording_on_and_off(make_sim, tmp_path):
    sim = make_sim(RecordCallback(tmp_path, frame_type="obs", recording=False, show_actions=True))
    turn_about(sim, 2)
    for is_on in True, True, False, True, False:
        sim.info["R"] = is_on
        assert ("On" in sim.step(sim.noop_action())[-1]["message"]["RecordCallback"]) == is_on
    videos = {path.name: frames_of(path).shape for path in tmp_path.iterdir()}
    assert videos == {"episode_0.mp4": (2, 32, 32, 3), "episode_1.mp4": (1, 32, 32, 3)}


def test_simulators_that_share_a_folder_overwrite_nothing_and_leave_no_file_open(make_sim, tmp_path):
    (tmp_path / "episode_2_action.json").write_text("mine")
    sims = [
        make_sim(RecordCallback(tmp_path, **EVERYTHING), RecordingCallback(tmp_path / "own")) for _ in "ab"
    ]
    for steps, sim in enumerate(sims * 2, 1):
        turn_about(sim, steps)
    for sim in sims:
        sim.close()
    assert [len(frames_of(tmp_path / f"episode_{n}.mp4")) for n in (1, 3, 4, 5)] == [2, 3, 4, 5]
    assert [len(Recording(tmp_path / "own" / f"episode_{n:06}")) for n in range(4)] == [1, 2, 3, 4]
    assert (tmp_path / "episode_2_action.json").read_text() == "mine"
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]


@pytest.mark.parametrize("kind", [RecordCallback, RecordingCallback])
def test_a_folder_that_cannot_be_written_is_named(make_sim, tmp_path, kind):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot write .*file"):
        kind(tmp_path / "file" / "below")
    sim = make_sim(kind(folder := tmp_path / "later"))
    shutil.rmtree(folder)
    folder.touch()
    with pytest.raises(InputError, match=r"cannot write .*later"):
        turn_about(sim, 1)


def test_a_full_disk_spares_earlier_episodes_and_earlier_frames(make_sim, tmp_path):
    sim = make_sim(RecordCallback(tmp_path, **EVERYTHING))
    turn_about(sim, 3)
    sim.close()
    earlier = contents(tmp_path)
    with files_limited_to(40_000), pytest.raises(InputError, match=r"cannot write .*episode_2\.npy"):
        turn_about(sim, 20)
    sim.close()
    assert earlier.items() <= contents(tmp_path).items()
    assert len(np.load(tmp_path / "episode_2.npy")) == 40_000 // (64 * 36 * 3)
    assert len(json.loads((tmp_path / "episode_2_info.json").read_text())) >= 5


def test_our_own_format(make_sim, tmp_path):
    recorder = RecordingCallback(tmp_path, lossless=True, pov=True)
    scene = CommandsCallback(["/time set midnight"]), MaskActionsCallback(sneak=1)
    sim = make_sim(JudgeResetCallback(4), recorder, *scene, action_type="agent")
    actions = [(1, 61), (288, 60), (1, 0), {"buttons": 0, "camera": 60, "chat": "/kill"}]
    seen = [sim.reset(), *(sim.step(action)[::4] for action in actions)]
    recording = Recording(tmp_path / "episode_000000")
    assert (recording.complete, recording.terminated.tolist()) == (True, [False, False, False, True])
    assert all(np.array_equal(recording.observation(k)["image"], seen[k][0]["image"]) for k in range(5))
    assert np.array_equal(recording.frame(2), seen[2][1]["pov"])
    assert (recording.actions["forward"].tolist(), recording.actions["sneak"].all()) == ([0, 1, 0, 0], True)
    assert recording.actions["camera"][2].tolist() == [-10, -10]
    assert "die" in [event.kind for event in recording.events[3]]
    assert recording.infos[3]["player_pos"] == seen[3][1]["player_pos"]


class Meddler(MinecraftCallback):
    """Adds a command and a tick of its own to each step, and says who plays."""

    def after_step(self, sim, obs, reward, terminated, truncated, info):
        sim.env.execute_cmd("/setblock ~3 ~-1 ~ air destroy")
        sim.env.step({"sneak": 1})
        return obs, reward, terminated, truncated, info | {"switch": "human"}


def test_ticks_that_other_callbacks_add_hide_neither_the_action_nor_its_events(on_stage, tmp_path):
    sim = on_stage(Meddler(), JudgeResetCallback(2), RecordingCallback(tmp_path))
    sim.env.execute_cmd("/give @p dirt 9")
    sim.env.execute_cmd("/tp @p ~ ~ ~ 0 45")
    for action in {"use": 1}, {}, {"chat": "/kill"}:
        sim.step(action)
    sim.close()
    first, second = map(Recording, find_recordings(tmp_path))
    assert (first.actions["use"].tolist(), first.actions["sneak"].tolist()) == ([1, 0], [0, 0])
    assert [[event.kind for event in step] for step in first.events] == [["place", "break"], []]
    assert [event.kind for event in second.events[0]].count("die") == 1
    assert first.controllers.tolist() == ["human", "human"]


def test_recordings_are_found_in_order_and_each_has_its_task(make_sim, tmp_path):
    tasks = [{"name": name, "text": f"Do {name}."} for name in "abc"]
    sim, told = make_sim(TaskCallback(tasks), RecordingCallback(tmp_path)), []
    for steps in range(1, 13):
        told.append((steps, sim.reset()[0]["task"]["text"], "agent"))
        for _ in range(steps):
            sim.step({})
    sim.close()
    found = map(Recording, find_recordings(tmp_path))
    assert [(len(each), each.metadata["goal"], each.controllers[0]) for each in found] == told

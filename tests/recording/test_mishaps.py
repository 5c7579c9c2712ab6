import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
import pytest
from recording.episodes import ACTIONS, OBSERVATIONS, add_step, check, observation, record

from mattock import FormatError, InputError, StateError
from mattock.recording import Recorder, Recording, VideoWriter

FILES = ["player_0/steps.log", "player_0/image.h264", "player_0/arrays.zlib"]
ENDLESS = """
import itertools, sys
from recording.episodes import *
from mattock.recording import VideoWriter

recorder = Recorder(sys.argv[1], OBSERVATIONS, ACTIONS, lossless=True)
video = VideoWriter(sys.argv[1] + ".mp4")
recorder.start(observation(0), info={"score": 0})
for k in itertools.count():
    add_step(recorder, k)
    video.write(observation(k)["image"])
    print(k + 1, flush=True)
"""


@contextmanager
def room_for(size):
    """Writes past this size of a file fail part of the way through, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def unclosed(path, steps):
    recorder = Recorder(path, OBSERVATIONS, ACTIONS, lossless=True)
    recorder.start(observation(0), info={"score": 0})
    for k in range(steps):
        add_step(recorder, k)
    return recorder


def test_a_kill_loses_only_the_last_steps(tmp_path):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])}
    command = [sys.executable, "-c", ENDLESS, tmp_path / "a"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as child:
        for line in child.stdout:
            if (done := int(line)) == 150:
                child.kill()
    assert child.returncode == -signal.SIGKILL
    check(recording := Recording(tmp_path / "a"))
    assert done - 16 <= len(recording) <= done + 1 and not recording.complete
    with av.open(tmp_path / "a.mp4") as container:
        assert sum(1 for _ in container.decode(video=0)) >= done - 21


def test_what_was_flushed_can_be_read_while_recording_goes_on(tmp_path):
    with unclosed(tmp_path / "a", 5) as recorder:
        recorder.flush()
        assert len(Recording(tmp_path / "a")) == 5
        for k in range(5, 30):
            add_step(recorder, k)
    check(Recording(tmp_path / "a"))


def test_a_slow_player_is_written_every_second(tmp_path, monkeypatch):
    clock = iter(range(0, 1000, 2))
    monkeypatch.setattr("mattock.recording.recorder.time.monotonic", lambda: next(clock))
    assert len(Recording(unclosed(tmp_path / "a", 3).path)) == 3


def test_files_cut_anywhere_leave_a_beginning_that_lines_up(tmp_path):
    unclosed(tmp_path / "whole", 70).flush()
    rng, lengths = np.random.default_rng(0), set()
    for trial in range(60):
        copy = shutil.copytree(tmp_path / "whole", tmp_path / str(trial))
        for name in rng.choice(FILES, rng.integers(1, 4), replace=False):
            os.truncate(copy / name, rng.integers((copy / name).stat().st_size))
        try:
            recording = Recording(copy)
        except FormatError as error:
            assert "ends before the first observation" in str(error)
        else:
            check(recording)
            lengths.add(len(recording))
    assert len(lengths) >= 3 and max(lengths) < 70


def test_any_flipped_bit_is_noticed(tmp_path):
    rng, path = np.random.default_rng(0), record(tmp_path / "a", 40)
    for name in FILES * 40:
        sound = (path / name).read_bytes()
        data = bytearray(sound)
        data[rng.integers(len(data))] ^= 1 << int(rng.integers(8))
        (path / name).write_bytes(data)
        with pytest.raises(FormatError, match=f"{name} is damaged: the checksum"):
            Recording(path).observations()
        (path / name).write_bytes(sound)


def test_a_closed_recording_that_lost_bytes_or_files_is_refused(tmp_path):
    video = record(tmp_path / "a", 40) / FILES[1]
    os.truncate(video, 100)
    with pytest.raises(FormatError, match="100 of its"):
        Recording(tmp_path / "a")
    video.unlink()
    with pytest.raises(FormatError, match=r"image\.h264 is missing"):
        Recording(tmp_path / "a")
    with pytest.raises(InputError, match="not a recording"):
        Recording(tmp_path)
    with pytest.raises(InputError, match="no recording at"):
        Recording(tmp_path / "b")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "format 2.*upgrade"),
        ('"fps": 20.0', '"fps": "fast"', "fps"),
        ('"type": "Box"', '"type": "Cube"', "Cube"),
        ('"n": 2', '"n": -2', "recording.json is damaged"),
        ('"players"', "", "recording.json is damaged"),
    ],
)
def test_a_newer_or_damaged_header_is_refused(tmp_path, old, new, message):
    header = record(tmp_path / "a", 2) / "recording.json"
    header.write_text(header.read_text().replace(old, new))
    with pytest.raises(FormatError, match=message):
        Recording(tmp_path / "a")


def test_a_header_may_be_saved_by_an_editor(tmp_path):
    header = record(tmp_path / "a", 2) / "recording.json"
    header.write_text(json.dumps(json.loads(header.read_text()), indent=1), "utf-8-sig", newline="\r\n")
    check(Recording(tmp_path / "a"))


def test_a_full_disk_is_named_and_spares_what_came_before(tmp_path):
    record(tmp_path / "earlier", 40)
    size = (tmp_path / "earlier" / FILES[1]).stat().st_size
    with unclosed(tmp_path / "a", 0) as recorder:
        with room_for(size), pytest.raises(InputError, match=r"cannot write .*/a/.*too large"):
            for k in range(1000):
                add_step(recorder, k)
        with pytest.raises(StateError, match="earlier write failed"):
            add_step(recorder, k + 1)
    check(Recording(tmp_path / "earlier"))
    check(recording := Recording(tmp_path / "a"))
    assert len(recording) >= max(k - 16, 16) and not recording.complete


def test_a_full_disk_stops_a_video(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (200, 64, 64, 3), np.uint8)
    with (
        room_for(100_000),
        pytest.raises(InputError, match="too large"),
        VideoWriter(tmp_path / "a.mp4") as video,
    ):
        for frame in noise:
            video.write(frame)


def test_nothing_is_overwritten_and_a_bad_place_is_named(tmp_path):
    record(tmp_path / "a", 3)
    with pytest.raises(InputError, match="never overwritten"):
        record(tmp_path / "a", 5)
    with pytest.raises(InputError, match="Not a directory"):
        record(tmp_path / "a/recording.json/b", 5)
    assert len(Recording(tmp_path / "a")) == 3

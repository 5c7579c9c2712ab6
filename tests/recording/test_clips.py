import os
import pickle

import numpy as np
import psutil
import pytest
from gymnasium import spaces
from recording.episodes import ACTIONS, OBSERVATIONS, observation, record
from torch.utils.data import DataLoader

from mattock import InputError
from mattock.recording import Clips, Recorder, find_recordings


@pytest.fixture
def folder(tmp_path):
    for name, steps in ("a", 40), ("deeper/b", 3), ("deeper/c", 10):
        record(tmp_path / name, steps)
    return tmp_path


def test_recordings_are_found_at_any_depth(folder):
    assert find_recordings(folder) == [folder / "a", folder / "deeper/b", folder / "deeper/c"]
    assert find_recordings(folder / "a") == [folder / "a"]


def test_workers_load_every_clip_once(folder):
    clips = Clips(folder, 8)
    clips.sample(np.random.default_rng(0))  # the workers inherit a reader that is in use
    starts = []
    for batch in DataLoader(clips, batch_size=5, shuffle=True, num_workers=2, multiprocessing_context="fork"):
        for row, start in enumerate(batch["step"].tolist()):
            images = [observation(k)["image"] for k in range(start, start + 9)]
            np.testing.assert_array_equal(batch["observations"]["image"][row], images)
            assert batch["actions"]["camera"][row, :, 0].tolist() == list(range(start, start + 8))
            assert (batch["rewards"][row] * 4).tolist() == list(range(start, start + 8))
            starts.append(start)
    assert sorted(starts) == sorted([*range(33), *range(3)])
    np.testing.assert_equal(pickle.loads(pickle.dumps(clips))[-1], clips[35])


def test_only_what_a_person_controlled(folder):
    assert [clip["step"] for clip in Clips(folder, 7, controller="human")] == [12, 13, 32, 33]
    with pytest.raises(InputError, match="did you mean 'human'"):
        Clips(folder, 7, controller="humans")
    with pytest.raises(InputError, match="longest run has 8"):
        Clips(folder, 9, controller="human")


def test_many_recordings_hold_no_files_open(tmp_path):
    before = psutil.Process().num_fds()
    clips = Clips([record(tmp_path / str(index), 1) for index in range(40)], 1)
    assert len(list(clips)) == 40 and psutil.Process().num_fds() <= before


def test_a_damaged_recording_is_skipped_by_name(folder):
    with (folder / "a/player_0/image.h264").open("rb+") as file:
        file.seek(-9, os.SEEK_END)
        file.write(b"damage")
    with pytest.warns(UserWarning, match=f"skipping the recording {folder / 'a'}"):
        assert len(Clips(folder, 10)) == 1


def test_other_spaces_are_refused_with_the_difference(folder):
    with Recorder(
        folder / "z", OBSERVATIONS, spaces.Dict({**ACTIONS, "jump": spaces.Discrete(3)})
    ) as recorder:
        recorder.start(observation(0))
    with pytest.raises(InputError, match=r"action\['jump'\] is Discrete\(3\), not Discrete\(2\)"):
        Clips(folder, 2)


def test_an_empty_or_missing_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no readable recording"):
        Clips(tmp_path, 2)
    with pytest.raises(InputError, match="no folder"):
        Clips(tmp_path / "gone", 2)

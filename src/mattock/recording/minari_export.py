"""Recordings as a Minari dataset."""

import itertools
import shutil
import warnings
from typing import Any

import numpy as np

from mattock.errors import InputError
from mattock.recording import layout
from mattock.recording.clips import Paths, sound_recordings
from mattock.recording.format import writing
from mattock.recording.reader import Recording

_STEPS_AT_ONCE = 128


def export_minari(folders: Paths, dataset_id: str, **details: Any) -> Any:
    """Make a new `MinariDataset` with an episode for each player of each recording in or below `folders`.

    `details` go to `minari.create_dataset_from_buffers`: `env`, `author`, `description` and so on.
    """
    import minari
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path

    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):
        raise InputError(f"a Minari id looks like 'mattock/treechop-v0', not {dataset_id!r}") from None
    if (path := get_dataset_path(dataset_id)).exists():
        raise InputError(f"the Minari dataset {dataset_id} exists already, in {path}; choose another version")
    if not path.is_absolute():  # Minari would fail to find its own files
        raise InputError("MINARI_DATASETS_PATH must be an absolute path")
    recordings = filter(len, sound_recordings(folders))
    if (first := next(recordings, None)) is None:
        raise InputError("the recordings have no steps to export")
    spaces = {"observation_space": first.observation_space, "action_space": first.action_space}
    try:
        with writing(path):
            with warnings.catch_warnings():
                warnings.filterwarnings(
                    "ignore", r"`?\w+`? is (set to )?None"
                )  # one for each optional detail
                # Minari's default would store images, and whatever looks like one, as JPEG.
                dataset = minari.create_dataset_from_buffers(
                    dataset_id, [], **spaces, data_format="hdf5", jpeg_encoding=False, **details
                )
            for index, recording in enumerate(itertools.chain([first], recordings)):
                _add_episode(dataset.storage, index, recording)
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        raise
    return minari.load_dataset(dataset_id)


def _add_episode(storage: Any, index: int, recording: Recording) -> None:
    from minari.data_collector import EpisodeBuffer

    truncated = recording.truncated.copy()
    truncated[-1] |= not recording.terminated[-1]  # in Minari, every episode ends one way or the other
    for start in range(0, len(recording), _STEPS_AT_ONCE):
        steps = slice(start, start + _STEPS_AT_ONCE)
        part = EpisodeBuffer(
            id=index,
            observations=_with_text_as_lists(recording.observations(start and start + 1, steps.stop + 1)),
            actions=_with_text_as_lists(layout.rows_of(recording.actions, steps)),
            rewards=recording.rewards[steps],
            terminations=recording.terminated[steps],
            truncations=truncated[steps],
        )
        storage.update_episodes([part])
    metadata = {"total_steps": len(recording)}  # Minari counted only the last part
    if recording.seed is not None and recording.seed < np.iinfo(np.int64).max:
        metadata["seed"] = recording.seed
    storage.update_episode_metadata([metadata], [index])


def _with_text_as_lists(tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _with_text_as_lists(part) for key, part in tree.items()}
    if isinstance(tree, tuple):
        return tuple(map(_with_text_as_lists, tree))
    return tree.tolist() if tree.dtype == object else tree

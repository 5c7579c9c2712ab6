"""A folder of numbered recordings, which several processes may share."""

import os
from pathlib import Path
from typing import Any

from gymnasium import Space

from mattock.errors import InputError
from mattock.recording.format import writing
from mattock.recording.recorder import Recorder


class Shelf:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            taken = [path.name.removeprefix("episode_") for path in self.folder.glob("episode_*")]
        if not os.access(self.folder, os.W_OK | os.X_OK):
            raise InputError(f"cannot write {self.folder}: Permission denied")
        self._number = max((int(number) + 1 for number in taken if number.isdecimal()), default=0)

    def new_recorder(
        self, observation_space: Space[Any], action_space: Space[Any], **header: Any
    ) -> Recorder:
        while True:
            path = self.folder / f"episode_{self._number:06}"
            self._number += 1
            try:
                return Recorder(path, observation_space, action_space, **header)
            except InputError as error:
                if not (isinstance(error.__cause__, FileExistsError) and os.path.lexists(path)):
                    raise

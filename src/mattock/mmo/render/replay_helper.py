"""What `env.realm.record_replay` takes."""

import os
from pathlib import Path
from typing import Protocol, Self

from mattock.errors import StateError
from mattock.mmo.replay import Replay
from mattock.mmo.replay_file import SUFFIX
from mattock.mmo.scene import Scene, Setting

__all__ = ["FileReplayHelper", "ReplayHelper"]


class Watched(Protocol):
    def setting(self) -> Setting: ...
    def scene(self) -> Scene: ...


class ReplayHelper:
    """Watches a realm. A subclass overrides the calls that it wants."""

    _realm: Watched | None = None

    def set_realm(self, realm: Watched) -> None:
        self._realm = realm

    def reset(self) -> None:
        """An episode has begun, and its tasks are assigned."""

    def update(self) -> None:
        """A tick has ended."""


class FileReplayHelper(ReplayHelper):
    """Holds the current episode as `replay`, from its reset or from the first step that it saw."""

    def __init__(self) -> None:
        self.replay: Replay | None = None

    def __len__(self) -> int:
        return 0 if self.replay is None else len(self.replay)

    def set_realm(self, realm: Watched) -> None:
        super().set_realm(realm)
        self.replay = None

    def reset(self) -> None:
        self.replay = None
        self.update()

    def update(self) -> None:
        if self._realm is None:
            raise StateError("this helper watches no env; call env.realm.record_replay(helper) first")
        scene = self._realm.scene()
        if self.replay is None:
            self.replay = Replay(self._realm.setting())
        self.replay.append(scene)

    def save(self, filename_prefix: str | os.PathLike[str], compress: bool = False) -> Path:
        """Write `<filename_prefix>.replay`, and return that path. It is compressed whatever is asked."""
        if self.replay is None:
            raise StateError("nothing has been recorded; call env.realm.record_replay(helper), then reset")
        path = Path(os.fspath(filename_prefix).removesuffix(SUFFIX) + SUFFIX)
        self.replay.save(path)
        return path

    @classmethod
    def load(cls, replay_file: str | os.PathLike[str]) -> Self:
        helper = cls()
        helper.replay = Replay.load(replay_file)
        return helper

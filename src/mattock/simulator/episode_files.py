"""The files of one episode as MineStudio lays them out, written as the episode goes on."""

import io
import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.content.folders import user_path
from mattock.errors import InputError
from mattock.recording import VideoWriter
from mattock.recording.format import plain, writing

T = TypeVar("T")

VIDEO, ACTIONS, INFOS, FRAMES = ENDINGS = ".mp4", "_action.json", "_info.json", ".npy"


class EpisodeFolder:
    """Hands out the names `episode_N` that nothing has yet, even while other processes take them too."""

    def __init__(self, path: str | os.PathLike[str], first: int) -> None:
        self.path, self._next = user_path("the folder for recordings", path).absolute(), first
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()  # better to fail now than after the first episode

    def claim(self, create: Callable[[Path], T]) -> T:
        """`create` must refuse to overwrite."""
        while True:
            stem, self._next = self.path / f"episode_{self._next}", self._next + 1
            if not _is_taken(stem):
                try:
                    return create(stem)
                except InputError:
                    if not _is_taken(stem):  # else another process was quicker
                        raise


def _is_taken(stem: Path) -> bool:
    return any(os.path.lexists(f"{stem}{ending}") for ending in ("", *ENDINGS))


class EpisodeFiles:
    """A video, and those of `ACTIONS`, `INFOS` and `FRAMES` that are among the `extras`."""

    def __init__(self, stem: Path, fps: float, extras: Collection[str]) -> None:
        with ExitStack() as files:
            self._video = files.enter_context(VideoWriter(f"{stem}{VIDEO}", fps))
            self._lists: dict[str, _GrowingFile] = {}
            for ending in extras:
                self._lists[ending] = (_FrameStack if ending == FRAMES else _JsonList)(
                    Path(f"{stem}{ending}")
                )
                files.callback(self._lists[ending].close)
            self._files = files.pop_all()

    def __len__(self) -> int:
        return self._video.frames

    def add(self, picture: NDArray[np.uint8], extras: dict[str, Any]) -> None:
        """If this fails, the files are closed with as much as they hold."""
        try:
            self._video.write(picture)
            for ending, file in self._lists.items():
                file.append(extras[ending])
        except InputError:
            with suppress(InputError):
                self.close()
            raise

    def close(self) -> None:
        self._files.close()


class _GrowingFile(ABC):
    """Whole after every `append`, so that a kill or a full disk leaves the entries before it readable."""

    ending = b""  # follows the last entry

    def __init__(self, path: Path) -> None:
        self._path, self._entries, self._end = path, 0, 0
        with writing(path):
            self._file: BinaryIO = path.open("xb", buffering=0)

    def append(self, entry: Any) -> None:
        data = self._encode(entry)
        with writing(self._path):
            try:
                self._write_at(self._end, data + self.ending)
                self._entries, self._end = self._entries + 1, self._end + len(data)
            except OSError:
                self._file.truncate(self._end)
                raise
            finally:
                self._seal()

    def _write_at(self, offset: int, data: bytes) -> None:
        self._file.seek(offset)
        rest = memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) :]

    @abstractmethod
    def _encode(self, entry: Any) -> bytes: ...

    @abstractmethod
    def _seal(self) -> None:
        """Make the entries so far a valid file."""

    def close(self) -> None:
        with writing(self._path):
            self._file.close()
            if not self._entries:
                self._path.unlink()


class _JsonList(_GrowingFile):
    ending = b"]"

    def _encode(self, entry: Any) -> bytes:
        try:
            return (b",\n" if self._entries else b"[") + msgspec.json.encode(entry, enc_hook=_listed)
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot write {self._path}: {error}") from None

    def _seal(self) -> None:
        self._write_at(self._end, self.ending)


class _FrameStack(_GrowingFile):
    """NumPy pads an .npy header so that the first axis can grow in place."""

    def _encode(self, entry: Any) -> bytes:
        self._shape = entry.shape
        return (b"" if self._entries else self._header()) + bytes(entry.tobytes())

    def _seal(self) -> None:
        self._write_at(0, self._header())

    def _header(self) -> bytes:
        header, layout = io.BytesIO(), {"descr": "|u1", "fortran_order": False}
        np.lib.format.write_array_header_1_0(header, layout | {"shape": (self._entries, *self._shape)})
        return header.getvalue()


def _listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else plain(value)  # tensors too

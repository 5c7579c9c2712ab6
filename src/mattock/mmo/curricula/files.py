"""Reads and writes curricula on disk. A file's suffix alone decides whether it is taken for a pickle."""

import functools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from mattock.errors import InputError
from mattock.files import write_atomically
from mattock.mmo.curricula import pickle_file
from mattock.mmo.curricula.checking import checked_specs
from mattock.mmo.curricula.json_file import Stored, from_json, to_json
from mattock.mmo.task.task_spec import TaskSpec

FilePath = str | os.PathLike[str]


def files_in(source: FilePath) -> list[str]:
    """`tasks.json+my_file.py` names a curriculum file, and then the files of its own predicates."""
    text = os.fspath(source)
    parts = re.split(r"(?i)(?:(?<=\.json)|(?<=\.py))\+", text) if text.endswith(".py") else [text]
    return [os.path.expanduser(part) for part in parts]  # noqa: PTH111  (pathlib's raises for "~typo")


def read_file(source: FilePath) -> Stored:
    """Gives the same objects until the file changes."""
    file, *own_files = files_in(source)
    try:
        status = Path(file).stat()
        version = Path.cwd(), status.st_mtime_ns, status.st_size, status.st_ino
        return _read(file, tuple(own_files), version)
    except OSError as error:
        if error.filename != str(Path(file)):  # from the user's own code
            raise
        raise InputError(f"cannot read the curriculum {file}: {error.strerror}") from None


@functools.lru_cache(maxsize=4)
def _read(file: str, own_files: tuple[str, ...], version: object) -> Stored:
    """`version` is only for the cache's key."""
    data = Path(file).read_bytes()
    if Path(file).suffix.lower() in pickle_file.SUFFIXES:
        specs, encoder = pickle_file.from_pickle(data, file), None
    else:
        specs, encoder = from_json(data, file, own_files)
    return Stored(checked_specs(specs, f"the curriculum {file}"), encoder)


def write_file(path: FilePath, specs: Sequence[TaskSpec], encoder: str | None) -> None:
    path = checked_destination(path)
    is_pickle = path.suffix.lower() in pickle_file.SUFFIXES
    write_atomically(path, pickle_file.to_pickle(specs) if is_pickle else to_json(specs, encoder))


def checked_destination(path: FilePath) -> Path:
    destination = Path(files_in(path)[0])
    if destination.suffix.lower() not in (".json", *pickle_file.SUFFIXES):
        raise InputError(f"a curriculum's file must end in .json, or in .pkl for a pickle, unlike {path}")
    return destination

"""Reads the curriculum that a config names."""

import functools
import os
import pickle
from pathlib import Path
from typing import Any

import dill

from mattock.errors import FormatError, InputError
from mattock.mmo.core.config import Config
from mattock.mmo.task.task_spec import TaskSpec


class _Unpickler(dill.Unpickler):  # type: ignore[misc]
    """A pickle that Neural MMO wrote names its modules, which become ours."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(_ours(module), name)
        if (module, name) == ("dill._dill", "_import_module"):
            return lambda path, *rest: found(_ours(path), *rest)
        return found


def _ours(module: str) -> str:
    return f"mattock.mmo{module.removeprefix('nmmo')}" if f"{module}.".startswith("nmmo.") else module


@functools.lru_cache(maxsize=4)
def _read(path: Path, version: object) -> Any:
    """`version` is only for the cache's key: a file that has been rewritten is read again."""
    with path.open("rb") as file:
        try:
            return _Unpickler(file).load()
        except (
            pickle.UnpicklingError,
            EOFError,
            ImportError,
            AttributeError,
            LookupError,
            ValueError,
        ) as error:
            raise FormatError(
                f"{path} is not a pickled list of TaskSpec that can be read here: {error}"
            ) from None


def read_curriculum(path: str | os.PathLike[str]) -> list[TaskSpec]:
    """Reading a pickle runs code from it."""
    try:
        status = Path(path).stat()
        specs = _read(Path(path).absolute(), (status.st_mtime_ns, status.st_size, status.st_ino))
    except OSError as error:
        raise InputError(f"cannot read the curriculum {path}: {error.strerror}") from None
    return _checked(specs, f"the curriculum {path}")


def curriculum_of(config: Config, needed_by: str) -> list[TaskSpec]:
    if config.CURRICULUM is not None:
        return _checked(config.CURRICULUM, "CURRICULUM")
    if config.CURRICULUM_FILE_PATH is None:
        raise InputError(
            f"{needed_by} needs a CURRICULUM, which is a list of TaskSpec, or a CURRICULUM_FILE_PATH"
        )
    return read_curriculum(config.CURRICULUM_FILE_PATH)


def _checked(specs: Any, name: str) -> list[TaskSpec]:
    if not isinstance(specs, list | tuple) or not all(isinstance(spec, TaskSpec) for spec in specs):
        raise InputError(f"{name} must be a list of TaskSpec")
    if not specs:
        raise InputError(f"{name} is empty")
    return list(specs)

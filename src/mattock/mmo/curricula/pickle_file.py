"""Curricula pickled with dill, as Neural MMO keeps them. Reading one runs code from it."""

import io
from collections.abc import Sequence
from typing import Any

import dill

from mattock.errors import FormatError
from mattock.mmo.task.task_spec import TaskSpec

SUFFIXES = (".pkl", ".pickle", ".dill")


class _Unpickler(dill.Unpickler):  # type: ignore[misc]
    """A pickle that Neural MMO wrote names its modules, which become ours."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(_ours(module), name)
        if (module, name) == ("dill._dill", "_import_module"):
            return lambda path, *rest: found(_ours(path), *rest)
        return found


def _ours(module: str) -> str:
    return f"mattock.mmo{module.removeprefix('nmmo')}" if f"{module}.".startswith("nmmo.") else module


def from_pickle(data: bytes, file: str) -> Any:
    try:
        return _Unpickler(io.BytesIO(data)).load()
    except Exception as error:  # a damaged pickle can raise anything
        raise FormatError(
            f"{file} is not a pickled list of TaskSpec that can be read here: {error}"
        ) from None


def to_pickle(specs: Sequence[TaskSpec]) -> bytes:
    # Without `recurse`, a script's function would look for its globals in whichever script loads it.
    return bytes(dill.dumps(list(specs), recurse=True))

"""How a curriculum file names predicates and classes of task. It never holds code, nor opens any."""

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from mattock.errors import InputError
from mattock.loading import load_object
from mattock.mmo.curricula.stored_arguments import look_up


def store_code(code: Any, built_ins: Mapping[str, Any]) -> str:
    """A built-in's name, or `my_file.py:Name`. The file's name is only a reminder for the reader."""
    name = getattr(code, "__name__", "")
    if built_ins.get(name) is code:
        return name
    inner = inspect.unwrap(code)
    if isinstance(inner, FunctionType) and inner.__globals__.get(name) is code:
        return f"{Path(inner.__code__.co_filename).stem}.py:{name}"
    if isinstance(code, type) and code.__qualname__ == name:
        return f"{Path(getattr(inspect.getmodule(code), '__file__', None) or 'my_file').stem}.py:{name}"
    raise InputError(f"{name or code!r} has no name at the top level of a .py file")


def restore_code(kind: str, stored: Any, built_ins: Mapping[str, Any], own_files: Sequence[str]) -> Any:
    """Runs only the `own_files`, which the user named."""
    if not isinstance(stored, str) or ":" not in stored:
        return look_up(kind, stored, built_ins)
    file, _, name = stored.strip().rpartition(":")
    meant = [each for each in own_files if Path(each).name.lower() == Path(file).name.lower()]
    if not meant and len(own_files) != 1:  # a lone file may have been renamed
        raise InputError(
            f"its {kind} {name} is code from {file}, which runs only if you name that file too, "
            f"as in tasks.json+{file}"
        )
    return load_object(f"{(meant or own_files)[0]}:{name}")

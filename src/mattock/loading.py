"""Finds the object that a string such as `my_file.py:Room` or `package.module:factory` names."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from mattock.errors import InputError, unknown_name


def load_object(reference: str) -> Any:
    """Import `FILE.py:name` or `module:name`. An error inside the user's file keeps its traceback."""
    source, _, name = reference.rpartition(":")
    if not source or not name:
        raise InputError(f"{reference!r} should look like my_file.py:Name")
    module = load_module(Path(source)) if source.endswith(".py") else _import_module(source)
    if not hasattr(module, name):
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise unknown_name(f"name in {source}:", name, public)
    return getattr(module, name)


def load_lazily(package: str, homes: Mapping[str, str], name: str) -> Any:
    """For a package's `__getattr__`. `homes` has the module inside it that defines each name."""
    if name not in homes:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{package}.{homes[name]}"), name)


def absolute_reference(reference: str) -> str:
    """The same reference in a form that works from any folder."""
    source, _, name = reference.rpartition(":")
    return f"{Path(source).resolve()}:{name}" if source.endswith(".py") else reference


def _import_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise InputError(f"there is no module {name!r}; a file's name must end in .py") from None


def load_module(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    # Two files of one name in different folders must not replace each other, or a real package.
    name = f"{path.stem.replace('.', '_')}_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]}"
    if name not in sys.modules:
        if (folder := str(path.resolve().parent)) not in sys.path:
            sys.path.append(folder)  # for its siblings; last, so that they hide no installed package
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def require_arguments(source: str, function: Any, usage: str, *arguments: Any) -> None:
    """Refuse a user's function or class that cannot be called with these, and say how it should look."""
    try:
        with suppress(ValueError):  # Compiled callables may have no signature.
            inspect.signature(function).bind(*arguments)
    except TypeError:
        raise InputError(f"{source} {usage}") from None

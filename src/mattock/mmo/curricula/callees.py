"""Reads a predicate's code, without running it, for what it names and calls."""

import functools
import inspect
import sysconfig
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from mattock.mmo.curricula.vocabulary import BUILT_INS, PREDICATES
from mattock.mmo.task.task_spec import TaskSpec

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def function_and_arguments(spec: TaskSpec) -> tuple[Any, dict[str, Any]]:
    """Of a spec with an `eval_fn`, seen through `functools.partial`, decorators and callable objects."""
    function: Any = spec.eval_fn
    arguments = dict(spec.eval_fn_kwargs)
    while isinstance(function, functools.partial):
        function, arguments = function.func, function.keywords | arguments
    function = inspect.unwrap(function)
    if not isinstance(function, FunctionType):
        function = getattr(function, "__func__", type(function).__call__)
    return function, arguments


def words_in(code: CodeType) -> Iterator[str]:
    """Its globals, attributes and strings, and those of the functions inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from words_in(constant)
        else:
            parts = constant if isinstance(constant, tuple | frozenset) else [constant]
            yield from (part for part in parts if isinstance(part, str))


def callees(function: Any, module: ModuleType | None = None) -> list[Callable[..., Any]]:
    """The predicates and the user's own functions that it uses, at any depth, in order of name.

    A built-in's own callees are left out. `module` is searched for names that a function's globals lack.
    """
    found: list[Any] = []
    waiting = [function]
    while waiting:
        for callee in _used_by(waiting.pop(), module):
            if callee is not function and callee not in found:
                found.append(callee)
                waiting.append(callee)
    return sorted(found, key=lambda each: each.__name__)


def _used_by(function: Any, module: ModuleType | None) -> Iterator[FunctionType]:
    if not isinstance(function, FunctionType) or function in BUILT_INS.values():
        return
    scope = PREDICATES | (vars(module) if module else {}) | function.__globals__
    named = [scope.get(word) for word in words_in(function.__code__)]
    for value in (*named, *inspect.getclosurevars(function).nonlocals.values()):
        if isinstance(value, FunctionType) and (value in PREDICATES.values() or not _is_library(value)):
            yield value


def _is_library(function: FunctionType) -> bool:
    module = function.__module__ or ""
    return module.startswith("mattock.") or function.__code__.co_filename.startswith(_LIBRARIES)

"""A task as the text that a language model reads."""

import inspect
import textwrap
from enum import Enum
from types import ModuleType
from typing import Any

import numpy as np

from mattock.mmo.curricula.callees import callees, function_and_arguments, words_in
from mattock.mmo.task.task_spec import TaskSpec


def request_of(spec: TaskSpec) -> str:
    """Its predicate's name, its arguments, and who is paid how."""
    if spec.predicate is not None:
        call = spec.predicate.name
    else:
        function, arguments = function_and_arguments(spec)
        call = f"{getattr(spec.eval_fn, '__name__', function.__name__)}({_listed(arguments)})"
    return f"{call} as {spec.task_cls.__name__}({_listed(spec.task_kwargs)}) for the {spec.reward_to}"


def code_of(spec: TaskSpec, module: ModuleType | None) -> str:
    """The source of its predicate, and of what that calls."""
    if spec.predicate is not None:
        try:
            return spec.predicate.get_source_code()
        except OSError:
            return spec.predicate.name
    function, _ = function_and_arguments(spec)
    return "\n\n".join(map(_source_of, (function, *callees(function, module))))


def _source_of(function: Any) -> str:
    try:
        return textwrap.dedent(inspect.getsource(function)).strip()
    except (OSError, TypeError):  # typed at a prompt, or unpickled: what is left is the names that it uses
        words = sorted(set(words_in(function.__code__))) if hasattr(function, "__code__") else []
        return " ".join([function.__name__, *words])


def _listed(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{key}={_text_of(value)}" for key, value in sorted(arguments.items()))


def _text_of(value: Any) -> str:
    """The same in every process, so without addresses or the order of a set."""
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(_text_of, value))}]"
    if isinstance(value, set | frozenset):
        return _text_of(sorted(map(_text_of, value)))
    if isinstance(value, dict):
        return _text_of(list(value.items()))
    if isinstance(value, Enum):
        return value.name
    return str(getattr(value, "__name__", type(value).__name__ if " at 0x" in str(value) else value))

"""Reads MineStudio's task files, and runs their commands."""

import os
import re
import reprlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from mattock.content.folders import reading, user_path
from mattock.errors import InputError
from mattock.world import World
from mattock.world.events import Event

__all__ = ["CommandWarning", "read_task_file", "run_commands"]

MAX_BYTES = 256 * 1024
MAX_VALUES = 20_000  # with each alias counted as all that it stands for
MAX_DEPTH = 32
COMMAND_KEYS = ("custom_init_commands", "commands")

# A list stands for any number of its one element, and a dict for a mapping that may have those keys.
_SHAPES: dict[str, Any] = {
    "custom_init_commands": [str],
    "commands": [str],
    "text": str,
    "reference_video": str,
    "spawn_positions": [{"seed": Integral, "position": [Real]}],
    "summon_mobs": [{"name": str, "mob_name": str, "number": Integral, "range_x": [Real], "range_z": [Real]}],
    "biomes": [str],
    "random_tp_range": Integral,
    "start_time": Integral,
    "start_weather": str,
    "time_limit": Integral,
    "init_inventory": [{"type": str}],
    "use_prev_action": bool,
}
_BARE_COMMAND = re.compile(r"\s*-\s+/.*: ")  # YAML takes what is before the colon for a key
_WORDS = {
    str: "text",
    Integral: "a whole number",
    Real: "a number",
    bool: "true or false",
    list: "a list",
    dict: "a mapping of keys to values",
}

Trail = tuple[str | int, ...]  # the keys and indices that lead to a value


class CommandWarning(UserWarning):
    """A command was rejected, and those after it still ran."""


def read_task_file(source: str | os.PathLike[str] | Mapping[str, Any]) -> dict[str, Any]:
    """The keys of a YAML file, or a copy of a mapping, with those that the callbacks read checked.

    A list of commands that was left blank is `[]`, and any other known key that was left blank is dropped.
    """
    if isinstance(source, Mapping):
        return _checked(source, lambda trail: "the task")
    path = user_path("a task file", source)
    root, task = _parse(os.fspath(source), _read_text(os.fspath(source), path))
    return _checked(task, lambda trail: f"{os.fspath(source)}, line {_line_of(root, trail)}")


def run_commands(world: World, commands: Iterable[str] | None, source: str = "") -> list[Event]:
    """Run each in order, and return their events. One that is rejected only gives a `CommandWarning`."""
    if isinstance(commands, str):
        raise InputError(f"expected a list of commands, such as [{commands!r}]")
    events: list[Event] = []
    for command in commands or ():
        if isinstance(command, str) and not command.strip():
            continue
        try:
            events += world.command(command)
        except InputError as error:
            warnings.warn(f"{source}: {error}" if source else str(error), CommandWarning, stacklevel=2)
    return events


def _read_text(name: str, path: Path) -> str:
    with reading(name), path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: a task file may have at most {MAX_BYTES:,} bytes")
    try:
        return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: it is not UTF-8 text; save it with that encoding") from None


class _Loader(yaml.SafeLoader):
    """Refuses what would take long to read or to walk through, and a key that hides an earlier one."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth, self._values, self._sizes = 0, 0, dict[yaml.Node, int]()

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event, before = self.peek_event(), self._values  # type: ignore[no-untyped-call]
        if self._depth == MAX_DEPTH:
            raise _problem(f"values are nested more than {MAX_DEPTH} deep", event)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._values += 1
            self._sizes[node] = self._values - before
        elif node in self._sizes:
            self._values += self._sizes[node]
        else:
            raise _problem("an alias is inside the value that it stands for", event)
        if self._values > MAX_VALUES:
            raise _problem(f"there are more than {MAX_VALUES:,} values, once aliases are expanded", event)
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise _problem(f"{key.value!r} is given twice", key)
            seen.add(key.value)
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):  # such as the date 2020-13-45
            raise _problem(f"this is not a valid {node.tag.rpartition(':')[2]}", node) from None


def _problem(cause: str, culprit: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=culprit.start_mark)


def _parse(name: str, text: str) -> tuple[yaml.Node | None, Any]:
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        return root, {} if root is None else loader.construct_document(root)
    except yaml.reader.ReaderError as error:
        line, cause = text.count("\n", 0, error.position) + 1, error.reason
    except yaml.MarkedYAMLError as error:
        line, cause = error.problem_mark.line + 1 if error.problem_mark else 1, str(error.problem)
        if error.context_mark and error.context_mark.line + 1 != line:
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        if any(map(_BARE_COMMAND.match, text.splitlines()[line - 1 : line])):
            cause += "; put the command in quotes"
    raise InputError(f"{name}, line {line}: {cause}")


def _line_of(node: yaml.Node | None, trail: Trail) -> int:
    for step in trail:
        if isinstance(node, yaml.SequenceNode):
            node = node.value[step]
        elif isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if _spelling(key.value) == step), node)
    return node.start_mark.line + 1 if node else 1


def _spelling(key: Any) -> Any:
    return key.lower() if isinstance(key, str) and key.lower() in _SHAPES else key


def _checked(task: Any, place: Callable[[Trail], str]) -> dict[str, Any]:
    if isinstance(task, Mapping):
        task = {_spelling(key): value for key, value in task.items()}
        task |= {key: _with_blanks(task[key]) for key in COMMAND_KEYS if key in task}
        task = {key: value for key, value in task.items() if value is not None or key not in _SHAPES}
        for key in task.keys() - _SHAPES.keys():
            if meant := get_close_matches(str(key), _SHAPES.keys() - task.keys(), 1, 0.9):
                raise InputError(f"{place((key,))}: nothing reads {key!r}; did you mean {meant[0]!r}?")
    for trail, kind, value in _misfits(task, _SHAPES, ()):
        name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in trail)[1:]
        advice = "; put it in quotes" if kind is str and value is not None else ""
        raise InputError(
            f"{place(trail)}: {name or 'a task'} must be {_WORDS[kind]}, not {reprlib.repr(value)}{advice}"
        )
    return dict(task)


def _with_blanks(commands: Any) -> Any:
    """YAML reads a blank list, and a dash with nothing after it, as None."""
    if isinstance(commands, list):
        return ["" if command is None else command for command in commands]
    return [] if commands is None else commands


def _misfits(value: Any, shape: Any, trail: Trail) -> Iterator[tuple[Trail, type, Any]]:
    if isinstance(shape, dict) and isinstance(value, Mapping):
        for key in filter(shape.__contains__, value):
            yield from _misfits(value[key], shape[key], (*trail, key))
    elif isinstance(shape, list) and isinstance(value, list | tuple | np.ndarray):
        for index, element in enumerate(value):
            yield from _misfits(element, shape[0], (*trail, index))
    elif isinstance(shape, dict | list):
        yield trail, type(shape), value
    elif not isinstance(value, shape) or isinstance(value, bool) != (shape is bool):
        yield trail, shape, value

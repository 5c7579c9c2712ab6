"""The curriculum file: JSON with a task on each line, which people can edit and which holds no code."""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mattock.errors import FormatError, InputError
from mattock.mmo.curricula.combined import Combined, parse
from mattock.mmo.curricula.embeddings import DEFAULT_ENCODER
from mattock.mmo.curricula.stored_arguments import look_up, restore_argument, restore_number, store_argument
from mattock.mmo.curricula.stored_code import restore_code, store_code
from mattock.mmo.curricula.vocabulary import PREDICATES, TASK_CLASSES
from mattock.mmo.task.base_predicates import AllDead, StayAlive
from mattock.mmo.task.predicate_api import make_predicate
from mattock.mmo.task.task_api import Task
from mattock.mmo.task.task_spec import TaskSpec

FORMAT, VERSION = "mattock curriculum", 1
_NAMED = PREDICATES | {"Combined": Combined}
_TASK_DEFAULTS: dict[str, Any] = {
    "predicate": None,
    "arguments": {},
    "weight": 1,
    "reward_to": "agent",
    "tags": [],
    "class": "Task",
    "class_arguments": {},
    "embedded": None,  # a digest of the task that its embedding was made for
    "embedding": None,
}
_BUILT_IN_CLASS_PARAMETERS = ("reward_multiplier", "hold_duration")


class Stored(NamedTuple):
    specs: list[TaskSpec]
    encoder: str | None


def to_json(specs: Sequence[TaskSpec], encoder: str | None) -> bytes:
    """The default embeddings are left out: they follow from the tasks."""
    lines = []
    for spec in specs:
        try:
            fields = _stored_task(spec, with_embedding=encoder != DEFAULT_ENCODER)
        except InputError as error:
            raise InputError(
                f"a curriculum file cannot hold the task {spec.name}: {error}. "
                "Name its list as my_file.py:name instead"
            ) from None
        lines.append(
            json.dumps({key: value for key, value in fields.items() if value != _TASK_DEFAULTS[key]})
        )
    head = json.dumps({"format": FORMAT, "version": VERSION, "encoder": encoder})[:-1]
    return "\n".join([f'{head}, "tasks": [', ",\n".join(f"  {line}" for line in lines), "]}\n"]).encode()


def _stored_task(spec: TaskSpec, with_embedding: bool) -> dict[str, Any]:
    if spec.predicate is not None:
        raise InputError("it has a predicate object in place of an eval_fn")
    predicate = store_code(spec.eval_fn, _NAMED)
    fields: dict[str, Any] = {
        "predicate": predicate,
        "arguments": {
            key: store_argument(key, value, predicate in PREDICATES)
            for key, value in spec.eval_fn_kwargs.items()
        },
        "weight": store_argument("weight", spec.sampling_weight, False),
        "reward_to": spec.reward_to,
        "tags": [str(tag) for tag in spec.tags or ()],
        "class": store_code(spec.task_cls, TASK_CLASSES),
        "class_arguments": {key: store_argument(key, each, False) for key, each in spec.task_kwargs.items()},
    }
    if with_embedding and spec.embedding is not None:
        # The shortest digits that give the same float32 back.
        numbers = [float(str(number)) for number in np.asarray(spec.embedding, np.float32)]
        fields |= {"embedded": _digest(spec), "embedding": numbers}
    return fields


def _digest(spec: TaskSpec) -> str:
    """Of what an encoder reads, so that an edit to the task cannot leave it with another's embedding."""
    arguments = {
        key: str(store_argument(key, value, True)).lower()
        for key, value in (spec.eval_fn_kwargs | spec.task_kwargs).items()
    }
    meaning = [getattr(spec.eval_fn, "__name__", ""), arguments, spec.reward_to, spec.task_cls.__name__]
    return hashlib.sha256(json.dumps(meaning, sort_keys=True).encode()).hexdigest()[:8]


def from_json(data: bytes, file: str, own_files: Sequence[str] = ()) -> Stored:
    """`own_files` are the .py files in which the user's own predicates may be looked for."""
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        hint = "; a pickle, which runs code, is read only if its name ends in .pkl" * data.startswith(b"\x80")
        raise FormatError(f"{file} is not a curriculum file, or is damaged: {error}{hint}") from None
    try:
        tasks, encoder = _read_head(document)
    except InputError as error:
        raise FormatError(f"{file}: {error}") from None
    specs = []
    for number, task in enumerate(tasks, 1):
        try:
            specs.append(_read_task(task, encoder, own_files))
        except (InputError, RecursionError) as error:
            named = task.get("predicate") if isinstance(task, dict) else None
            raise FormatError(f"{file}, task {number}{f' ({named})' if named else ''}: {error}") from None
    return Stored(specs, encoder)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r} is given twice")
        fields[key] = value
    return fields


def _fields(what: str, stored: Any, keys: Iterable[str], kind: str = "key") -> dict[str, Any]:
    """With each key spelled as in `keys`."""
    if not isinstance(stored, dict):
        raise InputError(f"{what} must be an object in braces, not {stored!r:.40}")
    known = {key: key for key in keys}
    if stored and not known:
        raise InputError(f"there can be no {what} here, but it has {', '.join(stored)}")
    fields = {look_up(kind, key, known): value for key, value in stored.items()}
    if len(fields) < len(stored):
        raise InputError(f"one of {', '.join(stored)} is given twice")
    return fields


def _read_head(document: Any) -> tuple[list[Any], str | None]:
    # The version comes first, since a newer file may have keys that are unknown here.
    head = (
        {key.strip().lower(): value for key, value in document.items()} if isinstance(document, dict) else {}
    )
    if str(head.get("format")).strip().lower() != FORMAT:
        raise InputError(f'it is not a curriculum file, which has "format": "{FORMAT}"')
    version = head.get("version")
    if type(version) not in (int, float) or not version >= 1:  # type: ignore[operator]
        raise InputError(f"its version must be a number such as {VERSION}, not {version!r}")
    if version != VERSION:
        raise InputError(f"it has version {version}, and this mattock reads {VERSION}; upgrade mattock")
    fields = _fields("it", document, ("format", "version", "encoder", "tasks"))
    tasks, encoder = fields.get("tasks"), fields.get("encoder")
    if not isinstance(tasks, list):
        raise InputError('it needs "tasks", a list in square brackets')
    if encoder is not None and not (isinstance(encoder, str) and (encoder := encoder.strip())):
        raise InputError(f'its encoder must be "default" or a checkpoint\'s name, not {encoder!r}')
    return tasks, DEFAULT_ENCODER if str(encoder).lower() == DEFAULT_ENCODER else encoder


def _read_task(stored: Any, encoder: str | None, own_files: Sequence[str]) -> TaskSpec:
    fields = _TASK_DEFAULTS | _fields("a task", stored, _TASK_DEFAULTS)
    if fields["predicate"] is None:
        raise InputError('it needs a "predicate"')
    predicate = restore_code("predicate", fields["predicate"], _NAMED, own_files)
    task_class = restore_code("class", fields["class"], TASK_CLASSES, own_files)
    if not inspect.isfunction(predicate):
        raise InputError("its predicate must be a function")
    make_predicate(predicate)  # refuses the user's other functions
    if not (isinstance(task_class, type) and issubclass(task_class, Task)):
        raise InputError("its class must be a subclass of Task")
    if not isinstance(tags := fields["tags"], list) or not all(isinstance(tag, str) for tag in tags):
        raise InputError(f'its tags must be a list like ["combat"], not {tags!r}')
    if (weight := restore_number("its weight", fields["weight"])) < 0:
        raise InputError(f"its weight must be 0 or more, not {weight}")
    spec = TaskSpec(
        predicate,
        _read_arguments(predicate, fields["arguments"]),
        task_class,
        _read_class_arguments(task_class, fields["class_arguments"]),
        look_up("reward_to", fields["reward_to"], {"agent": "agent", "team": "team"}),
        weight,
        tags=list(tags),
    )
    if fields["embedding"] is not None:
        if fields["embedded"] is None or str(fields["embedded"]).strip().lower() == _digest(spec):
            spec.embedding = _read_embedding(fields["embedding"])
        elif encoder is None:
            raise InputError('it has changed since it was embedded; to keep the embedding, delete "embedded"')
    return spec


def _read_arguments(predicate: Callable[..., Any], stored: Any) -> dict[str, Any]:
    parameters = list(inspect.signature(predicate).parameters.values())[2:]
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    names = [each.name for each in named] + ["target"] * (predicate in (AllDead, StayAlive))
    if isinstance(stored, dict) and any(each.kind == each.VAR_KEYWORD for each in parameters):
        names += stored
    given = _fields("arguments", stored, names, "argument")
    if missing := [each.name for each in named if each.default is each.empty and each.name not in given]:
        raise InputError(f"its arguments lack {', '.join(missing)}")
    if predicate is Combined:
        parse(given["formula"])
    return _restored(given, predicate in PREDICATES.values())


def _read_class_arguments(task_class: type[Task], stored: Any) -> dict[str, Any]:
    is_built_in = task_class in TASK_CLASSES.values()
    names = stored if isinstance(stored, dict) and not is_built_in else _BUILT_IN_CLASS_PARAMETERS
    return _restored(_fields("class_arguments", stored, names, "class argument"), is_built_in)


def _restored(arguments: Mapping[str, Any], is_built_in: bool) -> dict[str, Any]:
    return {key: restore_argument(key, value, is_built_in) for key, value in arguments.items()}


def _read_embedding(stored: Any) -> Any:
    limit = float(np.finfo(np.float32).max)
    if not isinstance(stored, list) or not all(
        type(each) in (int, float) and abs(each) <= limit for each in stored
    ):
        raise InputError("its embedding must be a list of finite numbers")
    return np.array(stored, np.float32)

"""A task's arguments as JSON, in which items, skills, materials and events go by name."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.mmo.curricula.vocabulary import THINGS
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.lib.team_helper import TARGETS

T = TypeVar("T")
_KINDS: dict[str, Mapping[str, Any]] = {**THINGS, "event": EventCode.__members__}
# The built-in predicates' parameters that take a word. The others take a number.
_WORDS: dict[str, Mapping[str, Any]] = {
    "item": THINGS["item"],
    "skill": THINGS["skill"],
    "combat_style": THINGS["skill"],
    "tile_type": THINGS["material"],
    **{
        parameter: {word: word for word in words}
        for parameter, words in {
            "event": EventCode.__members__,
            "agent_type": ("player", "npc"),
            "status": ("alive", "dead"),
            "quadrant": ("first", "second", "third", "fourth", "center"),
        }.items()
    },
}


def words_for(parameter: str) -> list[str]:
    """What a built-in predicate's parameter takes, unless that is a number."""
    return list(_WORDS.get(parameter, ()))


def look_up(kind: str, word: Any, known: Mapping[str, T]) -> T:
    """In any letter case, and with stray spaces, as people type."""
    if isinstance(word, str):
        if word in known:
            return known[word]
        for name, value in known.items():
            if name.lower() == word.strip().lower():
                return value
        if word.upper() != word and all(name.isupper() for name in known):
            word = word.upper()  # or else no name would seem near
    raise unknown_name(kind, word, known)


def store_argument(parameter: str, value: Any, is_built_in: bool) -> Any:
    """A built-in's parameter says what kind of thing it takes. A user's gets a tag: {"item": "Hat"}."""
    if is_built_in and parameter in _WORDS and isinstance(value, type | EventCode):
        return value.name if isinstance(value, EventCode) else value.__name__
    return _tagged(parameter, value)


def _tagged(parameter: str, value: Any) -> Any:
    for kind, things in _KINDS.items():
        for name, thing in things.items():
            if value is thing:
                return {kind: name}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return checks.number(parameter, value)
    if value is None or type(value) in (bool, int, str):
        return value
    if isinstance(value, list | tuple):
        parts = [_tagged(parameter, part) for part in value]
        return parts if isinstance(value, list) else {"tuple": parts}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"dict": {key: _tagged(parameter, part) for key, part in value.items()}}
    raise InputError(f"its argument {parameter} is {value!r}, which JSON cannot hold")


def restore_argument(parameter: str, stored: Any, is_built_in: bool) -> Any:
    if parameter.startswith("target"):
        return look_up("target", stored, {target: target for target in TARGETS})
    if not is_built_in:
        return _untagged(parameter, stored)
    if parameter in _WORDS:
        return look_up(parameter, stored, _WORDS[parameter])
    return stored if stored is None and parameter == "num_tick" else restore_number(parameter, stored)


def restore_number(name: str, stored: Any) -> Any:
    if isinstance(stored, bool | str):
        raise InputError(f"{name} must be a number without quotes, not {stored!r}")
    checks.number(name, stored)
    return stored


def _untagged(parameter: str, stored: Any) -> Any:
    if isinstance(stored, list):
        return [_untagged(parameter, part) for part in stored]
    if not isinstance(stored, dict):
        return checks.number(parameter, stored) if isinstance(stored, float) else stored
    match [(tag.lower(), content) for tag, content in stored.items()]:
        case [("tuple", list(parts))]:
            return tuple(_untagged(parameter, parts))
        case [("dict", dict(parts))]:
            return {key: _untagged(parameter, part) for key, part in parts.items()}
        case [(kind, name)] if kind in _KINDS:
            return look_up(kind, name, _KINDS[kind])
    tags = ", ".join([*_KINDS, "tuple", "dict"])
    raise InputError(f'{parameter} must be like {{"item": "Hat"}}, with one of the tags {tags}')

"""Reads TOML files into checked definitions: expands families, and merges later entries over earlier ones."""

import contextlib
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from mattock.content.schema import Definitions
from mattock.errors import InputError, unknown_name

T = TypeVar("T")

# The order fixes the ids.
BUILT_IN = tuple(
    Path(__file__).parent / "data" / f"{name}.toml"
    for name in (
        "blocks",
        "items",
        "recipes",
        "mobs",
        "models",
        "mob_models",
        "palettes",
        "textures",
        "block_sprites",
        "item_sprites",
        "mob_textures",
    )
)

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
Families = dict[str, dict[str, dict[str, Any]]]


def read_definitions(paths: Iterable[Path]) -> Definitions:
    documents = [(path, _parse(path)) for path in paths]
    families: Families = {}
    for _, document in documents:
        families = _merged(families, document.pop("families", {}))

    entry_types = {field.name: get_args(field.type)[1] for field in msgspec.structs.fields(Definitions)}
    written: dict[str, dict[str, Any]] = {section: {} for section in entry_types}
    checked: dict[str, dict[str, Any]] = {section: {} for section in entry_types}
    for path, document in documents:
        for section, entries in document.items():
            if section not in entry_types:
                raise unknown_name(f"section in {path}:", section, [*entry_types, "families"])
            for name, entry in _expanded(entries, families):
                written[section][name] = _merged(written[section].get(name), entry)
                try:
                    checked[section][name] = msgspec.convert(written[section][name], entry_types[section])
                except msgspec.ValidationError as error:
                    raise InputError(f"{path}: {section}.{name}: {error}") from None
    return Definitions(**checked)


@contextlib.contextmanager
def blaming(key: str) -> Iterator[None]:
    """Names the entry that a mistake is in."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def named(kind: str, name: str, entries: Mapping[str, T]) -> T:
    if name not in entries:
        raise unknown_name(kind, name, entries)
    return entries[name]


def _parse(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    for section, entries in document.items():
        if not isinstance(entries, dict):
            raise InputError(f"{path}: {section} must be a table")
    return document


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _expanded(entries: dict[str, Any], families: Families) -> Iterator[tuple[str, Any]]:
    """An entry named like "{wood}_log" stands for one entry for each member of that family."""
    for name, entry in entries.items():
        if not (placeholder := _PLACEHOLDER.search(name)):
            yield name, entry
            continue
        family = placeholder[1]
        if family not in families:
            raise unknown_name("family", family, families)
        for member, values in families[family].items():
            yield name.replace(placeholder[0], member), _filled(entry, {family: member, **values})


def _filled(template: Any, values: dict[str, Any]) -> Any:
    if isinstance(template, dict):
        return {key: _filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, values) for value in template]
    if not isinstance(template, str) or "{" not in template:
        return template
    for key in _PLACEHOLDER.findall(template):
        if key not in values:
            raise unknown_name("family value", key, values)
        if template == f"{{{key}}}":
            return values[key]  # keeps a number a number
        template = template.replace(f"{{{key}}}", str(values[key]))
    return template

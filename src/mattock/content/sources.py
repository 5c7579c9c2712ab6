"""Turns TOML into checked definitions: expands families, and merges later entries over earlier ones."""

import contextlib
import functools
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec

from mattock.content.disk_cache import cached
from mattock.content.mistakes import blaming, check_name, named
from mattock.content.schema import Definitions, PhysicsEntry, Picture, Sections
from mattock.errors import InputError, unknown_name

_FOLDER = Path(__file__).parent
# The order fixes the ids.
_BUILT_IN = (
    "data/blocks",
    "data/items",
    "data/recipes",
    "data/sundry_recipes",
    "data/mobs",
    "data/models",
    "data/mob_models",
    "data/palettes",
    "data/textures",
    "data/block_sprites",
    "data/item_sprites",
    "data/mob_textures",
    "data/uses",
    "landscape",
)

_MAX_ENTRIES = 4096  # in a section; it keeps every id and label within 15 bits
_MAX_LANDSCAPE_ENTRIES = dict.fromkeys(("species", "plants", "soils", "ores"), 255)
_NAMED_BY_BLOCK_STATE = ("plants", "ores")
_ENTRY_TYPES = {field.name: get_args(field.type)[1] for field in msgspec.structs.fields(Sections)}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
Families = dict[str, dict[str, dict[str, Any]]]


class Source(NamedTuple):
    """The tables of one file, or textures that are given as pictures."""

    path: Path | None  # None for what ships with mattock
    tables: Mapping[str, Any]
    pictures: Mapping[str, Picture] = {}


@functools.cache
def built_in_sources() -> tuple[Source, ...]:
    paths = [_FOLDER / f"{name}.toml" for name in _BUILT_IN]
    files = cached("sources", lambda: [parse_toml(path, path.read_bytes()) for path in paths])
    return tuple(Source(None, tables) for tables in files)


def parse_toml(path: Path, data: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path}: it is not UTF-8 text; save it with that encoding") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def read_definitions(sources: Iterable[Source]) -> Definitions:
    merger, sources = _Merger(), list(sources)
    for step in merger.add_families, merger.add_entries:  # a later member gets the earlier entries too
        for source in sources:
            with blaming(str(source.path)) if source.path else contextlib.nullcontext():
                step(source)
    return Definitions(
        **merger.checked, physics=merger.physics, pictures=merger.pictures, authors=merger.authors
    )


class _Merger:
    def __init__(self) -> None:
        self.checked: dict[str, dict[str, Any]] = {section: {} for section in _ENTRY_TYPES}
        self.physics = PhysicsEntry()
        self.pictures: dict[str, Picture] = {}
        self.authors: dict[str, list[Path]] = {}
        self._member_authors: dict[str, Path] = {}
        self._written: dict[str, dict[str, Any]] = {section: {} for section in _ENTRY_TYPES}
        self._families: Families = {}

    def add_families(self, source: Source) -> None:
        with blaming("families"):
            families = _converted(source.tables.get("families", {}), Families)
        self._families = _merged(self._families, families)
        if source.path:
            for family, members in families.items():
                self._member_authors |= {f"families.{family}.{member}": source.path for member in members}

    def add_entries(self, source: Source) -> None:
        for section, entries in source.tables.items():
            if not isinstance(entries, dict):
                raise InputError(f"{section} must be a table")
            if section == "physics":
                with blaming(section):
                    self.physics = _converted(msgspec.structs.asdict(self.physics) | entries, PhysicsEntry)
            elif section in _ENTRY_TYPES:
                for name, entry in entries.items():
                    self._add_family(section, name, entry, source.path)
            elif section != "families":
                raise unknown_name("section", section, [*_ENTRY_TYPES, "physics", "families"])
        for name, picture in source.pictures.items():
            self.pictures[name] = picture
            if name in self.checked["items"] and name not in self.checked["blocks"]:
                self._add("items", name, {"palette": "", "texture": name}, None)

    def _add_family(self, section: str, name: str, entry: Any, path: Path | None) -> None:
        """An entry named like "{wood}_log" stands for one entry for each member of that family."""
        if not (placeholder := _PLACEHOLDER.search(name)):
            self._add(section, name, entry, path)
            return
        with blaming(f"{section}.{name}"):
            members = named("family", family := placeholder[1], self._families)
        for member, values in members.items():
            key = f"families.{family}.{member}"
            author = None if path else self._member_authors.get(key)  # in a built-in entry
            try:
                with blaming(f"{section}.{name}"):
                    filled = _filled(entry, {family: member, **values})
                self._add(section, name.replace(placeholder[0], member), filled, path or author)
            except InputError as error:
                raise InputError(f"{author}: {key}: {error}") if author else error from None

    def _add(self, section: str, name: str, entry: Any, path: Path | None) -> None:
        key, written = f"{section}.{name}", self._written[section]
        with blaming(key):
            if section not in _NAMED_BY_BLOCK_STATE:
                check_name(name)
            written[name] = _merged(written.get(name), entry)
            self.checked[section][name] = _converted(written[name], _ENTRY_TYPES[section])
            if len(written) > (most := _MAX_LANDSCAPE_ENTRIES.get(section, _MAX_ENTRIES)):
                raise InputError(f"there is room for {most:,} {section} in all")
        if path:
            self.authors.setdefault(key, []).append(path)
        if section == "textures":
            self.pictures.pop(name, None)


def _converted(value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        keys = getattr(kind, "__struct_fields__", ())
        strange = [key for key in value if key not in keys] if keys and isinstance(value, dict) else []
        hint = str(unknown_name("key", strange[0], keys)).rpartition("; ")[2] if strange else ""
        raise InputError(f"{error}; {hint}" if hint else str(error)) from None


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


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

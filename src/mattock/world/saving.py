"""Saves a world by the names of its fields and ids, so that later releases can load it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.content import Content, load_content
from mattock.content.mod_folders import Mod, ModPaths, find_mods
from mattock.engine.batch import COUNTED_POOLS, Snapshot, require_memory
from mattock.engine.memories import unpack_memories
from mattock.engine.state import Core
from mattock.engine.terrain import GENERATOR_VERSION
from mattock.errors import FormatError, InputError, StateError
from mattock.world.saving_checks import Rows, check_tables
from mattock.world.saving_fields import Field, Ids, Meanings, Numbers, fields_of, meanings_for
from mattock.world.saving_file import (
    Column,
    Document,
    SavedMod,
    Table,
    pack,
    read_document,
    unpack,
    write_document,
)
from mattock.world.saving_mods import reopen_mods
from mattock.world.world import MAX_PLAYERS, World

ROW_LIMITS = {
    "core": (1, 1),
    "players": (1, MAX_PLAYERS),
    "entities": (0, 2**18),
    "edits": (0, 2**17),  # 1 GB of blocks
    "updates": (0, 2**24),
    "containers": (0, 2**18),
}
_COPIES_WHILE_LOADING = 3
_MAX_NAMES, _MAX_NAME_LENGTH = 2**16, 256


class Loaded(NamedTuple):
    snapshot: Snapshot
    content: Content
    mods: tuple[Mod, ...]
    added_mods: tuple[Mod, ...]  # that the world did not have when it was saved


def save_world(world: World, path: str | os.PathLike[str]) -> None:
    content, snapshot = world._batch.content, world.snapshot()
    tables = _tables_of(snapshot)
    mods = [SavedMod(mod.name, str(mod.path), snapshot.memories.get(mod.name, b"")) for mod in world.mods]
    meanings = meanings_for(content, len(world.players))
    with _file_at(path, "write") as file:
        try:  # better to say so now than when the file is needed
            saved = {name: _save_table(name, rows, meanings) for name, rows in tables.items()}
            check_tables(content, tables)
        except FormatError as error:
            raise StateError(f"cannot save a world that would not load: {error}") from None
        write_document(file, Document(GENERATOR_VERSION, saved, mods))


def load_world(
    path: str | os.PathLike[str], mods: ModPaths, texture_pack: str | os.PathLike[str] | None
) -> Loaded:
    given = find_mods(mods)
    with _file_at(path, "read") as file:
        if not file.is_file():
            raise InputError(
                f"cannot read {file}: {'it is a folder' if file.is_dir() else 'there is no such file'}"
            )
        try:
            document = read_document(file)
            found = reopen_mods(document.mods, given)
            content = load_content(found, texture_pack)
            tables, memories = _load_tables(document, content), _load_memories(document)
        except (FormatError, InputError) as error:
            kind = FormatError if isinstance(error, FormatError) else InputError
            raise kind(f"cannot load {file}: {error}") from None
    core = tables.pop("core")
    tables["players"]["index"] = range(len(tables["players"]))
    for name, counter in COUNTED_POOLS.items():
        core[counter] = len(tables[name])
    snapshot = Snapshot(core.tobytes(), tables, content.fingerprint, memories)
    return Loaded(snapshot, content, found, found[len(document.mods) :])


def _load_memories(document: Document) -> dict[str, bytes]:
    memories = {mod.name: mod.memory for mod in document.mods if mod.memory}
    try:
        unpack_memories(memories)
    except InputError as error:
        raise FormatError(str(error)) from None
    return memories


@contextmanager
def _file_at(path: Any, verb: str) -> Iterator[Path]:
    if not isinstance(path, str | os.PathLike) or not Path(path).name or "\0" in str(path):
        raise InputError(f"expected the path of a file, not {path!r}")
    try:
        yield Path(path)
    except OSError as error:
        raise InputError(f"cannot {verb} {path}: {error.strerror}") from error


def _tables_of(snapshot: Snapshot) -> dict[str, Rows]:
    return {"core": np.frombuffer(snapshot.core, Core.dtype), **snapshot.pools}


@contextmanager
def _within(table: str, field: Field) -> Iterator[None]:
    try:
        yield
    except (FormatError, InputError) as error:
        raise FormatError(f"{table}.{field.path}: {error}") from None


def _check_rows(name: str, rows: int) -> None:
    least, most = ROW_LIMITS[name]
    if not least <= rows <= most:
        raise FormatError(f"the table of {name} must have from {least:,} to {most:,} rows, not {rows:,}")


def _check_range(values: NDArray[Any], least: float, most: float) -> None:
    for value in (values.min().item(), values.max().item()) if values.size else ():
        if not least <= value <= most:  # as NaN is not
            raise FormatError(f"it must be from {least:,} to {most:,}, not {value:,}")


def _save_table(name: str, rows: Rows, meanings: Meanings) -> Table:
    _check_rows(name, len(rows))
    columns = {}
    for field in fields_of(rows, meanings):
        if len(rows):
            with _within(name, field):
                columns[field.path] = _save_column(field)
    return Table(len(rows), columns)


def _save_column(field: Field) -> Column:
    if isinstance(field.meaning, Numbers):
        _check_range(field.values, field.meaning.least, field.meaning.most)
        return pack(field.values, None)
    names = field.meaning.names
    used = np.zeros(len(names), bool)
    used[field.values] = True  # only these are named, so a file needs no more content than it shows
    places = np.maximum(used.cumsum() - 1, 0)
    narrow = places.astype(np.min_scalar_type(places[-1]))
    return pack(narrow[field.values], [names[at] for at in np.flatnonzero(used).tolist()])


def _load_tables(document: Document, content: Content) -> dict[str, Rows]:
    if document.generator_version != GENERATOR_VERSION:
        raise FormatError(
            f"its terrain is from generator version {document.generator_version}, and this release has "
            f"version {GENERATOR_VERSION}; load it with the release that saved it"
        )
    defaults = _tables_of(World(terrain="void").snapshot())
    _refuse_unknown("table", document.tables.keys() - defaults.keys())
    saved = {name: document.tables.get(name, Table(0, {})) for name in defaults}
    for name, table in saved.items():
        _check_rows(name, table.rows)
    size = sum(table.rows * defaults[name].itemsize for name, table in saved.items())
    require_memory(_COPIES_WHILE_LOADING * size, "the saved world")
    meanings = meanings_for(content, saved["players"].rows)
    tables = {name: _load_table(name, table, defaults[name], meanings) for name, table in saved.items()}
    check_tables(content, tables)
    return tables


def _refuse_unknown(kind: str, names: set[str]) -> None:
    if names:
        raise FormatError(f"this release has no {kind} {min(names)[:_MAX_NAME_LENGTH]!r}; upgrade mattock")


def _load_table(name: str, table: Table, default: Rows, meanings: Meanings) -> Rows:
    rows = np.zeros(table.rows, default.dtype)
    if len(default):
        rows[:] = default
    fields = list(fields_of(rows, meanings))
    _refuse_unknown(f"field of {name}", table.columns.keys() - {field.path for field in fields})
    for field in fields:
        with _within(name, field):
            if column := table.columns.get(field.path):
                _load_column(field, column)
            elif isinstance(field.meaning, Numbers):
                if not len(default):
                    field.values[:] = field.meaning.default
                _check_range(field.values, field.meaning.least, field.meaning.most)
    return rows


def _load_column(field: Field, column: Column) -> None:
    (rows, width), dtype, meaning = field.values.shape, field.values.dtype, field.meaning
    if column.width > width:
        raise FormatError(f"it has {column.width:,} values in a row, and there is room for {width:,}")
    if isinstance(meaning, Ids) != (column.names is not None) or not np.can_cast(column.type, _stored(dtype)):
        raise FormatError("it holds the wrong type of value")
    values = unpack(column, rows)
    if isinstance(meaning, Ids):
        names = column.names or []
        if len(names) > _MAX_NAMES or any(len(name) > _MAX_NAME_LENGTH for name in names):
            raise FormatError("its list of names is too long")
        _check_range(values, 0, len(names) - 1)
        values = np.array([meaning.find(name) for name in names], dtype)[values]
    else:
        _check_range(values, meaning.least, meaning.most)
    field.values[:, : column.width] = values


def _stored(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(np.uint8) if dtype == np.bool_ else dtype

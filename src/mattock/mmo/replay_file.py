"""The layout of a replay: stretches of compressed tables, in one sealed file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.errors import FormatError
from mattock.mmo.engine import kinds
from mattock.sealing import Seal
from mattock.world.saving_file import Column, pack, unpack

FORMAT_VERSION = 1
SUFFIX = ".replay"
PEER_SUFFIXES = (".replay.json", ".replay.lzma")
STRETCH = 32  # scenes that are compressed together
MAX_ROWS = 2**15  # in one scene's table
COLUMNS = {
    "tiles": kinds.TILE_COLUMNS,
    "entities": kinds.ENTITY_COLUMNS,
    "items": kinds.ITEM_COLUMNS,
    "attacks": ("attacker_id", "target_id", "style"),
    "events": kinds.EVENT_COLUMNS,
}
NAMES = {
    "materials": {each.name.lower(): each.value for each in kinds.Material},
    "items": {each.name.lower(): each.value for each in kinds.ItemType},
    "skills": {each.name.lower(): each.value + 1 for each in kinds.Skill},
    "tempers": {each.name.lower(): each.value for each in kinds.Temper},
    "events": {each.name.lower(): each.value for each in kinds.EventKind},
}
_SEAL = Seal("a replay", b"mattock replay\n", FORMAT_VERSION)


class Table(msgspec.Struct, forbid_unknown_fields=True):
    rows: Annotated[int, msgspec.Meta(ge=0, le=2**26)]
    values: Column


class Stretch(msgspec.Struct, forbid_unknown_fields=True):
    """It needs no other: its first changes of tiles are against the first map."""

    ticks: Annotated[list[int], msgspec.Meta(min_length=1, max_length=STRETCH)]
    tables: dict[str, Table]
    fog: Column
    progress: Column
    alive: Column  # by scene and player, so that a timeline need not unpack the entities


class Document(msgspec.Struct, forbid_unknown_fields=True):
    setting: dict[str, object]
    columns: dict[str, tuple[str, ...]]
    names: dict[str, dict[str, int]]
    first_map: Column
    stretches: list[Stretch]


def stack(tables: Sequence[NDArray[np.int16]]) -> NDArray[np.int16]:
    """One table from those of some scenes, with the scene's place among them as a last column."""
    places = np.repeat(np.arange(len(tables), dtype=np.int16), [len(table) for table in tables])
    return np.column_stack([np.concatenate(tables), places])


def pack_table(tables: Sequence[NDArray[np.int16]]) -> Table:
    """Sorted by the first column, an id, each row differs little from the one before."""
    order = np.concatenate([np.arange(len(table), dtype=np.int16) for table in tables])
    rows = np.column_stack([stack(tables), order])
    columns = np.ascontiguousarray(rows[np.argsort(rows[:, 0], kind="stable")].T)
    return Table(len(rows), pack(np.diff(columns, prepend=np.int16(0)).reshape(-1, 1), None))


def unpack_table(table: Table, width: int) -> NDArray[np.int16]:
    """As `stack` gives it."""
    if (table.values.type, table.values.width) != ("i2", 1):
        raise FormatError("a table has the wrong type")
    differences = unpack(table.values, table.rows * (width + 2)).reshape(width + 2, table.rows)
    columns = differences.cumsum(axis=1, dtype=np.int16)
    return np.ascontiguousarray(columns[:-1].T[np.lexsort((columns[-1], columns[-2]))])


def write_document(path: Path, document: Document) -> None:
    _SEAL.write(path, document)


def read_document(path: Path) -> Document:
    if path.name.endswith(PEER_SUFFIXES):
        raise FormatError(
            "it is in Neural MMO's own format; record the episode with mattock.mmo's FileReplayHelper"
        )
    document = _SEAL.read(path, Document)
    # Observations show these numbers, so a release may add to them but never changes one.
    known = all(ids.items() <= NAMES.get(kind, {}).items() for kind, ids in document.names.items())
    if not known or document.columns != COLUMNS:
        raise FormatError("it names things that this release does not know; upgrade mattock")
    lengths = [len(stretch.ticks) for stretch in document.stretches]
    if not lengths or set(lengths[:-1]) - {STRETCH}:
        raise FormatError("it is damaged: scenes are missing")
    if any(stretch.tables.keys() != COLUMNS.keys() for stretch in document.stretches):
        raise FormatError("it is damaged: tables are missing")
    return document

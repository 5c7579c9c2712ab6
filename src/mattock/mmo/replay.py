"""`Replay`: the scenes of one episode, kept compressed in memory and in a file."""

import operator
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import FormatError, InputError, StateError
from mattock.mmo import replay_file
from mattock.mmo.replay_file import COLUMNS, MAX_ROWS, STRETCH, Document, Stretch, pack_table, unpack_table
from mattock.mmo.scene import Scene, Setting
from mattock.mmo.scene_checks import ID, check_range, check_scene, check_setting
from mattock.recording.format import writing
from mattock.world.saving_file import Column, pack, unpack

__all__ = ["Replay"]


class _Moment(NamedTuple):
    """A scene that waits for its stretch to fill."""

    tick: int
    tables: dict[str, NDArray[np.int16]]
    fog: NDArray[np.float32]
    progress: NDArray[np.float32]
    alive: NDArray[np.bool_]


class Replay:
    """A sequence of `Scene`s in one `Setting`."""

    def __init__(self, setting: Setting) -> None:
        check_setting(setting)
        self.setting = setting
        self._first_map = self._last_map = np.empty((0, 0), np.uint8)
        self._stretches: list[Stretch] = []  # only the last may be short
        self._waiting: list[_Moment] = []
        self._length, self._source = 0, "the replay"
        self._unpacked: dict[tuple[int, str], NDArray[np.int16]] = {}  # the most recent last

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Scene]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Replay of {self.setting.game}: {len(self):,} scenes, {len(self.setting.names):,} players>"

    def append(self, scene: Scene) -> None:
        """It takes a copy."""
        check_scene(self.setting, scene)
        if max(map(len, (scene.entities, scene.items, scene.attacks, scene.events))) > MAX_ROWS:
            raise InputError(f"a scene's tables can have {MAX_ROWS:,} rows at most")
        if len(self._waiting) < len(self) % STRETCH:  # a loaded replay goes on
            self._reopen()
        if not len(self):
            self._first_map = scene.tiles.copy()
        self._wait(scene)
        del self._stretches[len(self) // STRETCH :]
        self._unpacked.clear()
        self._length += 1
        if len(self._waiting) == STRETCH:
            self._stretches.append(_packed(self._waiting))
            self._waiting = []

    def _reopen(self) -> None:
        for scene in [self[index] for index in range(len(self) - len(self) % STRETCH, len(self))]:
            self._wait(scene)

    def _wait(self, scene: Scene) -> None:
        changed = np.flatnonzero(scene.tiles != (self._last_map if self._waiting else self._first_map))
        changes = np.column_stack([*np.divmod(changed, self.setting.size), scene.tiles.flat[changed]])
        tables = {name: getattr(scene, name).copy() for name in COLUMNS if name != "tiles"}
        ids, alive = scene.entities[:, ID], np.zeros(len(self.setting.names), bool)
        alive[ids[ids > 0] - 1] = True
        tables["tiles"], self._last_map = changes.astype(np.int16), scene.tiles.copy()
        self._waiting.append(_Moment(int(scene.tick), tables, scene.fog.copy(), scene.progress.copy(), alive))

    def __getitem__(self, index: int) -> Scene:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no scene {index:,} in a replay of {len(self):,}")
        number, place = divmod(index % len(self), STRETCH)
        stretch, size = self._stretch(number), self.setting.size
        with _blaming(self._source):
            tiles, changes = self._first_map.copy(), self._table(number, "tiles")
            check_range("rows and columns", changes[:, :2], 0, size - 1)
            for earlier in range(place + 1):
                rows, columns, materials = _rows_at(changes, earlier).T
                tiles[rows, columns] = materials
            scene = Scene(
                stretch.ticks[place],
                tiles,
                fog=_grid(stretch.fog, len(stretch.ticks), size // 2)[place].copy(),
                progress=_grid(stretch.progress, len(stretch.ticks), len(self.setting.names))[place].copy(),
                **{name: _rows_at(self._table(number, name), place) for name in COLUMNS if name != "tiles"},
            )
            check_scene(self.setting, scene)
        return scene

    @property
    def ticks(self) -> list[int]:
        """Of each scene."""
        return [tick for stretch in self._all_stretches() for tick in stretch.ticks]

    def alive(self) -> NDArray[np.bool_]:
        """By scene and player."""
        players = len(self.setting.names)
        with _blaming(self._source):
            parts = [_grid(each.alive, len(each.ticks), players) != 0 for each in self._all_stretches()]
        return np.concatenate([np.zeros((0, players), bool), *parts])

    def tables(self, name: str, start: int = 0, stop: int | None = None) -> Iterator[NDArray[np.int32]]:
        """The rows of one table over many scenes, in parts. A last column holds the scene's index."""
        name = checks.choice("table", name, COLUMNS)
        stop = len(self) if stop is None else min(stop, len(self))
        for number in range(max(start, 0) // STRETCH, -(-stop // STRETCH)):
            with _blaming(self._source):
                rows = self._table(number, name).astype(np.int32)
            rows[:, -1] += number * STRETCH
            yield rows[slice(*np.searchsorted(rows[:, -1], (start, stop)))]

    def _all_stretches(self) -> list[Stretch]:
        if len(self._stretches) * STRETCH < len(self):
            self._stretches.append(_packed(self._waiting))
        return self._stretches

    def _stretch(self, number: int) -> Stretch:
        return (self._stretches if number < len(self._stretches) else self._all_stretches())[number]

    def _table(self, number: int, name: str) -> NDArray[np.int16]:
        if (rows := self._unpacked.pop((number, name), None)) is None:
            stretch = self._stretch(number)
            rows = unpack_table(stretch.tables[name], len(COLUMNS[name]))
            check_range("place", rows[:, -1], 0, len(stretch.ticks) - 1)
        self._unpacked[number, name] = rows
        if len(self._unpacked) > 4 * len(COLUMNS):
            del self._unpacked[next(iter(self._unpacked))]
        return rows

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which replaces any of that name. `mattock replay` finds those named *.replay."""
        if not len(self):
            raise StateError("cannot save a replay that has no scenes")
        setting = msgspec.to_builtins(self.setting._asdict(), enc_hook=operator.methodcaller("item"))
        first_map, stretches = pack(self._first_map, None), self._all_stretches()
        with writing(Path(path)):
            replay_file.write_document(
                Path(path), Document(setting, COLUMNS, replay_file.NAMES, first_map, stretches)
            )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """A file that cannot be trusted raises `FormatError`."""
        try:
            with _blaming(str(path)):
                document = replay_file.read_document(Path(path))
                values = [document.setting.get(field) for field in Setting._fields]
                replay = cls(msgspec.convert(values, Setting))
                replay._first_map = _grid(document.first_map, replay.setting.size, replay.setting.size)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        replay._stretches, replay._source = document.stretches, str(path)
        replay._length = sum(len(stretch.ticks) for stretch in document.stretches)
        return replay


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except (InputError, msgspec.ValidationError) as error:
        raise FormatError(f"cannot read {source}: it is damaged: {error}") from None
    except FormatError as error:
        raise FormatError(f"cannot read {source}: {error}") from None


def _packed(moments: list[_Moment]) -> Stretch:
    ticks, tables, *grids = zip(*moments, strict=True)
    packed = {name: pack_table([each[name] for each in tables]) for name in COLUMNS}
    return Stretch(list(ticks), packed, *(pack(np.stack(rows), None) for rows in grids))


def _grid(column: Column, rows: int, width: int) -> NDArray[Any]:
    if column.width != width:
        raise FormatError("it is damaged: a table does not fit the setting")
    return unpack(column, rows)


def _rows_at(table: NDArray[np.int16], place: int) -> NDArray[np.int16]:
    first, end = np.searchsorted(table[:, -1], np.array([place, place + 1], np.int16))
    return table[first:end, :-1].copy()

"""Owns the memory of a batch of worlds, and grows it between ticks so that kernels never allocate."""

import functools
import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from mattock.content import Content
from mattock.engine.cache import DYE_WORDS, Blocks, Column
from mattock.engine.chunks import clear_cache, index_edits
from mattock.engine.memories import Memories, pack_memories, unpack_memories
from mattock.engine.room import Room, room_needed
from mattock.engine.senses import collect_events, logged_kinds
from mattock.engine.state import Controls, Core, Event, Player, WorldState
from mattock.engine.tick import run_ticks
from mattock.errors import InputError
from mattock.jit import Pool, as_numpy
from mattock.jit.layout import refer, zeros

COUNTED_POOLS = {
    "entities": "entity_count",
    "edits": "edit_count",
    "updates": "update_count",
    "containers": "container_count",
}


@dataclass(frozen=True)
class CacheSize:
    columns: int
    sections: int
    face_words: int

    @classmethod
    def for_players(cls, players: int) -> "CacheSize":
        """For a world that is not drawn."""
        return cls(64 * players, 160 * players, 0)

    @classmethod
    @functools.lru_cache(maxsize=16)  # every frame asks
    def for_view(cls, distance: float, image_height: int, players: int) -> "CacheSize":
        """Enough that a player who turns on the spot has nothing generated or meshed twice."""
        side = int(distance / 8) + 5
        detail = 1 if image_height <= 96 else 2  # larger pictures show the inside of more crowns
        sections = max(128, int(4 * distance)) * players
        return cls(max(side**2, 64) * players, sections, int(56 * (distance + 16) ** 2) * detail * players)

    @property
    def bytes(self) -> int:
        return (
            self.columns * Column.dtype.itemsize + self.sections * Blocks.dtype.itemsize + 4 * self.face_words
        )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A world at one moment. It can be pickled, and restored into any world of like content and players."""

    core: bytes
    pools: dict[str, NDArray[np.void]]
    content: str = ""  # its fingerprint
    memories: dict[str, bytes] = field(default_factory=dict)  # by mod

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Snapshot):
            return NotImplemented
        if (self.content, self.memories) != (other.content, other.memories):
            return False
        mine, theirs = self._comparable(), other._comparable()
        return all(np.array_equal(a, b) for a, b in zip(mine, theirs, strict=True))

    def _comparable(self) -> list[NDArray[Any]]:
        pools = self.pools | {"edits": self.pools["edits"][["key", "blocks"]]}
        return [np.frombuffer(self.core, Core.dtype), *pools.values()]

    def __repr__(self) -> str:
        core = Core.from_buffer_copy(self.core)
        return f"<Snapshot of seed {core.seed} at tick {core.tick}>"


def require_memory(size: int, what: str) -> None:
    available = psutil.virtual_memory().available
    if size > available:
        raise InputError(
            f"{what} would need {size / 2**30:,.1f} GB of memory, and {available / 2**30:.1f} GB is free"
        )


class Batch:
    KERNELS = (clear_cache, collect_events, index_edits, logged_kinds, room_needed, run_ticks)

    def __init__(self, content: Content, size: int, players: int, cache: CacheSize) -> None:
        require_memory(size * cache.bytes, f"{size} worlds")
        self.content = content
        self.lock = (
            threading.RLock()
        )  # kernels run without the GIL, and even reading a block writes to the cache
        self.players = zeros(size * players, Player).reshape(size, players)
        self.controls = zeros(size * players, Controls).reshape(size, players)
        self.memories: list[Memories] = [{} for _ in range(size)]
        self.records = zeros(size, WorldState)
        self.pool = Pool.over(self.records, WorldState)
        self._collected = Pool.over(zeros(size, Event), Event)
        # These views own each world's pools, so they must live as long as the batch.
        self.worlds: list[WorldState] = [self.pool[index] for index in range(size)]
        for index, world in enumerate(self.worlds):
            refer(world, "rules", content.rules)
            refer(world, "landscape", content.landscape)
            world.index = index
            world.players.point_at(self.players[index])
            world.controls.point_at(self.controls[index])
            world.cache.dyes.resize(DYE_WORDS * len(content.rules.cutouts) // 16)
            self.make_room(world)
            self.grow_cache(world, cache)

    def grow_cache(self, world: WorldState, size: CacheSize) -> None:
        cache = world.cache
        if (
            size.columns > len(cache.columns)
            or size.sections > len(cache.slots)
            or size.face_words > len(cache.faces)
        ):
            cache.columns.resize(max(size.columns, len(cache.columns)))
            cache.column_buckets.resize(_power_of_two(4 * len(cache.columns)))
            cache.slots.resize(max(size.sections, len(cache.slots)))
            cache.slot_uses.resize(len(cache.slots))
            cache.faces.resize(max(size.face_words, len(cache.faces)))
            clear_cache(world)

    def make_room(self, world: WorldState, **extra: int) -> None:
        """For this many more rows in the named pools, and then for one tick."""
        room = Room()
        room_needed(world, room)
        for name, counter in COUNTED_POOLS.items():
            least = getattr(room, name) + extra.get(name, 0)
            _grow(getattr(world, name), least, keep=getattr(world.core, counter))
        _grow(world.events, room.events, keep=world.event_count)
        if len(world.cache.edit_buckets) < len(world.edits):
            world.cache.edit_buckets.resize(len(world.edits))
            index_edits(world)

    def run(self, world: WorldState, ticks: int) -> None:
        while ticks := run_ticks(world, ticks):
            self.make_room(world)

    def events(self) -> NDArray[np.void]:
        """Those of all worlds, world by world and in order of time."""
        while (count := collect_events(self.pool, self._collected)) > len(self._collected):
            _grow(self._collected, count, keep=0)
        return self._collected.array[:count].view(np.uint8).copy().view(Event.dtype)  # quickest as bytes

    def snapshot(self, world: WorldState) -> Snapshot:
        pools = {"players": _copy(as_numpy(world.players))}
        for name, counter in COUNTED_POOLS.items():
            pools[name] = _copy(as_numpy(getattr(world, name))[: getattr(world.core, counter)])
        return Snapshot(
            bytes(world.core), pools, self.content.fingerprint, pack_memories(self.memories[world.index])
        )

    def restore(self, world: WorldState, snapshot: Snapshot) -> None:
        _check_fit(world, snapshot)
        if snapshot.content != self.content.fingerprint:
            raise InputError(
                "the snapshot is of a world with other content: other mods, or mods that were edited since"
            )
        self.memories[world.index] = unpack_memories(snapshot.memories)
        for name, rows in snapshot.pools.items():
            if name in COUNTED_POOLS:
                _grow(getattr(world, name), len(rows), keep=0)
            as_numpy(getattr(world, name))[: len(rows)] = rows
        world.core = Core.from_buffer_copy(snapshot.core)
        world.event_count = 0
        self.make_room(world)
        clear_cache(world)


def _check_fit(world: WorldState, snapshot: Snapshot) -> None:
    """Kernels trust the layout and the counts, and a pickle can outlive the release that made it."""
    layouts = {name: as_numpy(getattr(world, name)).dtype for name in ("players", *COUNTED_POOLS)}
    found = {name: rows.dtype for name, rows in snapshot.pools.items()}
    if len(snapshot.core) != Core.dtype.itemsize or found != layouts:
        raise InputError("the snapshot is damaged, or was made by another release")
    core = Core.from_buffer_copy(snapshot.core)
    if any(getattr(core, counter) != len(snapshot.pools[name]) for name, counter in COUNTED_POOLS.items()):
        raise InputError("the snapshot is damaged: its tables do not match its counts")
    if (players := len(snapshot.pools["players"])) != len(world.players):
        raise InputError(f"the snapshot has {players} players, and this world has {len(world.players)}")


def _copy(rows: NDArray[np.void]) -> NDArray[np.void]:
    """Byte for byte: NumPy's own copy goes field by field and leaves the padding uninitialised."""
    return np.frombuffer(rows.view(np.uint8).tobytes(), rows.dtype)


def _grow(pool: Pool[Any], least: int, keep: int) -> None:
    if len(pool) < least:
        pool.resize(_power_of_two(least), keep)


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()

"""`World`: one voxel world, to build in, step, look at and rewind."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content import Content, load_content
from mattock.content.mod_folders import Mod, ModPaths, find_mods
from mattock.engine.batch import Batch, CacheSize, Snapshot
from mattock.engine.chunks import clear_cache, get_block, read_blocks
from mattock.engine.daylight import DAY_LENGTH
from mattock.engine.edits import fill_blocks
from mattock.engine.light import light_at
from mattock.engine.placing import set_whole_block
from mattock.engine.schedule import UPDATES_PER_CHANGE, wake_surface
from mattock.engine.spawning import biome_at, surface_height
from mattock.engine.state import WORLD_HEIGHT, Cell, Vec3
from mattock.engine.updates import join_links
from mattock.errors import InputError
from mattock.jit import Pool, as_numpy, prepare, u16
from mattock.world import beginning
from mattock.world.actions import parse_action
from mattock.world.backlog import Backlog
from mattock.world.beginning import DIFFICULTIES, RANDOMIZABLE, Settings, begin
from mattock.world.camera import Camera, Frame, take_picture
from mattock.world.entities import Entity, drop_item, find_entities, summon
from mattock.world.events import Event, events_since
from mattock.world.game import Outcome
from mattock.world.game_rules import GameRules
from mattock.world.handlers import Handlers
from mattock.world.inventory import Inventory, container_at
from mattock.world.player import PLAYER_KERNELS, Player

Action = Mapping[str, Any]

MAX_PLAYERS = 64
MAX_BOX_SECTIONS = 8192  # 64 MB of blocks: a box of about 300 on each side
MAX_TICKS_AT_ONCE = 1_000_000
KERNELS = (
    *Batch.KERNELS,
    *beginning.KERNELS,
    *PLAYER_KERNELS,
    fill_blocks,
    read_blocks,
    set_whole_block,
    wake_surface,
)
_WEATHERS = ("clear", "rain")


class World:
    """A world with no edge, 256 blocks high. The same seed and actions always give the same world.

    `terrain` is "default", "flat" or "void". With a `biome`, the players start in it. Only what is within
    `simulation_distance` of a player moves. Mobs appear by themselves on the default terrain, unless
    `spawn_mobs` says otherwise. `mods` are folders, of which later ones win, and their Python is run.
    """

    # Fixed, so that a misspelt setting is an error.
    __slots__ = (
        "__weakref__",
        "_backlog",
        "_batch",
        "_handlers",
        "_outcome",
        "_state",
        "game_rules",
        "memory",
        "players",
    )
    _outcome: Outcome | None

    def __init__(
        self,
        seed: int = 0,
        terrain: str = "default",
        players: int = 1,
        *,
        biome: str | None = None,
        difficulty: str = "normal",
        spawn_mobs: bool | None = None,
        simulation_distance: float = 32,
        mods: ModPaths = (),
        texture_pack: str | os.PathLike[str] | None = None,
    ) -> None:
        seed, players = checks.world_seed(seed), checks.integer("players", players, 1, MAX_PLAYERS)
        settings = Settings(terrain, biome, simulation_distance, difficulty, spawn_mobs)
        found = find_mods(mods)
        self._create(load_content(found, texture_pack), found, players)
        begin(self._batch.content, self._state, seed, settings)
        self._start()

    def _create(self, content: Content, mods: Sequence[Mod], players: int) -> None:
        prepare(*KERNELS)
        batch = Batch(content, 1, players, CacheSize.for_players(players))
        self._attach(batch, 0, Handlers(mods, batch), Backlog(batch))

    def _start(self, only: Sequence[Mod] | None = None) -> None:
        if info := self._handlers.start(self, only):
            self._outcome = self.outcome._replace(info=info)

    def _attach(self, batch: Batch, index: int, handlers: Handlers, backlog: Backlog) -> None:
        self._batch, self._state, self._handlers = batch, batch.worlds[index], handlers
        self._backlog = backlog
        self.players = tuple(Player(batch, self._state, each) for each in range(len(self._state.players)))
        self.game_rules = GameRules(self._state)
        self.memory: Any = None  # inside an env: this world's row of the scenario's memory
        self._outcome = None

    @property
    def mods(self) -> tuple[Mod, ...]:
        return self._handlers.mods

    @property
    def outcome(self) -> Outcome:
        """The rewards, terminations and info that the mods' handlers gave in the last `step`."""
        return self._outcome or Outcome((0.0,) * len(self.players), (False,) * len(self.players), {})

    @property
    def seed(self) -> int:
        return self._state.core.seed

    @property
    def randomized(self) -> tuple[str, ...]:
        """What is drawn from the seed, by the names that an env's `randomize` option takes."""
        return tuple(name for name in RANDOMIZABLE if getattr(self._state.core.randomized, name))

    @property
    def tick(self) -> int:
        """How many ticks have run, at 20 to the game second."""
        return self._state.core.tick

    @property
    def time(self) -> int:
        """The time of day, up to 24,000: 0 is dawn, 6,000 noon and 18,000 midnight."""
        return self._state.core.time % DAY_LENGTH

    @time.setter
    def time(self, time: int) -> None:
        self._state.core.time = checks.integer("time", time, 0, 2**31)

    @property
    def weather(self) -> str:
        """Either "clear" or "rain". Setting it starts a spell of random length."""
        return _WEATHERS[self._state.core.raining]

    @weather.setter
    def weather(self, weather: str) -> None:
        self.set_weather(weather)

    def set_weather(self, weather: str, ticks: int | None = None) -> None:
        raining = checks.choice("weather", weather, _WEATHERS) == "rain"
        ticks = 0 if ticks is None else checks.integer("ticks", ticks, 1, 2**31)
        self._state.core.raining, self._state.core.weather_ticks = raining, ticks

    @property
    def difficulty(self) -> str:
        return DIFFICULTIES[self._state.core.difficulty]

    @difficulty.setter
    def difficulty(self, difficulty: str) -> None:
        self._state.core.difficulty = DIFFICULTIES.index(
            checks.choice("difficulty", difficulty, DIFFICULTIES)
        )

    @property
    def spawn_point(self) -> tuple[float, float, float]:
        """Where a player returns after a death."""
        at = self._state.core.spawn
        return at.x, at.y, at.z

    @spawn_point.setter
    def spawn_point(self, position: Sequence[float]) -> None:
        self._state.core.spawn = Vec3(*checks.point("spawn_point", position))

    @property
    def mob_names(self) -> tuple[str, ...]:
        """The "mobs" observation shows each as its index here plus one."""
        return self._batch.content.mob_names

    @property
    def label_names(self) -> tuple[str, ...]:
        """What the ids in labels and in arrays of blocks stand for."""
        return self._batch.content.label_names

    @property
    def item_names(self) -> tuple[str, ...]:
        """What the entries of the "inventory" observation stand for."""
        return self._batch.content.item_names

    def block(self, position: Sequence[float], properties: bool = False) -> str:
        """The name of the block that holds a point; with `properties`, a name like "oak_slab[type=top]"."""
        with self._batch.lock:
            state = get_block(self._state, *checks.block_position("position", position))
        name = self._batch.content.state_names[state]
        return name if properties else name.partition("[")[0]

    def blocks(self, corner: Sequence[float], opposite: Sequence[float]) -> NDArray[np.uint16]:
        """The ids in a box, corners included, indexed [x, y, z] from its lowest corner. See `label_names`."""
        low, high, _ = _box(corner, opposite)
        size_x, size_y, size_z = (end - start + 1 for start, end in zip(low, high, strict=True))
        states = np.empty((size_y, size_z, size_x), np.uint16)
        with self._batch.lock:
            read_blocks(self._state, *low, (size_x, size_y, size_z), Pool.over(states, u16))
        ids: NDArray[np.uint16] = self._batch.content.rules.blocks.array["block"][states]
        return ids.transpose(2, 0, 1)

    def set_block(self, position: Sequence[float], block: str) -> None:
        """A door or a tall plant gets its upper half too."""
        (x, y, z), state = checks.block_position("position", position), self._batch.content.block_state(block)
        checks.integer("a block's y", y, 0, WORLD_HEIGHT - 1)
        with self._batch.lock:
            self._batch.make_room(self._state, edits=2, updates=2 * UPDATES_PER_CHANGE)
            set_whole_block(self._state, x, y, z, state)
            self._join(block, Cell(x, y, z), Cell(x, y, z), sections=1)

    def fill(self, corner: Sequence[float], opposite: Sequence[float], block: str) -> None:
        """Set every block of a box, corners included."""
        (low, high, sections), state = _box(corner, opposite), self._batch.content.block_state(block)
        for y in low[1], high[1]:
            checks.integer("a block's y", y, 0, WORLD_HEIGHT - 1)
        with self._batch.lock:
            self._batch.make_room(self._state, edits=sections)
            box = Cell(*low), Cell(*high)
            fill_blocks(self._state, *box, state)
            if responding := wake_surface(self._state, *box, True):
                self._batch.make_room(self._state, updates=responding)
                wake_surface(self._state, *box, False)
            self._join(block, *box, sections)

    def _join(self, block: str, low: Cell, high: Cell, sections: int) -> None:
        """So that fences, walls and panes look right before any tick, unless their sides were given."""
        content = self._batch.content
        if "[" not in block and content.rules.blocks[content.block_state(block)].links[0].stride:
            self._batch.make_room(self._state, edits=8 * sections)  # for those around
            join_links(self._state, low, high)

    def container(self, position: Sequence[float]) -> Inventory:
        """A chest's 27 slots, or a furnace's three: what cooks, the fuel and the result."""
        return container_at(self._batch, self._state, checks.block_position("position", position))

    def entities(self, name: str | None = None) -> list[Entity]:
        """All but the players, oldest first; or those with a name such as "cow", "#monsters" or "item"."""
        return find_entities(self._batch, self._state, name)

    def summon(self, mob: str, position: Sequence[float], yaw: float | None = None) -> Entity:
        """Unlike a mob that appeared by itself, it stays when the players leave."""
        return summon(self._batch, self._state, mob, position, yaw)

    def drop_item(self, item: str, position: Sequence[float], count: int = 1) -> Entity:
        """Lay down at most one stack."""
        return drop_item(self._batch, self._state, item, position, count)

    def surface_height(self, x: float, z: float) -> int:
        """The height at which one would stand or float there, leaves aside."""
        x, _, z = checks.block_position("position", (x, 0, z))
        with self._batch.lock:
            return surface_height(self._state, x, z)

    def biome(self, x: float, z: float) -> str:
        x, _, z = checks.block_position("position", (x, 0, z))
        with self._batch.lock:
            return self._batch.content.biome_names[biome_at(self._state, x, z)]

    def light(self, position: Sequence[float]) -> tuple[int, int]:
        """Sky light, as at noon, and block light in a block that is not opaque, each from 0 to 15."""
        with self._batch.lock:
            levels = light_at(self._state, *checks.block_position("position", position))
        return levels & 15, levels >> 4

    def step(self, action: Action | Sequence[Action] | None = None, ticks: int = 1) -> list[Event]:
        """Hold an action (a list of them for several players) for some ticks, and return what happened."""
        ticks, world = checks.integer("ticks", ticks, 1, MAX_TICKS_AT_ONCE), self._state
        if action is None:
            action = [{}] * len(self.players)
        actions = action if isinstance(action, list | tuple) else [action]
        if len(actions) != len(self.players):
            raise InputError(
                f"expected one action for each of {len(self.players)} players, but got {len(actions)}"
            )
        controls = [parse_action(self._batch.content, each, ticks) for each in actions]
        with self._batch.lock:
            self._handlers.require_idle()
            for index, each in enumerate(controls):
                world.controls[index] = each
            world.event_count = 0
            self._backlog.deliver(world.index)
            self._batch.run(world, ticks)
            events = events_since(self._batch.content, world, 0)
            if self._handlers:
                self._run_handlers(ticks)
            return events

    def _run_handlers(self, ticks: int) -> None:
        """For this world alone, though it may be one of an env's."""
        state, size = self._state, len(self._batch.worlds)
        events, index, self._outcome = as_numpy(state.events)[: state.event_count], state.index, None
        rewards, terminated, infos = self._handlers.run(
            events, [self] * size, ticks * (np.arange(size) == index)
        )
        self._outcome = Outcome(
            tuple(rewards[index].tolist()), tuple(terminated[index].tolist()), infos.get(index, {})
        )

    def command(self, text: str, player: int = 0) -> list[Event]:
        """Run one of Minecraft's commands as a player, and return the events that it caused."""
        from mattock.world.commands import run_command  # built on this class, as saving is

        return run_command(self, text, player)[0]

    def render(
        self,
        size: tuple[int, int] = (640, 360),
        *,
        player: int = 0,
        camera: Camera | None = None,
        view_distance: float = 64,
    ) -> NDArray[np.uint8]:
        """An RGB image of `(width, height)`, from a player's eyes or from a free camera."""
        return self._look(size, player, camera, view_distance, layers=False).image

    def capture(
        self,
        size: tuple[int, int] = (640, 360),
        *,
        player: int = 0,
        camera: Camera | None = None,
        view_distance: float = 64,
    ) -> Frame:
        """As `render`, with the depth and the label of each pixel."""
        return self._look(size, player, camera, view_distance, layers=True)

    def _look(
        self, size: tuple[int, int], player: int, camera: Camera | None, far: float, layers: bool
    ) -> Frame:
        if camera is None:
            viewer = self.players[checks.integer("player", player, 0, len(self.players) - 1)]
            return take_picture(self._batch, self._state, viewer._state, size, far, layers)
        if not isinstance(camera, Camera):
            raise InputError(f"camera must be a mattock.Camera, not {camera!r}")
        return take_picture(self._batch, self._state, camera, size, far, layers)

    def snapshot(self) -> Snapshot:
        with self._batch.lock:
            return self._batch.snapshot(self._state)

    def restore(self, snapshot: Snapshot) -> None:
        if not isinstance(snapshot, Snapshot):
            raise InputError(f"expected what World.snapshot() returns, not a {type(snapshot).__name__}")
        with self._batch.lock:
            self._batch.restore(self._state, snapshot)
            self._backlog.forget(self._state.index)
            self._outcome = None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that, unlike a snapshot, later releases can load."""
        from mattock.world.saving import save_world

        save_world(self, path)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        mods: ModPaths = None,
        texture_pack: str | os.PathLike[str] | None = None,
    ) -> Self:
        """The world that `save` wrote. A file that cannot be trusted raises `FormatError`.

        Its mods of data alone are sought where they were. One that has Python must be among `mods`.
        """
        from mattock.world.saving import load_world

        world, loaded = cls.__new__(cls), load_world(path, mods, texture_pack)
        world._create(loaded.content, loaded.mods, len(loaded.snapshot.pools["players"]))
        world.restore(loaded.snapshot)
        world._start(only=loaded.added_mods)
        return world

    def clear_cache(self) -> None:
        """Forget generated terrain, light and meshes. Only speed can tell the difference."""
        with self._batch.lock:
            clear_cache(self._state)

    def __getstate__(self) -> tuple[Snapshot, list[Path], Path | None]:
        return self.snapshot(), [mod.path for mod in self.mods], self._batch.content.texture_pack

    def __setstate__(self, state: tuple[Snapshot, list[Path], Path | None]) -> None:
        snapshot, paths, texture_pack = state
        mods = find_mods(paths)
        self._create(load_content(mods, texture_pack), mods, len(snapshot.pools["players"]))
        self.restore(snapshot)

    def __repr__(self) -> str:
        return f"<World of seed {self.seed} at tick {self.tick}>"


def worlds_of(
    batch: Batch, handlers: Handlers | None = None, backlog: Backlog | None = None
) -> tuple[World, ...]:
    """Views of the worlds of a batch. `handlers` tells them their mods, so give it even if it is false."""
    handlers = Handlers((), batch) if handlers is None else handlers
    backlog = backlog or Backlog(batch)
    worlds = tuple(World.__new__(World) for _ in batch.worlds)
    for index, world in enumerate(worlds):
        world._attach(batch, index, handlers, backlog)
    return worlds


def _box(corner: Any, opposite: Any) -> tuple[tuple[int, int, int], tuple[int, int, int], int]:
    """The lowest and highest corners, and the number of sections touched."""
    pairs = zip(
        checks.block_position("a corner", corner), checks.block_position("a corner", opposite), strict=True
    )
    (west, east), (bottom, top), (north, south) = spans = [sorted(pair) for pair in pairs]
    sections = math.prod((end >> 4) - (start >> 4) + 1 for start, end in spans)
    if sections > MAX_BOX_SECTIONS:
        raise InputError(
            f"the box touches {sections:,} sections of 16×16×16 blocks, and the limit is {MAX_BOX_SECTIONS:,}"
        )
    return (west, bottom, north), (east, top, south), sections

"""What an agent is told in each tick. This is the only part of it that touches the world."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from mattock import checks
from mattock.agents.declarative import sight
from mattock.agents.declarative.sight import BODY_VALUES, MOST_SIGHTINGS, SIGHTING_VALUES
from mattock.content.rules import Fluid
from mattock.engine.state import BAG_SLOTS
from mattock.jit import Pool, as_numpy, prepare, u8
from mattock.world import World

if TYPE_CHECKING:
    from mattock.agents.declarative.memory import Memory

Point = tuple[float, float, float]
Place = tuple[int, int, int]  # of a block

XRAYS = "none", "ores", "all"
_XRAY_TICKS = 100
_XRAY_ORES = "iron_ore", "diamond_ore"


class Sighting(NamedTuple):
    id: int  # the same for as long as it exists
    name: str  # of a mob or an item
    is_mob: bool
    position: Point
    count: int = 1  # type: ignore[assignment]
    height: float = 0.25


class Bag(NamedTuple):
    counts: Mapping[str, int]
    uses: Mapping[str, int]  # that are left in all the tools of each name
    free_slots: int


class Percept(NamedTuple):
    position: Point
    velocity: Point
    yaw: float
    pitch: float
    eye_height: float
    on_ground: bool
    fluid: int  # that the body is in: 0 for none, 1 for water, 2 for lava
    health: float
    food: float
    held: str  # "air" for an empty hand
    bag: Bag
    target: Place | None  # the block under the crosshair, if it is in reach
    face: int  # of the target: -x, +x, -y, +y, -z, +z
    time_of_day: int | None  # if the sky is in view
    sightings: Sequence[Sighting]


class Senses(Protocol):
    def sense(self, memory: "Memory") -> Percept:
        """Called once a tick. The blocks that are seen go to `memory.note`."""


class PlayerSenses:
    """The player's own body and bag, and what is in the frame and in their line of sight, within 32 blocks.

    With `xray`, it also sees "all" blocks through walls, or only iron and diamond "ores".
    """

    def __init__(self, world: World, player: int = 0, xray: str = "none") -> None:
        prepare(sight.perceive, sight.see_through_walls)
        self._world, self._content = world, world._batch.content
        self._player = world.players[checks.integer("player", player, 0, len(world.players) - 1)]._state
        self._values = np.zeros(BODY_VALUES + MOST_SIGHTINGS * SIGHTING_VALUES)
        self._pool, self._glances = Pool.over(self._values, float), 0
        self._slots = as_numpy(self._player.inventory)[:BAG_SLOTS]
        self._slot_bytes, self._names, self._bag = b"", [""], Bag({}, {}, 0)
        self._xray = checks.choice("xray", xray, XRAYS)
        ores = np.any([self._content.state_mask(ore) for ore in _XRAY_ORES], axis=0)
        self._shown = Pool.over((ores | (self._xray == "all")).astype(np.uint8), u8)

    def sense(self, memory: "Memory") -> Percept:
        state, content = self._world._state, self._content
        with self._world._batch.lock:
            if self._xray != "none" and self._glances % _XRAY_TICKS == 0:
                sight.see_through_walls(state, self._player, memory.chart, self._shown)
            count = sight.perceive(state, self._player, memory.chart, self._glances, self._pool)
        self._glances += 1
        self._read_bag()
        values = self._values[: BODY_VALUES + count * SIGHTING_VALUES].tolist()
        x, y, z, east, up, south, yaw, pitch, eye, grounded, fluid, health, food, slot, sky = values[:15]
        target = (int(values[15]), int(values[16]), int(values[17])) if values[18] else None
        sightings = []
        for at in range(BODY_VALUES, len(values), SIGHTING_VALUES):
            number, is_mob, kind, mob_x, mob_y, mob_z, stack, height = values[at : at + SIGHTING_VALUES]
            name = (content.mob_names if is_mob else content.item_names)[int(kind)]
            sightings.append(
                Sighting(int(number), name, bool(is_mob), (mob_x, mob_y, mob_z), int(stack), height)
            )
        body = (x, y, z), (east, up, south), yaw, pitch, eye, bool(grounded), Fluid(int(fluid)), health, food
        return Percept(
            *body,
            self._names[int(slot)],
            self._bag,
            target,
            int(values[19]),
            None if sky < 0 else int(sky),
            sightings,
        )

    def _read_bag(self) -> None:
        if (slot_bytes := bytes(self._player.inventory)) == self._slot_bytes:  # type: ignore[arg-type]
            return
        counts, uses, lives = Counter[str](), Counter[str](), self._content.rules.items.array["uses"]
        self._slot_bytes, self._names = slot_bytes, []
        for item, count, wear in self._slots[["item", "count", "wear"]].tolist():
            self._names.append(name := self._content.item_names[item])
            if count:
                counts[name] += count
                if lives[item]:
                    uses[name] += int(lives[item]) - wear
        self._bag = Bag(counts, uses, self._names.count("air"))

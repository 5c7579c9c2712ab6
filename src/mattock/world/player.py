"""A player and their inventory, as live views of the engine's state."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from mattock import checks
from mattock.content.rules import NO_ITEM
from mattock.engine import state
from mattock.engine.aiming import BLOCK_REACH, Hit, aim
from mattock.engine.batch import Batch
from mattock.engine.drops import give_items
from mattock.engine.movement import come_to_rest
from mattock.engine.state import BAG_SLOTS, HOTBAR_SLOTS, Body, Vec3, WorldState
from mattock.errors import InputError
from mattock.jit import as_numpy
from mattock.world.camera import Camera

MAX_GIFT = 64 * BAG_SLOTS
_MAX_SPEED = 10  # blocks a tick


class Inventory:
    """Slots 0 to 8 are the hotbar. Each slot reads as `(item, count)`, or `None` if it is empty."""

    def __init__(self, batch: Batch, player: state.Player) -> None:
        self._content, self._slots = batch.content, player.inventory

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, slot: int) -> tuple[str, int] | None:
        stack = self._slots[checks.integer("slot", slot, -len(self), len(self) - 1)]
        return (self._content.item_names[stack.item], stack.count) if stack.count else None

    def __iter__(self) -> Iterator[tuple[str, int] | None]:
        return (self[slot] for slot in range(len(self)))

    def count(self, item: str) -> int:
        """How many of an item, or of a tag such as "#logs"."""
        slots = as_numpy(self._slots)
        return int(slots["count"][self._content.item_mask(item)[slots["item"]]].sum())

    def counts(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for item, count in filter(None, self):
            totals[item] += count
        return dict(totals)

    def uses_left(self, slot: int) -> int:
        """Before the tool in a slot breaks; 0 for anything that does not wear."""
        stack = self._slots[checks.integer("slot", slot, 0, len(self) - 1)]
        return self._content.rules.items[stack.item].uses - stack.wear

    def clear(self) -> None:
        as_numpy(self._slots)[:] = 0

    def __repr__(self) -> str:
        return f"Inventory({self.counts()})"


class Player:
    """One of `World.players`. Positions are of the centre of the feet, and angles are in degrees."""

    KERNELS = (aim, come_to_rest, give_items)

    def __init__(self, batch: Batch, world: WorldState, index: int) -> None:
        self._batch, self._world, self._state = batch, world, world.players[index]
        self.index = index
        self.inventory = Inventory(batch, self._state)

    @property
    def position(self) -> tuple[float, float, float]:
        at = self._state.body.position
        return at.x, at.y, at.z

    @property
    def eye_position(self) -> tuple[float, float, float]:
        x, y, z = self.position
        return x, y + self._state.eye_height, z

    @property
    def velocity(self) -> tuple[float, float, float]:
        """In blocks a tick."""
        velocity = self._state.body.velocity
        return velocity.x, velocity.y, velocity.z

    @velocity.setter
    def velocity(self, velocity: Sequence[float]) -> None:
        self._state.body.velocity = Vec3(*checks.point("velocity", velocity, _MAX_SPEED))

    @property
    def yaw(self) -> float:
        """From -180 to 180: 0 faces +z and 90 faces -x."""
        return self._state.body.yaw

    @property
    def pitch(self) -> float:
        """From -90, straight up, to 90."""
        return self._state.body.pitch

    @property
    def on_ground(self) -> bool:
        return self._state.body.on_ground

    @property
    def health(self) -> float:
        return self._state.health

    @property
    def selected_slot(self) -> int:
        return self._state.selected

    @selected_slot.setter
    def selected_slot(self, slot: int) -> None:
        self._state.selected = checks.integer("selected_slot", slot, 0, HOTBAR_SLOTS - 1)

    @property
    def held_item(self) -> str | None:
        stack = self.inventory[self.selected_slot]
        return stack[0] if stack else None

    @property
    def target(self) -> tuple[int, int, int] | None:
        """The block within reach that the player aims at."""
        hit = Hit()
        with self._batch.lock:
            aim(self._world, self._state.body, self._state.eye_height, BLOCK_REACH, hit)
        return (hit.cell.x, hit.cell.y, hit.cell.z) if hit.state else None

    def teleport(
        self, position: Sequence[float], yaw: float | None = None, pitch: float | None = None
    ) -> None:
        """Arrive at rest: standing, if there is ground under the feet."""
        point = checks.point("position", position)
        yaw = self.yaw if yaw is None else checks.number("yaw", yaw)
        pitch = self.pitch if pitch is None else checks.number("pitch", pitch, -90, 90)
        body = self._state.body
        with self._batch.lock:
            body.position, body.yaw, body.pitch = Vec3(*point), math.remainder(yaw, 360), pitch
            come_to_rest(self._world, body)

    def look_at(self, point: Sequence[float]) -> None:
        x, y, z = (
            there - here for there, here in zip(checks.point("point", point), self.eye_position, strict=True)
        )
        self._state.body.yaw = math.degrees(math.atan2(-x, z))
        self._state.body.pitch = math.degrees(math.atan2(-y, math.hypot(x, z)))

    def give(self, item: str, count: int = 1) -> None:
        """What does not fit is dropped at the player's feet."""
        item_id, count = self._batch.content.item_id(item), checks.integer("count", count, 1, MAX_GIFT)
        if item_id == NO_ITEM:
            raise InputError(f"{item!r} is not an item that can be held")
        with self._batch.lock:
            self._batch.make_room(
                self._world, entities=-(-count // self._batch.content.rules.items[item_id].stack)
            )
            give_items(self._world, self._state, item_id, count)

    def chase_camera(self, distance: float = 4.5, pitch: float = 15.0, turn: float = 0.0) -> Camera:
        """A third-person camera behind the player, or `turn` degrees around them, kept out of the blocks."""
        yaw, pitch = self.yaw + checks.number("turn", turn), checks.number("pitch", pitch, -90, 90)
        eye, hit = self.eye_position, Hit()
        with self._batch.lock:
            backwards = Body(Vec3(*eye), yaw=yaw + 180, pitch=-pitch)
            aim(
                self._world,
                backwards,
                0.0,
                checks.number("distance", distance, 0, checks.MAX_VIEW_DISTANCE),
                hit,
            )
        reach = max(hit.distance - 0.3, 0.0) if hit.state else distance
        level = reach * math.cos(math.radians(pitch))
        x, z = eye[0] + level * math.sin(math.radians(yaw)), eye[2] - level * math.cos(math.radians(yaw))
        return Camera((x, eye[1] + reach * math.sin(math.radians(pitch)), z), yaw, pitch)

    def __repr__(self) -> str:
        return f"<Player {self.index} at ({', '.join(f'{value:.2f}' for value in self.position)})>"

"""A player, as a live view of the engine's state."""

import math
from collections.abc import Sequence

from mattock import checks
from mattock.engine import state
from mattock.engine.aiming import Hit, aim
from mattock.engine.batch import Batch
from mattock.engine.drops import give_items
from mattock.engine.grip import FULL_DRAW
from mattock.engine.hazards import BREATH
from mattock.engine.shields import is_blocking
from mattock.engine.state import BAG_SLOTS, HOTBAR_SLOTS, MAX_FOOD, OFFHAND_SLOT, Body, Vec3, WorldState
from mattock.engine.vitals import give_effect
from mattock.world.actor import Actor
from mattock.world.camera import Camera, angles_towards
from mattock.world.inventory import Inventory, held_item_id

PLAYER_KERNELS = (aim, give_effect, give_items, is_blocking)
MAX_GIFT = 64 * BAG_SLOTS


class Player(Actor):
    """One of `World.players`."""

    __slots__ = ("_player", "index", "inventory")

    def __init__(self, batch: Batch, world: WorldState, index: int) -> None:
        super().__init__(batch, world)
        self._player, self.index = world.players[index], index
        self.inventory = Inventory(batch.content, lambda _: self._player.inventory)

    @property
    def _state(self) -> state.Player:
        return self._player

    @property
    def name(self) -> str:
        return "player"

    @property
    def max_health(self) -> float:
        return state.MAX_HEALTH

    @property
    def eye_position(self) -> tuple[float, float, float]:
        x, y, z = self.position
        return x, y + self._state.eye_height, z

    @property
    def food(self) -> int:
        """From 0, starving, to 20."""
        return self._state.hunger.food

    @food.setter
    def food(self, food: int) -> None:
        self._state.hunger.food = checks.integer("food", food, 0, MAX_FOOD)
        self.saturation = min(self.saturation, self.food)

    @property
    def saturation(self) -> float:
        """Spent before any food is, and never above it."""
        return self._state.hunger.saturation

    @saturation.setter
    def saturation(self, saturation: float) -> None:
        self._state.hunger.saturation = checks.number("saturation", saturation, 0, self.food)

    @property
    def air(self) -> int:
        """The ticks of breath that are left, from 300 to 0."""
        return max(BREATH - self._state.vitals.breath_held, 0)

    @property
    def armor(self) -> int:
        """The points of all that is worn: 20 for a set of diamond."""
        items, slots = self._batch.content.rules.items, self._state.inventory
        return sum(items[slots[slot].item].armor for slot in range(BAG_SLOTS, OFFHAND_SLOT))

    @property
    def bow_draw(self) -> float:
        """From 0, when no bow is being drawn, to 1."""
        grip = self._state.grip
        return min(grip.ticks / FULL_DRAW, 1.0) if self._batch.content.rules.items[grip.item].shoots else 0.0

    @property
    def blocking(self) -> bool:
        """Whether a shield is up."""
        return is_blocking(self._world, self._state)

    @property
    def sleeping(self) -> bool:
        return self._state.rest.asleep > 0

    @property
    def bed(self) -> tuple[int, int, int] | None:
        """The bed that the player last used. They return beside it after a death, if it still stands."""
        rest = self._state.rest
        return (rest.bed.x, rest.bed.y, rest.bed.z) if rest.has_bed else None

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
            aim(
                self._world,
                self._state.body,
                self._state.eye_height,
                self._batch.content.rules.physics.reach,
                hit,
            )
        return (hit.cell.x, hit.cell.y, hit.cell.z) if hit.state else None

    def look_at(self, point: Sequence[float]) -> None:
        body = self._state.body
        body.yaw, body.pitch = angles_towards(self.eye_position, checks.point("point", point))

    def give(self, item: str, count: int = 1) -> None:
        """What does not fit is dropped at the player's feet."""
        item_id, count = held_item_id(self._batch.content, item), checks.integer("count", count, 1, MAX_GIFT)
        stacks = math.ceil(count / self._batch.content.rules.items[item_id].stack)
        with self._batch.lock:
            self._batch.make_room(self._world, entities=stacks)
            give_items(self._world, self._state, item_id, count)

    def chase_camera(self, distance: float = 4.5, pitch: float = 15.0, turn: float = 0.0) -> Camera:
        """A third-person camera behind the player, or `turn` degrees around them, kept out of the blocks."""
        yaw, pitch = self.yaw + checks.number("turn", turn), checks.number("pitch", pitch, -90, 90)
        distance = checks.number("distance", distance, 0, checks.MAX_VIEW_DISTANCE)
        eye, hit = self.eye_position, Hit()
        with self._batch.lock:
            backwards = Body(Vec3(*eye), yaw=yaw + 180, pitch=-pitch)
            aim(self._world, backwards, 0.0, distance, hit)
        reach = max(hit.distance - 0.3, 0.0) if hit.state else distance
        level = reach * math.cos(math.radians(pitch))
        x, z = eye[0] + level * math.sin(math.radians(yaw)), eye[2] - level * math.cos(math.radians(yaw))
        return Camera((x, eye[1] + reach * math.sin(math.radians(pitch)), z), yaw, pitch)

    def __repr__(self) -> str:
        return f"<Player {self.index} at ({', '.join(f'{value:.2f}' for value in self.position)})>"

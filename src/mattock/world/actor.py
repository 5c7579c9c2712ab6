"""What players and entities have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

from mattock import checks
from mattock.engine import state
from mattock.engine.batch import Batch
from mattock.engine.beds import stand_at
from mattock.engine.deaths import settle_deaths
from mattock.engine.drops import remove_entity
from mattock.engine.movement import come_to_rest
from mattock.engine.state import NOBODY, Cause, Dose, Effect, Vec3, WorldState
from mattock.engine.vitals import ABSORPTION, give_effect
from mattock.errors import InputError
from mattock.world.events import Event, events_since

EFFECTS = tuple(effect.name.lower() for effect in Effect)
MAX_EFFECT_TICKS, MAX_EFFECT_LEVEL = 20_000_000, 256
MAX_SPEED = 10  # blocks a tick


class Actor(ABC):
    """A live view. Positions are of the centre of the feet, and angles are in degrees."""

    __slots__ = ("_batch", "_world")  # so that `player.helth = 3` is an error

    def __init__(self, batch: Batch, world: WorldState) -> None:
        self._batch, self._world = batch, world

    @property
    @abstractmethod
    def _state(self) -> state.Player | state.Entity: ...

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def max_health(self) -> float:
        """0 for what is not alive."""

    @property
    def position(self) -> tuple[float, float, float]:
        at = self._state.body.position
        return at.x, at.y, at.z

    @property
    def velocity(self) -> tuple[float, float, float]:
        """In blocks a tick."""
        velocity = self._state.body.velocity
        return velocity.x, velocity.y, velocity.z

    @velocity.setter
    def velocity(self, velocity: Sequence[float]) -> None:
        self._disturbed().body.velocity = Vec3(*checks.point("velocity", velocity, MAX_SPEED))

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
        """At 0, death follows in the next tick."""
        return self._state.vitals.health

    @health.setter
    def health(self, health: float) -> None:
        vitals = self._state.vitals
        vitals.health, vitals.last_cause = checks.number("health", health, 0, self.max_health), Cause.COMMAND

    @property
    def absorption(self) -> float:
        """The damage that the effect of that name will still take, before any health is lost."""
        vitals = self._state.vitals
        return max(ABSORPTION * vitals.effects[Effect.ABSORPTION].level - vitals.absorbed, 0.0)

    @property
    def burning(self) -> bool:
        return self._state.vitals.burning > 0

    @property
    def effects(self) -> dict[str, tuple[int, int]]:
        """The level and the ticks left of each status effect."""
        doses = zip(EFFECTS, self._state.vitals.effects, strict=True)
        return {name: (dose.level, dose.ticks) for name, dose in doses if dose.level}

    def add_effect(self, effect: str, ticks: int = 600, level: int = 1) -> None:
        """It replaces any of the same name. The instant ones act once, in the next tick."""
        effect = checks.choice("effect", effect, EFFECTS)
        ticks = checks.integer("ticks", ticks, 1, MAX_EFFECT_TICKS)
        level = checks.integer("level", level, 1, MAX_EFFECT_LEVEL)
        if not self.max_health:
            raise InputError(f"only players and mobs can have effects, and this is {self!r}")
        give_effect(self._state.vitals, EFFECTS.index(effect), ticks, level)

    def clear_effects(self, effect: str | None = None) -> None:
        for name in EFFECTS if effect is None else [checks.choice("effect", effect, EFFECTS)]:
            self._state.vitals.effects[EFFECTS.index(name)] = Dose()

    def teleport(
        self, position: Sequence[float], yaw: float | None = None, pitch: float | None = None
    ) -> None:
        """Arrive at rest: standing, if there is ground under the feet."""
        point = checks.point("position", position)
        yaw = self.yaw if yaw is None else checks.number("yaw", yaw)
        pitch = self.pitch if pitch is None else checks.number("pitch", pitch, -90, 90)
        with self._batch.lock:
            own = self._disturbed()
            if isinstance(own, state.Player) and own.rest.asleep:
                stand_at(self._world, own, own.rest.bedside)
            body = own.body
            body.position, body.yaw, body.pitch = Vec3(*point), math.remainder(yaw, 360), pitch
            come_to_rest(self._world, body)

    def kill(self) -> list[Event]:
        """Die or vanish now. The events are returned here, and not by the next step."""
        return kill_all([self])

    def _disturbed(self) -> state.Player | state.Entity:
        own = self._state
        if isinstance(own, state.Entity):
            own.resting = 0
        return own


def kill_all(actors: Sequence[Actor]) -> list[Event]:
    """Of one world, in a single pass over its entities."""
    if not actors:
        return []
    batch, world = actors[0]._batch, actors[0]._world
    with batch.lock:
        batch.make_room(world)
        first = world.event_count
        for own, is_alive in [(actor._state, actor.max_health > 0) for actor in actors]:
            own.vitals.health, own.vitals.last_cause = 0, Cause.COMMAND
            if isinstance(own, state.Entity):
                own.mind.attacker = NOBODY
                if not is_alive:
                    remove_entity(world, own)
        settle_deaths(world)
        events = events_since(batch.content, world, first)
        world.event_count = first
    return events

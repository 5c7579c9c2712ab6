"""The most that one tick can add to each pool. Kernels cannot allocate, so this is checked before each."""

from mattock.content.rules import MAX_INGREDIENTS, MAX_LOOT_ROWS, STACKS_BY_BATCH
from mattock.engine.blasts import BLAST_CELLS
from mattock.engine.crafting import MAX_CRAFTS
from mattock.engine.leaves import SURVEYED_CELLS
from mattock.engine.mobs import FUSE
from mattock.engine.schedule import UPDATES_PER_CHANGE
from mattock.engine.state import CHEST_SLOTS, PLAYER_SLOTS, EntityKind, Verb, WorldState
from mattock.engine.updates import SURVEY_COST, UPDATES_PER_TICK
from mattock.jit import Struct, kernel

_CHANGES_BY_PLAYER = 5  # a dig, and two doors; any other use changes and drops less than a door could
_CHANGES_BY_UPDATE = 10  # five fluids that set, and five that spread
_SECTIONS_BY_UPDATE = 4
_SECTIONS_BY_BLAST = 8
_DROPS_BY_PLAYER = PLAYER_SLOTS + 8  # a death, leftovers, a throw, an arrow and two mobs that spawn
_DROPS_BY_CRAFT = (STACKS_BY_BATCH + MAX_INGREDIENTS) * MAX_CRAFTS  # the results and the leftovers
_EVENTS_BY_PLAYER = 32
_EVENTS_BY_REQUEST = max(MAX_CRAFTS, 2 * PLAYER_SLOTS)
_EVENTS_BY_ENTITY = 6  # a blow that wears out all four pieces of armour, and a death
_SURVEYS = UPDATES_PER_TICK // SURVEY_COST + 1


class Room(Struct):
    """Lengths of a world's pools."""

    entities: int
    edits: int
    updates: int
    containers: int
    events: int


@kernel
def room_needed(world: WorldState, room: Room) -> None:
    core, players = world.core, len(world.players)
    mobs, falling, blasts, requests, crafts = 0, 0, 0, 0, 0
    for entity in world.entities[: core.entity_count]:
        mobs += entity.kind == EntityKind.MOB
        falling += entity.kind == EntityKind.FALLING_BLOCK
        blasts |= entity.mind.fuse >= FUSE or entity.kind == EntityKind.PRIMED_BLOCK
    for controls in world.controls:
        crafts += controls.requests[Verb.CRAFT.value].count > 0
        for request in controls.requests:
            requests += request.count > 0
    updates = min(core.update_count, UPDATES_PER_TICK)
    scattered = _CHANGES_BY_PLAYER * players + falling
    changes = scattered + _CHANGES_BY_UPDATE * updates + BLAST_CELLS * blasts
    drops = MAX_LOOT_ROWS * (changes + mobs) + _DROPS_BY_PLAYER * players + _DROPS_BY_CRAFT * crafts
    room.entities = core.entity_count + mobs + drops + CHEST_SLOTS
    room.edits = core.edit_count + scattered + _SECTIONS_BY_UPDATE * updates + _SECTIONS_BY_BLAST * blasts
    room.updates = core.update_count + UPDATES_PER_CHANGE * changes + SURVEYED_CELLS * min(updates, _SURVEYS)
    room.containers = core.container_count + requests
    room.events = world.event_count + changes + drops + room.containers + _EVENTS_BY_REQUEST * requests
    room.events += _EVENTS_BY_PLAYER * players + (_EVENTS_BY_ENTITY + players) * core.entity_count


@kernel
def has_room(world: WorldState) -> bool:
    room = Room()
    room_needed(world, room)
    return (
        room.entities <= len(world.entities)
        and room.edits <= len(world.edits)
        and room.updates <= len(world.updates)
        and room.containers <= len(world.containers)
        and room.events <= len(world.events)
    )

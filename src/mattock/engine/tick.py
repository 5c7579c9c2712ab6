"""One tick of one world: the list of systems."""

from mattock.engine.aiming import BLOCK_REACH, Hit, aim
from mattock.engine.digging import dig
from mattock.engine.drops import throw_items, tick_item
from mattock.engine.geometry import is_simulated
from mattock.engine.inventory import held_stack
from mattock.engine.movement import move_player, turn_player
from mattock.engine.placing import place_block
from mattock.engine.state import Controls, EntityKind, Player, WorldState
from mattock.engine.updates import UPDATES_PER_TICK, run_updates
from mattock.jit import inline, kernel

_USE_PAUSE = 4


@kernel
def _use_hands(world: WorldState, player: Player, controls: Controls) -> None:
    if controls.hotbar:
        player.selected = controls.hotbar - 1
    if controls.drop:
        throw_items(world, player, held_stack(player), 1)
        controls.drop = False  # once a step, however many ticks it has
    hit = Hit()
    if controls.attack:
        aim(world, player.body, player.eye_height, BLOCK_REACH, hit)
    dig(world, player, hit)
    player.swinging = controls.attack
    player.use_pause = max(player.use_pause - 1, 0) * controls.use
    if controls.use and not controls.attack and player.use_pause == 0:
        aim(world, player.body, player.eye_height, BLOCK_REACH, hit)
        if place_block(world, player, held_stack(player), hit):
            player.use_pause = _USE_PAUSE


@kernel
def _tick_entities(world: WorldState) -> None:
    for entity in world.entities[: world.core.entity_count]:
        at = entity.body.position
        if entity.kind != EntityKind.GONE and is_simulated(world, at.x, at.y, at.z):
            entity.age += 1
            tick_item(world, entity)
    kept = 0
    for index in range(world.core.entity_count):
        if world.entities[index].kind != EntityKind.GONE:
            if kept != index:
                world.entities[kept] = world.entities[index]
            kept += 1
    world.core.entity_count = kept


@inline
def _tick(world: WorldState) -> None:
    core = world.core
    core.tick += 1
    core.time += 1
    for turn in range(len(world.players)):
        index = (turn + core.tick) % len(world.players)
        player, controls = world.players[index], world.controls[index]
        turn_player(player, controls)
        _use_hands(world, player, controls)
        move_player(world, player, controls)
    run_updates(world)
    _tick_entities(world)


@kernel
def room_needed(world: WorldState) -> tuple[int, int, int, int]:
    """The most entities, edited sections, updates and events that there can be after one more tick."""
    core = world.core
    changes = 4 * len(world.players) + 2 * min(core.update_count + 32 * len(world.players), UPDATES_PER_TICK)
    entities = core.entity_count + 4 * changes
    events = world.event_count + 2 * changes + entities * len(world.players)
    return entities, core.edit_count + changes, core.update_count + 7 * changes, events


@kernel
def run_ticks(world: WorldState, ticks: int) -> int:
    """Returns how many ticks are still to run, which is not 0 only if a pool must grow first."""
    for done in range(ticks):
        entities, edits, updates, events = room_needed(world)
        if (
            entities > len(world.entities)
            or edits > len(world.edits)
            or updates > len(world.updates)
            or events > len(world.events)
        ):
            return ticks - done
        _tick(world)
    return 0

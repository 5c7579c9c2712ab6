"""What the dead leave behind, and a player's return."""

from mattock.engine.beds import bed_stands, stand_at
from mattock.engine.drops import drop_loot, spill
from mattock.engine.events import log_event
from mattock.engine.state import (
    FIRST_MOB_CAUSE,
    MAX_FOOD,
    MAX_HEALTH,
    NOBODY,
    PLAYER_WIDTH,
    Digging,
    Entity,
    EntityKind,
    EventKind,
    Grip,
    Hunger,
    Player,
    Vitals,
    WorldState,
)
from mattock.jit import kernel

_FIRST_SATURATION = 5.0


@kernel
def spawn_player(world: WorldState, player: Player) -> None:
    """Fit and fed, beside their bed if it still stands, or else at the spawn point."""
    player.vitals, player.hunger, player.digging, player.grip = Vitals(), Hunger(), Digging(), Grip()
    player.vitals.health, player.body.width, player.sprinting = MAX_HEALTH, PLAYER_WIDTH, False
    player.hunger.food, player.hunger.saturation = MAX_FOOD, _FIRST_SATURATION
    player.rest.has_bed = bed_stands(world, player)
    stand_at(world, player, player.rest.bedside if player.rest.has_bed else world.core.spawn)


@kernel
def _bury_player(world: WorldState, player: Player) -> None:
    at = player.body.position
    log_event(world, EventKind.DIE, player.index, player.vitals.last_cause, 1.0, at)
    if not world.core.game_rules.keep_inventory:
        spill(world, player.inventory, at.x, at.y + 0.5, at.z)
    spawn_player(world, player)


@kernel
def _bury_mob(world: WorldState, mob: Entity) -> None:
    at = mob.body.position
    first_drop = world.core.entity_count
    mob.kind = EntityKind.GONE
    log_event(world, EventKind.KILL, mob.mind.attacker, FIRST_MOB_CAUSE + mob.species, 1.0, at)
    if world.core.game_rules.do_mob_loot:
        rule = world.rules.mobs[mob.species]
        drop_loot(world, rule.shorn_loot if mob.shorn else rule.loot, at.x, at.y + 0.25, at.z)
    for index in range(first_drop, world.core.entity_count):
        # Else each dawn would leave a trail of frozen loot behind a traveller.
        world.entities[index].transient = mob.transient and mob.mind.attacker == NOBODY


@kernel
def settle_deaths(world: WorldState) -> None:
    """Also closes the gaps in the pool of entities."""
    for player in world.players:
        if player.vitals.health <= 0:
            _bury_player(world, player)
    for entity in world.entities[: world.core.entity_count]:
        if entity.kind == EntityKind.MOB and entity.vitals.health <= 0:
            _bury_mob(world, entity)
    kept = 0
    for index in range(world.core.entity_count):
        if world.entities[index].kind != EntityKind.GONE:
            if kept != index:
                world.entities[kept] = world.entities[index]
            kept += 1
    world.core.entity_count = kept

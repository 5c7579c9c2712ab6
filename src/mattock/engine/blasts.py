"""A mob that bursts, and a block whose fuse is lit."""

from typing import Annotated

from mattock.content.rules import AIR, MAX_BLAST_POWER, Fluid
from mattock.engine.aiming import Ray, advance_ray, can_see, join_points
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.collision import move_body
from mattock.engine.digging import break_block
from mattock.engine.drops import add_entity
from mattock.engine.events import log_event
from mattock.engine.geometry import block_position, set_cell, set_vector
from mattock.engine.schedule import set_block
from mattock.engine.shields import strike_player
from mattock.engine.state import (
    FIRST_MOB_CAUSE,
    NOBODY,
    Body,
    Cause,
    Cell,
    Entity,
    EntityKind,
    EventKind,
    Vec3,
    WorldState,
)
from mattock.engine.touch import sense_blocks
from mattock.engine.vitals import hurt_mob
from mattock.jit import Array, Struct, kernel
from mattock.jit.random import between, uniform

BLAST_CELLS = (2 * MAX_BLAST_POWER + 1) ** 3
BLOCK_FUSE = 80
_SIZE, _HOP, _GRAVITY, _DRAG = 0.98, 0.2, 0.04, 0.98  # of a primed block
_RISE = 0.5  # of the centre above the feet
_FADING = 0.75  # of strength in a block of air


class _Crater(Struct):
    cells: Annotated[Array[Cell], BLAST_CELLS]


@kernel
def _shake(world: WorldState, centre: Vec3, power: float, body: Body) -> float:
    """Throw a body away from the blast, and return the damage."""
    ray, exposure = Ray(), 0.0
    closeness = 1 - join_points(centre, _RISE, body.position, _RISE, ray) / (2 * power)
    for third in range(3 if closeness > 0 else 0):
        exposure += can_see(world, centre, _RISE, body.position, body.height * (third + 0.5) / 3) / 3
    impact, velocity = max(closeness, 0.0) * exposure, body.velocity
    x, y, z = ray.direction[0], ray.direction[1] + 0.3, ray.direction[2]
    set_vector(velocity, velocity.x + impact * x, velocity.y + impact * y, velocity.z + impact * z)
    return int((impact**2 + impact) * 7 * power + 1) if impact > 0 else 0


@kernel
def _breaks(world: WorldState, centre: Vec3, strength: float, x: int, y: int, z: int) -> bool:
    """Whether any strength is left after the way to a block, and a third of the way through it."""
    ray, middle, travelled = Ray(), Vec3(), 0.0
    set_vector(middle, x + 0.5, y + 0.5, z + 0.5)
    distance = max(join_points(centre, _RISE, middle, 0.0, ray) - 0.5, 0.0)
    strength -= _FADING * distance + 0.3 * (rule_at(world, x, y, z).blast_resistance + 0.3)
    while strength > 0 and travelled < distance:
        state = get_block(world, ray.cell[0], ray.cell[1], ray.cell[2])
        is_other = (ray.cell[0], ray.cell[1], ray.cell[2]) != (x, y, z)
        reached = advance_ray(ray)
        if state != AIR and is_other:
            strength -= (world.rules.blocks[state].blast_resistance + 0.3) * (reached - travelled)
        travelled = reached
    return strength > 0


@kernel
def prime_block(world: WorldState, cell: Cell, actor: int, fuse: int) -> None:
    entity = add_entity(world, EntityKind.PRIMED_BLOCK, cell.x + 0.5, cell.y, cell.z + 0.5)
    entity.block, entity.mind.fuse, entity.mind.attacker = (
        get_block(world, cell.x, cell.y, cell.z),
        fuse,
        actor,
    )
    entity.body.width, entity.body.height, entity.body.velocity.y = _SIZE, _SIZE, _HOP
    set_block(world, cell.x, cell.y, cell.z, AIR)


@kernel
def _make_crater(world: WorldState, body: Body, power: float, waste: float, actor: int) -> None:
    """One in `waste` of the blocks drops."""
    crater, count, random, radius = _Crater(), 0, world.core.random, MAX_BLAST_POWER
    centre_x, centre_y, centre_z = block_position(body, _RISE)
    for y in range(centre_y - radius, centre_y + radius + 1):
        for z in range(centre_z - radius, centre_z + radius + 1):
            for x in range(centre_x - radius, centre_x + radius + 1):
                rule = rule_at(world, x, y, z)
                if rule.block == AIR or rule.fluid != Fluid.NONE or rule.hardness < 0:
                    continue
                if _breaks(world, body.position, power * (0.7 + 0.6 * uniform(random)), x, y, z):
                    set_cell(crater.cells[count], x, y, z)
                    count += 1
    for cell in crater.cells[:count]:
        if rule_at(world, cell.x, cell.y, cell.z).blast:
            prime_block(world, cell, actor, between(random, BLOCK_FUSE // 8, 3 * BLOCK_FUSE // 8 - 1))
        else:
            break_block(world, cell, NOBODY, uniform(random) * waste < 1)


@kernel
def _blast(world: WorldState, entity: Entity, power: float, cause: int, actor: int) -> None:
    centre, is_block = entity.body.position, entity.kind == EntityKind.PRIMED_BLOCK
    entity.kind, world.core.last_blast = EntityKind.GONE, world.core.tick
    log_event(world, EventKind.EXPLODE, actor, cause, power, centre)
    for player in world.players:
        strike_player(world, player, _shake(world, centre, power, player.body), cause, centre)
    for other in world.entities[: world.core.entity_count]:
        if other.kind == EntityKind.MOB:
            hurt_mob(other, _shake(world, centre, power, other.body), cause, actor)
    if (is_block or world.core.game_rules.mob_griefing) and entity.body.fluid == Fluid.NONE:
        _make_crater(world, entity.body, power, 1.0 if is_block else power, actor)


@kernel
def explode(world: WorldState, mob: Entity) -> None:
    _blast(world, mob, world.rules.mobs[mob.species].damage, FIRST_MOB_CAUSE + mob.species, NOBODY)


@kernel
def tick_primed_block(world: WorldState, entity: Entity) -> None:
    body = entity.body
    body.velocity.y -= _GRAVITY * world.rules.physics.gravity
    move_body(world, body, 0.0, False)
    set_vector(body.velocity, _DRAG * body.velocity.x, _DRAG * body.velocity.y, _DRAG * body.velocity.z)
    entity.mind.fuse = max(entity.mind.fuse - 1, 0)
    if entity.mind.fuse == 0 and world.core.last_blast != world.core.tick:  # one a tick, as for mobs
        sense_blocks(world, body)
        power = float(world.rules.blocks[entity.block].blast)
        _blast(world, entity, power, Cause.EXPLOSION, entity.mind.attacker)

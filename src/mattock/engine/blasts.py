"""A mob that bursts."""

from typing import Annotated

from mattock.content.rules import AIR, MAX_BLAST_POWER, Fluid
from mattock.engine.aiming import Ray, advance_ray, can_see, join_points
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.digging import break_block
from mattock.engine.events import log_event
from mattock.engine.geometry import block_position, set_cell, set_vector
from mattock.engine.state import (
    FIRST_MOB_CAUSE,
    NOBODY,
    Body,
    Cell,
    Entity,
    EntityKind,
    EventKind,
    Vec3,
    WorldState,
)
from mattock.engine.vitals import hurt_mob, hurt_player
from mattock.jit import Array, Struct, kernel
from mattock.jit.random import uniform

BLAST_CELLS = (2 * MAX_BLAST_POWER + 1) ** 3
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
def _make_crater(world: WorldState, body: Body, power: float) -> None:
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
        break_block(world, cell, NOBODY, uniform(random) * power < 1)


@kernel
def explode(world: WorldState, mob: Entity) -> None:
    centre = mob.body.position
    power = world.rules.mobs[mob.species].damage
    cause = FIRST_MOB_CAUSE + mob.species
    mob.kind, world.core.last_blast = EntityKind.GONE, world.core.tick
    log_event(world, EventKind.EXPLODE, NOBODY, cause, power, centre)
    for player in world.players:
        hurt_player(world, player, _shake(world, centre, power, player.body), cause)
    for other in world.entities[: world.core.entity_count]:
        if other.kind == EntityKind.MOB:
            hurt_mob(other, _shake(world, centre, power, other.body), cause, NOBODY)
    if world.core.game_rules.mob_griefing and mob.body.fluid == Fluid.NONE:
        _make_crater(world, mob.body, power)

"""What the blocks that a body is in do to it: fluids, currents and burns."""

import math

from mattock.content.rules import AIR, BlockRule, Fluid
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.collision import Bounds, bound_body
from mattock.engine.geometry import block_position, facing_step, is_solid
from mattock.engine.state import Body, WorldState
from mattock.jit import inline, kernel

FULL_DEPTH = 8  # of a source or a fall
_CURRENT = 0.014
_LAVA_INSET = 0.1


@kernel
def touches_fluid(world: WorldState, bounds: Bounds, fluid: int) -> bool:
    for y in range(math.floor(bounds.low[1]), math.floor(bounds.high[1]) + 1):
        for z in range(math.floor(bounds.low[2]), math.floor(bounds.high[2]) + 1):
            for x in range(math.floor(bounds.low[0]), math.floor(bounds.high[0]) + 1):
                if rule_at(world, x, y, z).fluid == fluid:
                    return True
    return False


@kernel
def _immersion(world: WorldState, body: Body) -> int:
    bounds, inset = Bounds(), min(0.4, body.height / 2 - 0.01)
    bound_body(body, -0.001, -inset - 0.001, bounds)
    if touches_fluid(world, bounds, Fluid.WATER):
        return Fluid.WATER
    bound_body(body, -_LAVA_INSET, -inset, bounds)
    return Fluid.LAVA if touches_fluid(world, bounds, Fluid.LAVA) else Fluid.NONE


@kernel
def sense_blocks(world: WorldState, body: Body) -> None:
    bounds, near_fluid = Bounds(), False
    bound_body(body, -0.001, -0.001, bounds)
    x, y, z = block_position(body, -0.001)
    floor = rule_at(world, x, y, z)
    body.contact_damage, body.scorched = floor.contact_damage * floor.cube, False
    for y in range(math.floor(bounds.low[1]), math.floor(bounds.high[1]) + 1):
        for z in range(math.floor(bounds.low[2]), math.floor(bounds.high[2]) + 1):
            for x in range(math.floor(bounds.low[0]), math.floor(bounds.high[0]) + 1):
                state = get_block(world, x, y, z)
                if state != AIR:
                    rule = world.rules.blocks[state]
                    near_fluid |= rule.fluid != Fluid.NONE
                    if rule.fluid == Fluid.NONE:
                        body.contact_damage = max(body.contact_damage, rule.contact_damage)
                        body.scorched |= rule.ignites
    body.fluid = _immersion(world, body) if near_fluid else 0
    if body.fluid != Fluid.NONE:
        rule = world.rules.blocks[world.rules.fluids[body.fluid].source]
        body.contact_damage = max(body.contact_damage, rule.contact_damage)
        body.scorched = rule.ignites


@inline
def fluid_depth(rule: BlockRule) -> int:
    """From 1 to `FULL_DEPTH`."""
    return FULL_DEPTH - (rule.level.value & 7)


@kernel
def drift(world: WorldState, body: Body) -> None:
    """Push a body the way that the fluid at its feet runs."""
    x, y, z = block_position(body, min(0.4, body.height / 2))
    here, east, south = rule_at(world, x, y, z), 0, 0
    if here.fluid == Fluid.NONE:
        return
    for facing in range(4):
        dx, dz = facing_step(facing)
        beside, slope = rule_at(world, x + dx, y, z + dz), 0
        if beside.fluid == here.fluid:
            slope = fluid_depth(here) - fluid_depth(beside)
        elif not is_solid(beside) and rule_at(world, x + dx, y - 1, z + dz).fluid == here.fluid:
            slope = fluid_depth(here)
        east, south = east + dx * slope, south + dz * slope
    if east or south:
        push = _CURRENT / math.sqrt(east * east + south * south)
        body.velocity.x += east * push
        body.velocity.z += south * push

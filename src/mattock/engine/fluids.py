"""The flow of water and lava, and what they make where they meet."""

from typing import Annotated

from mattock.content.rules import AIR, BlockRule, Fluid, Layer
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.digging import report_broken
from mattock.engine.geometry import DOWN, UP, face_normal, facing_step, is_solid, set_cell, with_value
from mattock.engine.schedule import set_block
from mattock.engine.state import NOBODY, Cell, WorldState
from mattock.engine.touch import FULL_DEPTH, fluid_depth
from mattock.jit import Array, Struct, inline, kernel, u8

_SOURCE, _FALLING = 0, 8  # levels
_FURTHEST = 7  # that a fluid looks ahead
_SIDE = 2 * _FURTHEST + 1
_ALL_WAYS = 0b1111  # a bit for each facing


class _Search(Struct):
    """Breadth first, on one level. Each place has a bit for every first step of a shortest way to it."""

    ways: Annotated[Array[u8], _SIDE**2]
    steps: Annotated[Array[u8], _SIDE**2]
    queue: Annotated[Array[u8], _SIDE**2]


@inline
def _gives_way(rule: BlockRule) -> bool:
    """Air, or something slight that a fluid washes away."""
    is_slight = rule.layer == Layer.CROSS or rule.replaceable or rule.hardness == 0
    return is_slight and rule.fluid == Fluid.NONE and not is_solid(rule)


@inline
def _is_passable(rule: BlockRule, fluid: int) -> bool:
    return _gives_way(rule) or (rule.fluid == fluid and rule.level.value != _SOURCE)


@inline
def _is_drain(rule: BlockRule, fluid: int) -> bool:
    return _gives_way(rule) or rule.fluid == fluid


@kernel
def _flood(world: WorldState, x: int, y: int, z: int, fluid: int, level: int) -> None:
    old, source, cell = get_block(world, x, y, z), world.rules.fluids[fluid].source, Cell()
    set_block(world, x, y, z, with_value(source, world.rules.blocks[source].level, level))
    if old != AIR and world.rules.blocks[old].fluid == Fluid.NONE:
        set_cell(cell, x, y, z)
        report_broken(world, cell, old, NOBODY, fluid == Fluid.WATER)


@kernel
def _set_hard(world: WorldState, x: int, y: int, z: int) -> bool:
    """Turn a fluid to rock if it is one that sets."""
    rule = rule_at(world, x, y, z)
    fluid = world.rules.fluids[rule.fluid]
    rock = fluid.source_sets_to if rule.level.value == _SOURCE else fluid.flow_sets_to
    if rock != AIR:
        set_block(world, x, y, z, rock)
    return rock != AIR


@kernel
def _meet_others(world: WorldState, x: int, y: int, z: int, fluid: int) -> bool:
    """True if this block itself has set. Nothing sets from a touch on its underside."""
    for face in range(6):
        dx, dy, dz = face_normal(face)
        other = rule_at(world, x + dx, y + dy, z + dz).fluid
        if other != Fluid.NONE and other != fluid:
            if face != DOWN and _set_hard(world, x, y, z):
                return True
            if face != UP:
                _set_hard(world, x + dx, y + dy, z + dz)
    return False


@kernel
def _level_fed(world: WorldState, x: int, y: int, z: int, fluid: int) -> int:
    """The level that its neighbours give a flowing block; -1 if they give it none."""
    rules, sources, deepest = world.rules.fluids[fluid], 0, 0
    for facing in range(4):
        dx, dz = facing_step(facing)
        beside = rule_at(world, x + dx, y, z + dz)
        if beside.fluid == fluid:
            sources += beside.level.value == _SOURCE
            deepest = max(deepest, fluid_depth(beside))
    if rules.renews and sources >= 2 and not _is_passable(rule_at(world, x, y - 1, z), fluid):
        return _SOURCE
    if rule_at(world, x, y + 1, z).fluid == fluid:
        return _FALLING
    return FULL_DEPTH - deepest + rules.thinning if deepest > rules.thinning else -1


@kernel
def _ways_to_drop(world: WorldState, x: int, y: int, z: int, fluid: int) -> int:
    """A bit for each facing that leads to the nearest drop; all of them if there is none."""
    search, centre, lookahead = _Search(), _SIDE**2 // 2, min(world.rules.fluids[fluid].lookahead, _FURTHEST)
    search.queue[0], search.ways[centre] = centre, _ALL_WAYS
    taken, queued, found = 0, 1, 0
    while taken < queued:
        place = search.queue[taken]
        taken += 1
        east = x + place % _SIDE - _FURTHEST
        south = z + place // _SIDE - _FURTHEST
        steps = search.steps[place]
        if steps > lookahead:
            break
        if steps and _is_drain(rule_at(world, east, y - 1, south), fluid):
            found |= search.ways[place]
            lookahead = steps
        if steps == lookahead:
            continue
        for facing in range(4):
            dx, dz = facing_step(facing)
            onward = place + dz * _SIDE + dx
            if not search.ways[onward] and _is_passable(rule_at(world, east + dx, y, south + dz), fluid):
                search.queue[queued] = onward
                search.steps[onward] = steps + 1
                queued += 1
            if search.steps[onward] == steps + 1:
                search.ways[onward] |= search.ways[place] if steps else 1 << facing
    return found if found else _ALL_WAYS


@kernel
def _spread(world: WorldState, x: int, y: int, z: int, rule: BlockRule) -> None:
    fluid, below = world.rules.fluids[rule.fluid], rule_at(world, x, y - 1, z)
    if y > 0 and _gives_way(below):
        _flood(world, x, y - 1, z, rule.fluid, _FALLING)
        return
    if below.fluid != Fluid.NONE and below.fluid != rule.fluid and fluid.crust != AIR:
        set_block(world, x, y - 1, z, fluid.crust)
        return
    keeps_falling = y == 0 or (
        _is_passable(below, rule.fluid) if rule.level.value == _SOURCE else below.fluid == rule.fluid
    )
    if keeps_falling or fluid_depth(rule) <= fluid.thinning:
        return
    open_ways = 0
    for facing in range(4):
        dx, dz = facing_step(facing)
        open_ways |= _gives_way(rule_at(world, x + dx, y, z + dz)) << facing
    if open_ways:
        open_ways &= _ways_to_drop(world, x, y, z, rule.fluid)
    for facing in range(4):
        dx, dz = facing_step(facing)
        if open_ways >> facing & 1:
            _flood(world, x + dx, y, z + dz, rule.fluid, FULL_DEPTH - fluid_depth(rule) + fluid.thinning)


@kernel
def flow(world: WorldState, x: int, y: int, z: int) -> None:
    """One step for one block of fluid."""
    rule = rule_at(world, x, y, z)
    if _meet_others(world, x, y, z, rule.fluid):
        return
    level = _SOURCE if rule.level.value == _SOURCE else _level_fed(world, x, y, z, rule.fluid)
    if level < 0:
        set_block(world, x, y, z, AIR)
    elif level != rule.level.value:
        _flood(world, x, y, z, rule.fluid, level)  # which wakes it again
    else:
        _spread(world, x, y, z, rule)

"""Kernels that chart what a player sees and touches."""

import math

from mattock.agents.declarative.chart import Chart, claim_section, note, place_in_section, write_entry
from mattock.content.rules import Fluid, Layer
from mattock.engine.aiming import Hit, aim, can_see
from mattock.engine.chunks import column_at, get_block, section_of
from mattock.engine.daylight import DAY_LENGTH
from mattock.engine.geometry import look_vector
from mattock.engine.light import is_under_sky
from mattock.engine.state import WORLD_HEIGHT, Body, EntityKind, Player, WorldState
from mattock.jit import Array, inline, kernel, u8

RANGE = 32
BODY_VALUES, SIGHTING_VALUES, MOST_SIGHTINGS = 20, 8, 48
_RAYS = 300  # a tick. They shift from tick to tick, so a steady gaze sees more
_HALF_HEIGHT = math.tan(math.radians(35))  # a frame of 16:9, 70° high
_HALF_WIDTH = _HALF_HEIGHT * 16 / 9
_SPREAD = 0.7548776662466927, 0.5698402909980532  # steps that cover a square evenly
_SKYWARD = 0.2

Vector = tuple[float, float, float]


@inline
def _crossing(start: float, direction: float) -> tuple[float, float]:
    """The distance to a ray's first border on one axis, and between its borders."""
    gap = 1 / max(abs(direction), 1e-9)
    return gap * (1 - start % 1 if direction > 0 else start % 1), gap


@kernel
def _trace(world: WorldState, chart: Chart, eye: Vector, direction: Vector) -> bool:
    """True if nothing stops the ray."""
    x, y, z = math.floor(eye[0]), math.floor(eye[1]), math.floor(eye[2])
    (next_x, gap_x), (next_y, gap_y) = _crossing(eye[0], direction[0]), _crossing(eye[1], direction[1])
    next_z, gap_z = _crossing(eye[2], direction[2])
    while 0 <= y < WORLD_HEIGHT:
        states = section_of(world, column_at(world, x >> 4, z >> 4), y >> 4).states
        section, home = claim_section(chart, x, y, z), (x >> 4, y >> 4, z >> 4)
        while (x >> 4, y >> 4, z >> 4) == home:
            state = states[place_in_section(x, y, z)]
            write_entry(chart, section, place_in_section(x, y, z), state)
            rule = world.rules.blocks[state]
            if rule.opaque or rule.layer == Layer.FOLIAGE or rule.fluid == Fluid.LAVA:
                return False
            if min(next_x, next_y, next_z) > RANGE:
                return True
            if next_x <= next_y and next_x <= next_z:
                x, next_x = x + (1 if direction[0] > 0 else -1), next_x + gap_x
            elif next_y <= next_z:
                y, next_y = y + (1 if direction[1] > 0 else -1), next_y + gap_y
            else:
                z, next_z = z + (1 if direction[2] > 0 else -1), next_z + gap_z
    return True


@inline
def _axes(body: Body) -> tuple[Vector, Vector, Vector]:
    return (
        look_vector(body.yaw, body.pitch),
        look_vector(body.yaw + 90, 0.0),
        look_vector(body.yaw, body.pitch + 90),
    )


@kernel
def _scan(world: WorldState, player: Player, chart: Chart, glance: int) -> bool:
    """True if the sky is in view."""
    at, (ahead, right, down) = player.body.position, _axes(player.body)
    eye, sees_sky = (at.x, at.y + player.eye_height, at.z), False
    _trace(world, chart, eye, ahead)
    for ray in range(glance * _RAYS, (glance + 1) * _RAYS):
        across, below = (
            (2 * (ray * _SPREAD[0] % 1) - 1) * _HALF_WIDTH,
            (2 * (ray * _SPREAD[1] % 1) - 1) * _HALF_HEIGHT,
        )
        scale = 1 / math.sqrt(1 + across * across + below * below)
        x = (ahead[0] + right[0] * across + down[0] * below) * scale
        y = (ahead[1] + right[1] * across + down[1] * below) * scale
        z = (ahead[2] + right[2] * across + down[2] * below) * scale
        if _trace(world, chart, eye, (x, y, z)) and y > _SKYWARD and not sees_sky:
            end = eye[0] + RANGE * x, eye[1] + RANGE * y, eye[2] + RANGE * z
            sees_sky = is_under_sky(world, math.floor(end[0]), math.floor(end[1]), math.floor(end[2]))
    return sees_sky


@kernel
def _feel(world: WorldState, body: Body, chart: Chart) -> None:
    """The blocks that the body is in, and those that it stands on."""
    at, half = body.position, body.width / 2 - 1e-3
    for y in range(math.floor(at.y - 0.01 * body.on_ground), math.floor(at.y + body.height - 1e-3) + 1):
        for z in range(math.floor(at.z - half), math.floor(at.z + half) + 1):
            for x in range(math.floor(at.x - half), math.floor(at.x + half) + 1):
                note(chart, x, y, z, get_block(world, x, y, z))


@inline
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def _is_in_view(world: WorldState, player: Player, other: Body, rise: float) -> bool:
    at, there, (ahead, right, down) = player.body.position, other.position, _axes(player.body)
    way = there.x - at.x, there.y + rise - at.y - player.eye_height, there.z - at.z
    depth, margin = _dot(way, ahead), other.width / 2
    return (
        _dot(way, way) < RANGE**2
        and abs(_dot(way, right)) < depth * _HALF_WIDTH + margin
        and abs(_dot(way, down)) < depth * _HALF_HEIGHT + margin
        and can_see(world, at, player.eye_height, there, rise)
    )


@kernel
def _spot(world: WorldState, player: Player, rows: Array[float]) -> int:
    """Mobs, and then items from the newest."""
    count = 0
    for kind in (EntityKind.MOB.value, EntityKind.ITEM.value):
        for index in range(world.core.entity_count - 1, -1, -1):
            entity = world.entities[index]
            body, is_mob = entity.body, kind == EntityKind.MOB
            if entity.kind != kind or count == MOST_SIGHTINGS:
                continue
            if _is_in_view(world, player, body, 0.85 * body.height) or _is_in_view(world, player, body, 0.2):
                row = rows[count * SIGHTING_VALUES :]
                row[0], row[1], row[2] = entity.id, is_mob, entity.species if is_mob else entity.stack.item
                row[3], row[4], row[5] = body.position.x, body.position.y, body.position.z
                row[6], row[7], count = entity.stack.count, body.height, count + 1
    return count


@kernel
def perceive(world: WorldState, player: Player, chart: Chart, glance: int, values: Array[float]) -> int:
    """Writes BODY_VALUES, and then the sightings, whose number it returns."""
    body, hit = player.body, Hit()
    _feel(world, body, chart)
    aim(world, body, player.eye_height, world.rules.physics.reach, hit)
    values[0], values[1], values[2] = body.position.x, body.position.y, body.position.z
    values[3], values[4], values[5] = body.velocity.x, body.velocity.y, body.velocity.z
    values[6], values[7], values[8], values[9] = body.yaw, body.pitch, player.eye_height, body.on_ground
    values[10], values[11], values[12] = body.fluid, player.vitals.health, player.hunger.food
    values[13] = player.selected
    values[14] = world.core.time % DAY_LENGTH if _scan(world, player, chart, glance) else -1
    values[15], values[16], values[17] = hit.cell.x, hit.cell.y, hit.cell.z
    values[18], values[19] = hit.state, hit.face
    return _spot(world, player, values[BODY_VALUES:])


@kernel
def see_through_walls(world: WorldState, player: Player, chart: Chart, shown: Array[u8]) -> None:
    """Charts the states that are `shown`, within RANGE on each axis."""
    at = player.body.position
    middle_x, middle_y, middle_z = math.floor(at.x), math.floor(at.y), math.floor(at.z)
    for x in range(middle_x - RANGE, middle_x + RANGE + 1):
        for z in range(middle_z - RANGE, middle_z + RANGE + 1):
            column = column_at(world, x >> 4, z >> 4)
            low, high = max(middle_y - RANGE, 0), min(middle_y + RANGE, WORLD_HEIGHT - 1)
            for layer in range(low >> 4, (high >> 4) + 1):
                states, section = (
                    section_of(world, column, layer).states,
                    claim_section(chart, x, 16 * layer, z),
                )
                for y in range(max(low, 16 * layer), min(high, 16 * layer + 15) + 1):
                    if shown[states[place_in_section(x, y, z)]]:
                        write_entry(
                            chart, section, place_in_section(x, y, z), states[place_in_section(x, y, z)]
                        )

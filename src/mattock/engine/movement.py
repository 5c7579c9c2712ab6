"""Walking, jumping, climbing and swimming, in the order and with the numbers of Minecraft 1.16."""

import math

from mattock.content.rules import Fluid
from mattock.engine.chunks import rule_at
from mattock.engine.collision import Bounds, bound_body, fits_at, move_body, shift
from mattock.engine.geometry import block_position, facing_step, set_vector, wrap_angle
from mattock.engine.state import EYE_HEIGHT, PLAYER_HEIGHT, Body, Controls, Effect, Player, Vitals, WorldState
from mattock.engine.touch import drift, sense_blocks, touches_fluid
from mattock.engine.vitals import effect_level
from mattock.jit import Struct, inline, kernel

GRAVITY = 0.08
VERTICAL_DRAG = 0.98
AIR_FRICTION = 0.91
JUMP_SPEED = 0.42
STEP_HEIGHT = 0.6
_WALKING_SPEED = 0.1
_AIR_ACCELERATION = 0.02
_SPRINT_FACTOR = 1.3
_SNEAK_FACTOR, _GRIP_FACTOR = 0.3, 0.2
_SNEAK_HEIGHT, _SNEAK_EYE_HEIGHT = 1.5, 1.27
_JUMP_PAUSE = 10
_LADDER_SPEED, _CLIMBING_SPEED = 0.15, 0.2
_HUNGRY = 6  # no sprinting with this little food


class Gait(Struct):
    """How a player or a mob wants to move in one tick."""

    leftward: float
    forward: float
    speed: float  # on the ground
    haste: float  # multiplies that, and the speed in the air
    sneaking: bool
    jumping: bool
    climbs_walls: bool
    flutters: bool


@inline
def _settle(speed: float) -> float:
    return 0.0 if abs(speed) < 0.003 else speed


@kernel
def begin_move(world: WorldState, body: Body) -> None:
    """`sense_blocks` must have been called in this tick."""
    if body.fluid == Fluid.WATER:
        drift(world, body)
    velocity = body.velocity
    velocity.x, velocity.y, velocity.z = _settle(velocity.x), _settle(velocity.y), _settle(velocity.z)


@kernel
def accelerate(body: Body, leftward: float, forward: float, acceleration: float) -> None:
    scale = acceleration / max(math.sqrt(leftward**2 + forward**2), 1.0)
    sine, cosine = math.sin(math.radians(body.yaw)), math.cos(math.radians(body.yaw))
    body.velocity.x += (leftward * cosine - forward * sine) * scale
    body.velocity.z += (forward * cosine + leftward * sine) * scale


@inline
def ground_slipperiness(world: WorldState, body: Body) -> float:
    x, y, z = block_position(body, -0.5000001)
    return rule_at(world, x, y, z).slipperiness


@kernel
def _can_climb_out(world: WorldState, body: Body, rise: float) -> bool:
    bounds = Bounds()
    bound_body(body, -0.001, 0.0, bounds)
    shift(bounds, 1, rise)
    return fits_at(world, body, body.velocity.x, rise, body.velocity.z) and not touches_fluid(
        world, bounds, body.fluid
    )


@kernel
def _swim(world: WorldState, body: Body, gait: Gait) -> None:
    velocity, start_y = body.velocity, body.position.y
    drag, sinking = (0.8, 0.005) if body.fluid == Fluid.WATER else (0.5, 0.02)
    accelerate(body, gait.leftward, gait.forward, _AIR_ACCELERATION)
    move_body(world, body, STEP_HEIGHT, gait.sneaking)
    velocity.x, velocity.y, velocity.z = velocity.x * drag, velocity.y * drag - sinking, velocity.z * drag
    if body.blocked and _can_climb_out(world, body, velocity.y + 0.6 - body.position.y + start_y):
        velocity.y = 0.3


@inline
def _is_on_ladder(world: WorldState, body: Body) -> bool:
    x, y, z = block_position(body, 0.0)
    return rule_at(world, x, y, z).climbable


@inline
def _hold_ladder(body: Body, sneaking: bool) -> None:
    velocity, body.fall = body.velocity, 0.0
    velocity.x = min(max(velocity.x, -_LADDER_SPEED), _LADDER_SPEED)
    velocity.y = max(velocity.y, 0.0 if sneaking else -_LADDER_SPEED)
    velocity.z = min(max(velocity.z, -_LADDER_SPEED), _LADDER_SPEED)


@kernel
def travel(world: WorldState, body: Body, vitals: Vitals, gait: Gait) -> None:
    """Accelerate, move, and apply gravity and drag."""
    if body.fluid != Fluid.NONE:
        _swim(world, body, gait)
        return
    velocity, friction, acceleration = body.velocity, AIR_FRICTION, _AIR_ACCELERATION
    if body.on_ground:
        friction *= ground_slipperiness(world, body)
        quickness = 1 + 0.2 * effect_level(vitals, Effect.SPEED)
        quickness *= max(1 - 0.15 * effect_level(vitals, Effect.SLOWNESS), 0.0)
        acceleration = gait.speed * quickness * 0.1627714 / friction**3
    accelerate(body, gait.leftward, gait.forward, acceleration * gait.haste)
    if _is_on_ladder(world, body):
        _hold_ladder(body, gait.sneaking)
    move_body(world, body, STEP_HEIGHT, gait.sneaking)
    if (body.blocked and gait.climbs_walls) or (
        (body.blocked or gait.jumping) and _is_on_ladder(world, body)
    ):
        velocity.y, body.fall = _CLIMBING_SPEED, 0.0
    velocity.x, velocity.z = velocity.x * friction, velocity.z * friction
    velocity.y = (velocity.y - GRAVITY * world.rules.physics.gravity) * VERTICAL_DRAG
    if velocity.y < 0 and (gait.flutters or effect_level(vitals, Effect.SLOW_FALLING)):
        velocity.y, body.fall = 0.6 * velocity.y, 0.0


@inline
def jump_speed(vitals: Vitals) -> float:
    return JUMP_SPEED + 0.1 * effect_level(vitals, Effect.JUMP_BOOST)


@kernel
def turn_player(player: Player, controls: Controls) -> None:
    body = player.body
    body.pitch = min(max(body.pitch + controls.pitch, player.lowest_pitch), player.highest_pitch)
    body.yaw = wrap_angle(body.yaw + controls.yaw)


@inline
def _crouch(world: WorldState, player: Player, wanted: bool) -> bool:
    """A player under a low ceiling stays down."""
    body = player.body
    was_down, body.height = body.height < PLAYER_HEIGHT, PLAYER_HEIGHT
    down = wanted or (was_down and not fits_at(world, body, 0.0, 0.0, 0.0))
    body.height, player.eye_height = (
        (_SNEAK_HEIGHT, _SNEAK_EYE_HEIGHT) if down else (PLAYER_HEIGHT, EYE_HEIGHT)
    )
    return down


@inline
def _jump(world: WorldState, player: Player) -> None:
    body = player.body
    player.jump_pause = max(player.jump_pause - 1, 0)
    if body.fluid != Fluid.NONE:
        body.velocity.y += 0.04
    elif body.on_ground and player.jump_pause == 0:
        body.velocity.y = jump_speed(player.vitals) + JUMP_SPEED * (world.rules.physics.jump_speed - 1)
        player.jump_pause = _JUMP_PAUSE
        player.hunger.exhaustion += 0.2 if player.sprinting else 0.05
        if player.sprinting:
            accelerate(body, 0.0, 1.0, 0.2)


@kernel
def move_player(world: WorldState, player: Player, controls: Controls) -> None:
    body = player.body
    begin_move(world, body)
    sneaking = _crouch(world, player, controls.sneak)
    forward, leftward = controls.forward - controls.back, controls.left - controls.right
    is_hampered = sneaking or player.grip.ticks > 0 or effect_level(player.vitals, Effect.BLINDNESS) > 0
    can_sprint = forward > 0 and not is_hampered and player.hunger.food > _HUNGRY
    player.sprinting = can_sprint and (controls.sprint or (player.sprinting and not body.blocked))
    if controls.jump:
        _jump(world, player)
    else:
        player.jump_pause = 0
    effort = 0.98 * (_SNEAK_FACTOR if sneaking else 1.0) * (_GRIP_FACTOR if player.grip.ticks else 1.0)
    gait, start = Gait(), body.stride
    gait.leftward, gait.forward, gait.speed = leftward * effort, forward * effort, _WALKING_SPEED
    gait.haste = world.rules.physics.walk_speed * (_SPRINT_FACTOR if player.sprinting else 1.0)
    gait.sneaking, gait.jumping = controls.sneak, controls.jump
    travel(world, body, player.vitals, gait)
    tiring = 0.01 if body.fluid == Fluid.WATER else 0.1 * (player.sprinting and body.on_ground)
    player.hunger.exhaustion += tiring * (body.stride - start)


@kernel
def come_to_rest(world: WorldState, body: Body) -> None:
    body.on_ground = not fits_at(world, body, 0.0, -0.001, 0.0)
    body.blocked, body.fall = False, 0.0
    # A standing body still presses on the ground, which is what keeps it `on_ground` in the next tick.
    pressing = -GRAVITY * world.rules.physics.gravity * VERTICAL_DRAG
    set_vector(body.velocity, 0.0, pressing if body.on_ground else 0.0, 0.0)
    sense_blocks(world, body)


@kernel
def hop(world: WorldState, body: Body, facing: int) -> None:
    """A whole block at once, unless something is in the way, and a block down if there is room."""
    east, south = facing_step(facing)
    if fits_at(world, body, float(east), 0.0, float(south)):
        body.position.x += east
        body.position.z += south
        body.position.y -= fits_at(world, body, 0.0, -1.0, 0.0)
        body.stride += 1.0
        body.on_ground = not fits_at(world, body, 0.0, -0.001, 0.0)

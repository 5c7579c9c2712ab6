"""Walking, sprinting, sneaking, jumping and swimming, in the order and with the numbers of Minecraft 1.16."""

import math

from mattock.content.rules import Fluid
from mattock.engine.chunks import rule_at
from mattock.engine.collision import Bounds, bound_body, fits_at, move_body, sense_fluid, shift, touches_fluid
from mattock.engine.geometry import block_position, set_vector
from mattock.engine.state import EYE_HEIGHT, PLAYER_HEIGHT, Body, Controls, Player, WorldState
from mattock.jit import inline, kernel

GRAVITY = 0.08
VERTICAL_DRAG = 0.98
AIR_FRICTION = 0.91
JUMP_SPEED = 0.42
STEP_HEIGHT = 0.6
_WALKING_SPEED = 0.1
_AIR_ACCELERATION = 0.02
_SPRINT_FACTOR = 1.3
_SNEAK_FACTOR = 0.3
_SNEAK_HEIGHT, _SNEAK_EYE_HEIGHT = 1.5, 1.27
_JUMP_PAUSE = 10


@inline
def _settle(speed: float) -> float:
    return 0.0 if abs(speed) < 0.003 else speed


@kernel
def begin_move(world: WorldState, body: Body) -> None:
    sense_fluid(world, body)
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
def travel(
    world: WorldState, body: Body, push: tuple[float, float], speed: float, haste: float, sneaking: bool
) -> None:
    """Accelerate leftward and forward by `push`, move, and apply gravity and drag. Mobs move this way too."""
    velocity = body.velocity
    if body.fluid != Fluid.NONE:
        drag, sinking = (0.8, 0.005) if body.fluid == Fluid.WATER else (0.5, 0.02)
        start_y = body.position.y
        accelerate(body, push[0], push[1], _AIR_ACCELERATION)
        move_body(world, body, STEP_HEIGHT, sneaking)
        velocity.x, velocity.y, velocity.z = velocity.x * drag, velocity.y * drag - sinking, velocity.z * drag
        if body.blocked and _can_climb_out(world, body, velocity.y + 0.6 - body.position.y + start_y):
            velocity.y = 0.3
        return
    friction, acceleration = AIR_FRICTION, _AIR_ACCELERATION
    if body.on_ground:
        friction *= ground_slipperiness(world, body)
        acceleration = speed * 0.1627714 / friction**3
    accelerate(body, push[0], push[1], acceleration * haste)
    move_body(world, body, STEP_HEIGHT, sneaking)
    velocity.x, velocity.z = velocity.x * friction, velocity.z * friction
    velocity.y = (velocity.y - GRAVITY) * VERTICAL_DRAG


@kernel
def turn_player(player: Player, controls: Controls) -> None:
    body = player.body
    body.pitch = min(max(body.pitch + controls.pitch, player.lowest_pitch), player.highest_pitch)
    body.yaw += controls.yaw
    body.yaw -= 360 * math.floor((body.yaw + 180) / 360)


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
def _jump(player: Player) -> None:
    body = player.body
    player.jump_pause = max(player.jump_pause - 1, 0)
    if body.fluid != Fluid.NONE:
        body.velocity.y += 0.04
    elif body.on_ground and player.jump_pause == 0:
        body.velocity.y, player.jump_pause = JUMP_SPEED, _JUMP_PAUSE
        if player.sprinting:
            accelerate(body, 0.0, 1.0, 0.2)


@kernel
def move_player(world: WorldState, player: Player, controls: Controls) -> None:
    body = player.body
    begin_move(world, body)
    sneaking = _crouch(world, player, controls.sneak)
    forward, leftward = controls.forward - controls.back, controls.left - controls.right
    player.sprinting = (
        forward > 0 and not sneaking and (controls.sprint or (player.sprinting and not body.blocked))
    )
    if controls.jump:
        _jump(player)
    else:
        player.jump_pause = 0
    effort = 0.98 * (_SNEAK_FACTOR if sneaking else 1.0)
    haste = _SPRINT_FACTOR if player.sprinting else 1.0
    travel(world, body, (leftward * effort, forward * effort), _WALKING_SPEED, haste, controls.sneak)


@kernel
def come_to_rest(world: WorldState, body: Body) -> None:
    body.on_ground = not fits_at(world, body, 0.0, -0.001, 0.0)
    body.blocked = False
    # A standing body still presses on the ground, which is what keeps it `on_ground` in the next tick.
    set_vector(body.velocity, 0.0, -GRAVITY * VERTICAL_DRAG if body.on_ground else 0.0, 0.0)
    sense_fluid(world, body)

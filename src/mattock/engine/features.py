"""A player's body and belongings as observations. Each kernel fills one seat's row of a batch's array."""

import math

from mattock.content.rules import Fluid
from mattock.engine.daylight import daylight
from mattock.engine.hazards import BREATH
from mattock.engine.melee import attack_charge
from mattock.engine.seats import seat_of
from mattock.engine.state import MAX_FOOD, MAX_HEALTH, Player, WorldState
from mattock.jit import Array, f32, kernel

STATE_FEATURES = (
    "yaw_sine",
    "yaw_cosine",
    "pitch",
    "x_in_block",
    "y_in_block",
    "z_in_block",
    "altitude",
    "speed_forward",
    "speed_right",
    "speed_up",
    "on_ground",
    "in_fluid",
    "dig_progress",
    "health",
    "food",
    "breath",
    "burning",
    "attack_charge",
    "daylight",
)


@kernel
def describe_player(world: WorldState, player: Player, out: Array[f32]) -> None:
    """The `STATE_FEATURES`, each from -1 to 1."""
    body, at = player.body, player.body.position
    sine, cosine = math.sin(math.radians(body.yaw)), math.cos(math.radians(body.yaw))
    features = (
        sine,
        cosine,
        body.pitch / 90,
        at.x % 1,
        at.y % 1,
        at.z % 1,
        (at.y - 64) / 64,
        4 * (body.velocity.z * cosine - body.velocity.x * sine),
        -4 * (body.velocity.x * cosine + body.velocity.z * sine),
        body.velocity.y,
        1.0 * body.on_ground,
        1.0 * (body.fluid != Fluid.NONE),
        player.digging.progress,
        player.vitals.health / MAX_HEALTH,
        player.hunger.food / MAX_FOOD,
        1 - player.vitals.breath_held / BREATH,
        1.0 * (player.vitals.burning > 0),
        attack_charge(world, player),
        daylight(world),
    )
    for feature in range(len(features)):
        out[seat_of(world, player) * len(features) + feature] = min(max(features[feature], -1.0), 1.0)


@kernel
def count_items(world: WorldState, player: Player, out: Array[f32]) -> None:
    counts = out[seat_of(world, player) * len(world.rules.items) :]
    for item in range(len(world.rules.items)):
        counts[item] = 0
    for stack in player.inventory:
        if stack.count:
            counts[stack.item] += stack.count

"""Blows, arrows and blasts that come at a player from somewhere, and the shield that may stop them."""

from mattock.engine.events import log_event
from mattock.engine.geometry import look_vector
from mattock.engine.inventory import wear_down
from mattock.engine.state import EventKind, Player, Vec3, WorldState
from mattock.engine.vitals import for_difficulty, hurt_player
from mattock.jit import kernel

_RAISING_TICKS = 5
_WEARING_DAMAGE = 3


@kernel
def is_blocking(world: WorldState, player: Player) -> bool:
    grip = player.grip
    return grip.ticks >= _RAISING_TICKS and world.rules.items[player.inventory[grip.slot].item].shields


@kernel
def strike_player(world: WorldState, player: Player, amount: float, cause: int, source: Vec3) -> float:
    """Returns the damage done."""
    at = player.body.position
    x, _, z = look_vector(player.body.yaw, 0.0)
    if not is_blocking(world, player) or x * (source.x - at.x) + z * (source.z - at.z) <= 0:
        return hurt_player(world, player, amount, cause)
    amount = for_difficulty(world, amount, cause)
    if amount > 0:
        log_event(world, EventKind.BLOCK, player.index, cause, amount, at)
    if amount >= _WEARING_DAMAGE:
        wear_down(world, player, player.inventory[player.grip.slot], 1 + min(int(amount), 5000))
    return 0.0

"""How far a bow is drawn, and whether a shield is up."""

from mattock.engine.state import Player, WorldState
from mattock.jit import inline

FULL_DRAW, RAISING_TICKS = 20, 5


@inline
def is_blocking(world: WorldState, player: Player) -> bool:
    grip = player.grip
    return grip.ticks >= RAISING_TICKS and world.rules.items[player.inventory[grip.slot].item].shields

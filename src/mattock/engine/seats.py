"""Several players in one world: whose turn it is, and where each one's results go."""

from mattock.engine.state import Player, WorldState
from mattock.jit import inline
from mattock.jit.random import scramble


@inline
def player_in_turn(world: WorldState, turn: int) -> Player:
    """From a random player and in a random direction each tick, so of any two, each is first as often."""
    count = len(world.players)
    if count == 1:
        return world.players[0]
    bits = scramble(scramble(world.core.seed) + world.core.tick) >> 8
    return world.players[((bits >> 1) + (turn if bits & 1 else -turn)) % count]


@inline
def seat_of(world: WorldState, player: Player) -> int:
    """A player's row in the arrays of a batch."""
    return world.index * len(world.players) + player.index

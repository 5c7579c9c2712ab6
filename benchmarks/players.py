"""How the cost of a tick grows with the players in a world, each of whom gets a 64×64 frame."""

import time

import numpy as np

import mattock
from mattock.envs.scenarios.treechop import Treechop

SEATS = 32  # in every batch, so that the CPU's caches are under the same load


class Crew(Treechop):
    players = 2
    spawn_mobs = True
    spacing = 0  # blocks between players

    def build(self, world: mattock.World, rng: np.random.Generator) -> None:
        x, _, z = world.spawn_point
        for player in world.players:
            east = x + self.spacing * player.index
            player.teleport((east, world.surface_height(east, z), z), yaw=rng.uniform(-180, 180))
            player.give("iron_axe")

    terminated = None


def microseconds_a_tick(players: int, spacing: int, episodes: int = 4) -> float:
    """For one world. Resets onto fresh seeds are counted."""
    options = {"players": players, "scenario_options": {"spacing": spacing}, "autoreset_mode": "same_step"}
    envs, rng = mattock.make_vec(Crew, SEATS, threads=1, **options), np.random.default_rng(0)
    envs.reset(seed=0)
    start, ticks = time.perf_counter(), episodes * Crew.max_ticks
    for _ in range(ticks):
        envs.step(rng.integers(envs.single_action_space.n, size=SEATS))
    return (time.perf_counter() - start) / ticks / len(envs.worlds) * 1e6


if __name__ == "__main__":
    for count in 2, 4, 8, 16:
        together, apart = (microseconds_a_tick(count, spacing) / count for spacing in (0, 1000))
        print(f"{count:2} players: {together:.0f} µs a player together, {apart:.0f} µs 1,000 blocks apart")

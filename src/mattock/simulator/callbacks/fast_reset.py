"""Resets by moving the player elsewhere in the same world."""

from collections.abc import Sequence
from typing import Self

from mattock import checks
from mattock.simulator.callbacks.callback import MinecraftCallback, Sim, TaskSource
from mattock.simulator.names import biome_name
from mattock.simulator.settings import listed


class FastResetCallback(MinecraftCallback):
    """After the first reset, kills everything and sends the player to one of `biomes`. Edits stay."""

    def __init__(
        self, biomes: Sequence[str], random_tp_range: int, start_time: int = 0, start_weather: str = "clear"
    ) -> None:
        self.biomes = [biome_name(biome) for biome in listed("biomes", biomes, may_be_empty=False)]
        self.random_tp_range = checks.integer("random_tp_range", random_tp_range, 0, checks.WORLD_RADIUS)
        self.start_time = checks.integer("start_time", start_time, 0, 2**31 - 1)
        self.start_weather = checks.choice("start_weather", start_weather, ("clear", "rain", "thunder"))

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        task = cls.load_data_from_conf(source)
        if "biomes" not in task or "random_tp_range" not in task:
            return None
        keys = "biomes", "random_tp_range", "start_time", "start_weather"
        return cls(**{key: task[key] for key in keys if key in task})

    def before_reset(self, sim: Sim, reset_flag: bool) -> bool:
        if not sim.already_reset:
            return reset_flag
        biome, side = self.biomes[sim.np_random.integers(len(self.biomes))], self.random_tp_range
        x, z = sim.np_random.integers(-side // 2, max(side // 2, -side // 2 + 1), size=2)
        sim.env.interface.close()
        sim.env.run(
            [
                "/kill",
                f"/time set {self.start_time}",
                f"/weather {self.start_weather}",
                "/kill @e[type=!player]",
                "/kill @e[type=item]",
                f"/teleportbiome @a {biome} {x} ~0 {z}",
            ]
        )
        return False

"""Summons mobs around the player at each reset."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from mattock import checks
from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim, TaskSource, look_again
from mattock.simulator.inner_env import Info
from mattock.simulator.names import mob_name
from mattock.simulator.settings import Entry, fields, listed
from mattock.world.entities import MAX_ENTITIES


class SummonMobsCallback(MinecraftCallback):
    """Entries are `{name, number, range_x, range_z}`. Mobs appear three blocks above the player's feet."""

    def __init__(self, mobs: Sequence[Entry]) -> None:
        self.mobs = listed("mobs", mobs)
        self._herds = [_read_herd(entry) for entry in self.mobs]

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        task = cls.load_data_from_conf(source)
        return cls(task["summon_mobs"]) if "summon_mobs" in task else None

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        uniform = sim.np_random.uniform
        sim.env.run(
            f"/summon {herd.mob} ~{uniform(*herd.across):.6f} ~3 ~{uniform(*herd.along):.6f}"
            for herd in self._herds
            for _ in range(herd.size)
        )
        return look_again(sim, obs, info)


class _Herd(NamedTuple):
    mob: str
    size: int
    across: tuple[float, float]
    along: tuple[float, float]


def _read_herd(entry: Entry) -> _Herd:
    size, across, along = fields("mobs", entry, "number", "range_x", "range_z")
    (name,) = fields("mobs", entry, "mob_name" if "mob_name" in entry else "name")
    size = checks.integer("a number of mobs", size, 0, MAX_ENTITIES)
    return _Herd(mob_name(name), size, _read_range("range_x", across), _read_range("range_z", along))


def _read_range(name: str, ends: Any) -> tuple[float, float]:
    limit = checks.WORLD_RADIUS
    one, other = (checks.number(name, end, -limit, limit) for end in checks.parts(name, ends, "low, high"))
    return min(one, other), max(one, other)

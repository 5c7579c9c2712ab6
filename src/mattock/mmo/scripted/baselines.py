"""Ready-made bots, under Neural MMO's names: `config.PLAYERS = [baselines.Melee, baselines.Fisher]`."""

import abc
from collections.abc import Sequence

from mattock.mmo.core import action
from mattock.mmo.core.observation import Observation
from mattock.mmo.lib import material
from mattock.mmo.scripted.base import Actions, Scripted
from mattock.mmo.systems import item

__all__ = [
    *("Alchemist", "Carver", "Combat", "Explore", "Fisher", "Forage", "Gather", "Herbalist", "Mage"),
    *("Meander", "Melee", "Prospector", "Random", "Range", "Scripted", "Sleeper"),
]

_STEPS = {0: (-1, 0), 1: (1, 0), 2: (0, 1), 3: (0, -1)}
_AMMUNITION_SOURCES = {action.Melee: material.Ore, action.Range: material.Tree, action.Mage: material.Crystal}
_HUNTING, _GATHERING, _EXPLORING, _SURVIVING = range(4)  # the tokens, less 1


class Sleeper(Scripted):
    """Does nothing."""


class Random(Scripted):
    """A random walk: north, south, east or west with equal chances, blocked or not."""

    def __call__(self, obs: Observation) -> Actions:
        super().__call__(obs)
        self._move(int(4 * self._np_random.random()))
        return self.actions


class Meander(Scripted):
    """A random walk over open tiles, which turns back only at a dead end."""

    _back = action.Stay.position

    def __call__(self, obs: Observation) -> Actions:
        super().__call__(obs)
        ways = [
            way
            for way, step in _STEPS.items()
            if way != self._back and obs.tile(*step).material_id in material.Habitable.indices
        ]
        way = ways[int(len(ways) * self._np_random.random())] if ways else self._back
        self._back = way ^ 1 if way in _STEPS else way
        self._move(way)
        return self.actions


class Forage(Scripted):
    """Eats, drinks and flees, and otherwise rests."""

    def __call__(self, obs: Observation) -> Actions:
        super().__call__(obs)
        self.survive()
        return self.actions


class Explore(Scripted):
    """Eats, drinks and flees, and otherwise roams."""

    def __call__(self, obs: Observation) -> Actions:
        super().__call__(obs)
        if not self.survive():
            self.explore()
        return self.actions


class _Worker(Scripted, abc.ABC):
    """Works when it is free to, fights back, trades, and says what it is doing."""

    _said = -1
    _hunts_players = False

    @abc.abstractmethod
    def _work(self) -> int:
        """Choose a move, and say what it is for."""

    def __call__(self, obs: Observation) -> Actions:
        super().__call__(obs)
        self.target_weak(self._hunts_players)
        doing = _SURVIVING if self.survive() else self._work()
        self.attack()
        self.use()
        self.exchange()
        if doing != self._said and self.config.COMMUNICATION_SYSTEM_ENABLED:
            self.actions["Comm"], self._said = {"Token": doing}, doing
        return self.actions


class Combat(_Worker):
    """Hunts NPCs and players whom it can beat, deeper in as it grows, and fetches its own ammunition."""

    _hunts_players = True

    def _work(self) -> int:
        mind = self._mind
        if self.chase():
            return _HUNTING
        if mind.wants_ammunition:
            sources = [_AMMUNITION_SOURCES[each] for each in self.style[:1] or _AMMUNITION_SOURCES]
            if self.gather(sources, within=8):
                return _GATHERING
        self._roam(mind.hunting_depth)
        return _EXPLORING


class Melee(Combat):
    style = (action.Melee,)


class Range(Combat):
    style = (action.Range,)


class Mage(Combat):
    style = (action.Mage,)


class Gather(_Worker):
    """Harvests `resource` and sells it. It hunts weak NPCs for gold and tools until it has its own tool."""

    resource: Sequence[type[material.Material]] = (
        *(material.Fish, material.Herb, material.Ore, material.Tree, material.Crystal),
    )

    def _work(self) -> int:
        if self.tool and not self._mind.has_tool and self.chase():
            return _HUNTING
        if self.gather(self.resource):
            return _GATHERING
        self.explore()
        return _EXPLORING


class Fisher(Gather):
    resource, tool = (material.Fish,), item.Rod


class Herbalist(Gather):
    resource, tool = (material.Herb,), item.Gloves


class Prospector(Gather):
    resource, tool, style = (material.Ore,), item.Pickaxe, (action.Melee,)


class Carver(Gather):
    resource, tool, style = (material.Tree,), item.Axe, (action.Range,)


class Alchemist(Gather):
    resource, tool, style = (material.Crystal,), item.Chisel, (action.Mage,)

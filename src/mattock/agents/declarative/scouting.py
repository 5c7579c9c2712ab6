"""Looks for something, over land or through rock, by going where it has not been."""

import math
from collections.abc import Iterator
from contextlib import suppress

from mattock.agents.declarative.failures import SkillFailed, within
from mattock.agents.declarative.hands import Action, Attempt, Hands
from mattock.agents.declarative.legs import Legs, region
from mattock.agents.declarative.memory import Memory
from mattock.agents.declarative.search import Region
from mattock.agents.declarative.senses import Place
from mattock.agents.declarative.terrain import Kind
from mattock.engine.climate import SEA_LEVEL

_HEADINGS = [
    (round(math.cos(turn * math.pi / 4), 2), round(math.sin(turn * math.pi / 4), 2)) for turn in range(8)
]
_DETOUR = 16  # blocks' worth of digging, from which a stage of the tunnel is given up for a turn
_STRIDE, _TUNNEL_STRIDE, _CLIMB, _HOLE = 12, 4, 3, 4


class Scout:
    def __init__(self, memory: Memory, hands: Hands, legs: Legs) -> None:
        self._memory, self._hands, self._legs = memory, hands, legs
        self._heading, self._stages = 0, 0
        self._turns, self._side = 0, 2  # turns alternate, so that it does not circle

    def roam(self) -> Iterator[Action]:
        """Without end."""
        memory = self._memory
        while True:
            if memory.is_underground:
                yield from self._go(self._level(memory.feet[1] + _CLIMB))
                continue
            if self._stages % 3 == 0:
                yield from self._hands.look_around()
            self._stages += 1
            self._heading = min(range(8), key=self._dislike)
            yield from self._go(region(self._ahead(self._heading, _STRIDE), 4, 20, 20), 300)

    def tunnel(self, height: int) -> Iterator[Action]:
        """Down or up to a height, and then straight on, without end."""
        memory = self._memory
        while True:
            self._heading -= self._heading % 2
            y = memory.feet[1]
            if memory.now.fluid:
                self._heading = min(range(8), key=self._dislike)
                yield from self._go(region(self._ahead(self._heading, _STRIDE), 4, 20, 20), 300)
            elif abs(y - height) > 2:
                if not (yield from self._go(self._level(y + min(max(height - y, -_CLIMB), _CLIMB)))):
                    yield from self._go(region(self._ahead(self._heading - self._heading % 2, 6), 1, 3, 3))
            else:
                x, _, z = self._ahead(self._heading, _TUNNEL_STRIDE)
                goal = region((x, height, z))
                for action in self._go(goal):
                    if self._legs.last_cost > _DETOUR * self._legs.unseen_cost and self._turns < 3:
                        self._heading, self._turns = (self._heading + self._side) % 8, self._turns + 1
                        yield action
                        break
                    yield action
                else:
                    if memory.feet == (x, height, z):
                        yield from self._peep()
                    self._turns, self._side = 0, self._side if self._turns == 0 else -self._side

    def _peep(self) -> Iterator[Action]:
        """Bore a hole to each side at eye level. For each block dug, that shows more rock than a tunnel does."""
        memory, (x, y, z) = self._memory, self._memory.feet
        yield from self._legs.centre(memory.feet)
        for turn in 2, -2:
            east, south = map(round, _HEADINGS[(self._heading + turn) % 8])
            for depth in range(1, _HOLE + 1):
                place = x + depth * east, y + 1, z + depth * south
                is_tight = not self._legs.is_by_a_cave(place) and memory.kind(*place) == Kind.SOLID
                if not is_tight or not (yield from self._hands.dig(place)):
                    break
                yield from ({} for _ in range(4 if depth == _HOLE else 2))  # to look in
                if self._legs.is_by_a_cave(place) and (item := self._hands.scaffold()):
                    yield from self._hands.put(item, (x + east, y + 1, z + south))
                    break

    def _level(self, height: int) -> Region:
        return region((self._memory.feet[0], height, self._memory.feet[2]), 4)

    def _go(self, goal: Region, ticks: int = 1500) -> Attempt:
        """If it cannot, it takes a new heading."""
        started = self._memory.tick
        with suppress(SkillFailed):
            yield from within(ticks, self._legs.travel(goal))
            if self._memory.tick > started:
                return True
        self._heading = (self._heading + 2) % 8
        yield {}
        return False

    def _ahead(self, heading: int, distance: int) -> Place:
        (x, y, z), (east, south) = self._memory.feet, _HEADINGS[heading]
        return x + round(distance * east), y, z + round(distance * south)

    def _dislike(self, heading: int) -> float:
        memory = self._memory
        places = [self._ahead(heading, distance) for distance in (8, 14, 20, 26, 32, 48)]
        known = sum((x >> 4, z >> 4) in memory.visited for x, _, z in places[2:])
        wet = sum(memory.kind(x, SEA_LEVEL, z) == Kind.WATER for x, _, z in places)
        turn = abs((heading - self._heading + 4) % 8 - 4)
        return known + (0.2 if memory.now.fluid else 0.8) * wet + 0.7 * turn

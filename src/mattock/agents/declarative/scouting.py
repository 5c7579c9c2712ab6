"""Looks for something, over land or through rock, by going where it has not been."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mattock.agents.declarative.failures import SkillFailed, within
from mattock.agents.declarative.hands import Action, Attempt, Hands, beside
from mattock.agents.declarative.legs import Legs, region
from mattock.agents.declarative.memory import Memory
from mattock.agents.declarative.search import Region
from mattock.agents.declarative.senses import Place
from mattock.agents.declarative.terrain import Kind
from mattock.engine.climate import SEA_LEVEL

_HEADINGS = [
    (round(math.cos(turn * math.pi / 4), 2), round(math.sin(turn * math.pi / 4), 2)) for turn in range(8)
]
_DEAR_STAGE = 450  # ticks, from which a tunnel would rather turn
_STRIDE, _TUNNEL_STRIDE, _CLIMB, _HOLE = 12, 4, 3, 5


class Scout:
    def __init__(self, memory: Memory, hands: Hands, legs: Legs) -> None:
        self._memory, self._hands, self._legs = memory, hands, legs
        self._heading, self._stages = 0, 0
        self._origin: Place | None = None
        self._swerves = 0  # in a row
        self._side = 2  # to which a tunnel swerves, in eighths of a turn

    def roam(self) -> Iterator[Action]:
        """Without end."""
        memory = self._memory
        self._origin = self._origin or memory.feet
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
                    yield from self._go(region(self._ahead(self._heading, 6), 1, 3, 3))
            else:
                yield from self._drive(height)

    def _drive(self, height: int) -> Iterator[Action]:
        """One stage of a tunnel. A cave shows much rock for nothing, so it enters one if that is safe."""
        memory, course = self._memory, self._heading
        is_bold = memory.now.health > 15 and not memory.monsters_near(memory.now.position)
        sides = [(course + turn) % 8 for turn in (0, self._side, -self._side)]
        heading = next((side for side in sides if self._is_fresh(side, height, is_bold)), course)
        # Each stage ends on new ground, so it cannot go round in circles.
        ends = (self._ahead(heading, stages * _TUNNEL_STRIDE) for stages in itertools.count(1))
        x, _, z = next(end for end in ends if not memory.has_trodden((end[0], height, end[2])))
        dearest = _DEAR_STAGE if self._swerves < 4 and heading == course else math.inf
        if not (yield from self._go(region((x, height, z)), is_bold=is_bold, dearest=dearest)):
            self._heading, self._swerves = (course + self._side) % 8, self._swerves + 1
            return
        if self._swerves:
            self._swerves, self._side = 0, -self._side
        if not self._legs.is_by_a_cave(beside(memory.feet, (0, 1, 0))):
            yield from self._peep(heading)

    def _is_fresh(self, heading: int, height: int, is_bold: bool) -> bool:
        line = [
            (x, height, z)
            for x, _, z in (self._ahead(heading, each) for each in range(1, _TUNNEL_STRIDE + 2))
        ]
        kinds = [self._memory.kind(x, y + up, z) for x, y, z in line for up in (-1, 0, 1)]
        is_safe = Kind.DEADLY not in kinds and Kind.WATER not in kinds
        is_dug = any(self._memory.has_trodden(place) for place in line[1:])
        is_cave = any(self._legs.is_by_a_cave((x, y + up, z)) for x, y, z in line for up in (0, 1))
        return is_safe and not is_dug and (is_bold or not is_cave)

    def _peep(self, heading: int) -> Iterator[Action]:
        """Bore a hole to each side at eye level. A block of it shows more rock than one of a tunnel."""
        memory, (x, y, z) = self._memory, self._memory.feet
        yield from self._legs.centre(memory.feet)
        for turn in 2, -2:
            east, south = map(round, _HEADINGS[(heading + turn) % 8])
            can_lean = memory.kind(x + east, y, z + south) == Kind.SOLID  # which brings the last in reach
            for depth in range(1, _HOLE + can_lean):
                place = x + depth * east, y + 1, z + depth * south
                is_tight = not self._legs.is_by_a_cave(place) and memory.kind(*place) == Kind.SOLID
                if not is_tight or self._hands.falls(place) or not (yield from self._hands.dig(place)):
                    break
                yield from (
                    {"forward": int(can_lean)} for _ in range(4 if depth == _HOLE else 2)
                )  # to look in
                if self._legs.is_by_a_cave(place) and (item := self._hands.scaffold()):
                    yield from self._hands.put(item, (x + east, y + 1, z + south))
                    break

    def _level(self, height: int) -> Region:
        return region((self._memory.feet[0], height, self._memory.feet[2]), 4)

    def _go(self, goal: Region, ticks: int = 1500, **manner: Any) -> Attempt:
        """If it cannot, it takes a new heading."""
        started = self._memory.tick
        with suppress(SkillFailed):
            yield from within(ticks, self._legs.travel(goal, **manner))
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
        origin = self._origin or memory.feet
        outward = (math.dist(places[0], origin) - math.dist(memory.feet, origin)) / 8
        return known - outward + (0.2 if memory.now.fluid else 0.8) * wet + 0.7 * turn

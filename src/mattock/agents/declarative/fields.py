"""Tills, sows and harvests."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress

from mattock.agents.declarative.failures import SkillFailed, within
from mattock.agents.declarative.gathering import Gatherer
from mattock.agents.declarative.hands import Action, Attempt, Hands, beside, centre_of
from mattock.agents.declarative.knowledge import Knowledge, Way
from mattock.agents.declarative.legs import Legs, region
from mattock.agents.declarative.memory import Memory, place_of
from mattock.agents.declarative.senses import Place
from mattock.agents.declarative.terrain import Kind
from mattock.content.rules import BlockRule
from mattock.engine.crops import WATER_REACH

_UP = 0, 1, 0
_FIELD_RADIUS, _FIELD_HEIGHT = 12, 5
_DRY = 30  # blocks that it would rather walk than sow away from water
_TRIP_TICKS, _ROUND_TICKS = 2000, 600


class Farmer:
    def __init__(
        self, knowledge: Knowledge, memory: Memory, hands: Hands, legs: Legs, gatherer: Gatherer
    ) -> None:
        self._knowledge, self._memory, self._hands, self._legs = knowledge, memory, hands, legs
        self._gatherer, self._barren = gatherer, set[Place]()

    def grow(self, way: Way, count: int) -> Iterator[Action]:
        memory, seed = self._memory, way.inputs[0][0][0]
        wanted = memory.count(way.item) + count
        while (lacking := wanted - memory.count(way.item)) > 0:
            sown = memory.sown(way.crop)
            if ripe := [place for place in sown if self._is_ripe(place)]:
                with suppress(SkillFailed):
                    yield from self._gatherer.fetch(ripe[0], way.crop, _TRIP_TICKS)
                memory.plots.discard(ripe[0])
                yield from self._gatherer.tidy([way.item, seed])
            elif len(sown) * way.count >= lacking:
                yield from self._watch(sown)
            elif not memory.count(seed):
                raise SkillFailed(f"has too few {seed}")
            elif not (hoe := next(filter(memory.count, way.equipment), None)):
                raise SkillFailed(f"has no tool to till with, such as {way.equipment[0]}")
            else:
                yield from self._sow(seed, hoe, sown[0] if sown else memory.feet)

    def _rule_at(self, place: Place) -> BlockRule:
        return self._knowledge.content.rules.blocks[max(self._memory.entry(place) - 1, 0)]

    def _is_ripe(self, place: Place) -> bool:
        rule = self._rule_at(place)
        return rule.age.value == rule.max_age

    def _is_arable(self, soil: Place) -> bool:
        rule, blocks = self._rule_at(soil), self._knowledge.content.rules.blocks
        above = beside(soil, _UP)
        return (
            bool(rule.tilled or blocks[rule.tills_to].tilled)
            and self._memory.kind(*above) == Kind.OPEN
            and not self._rule_at(above).growth
            and soil not in self._barren
        )

    def _choose_soil(self, middle: Place) -> Place | None:
        """Crops grow fastest near water, and in rows with a tilled strip between them."""
        across, up = range(-_FIELD_RADIUS, _FIELD_RADIUS + 1), range(-_FIELD_HEIGHT, _FIELD_HEIGHT)
        places = [beside(middle, offset) for offset in itertools.product(across, up, across)]
        waters = [place for place in places if self._memory.kind(*place) == Kind.WATER]

        def trouble(soil: Place) -> float:
            is_watered = any(
                0 <= y - soil[1] <= 1 and max(abs(x - soil[0]), abs(z - soil[2])) <= WATER_REACH
                for x, y, z in waters
            )
            return math.dist(soil, middle) + _DRY * (not is_watered)

        soils = (place for place in places if place[0] % 2 == 0 and self._is_arable(place))
        return min(soils, key=trouble, default=None)

    def _sow(self, seed: str, hoe: str, middle: Place) -> Iterator[Action]:
        memory = self._memory
        if middle == memory.feet and memory.is_underground:
            middle = place_of(memory.outdoors)
        if not (soil := self._choose_soil(middle)):
            raise SkillFailed("knows of no soil nearby")
        self._barren.add(soil)  # until it has proved otherwise
        plot = beside(soil, _UP)
        yield from within(3 * _TRIP_TICKS, self._legs.travel(region(plot, 1, 0, 1)))
        if not ((yield from self._till(soil, hoe)) and (yield from self._hands.put(seed, plot))):
            return
        self._barren.discard(soil)
        memory.plots.add(plot)
        for strip in beside(soil, (1, 0, 0)), beside(soil, (-1, 0, 0)):
            if self._is_arable(strip) and memory.count(hoe):
                yield from self._till(strip, hoe)

    def _till(self, soil: Place, hoe: str) -> Attempt:
        x, y, z = centre_of(soil)
        for _ in range(6):
            yield from self._hands.face((x, y + 0.4, z))
            target = self._memory.now.target
            if self._rule_at(soil).tilled:
                return True
            if target == soil and not self._rule_at(beside(soil, _UP)).outline.high[1]:
                yield self._hands.hold(hoe)
                yield {"use": 1}
            elif target and self._memory.kind(*target) == Kind.OPEN and not self._rule_at(target).growth:
                yield from self._hands.dig(target)  # a weed
            else:
                yield from self._hands.dig(beside(soil, _UP))
        return False

    def _watch(self, sown: list[Place]) -> Iterator[Action]:
        """From near each plant in turn, with an eye out for monsters."""
        plot = sown[self._memory.tick // _ROUND_TICKS % len(sown)]
        with suppress(SkillFailed):
            yield from within(3 * _TRIP_TICKS, self._legs.travel(region(plot, 2, 1, 2)))
        for place in sown:
            yield from self._hands.face(centre_of(place))
            yield {}
        for _ in range(_ROUND_TICKS // 60):
            yield from self._hands.look_around()
            yield from itertools.repeat({}, 52)

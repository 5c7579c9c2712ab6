"""Puts down tables, furnaces and chests, gets to them, and keeps the furnaces going."""

import itertools
import math
from collections.abc import Collection, Generator, Iterator

from mattock.agents.declarative.failures import SkillFailed
from mattock.agents.declarative.hands import Action, Hands, beside, centre_of
from mattock.agents.declarative.knowledge import Knowledge
from mattock.agents.declarative.legs import Legs
from mattock.agents.declarative.memory import Memory
from mattock.agents.declarative.planner import STATION_EFFORT
from mattock.agents.declarative.search import Region
from mattock.agents.declarative.senses import Place
from mattock.agents.declarative.terrain import Kind
from mattock.content.rules import Station
from mattock.engine.furnaces import COOKING_TICKS

_AROUND = sorted(
    (
        offset
        for offset in itertools.product(range(-2, 3), (0, 1, -1), range(-2, 3))
        if offset[0] or offset[2]
    ),
    key=lambda offset: offset[0] ** 2 + offset[2] ** 2 + (0, 0.5, 2)[offset[1]],
)


class Workshop:
    def __init__(self, knowledge: Knowledge, memory: Memory, hands: Hands, legs: Legs) -> None:
        self._knowledge, self._memory, self._hands, self._legs = knowledge, memory, hands, legs

    def put_nearby(self, item: str) -> Generator[Action, None, Place | None]:
        """If there is no room, it digs some."""
        memory = self._memory
        yield from self._legs.land()
        for is_dug in False, True:
            for place in (beside(memory.feet, offset) for offset in _AROUND[: 8 if is_dug else 20]):
                is_station = self._knowledge.rule_of(memory.block(place) or "air").station
                if is_dug and (is_station or not (yield from self._hands.clear(place))):
                    continue
                is_free = memory.kind(*place) <= Kind.WATER and not self._hands.is_in_body(place)
                if is_free and (yield from self._hands.put(item, place)):
                    return place
        return None

    def reach_station(
        self, kind: Station, furthest: float = STATION_EFFORT
    ) -> Generator[Action, None, Place]:
        """Ends facing it, and returns its place."""
        memory, items = self._memory, self._knowledge.stations[kind]

        def nearest() -> tuple[Place | None, float]:
            return min(
                (memory.nearest(item) for item in items if item in self._knowledge.labels),
                key=lambda found: found[1],
            )

        carried = next((item for item in items if self._memory.count(item)), None)
        place, effort = nearest()
        if carried and effort >= furthest and not (place := (yield from self.put_nearby(carried))):
            raise SkillFailed(f"finds no room for {carried}")
        if place is None:
            raise SkillFailed(f"has no {items[0]}, and knows of none")
        try:
            yield from self._face_station(place)
        except SkillFailed:
            memory.shun(place)
            raise
        return place

    def _face_station(self, place: Place) -> Iterator[Action]:
        x, y, z = self._memory.now.position
        if math.dist(centre_of(place), (x, y + 1.6, z)) > 3:
            yield from self._legs.travel(Region(place[0], place[2], 2, place[1] - 2, place[1] + 1, 0))
        yield from self._hands.face(centre_of(place))
        for _ in range(4):  # or it might use another one
            if (hindrance := self._memory.now.target) in (None, place) or self._memory.kind(
                *place
            ) < Kind.SOLID:
                break
            yield from self._hands.dig(hindrance)
            yield from self._hands.face(centre_of(place))
        if self._memory.kind(*place) < Kind.SOLID:
            raise SkillFailed(f"finds nothing at {place} any more")

    def _another_furnace(self, lit: Collection[Place]) -> Generator[Action, None, Place | None]:
        """At eye level beside it, where none hides another."""
        memory, items = self._memory, self._knowledge.stations[Station.FURNACE]
        for east, south in (1, 0), (-1, 0), (0, 1), (0, -1):
            place, item = beside(memory.feet, (east, 1, south)), next(filter(self._memory.count, items), None)
            x, _, z = memory.feet
            hides = any((other[0] - x) * east + (other[2] - z) * south > 0 for other in lit)
            if (
                item
                and not hides
                and not self._knowledge.rule_of(memory.block(place) or "air").station
                and not self._hands.is_in_body(place)
                and (yield from self._hands.clear(place))
            ) and (yield from self._hands.put(item, place)):
                yield from self._hands.face(centre_of(place))
                return place
        return None

    def smelt(self, item: str, count: int, fuel: str, furnaces: int) -> Iterator[Action]:
        yield from self._legs.centre(self._memory.feet)
        wanted, left, lit = self._memory.count(item) + count, count, list[Place]()
        heat = self._knowledge.items[fuel].fuel
        for others in reversed(range(furnaces)):
            place = yield from self._another_furnace(lit) if lit else self.reach_station(Station.FURNACE)
            load = math.ceil(left / (others + 1)) if place else left
            if place is None:
                yield from self._face_station(place := lit.pop())
            lit.append(place)
            yield {
                "take": item,
                "fuel": (fuel, min(math.ceil(load * COOKING_TICKS / heat), 64)),
                "smelt": (item, load),
            }
            if not (left := left - load):
                break
        for _ in range(count * COOKING_TICKS // 30 + 3):
            for turn in range(30):  # keeping watch
                yield self._hands.turn_towards(self._memory.now.yaw + 22.5 * (turn < 16), 0)[0]
            for place in lit:
                yield from self._face_station(place)
                yield {"take": item}
            if self._memory.count(item) >= wanted:
                return
        raise SkillFailed(f"got too little {item} out of the furnace")

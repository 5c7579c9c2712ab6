"""What an agent has seen: blocks, mobs and dropped items, and where it has been."""

import math
from collections.abc import Collection, Sequence

from mattock import checks
from mattock.agents.declarative import chart
from mattock.agents.declarative.chart import COLUMNS, MOST_SHUNNED, SECTIONS, UNKNOWN, VOLUME, Chart, Zone
from mattock.agents.declarative.knowledge import Knowledge
from mattock.agents.declarative.senses import Bag, Percept, Place, Point, Sighting
from mattock.agents.declarative.terrain import Kind
from mattock.content.rules import Fluid
from mattock.engine.daylight import DAY_LENGTH
from mattock.engine.state import Cell
from mattock.errors import InputError, unknown_name
from mattock.jit import prepare
from mattock.jit.layout import refer

_MOB_TICKS, _ITEM_TICKS = 300, 6000  # for which one that is out of sight is believed in
_LEAP = 6.0  # no player moves so far in a tick, except by dying
_BURIED = 4  # blocks below the last sight of the sky
_CORNERS = [(x, z) for x in (-0.29, 0.29) for z in (-0.29, 0.29)]


def place_of(point: Sequence[float]) -> Place:
    return math.floor(point[0]), math.floor(point[1]), math.floor(point[2])


def effort_between(start: Sequence[float], end: Sequence[float]) -> float:
    """A guess at the ticks of the way."""
    return 5 * math.hypot(end[0] - start[0], end[2] - start[2]) + 25 * max(abs(end[1] - start[1]) - 1.5, 0)


class Memory:
    now: Percept
    feet: Place  # the block that the body is in, above the one that it stands on
    outdoors: Point  # where the sky was last seen from
    breathed_at: Place

    def __init__(self, knowledge: Knowledge) -> None:
        prepare(chart.recall, chart.note, chart.tread, chart.has_trodden, chart.find_nearest)
        self._knowledge, self.chart, blocks = knowledge, Chart(), len(knowledge.content.label_names)
        refer(self.chart, "rules", knowledge.content.rules)
        self.chart.entries.resize(COLUMNS * SECTIONS * VOLUME)
        self.chart.trodden.resize(COLUMNS * SECTIONS * VOLUME)
        self.chart.owners.resize(COLUMNS)
        self.chart.holds.resize(blocks * COLUMNS * SECTIONS)
        self.chart.sightings.resize(blocks)
        self._sightings = self.chart.sightings.array
        self.tick = self.deaths = self.time_of_day = self.breath_held = 0
        self.hurt_at = -math.inf
        self.entities: dict[int, tuple[Sighting, int]] = {}  # with the tick at which each was last seen
        self.visited: set[tuple[int, int]] = set()  # chunks
        self.plots: set[Place] = set()  # that it has sown
        self._given_up: set[int] = set()

    def note(self, position: Sequence[float], block: str) -> None:
        chart.note(
            self.chart,
            *checks.block_position("position", position),
            self._knowledge.content.block_state(block),
        )

    def block(self, position: Sequence[float]) -> str | None:
        """None if it has not been seen."""
        entry = self.entry(checks.block_position("position", position))
        return None if entry == UNKNOWN else self._knowledge.block_of_state[entry - 1]

    def entry(self, place: Place) -> int:
        return chart.recall(self.chart, *place)

    def kind(self, x: int, y: int, z: int) -> int:
        return self._knowledge.kinds[chart.recall(self.chart, x, y, z)]

    def require_sensed(self) -> None:
        if not self.tick:
            raise InputError("the agent has sensed nothing yet; call its sense() first, and after each tick")

    def count(self, item: str) -> int:
        self.require_sensed()
        if item not in self._knowledge.items:
            raise unknown_name("item", item, self._knowledge.items)
        return self.now.bag.counts.get(item, 0)

    def sown(self, crop: str) -> list[Place]:
        return sorted(place for place in self.plots if self.block(place) == crop)

    def times_seen(self, block: str) -> int:
        if block not in self._knowledge.labels:
            raise unknown_name("block", block, self._knowledge.labels)
        return int(self._sightings[self._knowledge.labels[block]])

    def nearest(self, block: str) -> tuple[Place | None, float]:
        """The handiest such block that is remembered, and a guess at the ticks to get at it."""
        if not self.times_seen(block):
            return None, math.inf
        found = Cell()
        effort = chart.find_nearest(self.chart, self._knowledge.labels[block], Cell(*self.feet), found)
        return ((found.x, found.y, found.z) if effort < math.inf else None), effort

    def nearest_entity(self, names: Collection[str], is_mob: bool) -> tuple[Sighting | None, float]:
        known = [each for each, _ in self.entities.values() if each.name in names and each.is_mob == is_mob]
        efforts = [(each, effort_between(self.now.position, each.position)) for each in known]
        return min(efforts, key=lambda pair: pair[1], default=(None, math.inf))

    @property
    def is_underground(self) -> bool:
        return self.feet[1] < self.outdoors[1] - _BURIED

    def tread(self, place: Place) -> None:
        chart.tread(self.chart, *place)

    def has_trodden(self, place: Place) -> bool:
        return chart.has_trodden(self.chart, *place)

    def shun(self, place: Place, radius: int = 1) -> None:
        """Pass over the blocks there in `nearest`."""
        self.chart.shunned[self.chart.shunned_count % MOST_SHUNNED] = Zone(Cell(*place), radius)
        self.chart.shunned_count += 1

    def give_up_on(self, entity: Sighting) -> None:
        self._given_up.add(entity.id)
        self.entities.pop(entity.id, None)

    def update(self, percept: Percept) -> None:
        if self.tick:
            self._compare(self.now, percept)
        self.time_of_day = (
            (self.time_of_day + 1) % DAY_LENGTH if percept.time_of_day is None else percept.time_of_day
        )
        if percept.time_of_day is not None or not self.tick:
            self.outdoors = percept.position
        self.now, self.tick = percept, self.tick + 1
        for sighting in percept.sightings:
            if sighting.id not in self._given_up:
                self.entities[sighting.id] = sighting, self.tick
        self.feet, (x, y, z) = self._footing(), percept.position
        is_under = percept.fluid and self.kind(*place_of((x, y + percept.eye_height, z))) == Kind.WATER
        self.breath_held = self.breath_held + 1 if is_under else 0
        if not is_under or self.tick == 1:
            self.breathed_at = self.feet
        if self.tick % 20 == 0:
            self.visited.add((self.feet[0] >> 4, self.feet[2] >> 4))
            self.entities = {
                key: (each, tick)
                for key, (each, tick) in self.entities.items()
                if self.tick - tick < (_MOB_TICKS if each.is_mob else _ITEM_TICKS)
            }

    def _compare(self, before: Percept, now: Percept) -> None:
        if now.health < before.health:
            self.hurt_at = self.tick
        if not now.bag.counts and (
            math.dist(before.position, now.position) > _LEAP or now.health > before.health + 4
        ):
            self.deaths += 1
            is_safe = not (self.is_underground or before.fluid or self.monsters_near(before.position))
            self.outdoors, self.entities = now.position, {}
            if is_safe:  # to go back for its things
                for number, (item, count) in enumerate(before.bag.counts.items()):
                    spilt = Sighting(-100 * self.deaths - number, item, False, before.position, count)
                    self.entities[spilt.id] = spilt, self.tick
        elif now.bag is not before.bag:
            self._forget_picked_up(before.bag, now)

    def monsters_near(self, point: Point) -> list[Sighting]:
        mobs = (each for each, _ in self.entities.values() if each.is_mob)
        return [
            each
            for each in mobs
            if self._knowledge.mobs[each.name].attack and math.dist(each.position, point) < 24
        ]

    def _forget_picked_up(self, before: Bag, now: Percept) -> None:
        for each, _ in list(self.entities.values()):
            has_more = not each.is_mob and now.bag.counts.get(each.name, 0) > before.counts.get(each.name, 0)
            if has_more and math.dist(each.position, now.position) < 3:
                del self.entities[each.id]  # one that is still there will be seen again

    def _footing(self) -> Place:
        now = self.now
        (x, _, z), level = now.position, math.floor(now.position[1] + 0.2)
        column_x, column_z = math.floor(x), math.floor(z)
        if now.on_ground and self.kind(column_x, level - 1, column_z) != Kind.SOLID:  # at an edge
            for east, south in _CORNERS:
                if self.kind(math.floor(x + east), level - 1, math.floor(z + south)) == Kind.SOLID:
                    return math.floor(x + east), level, math.floor(z + south)
        if not now.on_ground and (
            now.fluid == Fluid.WATER or self.kind(column_x, level - 1, column_z) == Kind.WATER
        ):
            level -= self.kind(column_x, level, column_z) == Kind.OPEN  # bobbing
        return column_x, level, column_z

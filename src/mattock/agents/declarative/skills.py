"""The motor skills. Each is a generator of one action a tick, so it is interrupted by not asking for more."""

import itertools
import math
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import suppress

from mattock import checks
from mattock.agents.declarative.failures import SkillFailed, budgeted, within
from mattock.agents.declarative.hands import Action, Hands, beside, centre_of
from mattock.agents.declarative.knowledge import Knowledge
from mattock.agents.declarative.legs import Legs, region
from mattock.agents.declarative.memory import Memory, place_of
from mattock.agents.declarative.planner import STATION_EFFORT
from mattock.agents.declarative.scouting import Scout
from mattock.agents.declarative.search import Region
from mattock.agents.declarative.senses import Place, Sighting
from mattock.agents.declarative.sources import mean_loot
from mattock.agents.declarative.terrain import Kind
from mattock.content.rules import Station
from mattock.engine.furnaces import COOKING_TICKS
from mattock.engine.melee import MOB_REACH
from mattock.engine.state import WORLD_HEIGHT

_NEARBY = 150  # ticks, within which a drop is fetched after mining or a kill
_AROUND = sorted(
    (
        offset
        for offset in itertools.product(range(-2, 3), (0, 1, -1), range(-2, 3))
        if offset[0] or offset[2]
    ),
    key=lambda offset: offset[0] ** 2 + offset[2] ** 2 + (0, 0.5, 2)[offset[1]],
)


class Skills:
    """A skill returns when it has succeeded, and otherwise raises `SkillFailed`, at the latest after `ticks`.

    To swap in a learned one, override its method.
    """

    def __init__(self, knowledge: Knowledge, memory: Memory) -> None:
        self._knowledge, self.memory, self._content = knowledge, memory, knowledge.content
        self._hands = Hands(knowledge, memory)
        self._legs = Legs(knowledge, memory, self._hands)
        self._scout = Scout(memory, self._hands, self._legs)

    @budgeted
    def go_to(self, position: Sequence[float], radius: int = 0, *, ticks: int = 2400) -> Iterator[Action]:
        """Until the feet are within `radius` blocks. It digs, bridges, pillars and swims as it must."""
        place, radius = checks.block_position("position", position), checks.integer("radius", radius, 0, 1000)
        yield from self._legs.travel(region(place, radius, radius, radius))

    @budgeted
    def explore(
        self, target: str | None = None, height: int | None = None, *, ticks: int = 6000
    ) -> Iterator[Action]:
        """Until a new such block or mob is seen: over land, or in a tunnel at `height`."""
        memory = self.memory
        height = None if height is None else checks.integer("height", height, 1, WORLD_HEIGHT - 3)
        is_mob = target in self._knowledge.mobs
        block = None if target is None or is_mob else self._block_name(target)
        seen = block and memory.times_seen(block)
        for action in self._scout.roam() if height is None else self._scout.tunnel(height):
            if block and memory.times_seen(block) != seen:
                return
            if is_mob and memory.nearest_entity([str(target)], True)[0] in memory.now.sightings:
                return
            yield action

    @budgeted
    def mine(self, block: str, count: int = 1, *, ticks: int = 2400) -> Iterator[Action]:
        """So many of the blocks that it remembers, and then what they drop."""
        block, memory = self._block_name(block), self.memory
        rule = self._knowledge.rule_of(block)
        tools, loot = self._knowledge.tools_for(rule), mean_loot(self._content, rule.loot)
        for mined in range(checks.integer("count", count, 1, 2**31)):
            if tools and not any(tool in memory.now.bag.counts for tool in tools):
                raise SkillFailed(f"has no tool for {block}, such as {tools[0]}")
            place, effort = memory.nearest(block)
            if mined and effort > 20:
                yield from self._tidy(loot)
                place, effort = memory.nearest(block)
            if place is None:
                raise SkillFailed(f"knows of no{' more' * bool(mined)} {block}")
            yield from self._fetch(place, block, 300 + 4 * int(effort))
        yield from self._tidy(loot)

    def _fetch(self, place: Place, block: str, ticks: int) -> Iterator[Action]:
        memory = self.memory
        depth = 3 if memory.kind(place[0], place[1] + 1, place[2]) == Kind.WATER else 1
        goal = Region(place[0], place[2], 1, place[1] - 4, place[1] + depth, place[1] - 1)
        try:
            for action in within(ticks, self._legs.travel(goal)):
                if memory.block(place) != block:
                    return
                yield action
            if memory.block(place) == block and not (yield from self._hands.dig(place)):
                yield from self._legs.centre(memory.feet)
                if not (yield from self._hands.dig(place)):
                    raise SkillFailed(f"cannot dig the {block} at {place}")
        except SkillFailed:
            memory.shun(place)
            raise

    def _tidy(self, items: Collection[str]) -> Iterator[Action]:
        for _ in range(16):
            drop, effort = self.memory.nearest_entity(items, False)
            if drop is None or effort > _NEARBY:
                return
            with suppress(SkillFailed):
                yield from self._pick_up(drop, 200)

    @budgeted
    def collect(self, item: str, *, ticks: int = 2400) -> Iterator[Action]:
        """The nearest such item that it has seen lying."""
        drop, effort = self.memory.nearest_entity([self._item_name(item)], False)
        if drop is None:
            raise SkillFailed(f"has seen no {item} lying")
        yield from self._pick_up(drop, 300 + 4 * int(effort))

    def _pick_up(self, drop: Sighting, ticks: int) -> Iterator[Action]:
        memory, before = self.memory, self._count(drop.name)
        try:
            for action in within(ticks, self._chase_item(drop)):
                if self._count(drop.name) > before:
                    return
                yield action
            if self._count(drop.name) <= before:
                raise SkillFailed(f"found no {drop.name} that it could pick up at {place_of(drop.position)}")
        except SkillFailed:
            memory.give_up_on(drop)
            raise

    def _chase_item(self, drop: Sighting) -> Iterator[Action]:
        memory = self.memory
        for radius in 1, 1, 0:
            for _ in range(12):  # it may still be falling, and cannot be picked up at once
                last, drop = drop, memory.entities.get(drop.id, (drop, 0))[0]
                yield self._hands.turn_to(drop.position)[0]
                if abs(last.position[1] - drop.position[1]) < 0.01 and last is not drop:
                    break
            x, y, z = drop.position
            yield from self._legs.travel(region(place_of((x, y + 0.1, z)), radius, 1))
            for _ in range(6):
                yield (
                    self._legs.steer(x, z)
                    | self._hands.turn_to(drop.position)[0]
                    | {"sneak": int(not memory.now.fluid)}
                )

    @budgeted
    def craft(self, item: str, batches: int = 1, *, ticks: int = 600) -> Iterator[Action]:
        """It goes to a table, or puts one down, if the recipe needs that."""
        item, counts = self._item_name(item), self.memory.now.bag.counts
        ways = [way for way in self._knowledge.ways[item] if way.verb == "craft"]
        lacks = [
            [f"{n} {each[0]}" for each, n in way.inputs if sum(counts.get(one, 0) for one in each) < n]
            for way in ways
        ]
        if all(lacks):
            raise SkillFailed(
                f"needs {' and '.join(lacks[0])} for {item}" if ways else f"knows no recipe for {item}"
            )
        if ways[lacks.index([])].equipment:
            yield from self._reach_station(Station.TABLE)
        before = self._count(item)
        yield {"craft": (item, min(checks.integer("batches", batches, 1, 2**31), 64))}
        if self._count(item) <= before:
            raise SkillFailed(
                f"crafted no {item}" + ": its bag is full" * (not self.memory.now.bag.free_slots)
            )

    @budgeted
    def smelt(
        self, item: str, count: int = 1, fuel: str | None = None, furnaces: int = 1, *, ticks: int = 14_000
    ) -> Iterator[Action]:
        """`item` is the result. It shares the work among up to so many furnaces, and waits until all is done."""
        item, count, bag = (
            self._item_name(item),
            checks.integer("count", count, 1, 64),
            self.memory.now.bag.counts,
        )
        raws = [way.inputs[0][0][0] for way in self._knowledge.ways[item] if way.verb == "smelt"]
        if sum(bag.get(raw, 0) for raw in raws) < count:
            raise SkillFailed(f"needs {count} {raws[0]} for {item}" if raws else f"cannot smelt {item}")
        fuels = [self._item_name(fuel)] if fuel else self._knowledge.fuels
        heats = {each: self._knowledge.items[each].fuel for each in fuels}
        if not (
            fuel := next(
                (each for each in fuels if bag.get(each, 0) * heats[each] >= count * COOKING_TICKS), None
            )
        ):
            raise SkillFailed(f"has too little fuel for {count} {item}")
        yield from self._legs.centre(self.memory.feet)
        wanted, left, lit = self._count(item) + count, count, []
        for others in reversed(range(checks.integer("furnaces", furnaces, 1, 8))):
            place = yield from self._another_furnace(lit) if lit else self._reach_station(Station.FURNACE)
            load = math.ceil(left / (others + 1)) if place else left
            if place is None:
                yield from self._face_station(place := lit.pop())
            lit.append(place)
            yield {
                "take": item,
                "fuel": (fuel, min(math.ceil(load * COOKING_TICKS / heats[fuel]), 64)),
                "smelt": (item, load),
            }
            if not (left := left - load):
                break
        for _ in range(count * COOKING_TICKS // 30 + 3):
            for turn in range(30):  # keeping watch
                yield self._hands.turn_towards(self.memory.now.yaw + 22.5 * (turn < 16), 0)[0]
            for place in lit:
                yield from self._face_station(place)
                yield {"take": item}
            if self._count(item) >= wanted:
                return
        raise SkillFailed(f"got too little {item} out of the furnace")

    def _another_furnace(self, lit: Collection[Place]) -> Generator[Action, None, Place | None]:
        """At eye level beside it, where none hides another."""
        memory, items = self.memory, self._knowledge.stations[Station.FURNACE]
        for east, south in (1, 0), (-1, 0), (0, 1), (0, -1):
            place, item = beside(memory.feet, (east, 1, south)), next(filter(self._count, items), None)
            x, _, z = memory.feet
            hides = any((other[0] - x) * east + (other[2] - z) * south > 0 for other in lit)
            if (
                item
                and not hides
                and not self._knowledge.rule_of(memory.block(place) or "air").station
                and not self._hands.is_in_body(place)
                and (yield from self._hands.clear(place))
            ):
                if (yield from self._hands.put(item, place)):
                    yield from self._hands.face(centre_of(place))
                    return place
        return None

    @budgeted
    def place(
        self, item: str, position: Sequence[float] | None = None, *, ticks: int = 600
    ) -> Iterator[Action]:
        """At a position, or else anywhere near."""
        item, memory = self._item_name(item), self.memory
        if not self._count(item) or not self._knowledge.items[item].places:
            raise SkillFailed(f"has no {item} that can be placed")
        if position is not None:
            place = checks.block_position("position", position)
            yield from self._legs.travel(Region(place[0], place[2], 1, place[1] - 1, place[1] + 1, 0))
            yield from self._legs.centre(memory.feet)
            yield from self._hands.face(centre_of(beside(place, (0, -1, 0))))
            if not (yield from self._hands.put(item, place)):
                raise SkillFailed(f"sees no free face to put {item} against at {place}")
            return
        if not (yield from self._put_nearby(item)):
            raise SkillFailed(f"finds no room for {item}")

    def _put_nearby(self, item: str) -> Generator[Action, None, Place | None]:
        """If there is no room, it digs some."""
        memory = self.memory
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

    @budgeted
    def attack(self, mob: str, *, ticks: int = 600) -> Iterator[Action]:
        """The nearest that it has seen, until that is dead or lost. Then it gathers the drops."""
        name = self._content.mob_names[self._content.mob_id(mob)]
        prey, _ = self.memory.nearest_entity([name], True)
        if prey is None:
            raise SkillFailed(f"has seen no {name}")
        try:
            yield from within(ticks - 1, self._fight(prey))
        except SkillFailed:
            self.memory.give_up_on(prey)
            raise
        yield from self._tidy(mean_loot(self._content, self._knowledge.mobs[name].loot))

    def _fight(self, prey: Sighting, pursues: bool = True) -> Iterator[Action]:
        memory, lost, struck = self.memory, 0, -math.inf
        while prey.id in memory.entities:
            prey, seen = memory.entities[prey.id]
            (x, y, z), here = prey.position, memory.now.position
            middle = x, min(y + 0.85 * prey.height, max(here[1] + 1.5, y + 0.5 * prey.height)), z
            action, is_facing = self._hands.turn_to(middle)
            distance = math.dist(middle, (here[0], here[1] + memory.now.eye_height, here[2]))
            if seen < memory.tick and is_facing and distance < 2 * MOB_REACH:
                if (lost := lost + 1) > 2 and (
                    memory.tick - struck < 8 or distance < MOB_REACH or not pursues
                ):
                    del memory.entities[prey.id]
                    if memory.tick - struck < 8 or not pursues:
                        return
                    break
            if distance < MOB_REACH + 0.2 and (seen == memory.tick or lost <= 2):
                lost *= seen < memory.tick
                struck = memory.tick if seen == memory.tick else struck
                yield action | self._hands.hold(self._hands.weapon()) | {"attack": int(is_facing)}
            elif not pursues or memory.tick - struck < 4:
                yield action | self._hands.hold(self._hands.weapon())
            else:
                goal = region(place_of((x, y + 0.2, z)), 1, 1, 1)
                yield from itertools.islice(
                    self._legs.travel(goal, hurry=memory.now.food > 6), 4 + int(2 * (distance - 3))
                )
                yield self._hands.turn_to(middle)[0]
        raise SkillFailed(f"has lost sight of the {prey.name}")

    @budgeted
    def eat(self, item: str | None = None, *, ticks: int = 100) -> Iterator[Action]:
        """By default the most filling food in the bag that does no harm."""
        item = self._item_name(item) if item else self.best_food()
        if not item or not self._count(item) or not self._knowledge.items[item].food:
            raise SkillFailed(f"has no {item or 'food'} to eat")
        if self.memory.now.food >= 20 and not self._knowledge.items[item].always_edible:
            raise SkillFailed("is not hungry")
        before = self._count(item)
        yield {"eat": item}
        while self._count(item) >= before:
            yield {}

    def best_food(self, spared: Collection[str] = ()) -> str | None:
        items = self._knowledge.items
        foods = [name for name in self.memory.now.bag.counts if items[name].food and name not in spared]
        return max(foods, key=lambda name: items[name].food - 10 * items[name].effects[0].level, default=None)

    @budgeted
    def store(self, item: str, count: int = 1, *, ticks: int = 600) -> Iterator[Action]:
        """In the nearest chest that it knows of, or in one that it puts down."""
        yield from self._use_chest("store", self._item_name(item), count)

    @budgeted
    def take(self, item: str, count: int = 1, *, ticks: int = 600) -> Iterator[Action]:
        """From the nearest chest that it knows of."""
        yield from self._use_chest("take", self._item_name(item), count)

    def _use_chest(self, verb: str, item: str, count: int) -> Iterator[Action]:
        count = checks.integer("count", count, 1, 4096)
        yield from self._reach_station(Station.CHEST, math.inf)
        before = self._count(item)
        for done in range(0, count, 64):
            yield {verb: (item, min(count - done, 64))}
        if (moved := abs(self._count(item) - before)) < count:
            raise SkillFailed(f"could {verb} only {moved} of {count} {item}")

    def _reach_station(
        self, kind: Station, furthest: float = STATION_EFFORT
    ) -> Generator[Action, None, Place]:
        """Ends facing it, and returns its place."""
        memory, items = self.memory, self._knowledge.stations[kind]

        def nearest() -> tuple[Place | None, float]:
            return min(
                (memory.nearest(item) for item in items if item in self._knowledge.labels),
                key=lambda found: found[1],
            )

        carried = next((item for item in items if self._count(item)), None)
        place, effort = nearest()
        if carried and effort >= furthest and not (place := (yield from self._put_nearby(carried))):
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
        x, y, z = self.memory.now.position
        if math.dist(centre_of(place), (x, y + 1.6, z)) > 3:
            yield from self._legs.travel(Region(place[0], place[2], 2, place[1] - 2, place[1] + 1, 0))
        yield from self._hands.face(centre_of(place))
        for _ in range(4):  # or it might use another one
            if (hindrance := self.memory.now.target) in (None, place) or self.memory.kind(
                *place
            ) < Kind.SOLID:
                break
            yield from self._hands.dig(hindrance)
            yield from self._hands.face(centre_of(place))
        if self.memory.kind(*place) < Kind.SOLID:
            raise SkillFailed(f"finds nothing at {place} any more")

    def _count(self, item: str) -> int:
        return self.memory.now.bag.counts.get(item, 0)

    def _item_name(self, text: str) -> str:
        return self._content.item_names[self._content.item_id(text)]

    def _block_name(self, text: str) -> str:
        return self._knowledge.block_of_state[self._content.block_state(text)]

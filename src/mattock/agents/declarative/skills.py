"""The motor skills. Each is a generator of one action a tick: to interrupt it, ask for no more."""

import math
from collections.abc import Collection, Iterator, Sequence

from mattock import checks
from mattock.agents.declarative.failures import SkillFailed, budgeted, within
from mattock.agents.declarative.fields import Farmer
from mattock.agents.declarative.gathering import Gatherer
from mattock.agents.declarative.hands import Action, Hands, beside, centre_of
from mattock.agents.declarative.knowledge import Knowledge
from mattock.agents.declarative.legs import Legs, region
from mattock.agents.declarative.memory import Memory
from mattock.agents.declarative.scouting import Scout
from mattock.agents.declarative.search import Region
from mattock.agents.declarative.sources import mean_loot
from mattock.agents.declarative.workshop import Workshop
from mattock.content.rules import Station
from mattock.engine.furnaces import COOKING_TICKS
from mattock.engine.state import WORLD_HEIGHT

_GAZE_TICKS = 4


class Skills:
    """A skill returns when it has succeeded, and otherwise raises `SkillFailed`, after `ticks` at most.

    To swap in a learned one, override its method.
    """

    def __init__(self, knowledge: Knowledge, memory: Memory) -> None:
        self._knowledge, self.memory, self._content = knowledge, memory, knowledge.content
        self._hands = Hands(knowledge, memory)
        self._legs = Legs(knowledge, memory, self._hands)
        self._scout = Scout(memory, self._hands, self._legs)
        self._gatherer = Gatherer(memory, self._hands, self._legs)
        self._workshop = Workshop(knowledge, memory, self._hands, self._legs)
        self._farmer = Farmer(knowledge, memory, self._hands, self._legs, self._gatherer)

    @budgeted
    def go_to(self, position: Sequence[float], radius: int = 0, *, ticks: int = 2400) -> Iterator[Action]:
        """Until the feet are within `radius` blocks. It digs, bridges, pillars and swims as it must."""
        place, radius = checks.block_position("position", position), checks.integer("radius", radius, 0, 1000)
        if self.memory.block(place) is None:  # what it has not seen, it takes for stone
            yield from self._hands.face(centre_of(place))
            yield from ({} for _ in range(_GAZE_TICKS))
        yield from self._legs.travel(region(place, radius, radius, radius))

    @budgeted
    def explore(
        self, target: str | None = None, height: int | None = None, *, ticks: int = 6000
    ) -> Iterator[Action]:
        """Until a new such block or mob is seen: over land, or in a tunnel at `height`."""
        memory = self.memory
        height = None if height is None else checks.integer("height", height, 1, WORLD_HEIGHT - 3)
        is_mob = isinstance(target, str) and target in self._knowledge.mobs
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
                yield from self._gatherer.tidy(loot)
                place, effort = memory.nearest(block)
            if place is None:
                raise SkillFailed(f"knows of no{' more' * bool(mined)} {block}")
            yield from self._gatherer.fetch(place, block, 300 + 4 * int(effort))
        yield from self._gatherer.tidy(loot)

    @budgeted
    def collect(self, item: str, *, ticks: int = 2400) -> Iterator[Action]:
        """The nearest such item that it has seen lying."""
        drop, effort = self.memory.nearest_entity([self._item_name(item)], False)
        if drop is None:
            raise SkillFailed(f"has seen no {item} lying")
        yield from self._gatherer.pick_up(drop, 300 + 4 * int(effort))

    @budgeted
    def craft(self, item: str, batches: int = 1, *, ticks: int = 600) -> Iterator[Action]:
        """It goes to a table, or puts one down, if the recipe needs that."""
        item, counts = self._item_name(item), self.memory.now.bag.counts
        batches = min(checks.integer("batches", batches, 1, 2**31), 64)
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
            yield from self._workshop.reach_station(Station.TABLE)
        before = self.memory.count(item)
        yield {"craft": (item, batches)}
        if self.memory.count(item) <= before:
            raise SkillFailed(
                f"crafted no {item}" + ": its bag is full" * (not self.memory.now.bag.free_slots)
            )

    @budgeted
    def smelt(
        self, item: str, count: int = 1, fuel: str | None = None, furnaces: int = 1, *, ticks: int = 14_000
    ) -> Iterator[Action]:
        """`item` is the result. It shares the work among up to so many furnaces, and waits for it."""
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
        furnaces = checks.integer("furnaces", furnaces, 1, 8)
        yield from self._workshop.smelt(item, count, fuel, furnaces)

    @budgeted
    def grow(self, item: str, count: int = 1, *, ticks: int = 240_000) -> Iterator[Action]:
        """It tills and sows so many plots, by water if it knows of any, and waits for the harvest."""
        item, count = self._item_name(item), checks.integer("count", count, 1, 2**31)
        if not (way := next((way for way in self._knowledge.ways[item] if way.verb == "grow"), None)):
            raise SkillFailed(f"knows no crop that gives {item}")
        yield from self._farmer.grow(way, count)

    @budgeted
    def place(
        self, item: str, position: Sequence[float] | None = None, *, ticks: int = 600
    ) -> Iterator[Action]:
        """At a position, or else anywhere near."""
        item, memory = self._item_name(item), self.memory
        if not self.memory.count(item) or not self._knowledge.items[item].places:
            raise SkillFailed(f"has no {item} that can be placed")
        if position is not None:
            place = checks.block_position("position", position)
            yield from self._legs.travel(Region(place[0], place[2], 1, place[1] - 1, place[1] + 1, 0))
            yield from self._legs.centre(memory.feet)
            yield from self._hands.face(centre_of(beside(place, (0, -1, 0))))
            if not (yield from self._hands.put(item, place)):
                raise SkillFailed(f"sees no free face to put {item} against at {place}")
            return
        if not (yield from self._workshop.put_nearby(item)):
            raise SkillFailed(f"finds no room for {item}")

    @budgeted
    def attack(self, mob: str, *, ticks: int = 600) -> Iterator[Action]:
        """The nearest that it has seen, until that is dead or lost. Then it gathers the drops."""
        name = self._content.mob_names[self._content.mob_id(mob)]
        prey, _ = self.memory.nearest_entity([name], True)
        if prey is None:
            raise SkillFailed(f"has seen no {name}")
        try:
            yield from within(ticks - 1, self._gatherer.fight(prey))
        except SkillFailed:
            self.memory.give_up_on(prey)
            raise
        yield from self._gatherer.tidy(mean_loot(self._content, self._knowledge.mobs[name].loot))

    @budgeted
    def eat(self, item: str | None = None, *, ticks: int = 100) -> Iterator[Action]:
        """By default the most filling food in the bag that does no harm."""
        item = self._item_name(item) if item else self._best_food()
        if not item or not self.memory.count(item) or not self._knowledge.items[item].food:
            raise SkillFailed(f"has no {item or 'food'} to eat")
        if self.memory.now.food >= 20 and not self._knowledge.items[item].always_edible:
            raise SkillFailed("is not hungry")
        before = self.memory.count(item)
        yield {"eat": item}
        while self.memory.count(item) >= before:
            yield {}

    def _best_food(self, spared: Collection[str] = ()) -> str | None:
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
        yield from self._workshop.reach_station(Station.CHEST, math.inf)
        before = self.memory.count(item)
        for done in range(0, count, 64):
            yield {verb: (item, min(count - done, 64))}
        if (moved := abs(self.memory.count(item) - before)) < count:
            raise SkillFailed(f"could {verb} only {moved} of {count} {item}")

    def _item_name(self, text: str) -> str:
        return self._content.item_names[self._content.item_id(text)]

    def _block_name(self, text: str) -> str:
        return self._knowledge.block_of_state[self._content.block_state(text)]

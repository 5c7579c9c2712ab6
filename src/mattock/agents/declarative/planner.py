"""From a goal to the cheapest plan, given what the agent holds and remembers."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mattock.agents.declarative.hands import LAST_USES
from mattock.agents.declarative.knowledge import Cost, Knowledge, Options, Outlook, Way
from mattock.agents.declarative.memory import Memory, effort_between
from mattock.agents.declarative.plans import Plan, Step
from mattock.agents.declarative.sources import TUNNEL_TICKS, Habitat
from mattock.content.rules import Station, Tool
from mattock.engine.caves import LAVA_LEVEL
from mattock.engine.furnaces import COOKING_TICKS

STATION_EFFORT = 120  # one that is handier than this is as good as one in the bag
_MOST_NEEDS = 3000  # that one plan may weigh
_LONG_DIG = 40  # blocks, from which a search is worth preparing for
_TUNNEL_BLOCKS = 700  # over which the first cost of a tool for tunnelling is spread
_SPARE_TOOLS, _TOOLS_AT_ONCE = 12, 2
_MARGIN = 2.5  # times the digging that is expected
_HANDY = 400  # ticks within which supplies are worth fetching
_BESIDE = 90
_LOW_USES = 150
_MOST_FURNACES = 3
_CLIMB_TICKS = 30  # for each block back to the surface


class NoPlan(Exception):
    """Says which link is missing."""


def digging_heights(heights: tuple[int, int], memory: Memory) -> tuple[int, int]:
    """The lowest and highest at which to tunnel for what occurs at those."""
    low = max(heights[0] + 2, min(LAVA_LEVEL + 1, heights[1] - 2))  # above the lava, if it can be
    return low, max(low, min(heights[1] - 4, int(memory.outdoors[1]) - 12))


class Situation(Outlook):
    """The costs of finding things, from where the agent is."""

    def __init__(
        self, knowledge: Knowledge, memory: Memory, setbacks: Mapping[Way, float], searched: Mapping[Way, int]
    ) -> None:
        self._searched = searched
        self._memory, self._setbacks, self._known = memory, setbacks, dict[tuple[str, str], float]()
        placed = [item for kind in (Station.TABLE, Station.FURNACE) for item in knowledge.stations[kind]]
        self.stations = {item: self.known("mine", item) for item in placed if item in knowledge.labels}
        near = [item for item, effort in self.stations.items() if effort < STATION_EFFORT]
        self.equipment = frozenset([*memory.now.bag.counts, *near])
        self.lying = Counter[str]()
        efforts: dict[str, float] = {}
        for each, _ in memory.entities.values():
            if not each.is_mob:
                effort = effort_between(memory.now.position, each.position)
                efforts[each.name] = min(effort, efforts.get(each.name, math.inf))
                self.lying[each.name] += each.count
        self.at_hand = {item: Cost(effort, 5) for item, effort in efforts.items()}
        self.at_hand |= {
            item: Cost(0, 50)
            for item in memory.now.bag.counts
            if knowledge.usual_costs[item].setup == math.inf
        }

    def known(self, verb: str, source: str) -> float:
        if (verb, source) not in self._known:
            memory = self._memory
            found = memory.nearest(source) if verb == "mine" else memory.nearest_entity([source], True)
            self._known[verb, source] = found[1]
        return self._known[verb, source]

    def must_search(self, way: Way) -> bool:
        """The longer it has looked in vain, the further it will go for one that it knows of."""
        doubt = self._searched.get(way, 0) * (0.1 if way.habitat and way.habitat.heights else 1)
        return self.known(way.verb, way.source) > self.searching(way.habitat) + doubt

    def finding(self, way: Way) -> float:
        ticks = min(self.known(way.verb, way.source), self.searching(way.habitat)) if way.source else 0.0
        return ticks + self._setbacks.get(way, 0)

    def searching(self, habitat: Habitat | None, height: int = 0) -> float:
        height = self._memory.feet[1]
        climb = max(self._memory.outdoors[1] - height, 0) if habitat and not habitat.heights else 0
        return super().searching(habitat, height) + _CLIMB_TICKS * climb


@dataclass
class _Stock:
    """What is not yet spoken for, at some point of a plan."""

    held: Counter[str]
    lying: Counter[str]
    spare: Counter[str] = field(default_factory=Counter)  # left over from earlier steps
    made: set[str] = field(default_factory=set)  # equipment, and the reasons of supplies
    claimed: Counter[str] = field(default_factory=Counter)  # of the crops that it has sown

    def copy(self) -> "_Stock":
        return _Stock(
            self.held.copy(), self.lying.copy(), self.spare.copy(), set(self.made), self.claimed.copy()
        )


class Planner:
    def __init__(self, knowledge: Knowledge, memory: Memory, goal: Mapping[str, int]) -> None:
        self._knowledge, self._memory = knowledge, memory
        self._goal = [(knowledge.options(name), count) for name, count in goal.items()]
        self.setbacks = Counter[Way]()  # ticks that are added to a way which has failed
        self.searched = Counter[Way]()  # ticks, since it last got anything in that way
        stone = knowledge.content.landscape.stone
        diggers = knowledge.tools_for(knowledge.content.rules.blocks[stone]) or ("air",)
        obtainable = [tool for tool in diggers if knowledge.usual_costs[tool].setup < math.inf] or ["air"]
        self._digger = min(
            obtainable,
            key=lambda tool: (
                _TUNNEL_BLOCKS * knowledge.digging(tool)[stone] + knowledge.usual_costs[tool].setup
            ),
        )
        self._diggers, ticks = diggers, {tool: knowledge.digging(tool, 0)[stone] for tool in diggers}
        # Those that save enough over their life to be worth making when the makings turn up.
        savings = {tool: (ticks[self._digger] - ticks[tool]) * knowledge.items[tool].uses for tool in diggers}
        self._quick_diggers = tuple(
            tool for tool in diggers if savings[tool] > 2 * _HANDY and knowledge.wear[tool] < 10
        )
        swords = [name for name, rule in knowledge.items.items() if rule.tool == Tool.SWORD]
        self._swords = tuple(
            name for name in swords if knowledge.items[name].tier >= knowledge.items[self._digger].tier
        )
        wanted = [item for options, _ in self._goal for item in options]
        self._related = knowledge.related([*wanted, self._digger, *self._quick_diggers, *self._swords])

    def is_done(self) -> bool:
        counts = self._memory.now.bag.counts
        return all(sum(counts.get(item, 0) for item in options) >= count for options, count in self._goal)

    def must_search(self, way: Way) -> bool:
        return Situation(self._knowledge, self._memory, self.setbacks, self.searched).must_search(way)

    def plan(self) -> Plan:
        self._situation = situation = Situation(self._knowledge, self._memory, self.setbacks, self.searched)
        self._costs, self._needs = self._knowledge.costs(self._related, situation), 0
        self._stock = _Stock(Counter(self._memory.now.bag.counts), situation.lying.copy())
        # All that is held is set aside first, so that no part of the goal is spent on another.
        held = [self._take(options, count, "the goal") for options, count in self._goal]
        roots = []
        for (options, count), steps in zip(self._goal, held, strict=True):
            roots += steps + self._need(options, count - sum(step.count for step in steps), "the goal", ())
        plan = Plan(roots)
        self._choose_heights([step for step in plan.steps if step.is_search])
        return plan

    def _take(self, options: Options, count: int, reason: str) -> list[Step]:
        steps = []
        for verb, pile in ("have", self._stock.held), ("reuse", self._stock.spare):
            for item in options:
                if taken := min(count, pile.get(item, 0)):
                    steps.append(Step(verb, item, taken, reason))
                    pile[item], count = pile[item] - taken, count - taken
        return steps

    def _need(self, options: Options, count: int, reason: str, trail: Options) -> list[Step]:
        """`trail` has the items that this is for, none of which can go into it."""
        self._needs += 1
        steps = self._take(options, count, reason)
        if (count := count - sum(step.count for step in steps)) <= 0:
            return steps
        ways = [way for item in options if item not in trail for way in self._knowledge.ways[item]]
        estimates = {way: self._knowledge.cost_of(way, self._costs, self._situation) for way in ways}
        estimates |= {
            way: Cost(0, way.ticks) for way in ways if self._batches_at_hand(way) * way.count >= count
        }
        for item in options:
            from_scratch = min((cost.of(count) for cost in estimates.values()), default=math.inf)
            taken = min(count, self._stock.lying.get(item, 0))
            if taken and self._situation.at_hand[item].setup < from_scratch * max(taken / count, 0.3):
                steps.append(Step("pick up", item, taken, reason))
                self._stock.lying[item], count = self._stock.lying[item] - taken, count - taken
        for way in ways:  # first what can be made of things at hand
            if (
                count > 0
                and way.verb == "craft"
                and (batches := min(self._batches_at_hand(way), math.ceil(count / way.count)))
            ) and (step := self._try(way, min(count, int(batches * way.count)), reason, trail)):
                steps.append(step)
                count -= step.count
        if count <= 0:
            return steps
        for way in sorted(ways, key=lambda way: estimates[way].of(count)):
            if estimates[way].setup < math.inf and (step := self._try(way, count, reason, trail)):
                return [*steps, step]
        raise NoPlan(self._knowledge.missing_link(options[0]))

    def _batches_at_hand(self, way: Way) -> int:
        held, spare = self._stock.held, self._stock.spare
        counts = (sum(held.get(item, 0) + spare.get(item, 0) for item in each) // n for each, n in way.inputs)
        return min(counts, default=0)

    def _try(self, way: Way, count: int, reason: str, trail: Options) -> Step | None:
        before = self._stock.copy()
        try:
            return self._expand(way, count, reason, (*trail, way.item)) if self._needs < _MOST_NEEDS else None
        except NoPlan:
            self._stock = before
            return None

    def _expand(self, way: Way, count: int, reason: str, trail: Options) -> Step:
        step = Step(way.verb, way.item, count, reason, way, batches=math.ceil(count / way.count))
        purpose = f"to {way.verb} {way.source or way.item}"
        if way.source:
            step.is_search = self._situation.must_search(way)
            step.children += self._equip(way.equipment, purpose, trail)
            if way.verb == "hunt" and self._knowledge.mobs[way.source].attack:
                step.children += self._if_handy(self._equip, self._swords, purpose, trail)
            step.children += self._prepare(step, trail)
            return step
        batches = step.batches
        if way.crop:
            sown = min(len(self._memory.sown(way.crop)) - self._stock.claimed[way.crop], batches)
            self._stock.claimed[way.crop], batches = self._stock.claimed[way.crop] + sown, batches - sown
        for options, each in way.inputs:
            step.children += self._need(options, each * batches, f"for {way.item}", trail)
        step.children += self._equip(way.equipment, purpose, trail) if batches else []
        if way.verb == "smelt":
            extra = min(step.batches, _MOST_FURNACES) - 1
            more = self._if_handy(
                self._more_of, way.equipment, extra, "to smelt several at once", trail, within=0
            )
            step.furnaces = 1 + sum(each.count for each in more)
            step.fuel, amount = self._choose_fuel(step.batches, step.furnaces, trail)
            step.children += more + self._need((step.fuel,), amount, f"as fuel for {way.item}", trail)
        self._stock.spare[way.item] += int(step.batches * way.count) - count
        return step

    def _equip(self, options: Options, reason: str, trail: Options, count: int = 1) -> list[Step]:
        """Any that will do. It is kept for later steps."""
        for verb, pile in ("have", self._situation.equipment), ("reuse", self._stock.made):
            for item in options:
                if item in pile:
                    return [Step(verb, item, 1, reason)]
        before = self._stock.copy()
        steps = self._need(options, count, reason, trail) if options else []
        for item, effort in self._situation.stations.items():
            if item in options and effort < self._furthest(steps):  # going back to it is the shorter trip
                self._stock = before
                return [Step("have", item, 1, reason)]
        self._stock.made.update(step.item for step in steps)
        return steps

    def _more_of(self, options: Options, count: int, reason: str, trail: Options) -> list[Step]:
        """Beside the one that is equipment."""
        self._take(options, 1, reason)
        return self._need(options, count, reason, trail)

    def _choose_fuel(self, batches: int, furnaces: int, trail: Options) -> tuple[str, int]:
        def amount(fuel: str) -> int:
            return furnaces * math.ceil(
                math.ceil(batches / furnaces) * COOKING_TICKS / self._knowledge.items[fuel].fuel
            )

        def cost(fuel: str) -> tuple[float, float]:
            lacking = amount(fuel) - self._stock.held.get(fuel, 0) - self._stock.spare.get(fuel, 0)
            return self._costs[fuel].of(lacking) if lacking > 0 else 0, self._knowledge.usual_costs[
                fuel
            ].each * amount(fuel)

        fuel = min((each for each in self._knowledge.fuels if each not in trail), key=cost)
        return fuel, amount(fuel)

    def _prepare(self, step: Step, trail: Options) -> list[Step]:
        """For a long dig: tools that are cheap to wear out, the makings of more, and a weapon."""
        habitat = step.way and step.way.habitat
        if not (habitat and habitat.heights and step.is_search) or self._digger in trail:
            return []
        digs = self._situation.searching(habitat) / TUNNEL_TICKS * math.ceil(step.batches / habitat.lot)
        if digs < _LONG_DIG:
            return []
        uses, life = self._memory.now.bag.uses, self._knowledge.items[self._digger].uses or 1
        steps, quick_uses = [], sum(uses.get(tool, 0) for tool in self._quick_diggers)
        if (
            digs > _TUNNEL_BLOCKS / 2
            and 0 < quick_uses < _LOW_USES
            and not set(self._quick_diggers) & set(trail)
        ):
            held = self._take(self._quick_diggers, 9, "to tunnel faster")  # so that another is made
            steps += held + self._if_handy(
                self._need, self._quick_diggers, 1, "to tunnel faster", trail, within=_BESIDE
            )
        if quick_uses <= LAST_USES and sum(uses.get(tool, 0) for tool in self._diggers) < 2 * digs:
            tools: list[Step] = []
            for count in _TOOLS_AT_ONCE, 1:
                tools = tools or self._if_handy(self._equip, (self._digger,), "to tunnel with", trail, count)
            steps += tools
        steps += self._if_handy(self._equip, self._swords, "against monsters", trail)
        spares, reason = (
            min(math.ceil(_MARGIN * digs / life), _SPARE_TOOLS),
            f"for new tools on the way to {step.item}",
        )
        for way in self._knowledge.ways[self._digger][:1]:
            for table in (each for item in way.equipment[:1] for each in self._knowledge.ways[item][:1]):
                for options, count in table.inputs:
                    steps += self._if_handy(self._need, options, count, reason, trail)
            for options, count in way.inputs:
                if not any(
                    each.habitat and each.habitat.heights for each in self._knowledge.ways[options[0]]
                ):
                    steps += self._if_handy(self._need, options, count * spares, reason, trail)
        return steps

    def _if_handy(
        self, provide: Callable[..., list[Step]], *arguments: Any, within: float = _HANDY
    ) -> list[Step]:
        """Steps that would be good to take, unless they mean a long way."""
        before = self._stock.copy()
        with suppress(NoPlan):
            steps = provide(*arguments)
            if self._furthest(steps) <= within:
                return steps
        self._stock = before
        return []

    def _furthest(self, steps: list[Step]) -> float:
        ways = [each.way for step in steps for each in step.all() if each.way]
        return max(map(self._situation.finding, ways), default=0)

    def _choose_heights(self, searches: list[Step]) -> None:
        """Each looks on the way down to the deepest of them, if it occurs there too."""
        here, spans = self._memory.feet[1], {}
        for step in searches:
            if step.way and step.way.habitat and (heights := step.way.habitat.heights):
                spans[step] = digging_heights(heights, self._memory)
        deepest = min((high for _, high in spans.values()), default=here)
        for step, (low, high) in spans.items():
            step.height = min(max(min(here, deepest), low), high)

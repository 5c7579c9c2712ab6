"""Every way to get each item, from the content's tables alone. So a mod's items need no new code."""

import functools
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.agents.declarative.sources import Habitat, mean_loot, natural_states
from mattock.agents.declarative.terrain import Kind
from mattock.content import Content
from mattock.content.rules import Attack, BlockRule, Fluid, Station, Tool
from mattock.engine.furnaces import COOKING_TICKS

Options = tuple[str, ...]  # items, of which any will do

DIG_PAUSE = 6
_GATHERING_TICKS = 20  # for each block, beside digging it
_HUNTING_TICKS, _SOWING_TICKS, _RIPENING_TICKS = 200, 100, 80_000
_RIPE_SHARE = 0.7  # of a field; the last plants take far longer than the rest
_DEAREST_WEAR = 30  # ticks for one use of a tool
_ANIMAL_SEARCH, _MONSTER_SEARCH = 800, 15_000  # monsters come out at night
_FULL_HEIGHT = 14  # sixteenths, from which a block can be stood on as if it were whole


@dataclass(frozen=True, eq=False)
class Way:
    """One batch of it makes `count` of the item, on average."""

    verb: Literal["craft", "smelt", "mine", "hunt", "grow"]
    item: str
    count: float
    ticks: float
    inputs: tuple[tuple[Options, int], ...] = ()
    equipment: Options = ()  # a station or a tool, which is not used up
    source: str = ""  # a block or a mob
    habitat: Habitat | None = None  # of the source; None if it has to be come across
    crop: str = ""
    wait: float = 0  # ticks, however many batches there are


class Cost(NamedTuple):
    """In ticks."""

    setup: float = math.inf
    each: float = 0.0

    def of(self, count: float) -> float:
        return self.setup + count * self.each


@functools.lru_cache(maxsize=4)
def knowledge_of(content: Content) -> "Knowledge":
    return Knowledge(content)


class Knowledge:
    def __init__(self, content: Content) -> None:
        self.content, rules = content, content.rules
        self.items = {name: rules.items[index] for index, name in enumerate(content.item_names)}
        self.mobs = {name: rules.mobs[index] for index, name in enumerate(content.mob_names)}
        self.block_of_state = [name.partition("[")[0] for name in content.state_names]
        self.labels = dict(zip(self.block_of_state, rules.blocks.array["block"].tolist(), strict=True))
        self.kinds = [Kind.SOLID, *(self._kind_of(rules.blocks[state]) for state in range(len(rules.blocks)))]
        self.stations = {
            kind: self._placing(kind) for kind in (Station.TABLE, Station.FURNACE, Station.CHEST)
        }
        self.fuels = tuple(name for name, rule in self.items.items() if self._is_spare_fuel(name, rule))
        self.ways = defaultdict[str, list[Way]](list)
        for way in *self._crafts(), *self._mining(), *self._hunts(), *self._crops():
            self.ways[way.item].append(way)
        self.usual_costs = self.costs(list(self.items), Outlook())
        lives = {name: rule.uses for name, rule in self.items.items() if rule.tool != Tool.NONE and rule.uses}
        self.wear = {name: self._wear_of(name, uses) for name, uses in lives.items()}
        self.scaffolds = [name for name, rule in self.items.items() if self._is_scaffold(name, rule)]

    def options(self, selection: str) -> Options:
        return tuple(self.content.item_names[at] for at in np.flatnonzero(self.content.item_mask(selection)))

    def rule_of(self, block: str) -> BlockRule:
        return self.content.rules.blocks[self.content.block_state(block)]

    def tools_for(self, block: BlockRule) -> Options:
        """Those that get its loot; none if a bare hand does."""
        fit = (
            name for name, rule in self.items.items() if rule.tool == block.tool and rule.tier >= block.tier
        )
        return tuple(fit) if block.tier else ()

    def digging(self, tool: str, share_of_wear: float = 1) -> NDArray[np.float64]:
        """For each block state, the ticks to dig it and the worth of the wear."""
        blocks, rule = self.content.rules.blocks.array, self.items[tool]
        suits = (blocks["tool"] == rule.tool) & (rule.tool != Tool.NONE)
        harvests = (blocks["tier"] == 0) | (suits & (blocks["tier"] <= rule.tier))
        speed = np.where(suits, rule.speed, 1) * self.content.rules.physics.dig_speed
        ticks = np.ceil(blocks["hardness"] * np.where(harvests, 30, 100) / speed) + DIG_PAUSE
        return np.where(blocks["hardness"] < 0, np.inf, ticks + self.wear.get(tool, 0) * share_of_wear)

    def related(self, wanted: Iterable[str]) -> list[str]:
        """All the items that may go into getting these, the cheapest first."""
        found, waiting = dict.fromkeys(wanted), list(wanted)
        while waiting:
            for way in self.ways[waiting.pop()]:
                fuels = self.fuels if way.verb == "smelt" else ()
                fresh = [item for item in (*self._needs(way), *fuels) if item not in found]
                found |= dict.fromkeys(fresh)
                waiting += fresh
        return sorted(found, key=lambda item: self.usual_costs[item].of(1))

    def costs(self, items: Collection[str], outlook: "Outlook") -> dict[str, Cost]:
        """What it takes to get more of each item. Passes repeat until none improves."""
        costs, is_settled = defaultdict[str, Cost](Cost, outlook.at_hand), False
        while not is_settled:
            is_settled = True
            for item in items:
                for way in self.ways[item]:
                    if (cost := self.cost_of(way, costs, outlook)).of(2) < 0.95 * costs[item].of(2):
                        costs[item], is_settled = cost, False
        return costs

    def cost_of(self, way: Way, costs: Mapping[str, Cost], outlook: "Outlook") -> Cost:
        setup, each = outlook.finding(way) + way.wait, way.ticks
        if setup == math.inf:
            return Cost()
        if way.habitat:
            each += way.habitat.search_ticks / way.habitat.lot
        if way.equipment and outlook.equipment.isdisjoint(way.equipment):
            setup += min(costs[item].of(1) for item in way.equipment)
        for options, count in way.inputs:
            cheapest = min((costs[item] for item in options), key=lambda cost: cost.of(count))
            setup, each = setup + cheapest.setup, each + count * cheapest.each
        return Cost(setup, each / way.count)

    def missing_link(self, item: str, trail: tuple[str, ...] = ()) -> str:
        """Why an item cannot be had from scratch."""
        ways = sorted(self.ways[item], key=lambda way: len(self._lacking(way)) + 10 * bool(way.source))
        for way in ways:
            for options in self._lacking(way):
                if options[0] not in (*trail, item):
                    return f"{item} needs {options[0]}; {self.missing_link(options[0], (*trail, item))}"
        if sources := [way.source for way in ways if way.source and way.source != item]:
            return f"{item} comes from {sources[0]}, which does not occur in the wild"
        return f"{item} cannot be mined, hunted, grown, crafted or smelted from anything in the wild"

    def _lacking(self, way: Way) -> list[Options]:
        needs = [options for options, _ in way.inputs] + [way.equipment] * bool(way.equipment)
        return [each for each in needs if all(self.usual_costs[item].setup == math.inf for item in each)]

    @staticmethod
    def _needs(way: Way) -> list[str]:
        return [*way.equipment, *(item for options, _ in way.inputs for item in options)]

    def _crafts(self) -> Iterator[Way]:
        for item, rule in self.items.items():
            for recipe in self.content.recipes(item):
                inputs = tuple((self.options(name), count) for name, count in recipe.ingredients.items())
                yield Way(
                    "craft", item, recipe.count, 1, inputs, self.stations[Station.TABLE] * recipe.needs_table
                )
            if rule.smelts_to:
                result = self.content.item_names[rule.smelts_to]
                yield Way("smelt", result, 1, COOKING_TICKS, (((item,), 1),), self.stations[Station.FURNACE])

    def _mining(self) -> Iterator[Way]:
        natural = natural_states(self.content)
        states = {block: self.content.block_state(block) for block in self.content.block_names}
        states |= {self.block_of_state[state]: state for state in natural}
        for block, state in states.items():
            rule = self.content.rules.blocks[state]
            tools = self.tools_for(rule)
            ticks = 30 * rule.hardness / (4 if tools else 1) + _GATHERING_TICKS
            for item, mean in mean_loot(self.content, rule.loot).items():
                if rule.hardness >= 0 and (tools or not rule.tier):
                    yield Way("mine", item, mean, ticks, (), tools, block, natural.get(state))

    def _hunts(self) -> Iterator[Way]:
        for mob, rule in self.mobs.items():
            search = _ANIMAL_SEARCH if rule.attack == Attack.NONE else _MONSTER_SEARCH
            habitat = Habitat(search, 3, None) if rule.spawn_weight else None
            for item, mean in mean_loot(self.content, rule.loot).items():
                yield Way("hunt", item, mean, _HUNTING_TICKS, source=mob, habitat=habitat)

    def _crops(self) -> Iterator[Way]:
        blocks = self.content.rules.blocks
        hoes = tuple(name for name, rule in self.items.items() if rule.tool == Tool.HOE)
        ripe = (blocks[state] for state in range(len(blocks)) if blocks[state].growth)
        harvests = {rule.block: rule.loot for rule in ripe if rule.age.value == rule.max_age}
        for seed, rule in self.items.items():
            if (sprout := blocks[rule.places]).growth:
                crop, wait = self.block_of_state[rule.places], _RIPENING_TICKS / sprout.growth
                for item, mean in mean_loot(self.content, harvests[sprout.block]).items():
                    if item != seed:
                        yield Way(
                            "grow",
                            item,
                            _RIPE_SHARE * mean,
                            _SOWING_TICKS,
                            (((seed,), 1),),
                            hoes,
                            crop=crop,
                            wait=wait,
                        )

    def _wear_of(self, tool: str, uses: int) -> float:
        cost = self.usual_costs[tool]
        return min(cost.each / uses, _DEAREST_WEAR) if cost.setup < math.inf else _DEAREST_WEAR

    def _placing(self, station: Station) -> Options:
        blocks = self.content.rules.blocks
        return tuple(name for name, rule in self.items.items() if blocks[rule.places].station == station)

    def _is_spare_fuel(self, item: str, rule: Any) -> bool:
        """Of those that are cheap for their heat: not tools, stations or furniture."""
        is_plain = not self.content.recipes(item) or self.content.rules.blocks[rule.places].opaque
        is_station = self.content.rules.blocks[rule.places].station
        return bool(rule.fuel >= COOKING_TICKS and not (rule.uses or rule.leftover or is_station)) and (
            is_plain or not rule.places
        )

    def _is_scaffold(self, item: str, rule: Any) -> bool:
        block = self.content.rules.blocks[rule.places]
        is_plain = block.opaque and not (block.falls or block.station or rule.fuel)
        return bool(is_plain) and self.usual_costs[item].each < 60 and self.usual_costs[item].setup < math.inf

    def _kind_of(self, block: BlockRule) -> Kind:
        boxes = [self.content.rules.boxes[row] for row in range(block.collision.start, block.collision.stop)]
        if block.fluid == Fluid.LAVA or block.ignites:
            return Kind.DEADLY
        if not boxes and not block.contact_damage:
            return Kind.WATER if block.fluid else Kind.OPEN
        is_whole = (
            len(boxes) == 1
            and _FULL_HEIGHT <= boxes[0].high[1] <= 16
            and boxes[0].low[0] + boxes[0].low[2] <= 2
        )
        is_wide = is_whole and min(boxes[0].high[0], boxes[0].high[2]) >= 15
        return Kind.SOLID if is_wide and not block.contact_damage else Kind.OBSTACLE


class Outlook:
    """An agent's circumstances. These are of one who has nothing and has seen nothing."""

    equipment: frozenset[str] = frozenset()
    at_hand: Mapping[str, Cost] = {}

    def finding(self, way: Way) -> float:
        """The ticks until a way's source is in reach."""
        return 0.0 if not way.source else self.searching(way.habitat)

    def searching(self, habitat: Habitat | None, height: int = 64) -> float:
        if habitat is None:
            return math.inf
        descent = max(height - habitat.heights[1], 0) if habitat.heights else 0
        return habitat.search_ticks + 40 * descent

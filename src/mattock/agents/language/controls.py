"""All that generated code can call. Their signatures and docstrings are also the model's manual."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

from mattock import checks
from mattock.agents.declarative.failures import SkillFailed
from mattock.agents.declarative.hands import Action
from mattock.agents.declarative.knowledge import Way
from mattock.agents.declarative.planner import digging_heights
from mattock.agents.declarative.sources import mean_loot
from mattock.agents.language.body import Body
from mattock.errors import InputError, MattockError

_ENDLESS = 2**40  # ticks. The try's own deadline comes first
_MOST = 4096
_CHASES = 6  # prey often gets out of sight


class Controls:
    """A name may be a tag such as "#logs", so that a skill carries over to a world with other trees."""

    def __init__(self, body: Body) -> None:
        self._body, self._skills, self._memory = body, body.agent.skills, body.memory
        self._knowledge, self._content = body.knowledge, body.knowledge.content

    def functions(self) -> dict[str, Callable[..., Any]]:
        return {name: getattr(self, name) for name in NAMES}

    def _do(self, what: str, skill: Iterator[Action]) -> None:
        try:
            self._body.perform(skill)
        except MattockError as error:
            raise SkillFailed(f"{what}: {error}") from None

    def _items(self, name: Any) -> tuple[str, ...]:
        return self._knowledge.options(self._body.selection(_text(name)))

    def _held(self, name: Any) -> str:
        return max(self._items(name), key=self._memory.count)

    def _blocks(self, name: Any) -> list[str]:
        """A block or a tag; or an item, which stands for the blocks that give it."""
        if _text(name) in self._knowledge.labels and self._is_wild(name):
            return [name]
        items = (
            [name]
            if name in self._knowledge.labels and name not in self._knowledge.items
            else self._items(name)
        )
        sources = [way.source for item in items for way in self._knowledge.ways[item] if way.verb == "mine"]
        blocks = list(dict.fromkeys([*(each for each in items if each in self._knowledge.labels), *sources]))
        if not blocks:
            raise InputError(f"{name} is not mined; {self.recipe(name)}")
        return blocks

    def _habitat(self, block: str) -> Any:
        ways = (way for each in self._knowledge.ways.values() for way in each if way.source == block)
        return next((way.habitat for way in ways if way.habitat), None)

    def _is_wild(self, block: str) -> bool:
        return self._habitat(block) is not None

    def _nearest_of(self, blocks: list[str]) -> str | None:
        efforts = {block: self._memory.nearest(block)[1] for block in blocks}
        return min(
            (block for block in blocks if efforts[block] < math.inf), key=efforts.__getitem__, default=None
        )

    def _search(self, blocks: list[str]) -> Iterator[Action]:
        habitat = next(filter(None, map(self._habitat, blocks)), None)
        if self._nearest_of(blocks) is None and habitat is None:
            raise SkillFailed(f"there is no {blocks[0]} in the wild")
        low, high = digging_heights(habitat.heights, self._memory) if habitat and habitat.heights else (0, 0)
        height = min(max(self._memory.feet[1], low), high) or None
        for tick, action in enumerate(self._skills.explore(height=height, ticks=_ENDLESS)):
            if tick % 10 == 0 and self._nearest_of(blocks):
                return
            yield action

    def mine(self, block: str, count: int = 1) -> None:
        """Finds and mines so many blocks, with the best tool held, and picks up what they drop."""
        blocks, count = self._blocks(block), checks.integer("count", count, 0, _MOST)
        tools = [self._knowledge.tools_for(self._knowledge.rule_of(each)) for each in blocks]
        if all(needed and not any(map(self._memory.count, needed)) for needed in tools):
            weakest = min(tools[0], key=lambda tool: self._knowledge.usual_costs[tool].of(1))
            raise SkillFailed(f"mine: {block} needs a {weakest} or better")
        loots = [mean_loot(self._content, self._knowledge.rule_of(each).loot) for each in blocks]
        certain = [{item for item, mean in loot.items() if mean >= 1} for loot in loots]
        drops = set().union(*certain) if all(certain) else set()
        wanted = sum(map(self._memory.count, drops)) + count * bool(drops)
        for mined in itertools.count():  # a drop may fall out of reach, and then another is needed
            if mined >= count and sum(map(self._memory.count, drops)) >= wanted:
                return
            if mined > 3 * count + 3:
                raise SkillFailed(f"mine: it cannot get at what {block} drops")
            self._do("mine", self._search(blocks))
            self._do("mine", self._skills.mine(self._nearest_of(blocks) or blocks[0]))

    def craft(self, item: str, count: int = 1) -> None:
        """Makes at least so many from the inventory.

        It puts down a crafting_table if it needs one and has one.
        """
        options, count = self._items(item), checks.integer("count", count, 0, _MOST)
        wanted = sum(map(self._memory.count, options)) + count
        while (missing := wanted - sum(map(self._memory.count, options))) > 0:
            ways = [way for option in options for way in self._knowledge.ways[option] if way.verb == "craft"]
            ready = [
                way for way in ways if all(sum(map(self._memory.count, each)) >= n for each, n in way.inputs)
            ]
            if not ready:
                raise SkillFailed(f"craft: cannot make {missing} more {item}; {self.recipe(item)}")
            self._do("craft", self._skills.craft(ready[0].item, math.ceil(missing / ready[0].count)))

    def smelt(self, item: str, count: int = 1) -> None:
        """`item` is the result, such as "iron_ingot". It needs a furnace, and fuel such as coal or planks."""
        self._do("smelt", self._skills.smelt(self._items(item)[0], count))

    def attack(self, mob: str) -> None:
        """Finds one, kills it, and picks up what it drops."""
        name = self._content.mob_names[self._content.mob_id(_text(mob))]
        for chases_left in reversed(range(_CHASES)):
            if self._memory.nearest_entity([name], True)[0] is None:
                self._do("attack", self._skills.explore(name, ticks=_ENDLESS))
            try:
                self._do("attack", self._skills.attack(name))
                break
            except SkillFailed:
                if not chases_left:
                    raise

    def place(self, item: str, position: tuple[int, int, int] | None = None) -> None:
        """Puts down a block, there or anywhere near."""
        self._do("place", self._skills.place(self._held(item), position))

    def eat(self, item: str | None = None) -> None:
        """By default the best food held."""
        self._do("eat", self._skills.eat(item and self._held(item)))

    def grow(self, item: str, count: int = 1) -> None:
        """Tills, sows and waits for the harvest, which takes days."""
        self._do("grow", self._skills.grow(self._items(item)[0], count))

    def store(self, item: str, count: int = 1) -> None:
        """In the nearest chest."""
        self._do("store", self._skills.store(self._held(item), count))

    def take(self, item: str, count: int = 1) -> None:
        """From the nearest chest."""
        self._do("take", self._skills.take(self._items(item)[0], count))

    def go_to(self, position: tuple[int, int, int]) -> None:
        """Walks, digs and bridges to (x, y, z)."""
        self._do("go_to", self._skills.go_to(position, 1))

    def position(self) -> tuple[int, int, int]:
        """The (x, y, z) of the feet."""
        return self._memory.feet

    def nearest(self, block: str) -> tuple[int, int, int] | None:
        """Of those that it has seen."""
        found = self._nearest_of(self._blocks(block))
        return self._memory.nearest(found)[0] if found else None

    def have(self, item: str) -> int:
        """How many are in the inventory."""
        return sum(map(self._memory.count, self._items(item)))

    def recipe(self, item: str) -> str:
        """How it is got, in words."""
        knowledge, options = self._knowledge, self._items(item)
        ways = [way for option in options for way in knowledge.ways[option]]
        if not ways:
            return f"{item} cannot be had"
        way = min(ways, key=self._effort)
        tool = min(way.equipment, key=lambda each: knowledge.usual_costs[each].of(1), default=None)
        if way.source:
            source = item if way.source in options else way.source
            how = f"{'attack' if way.verb == 'hunt' else 'mine'} {source}"
        else:
            inputs = " and ".join(
                f"{count} {self._name_for(each, len(options) > 1)}" for each, count in way.inputs
            )
            how = f"{way.verb} {way.count:g} from {inputs or way.crop}"
        return f"to get {item}, {how}" + f", with a {tool}" * bool(tool)

    def _effort(self, way: Way) -> float:
        """Ticks for one batch, from empty hands, apart from any tool."""
        costs = self._knowledge.usual_costs
        search = way.habitat.search_ticks if way.habitat else math.inf if way.source else way.wait
        return search + sum(min(costs[item].of(count) for item in options) for options, count in way.inputs)

    def _name_for(self, options: tuple[str, ...], widen: bool) -> str:
        """The narrowest tag that covers them."""
        tags = (name for name in self._content.selection_names if name.startswith("#"))
        covering = [tag for tag in tags if set(options) <= set(self._knowledge.options(tag))]
        if len(options) == 1 and not widen:
            return options[0]
        return min(covering, key=lambda tag: len(self._knowledge.options(tag)), default=options[0])


def _text(name: Any) -> str:
    if not isinstance(name, str):
        raise InputError(f"a name must be text, such as 'stone', not {name!r:.40}")
    return name


NAMES = tuple(name for name in vars(Controls) if name[0] != "_" and name != "functions")


def manual() -> str:
    lines = []
    for name in NAMES:
        method = getattr(Controls, name)
        parameters = [
            each.replace(annotation=each.empty) for each in inspect.signature(method).parameters.values()
        ]
        summary = " ".join(method.__doc__.split())  # Python 3.13 indents docstrings differently
        lines.append(f"{name}{inspect.Signature(parameters[1:])}  # {summary}")
    return "\n".join(lines)

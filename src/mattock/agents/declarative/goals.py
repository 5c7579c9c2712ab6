"""Reads a goal such as "iron_pickaxe,bread:3"."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mattock import checks
from mattock.agents.declarative.knowledge import Knowledge, Way
from mattock.errors import InputError, unknown_name

Goal = str | Mapping[str, int]

_MOST_SLOTS = 24  # of the bag's 36; the rest are for tools and makings
_AVOIDED_TICKS, _PASSED_OVER_TICKS = 100_000, 300


class Hints(NamedTuple):
    """Blocks to mine and mobs to hunt, or not to. They change costs, so what a goal needs is still got."""

    prefer: Sequence[str] = ()
    avoid: Sequence[str] = ()


def surcharges(knowledge: Knowledge, hints: Hints) -> dict[Way, int]:
    """The ticks that hints add to each way."""
    ways = [way for each in knowledge.ways.values() for way in each if way.source]
    hints = Hints(
        *(
            [each for name in names for each in (knowledge.options(name) if name[:1] == "#" else [name])]
            for names in hints
        )
    )
    for name in *hints.prefer, *hints.avoid:
        if name not in knowledge.labels and name not in knowledge.mobs:
            raise unknown_name("block or mob", name, [*knowledge.labels, *knowledge.mobs])
    passed_over = {way: _PASSED_OVER_TICKS for way in ways if hints.prefer and way.source not in hints.prefer}
    return passed_over | {way: _AVOIDED_TICKS for way in ways if way.source in hints.avoid}


def read_goal(knowledge: Knowledge, goal: Goal) -> dict[str, int]:
    """The count of each item or tag."""
    if not isinstance(goal, str | Mapping):
        raise InputError(f"a goal is text such as 'iron_pickaxe,bread:3', or a dict of counts, not {goal!r}")
    parts = map(_read_part, filter(str.strip, goal.split(","))) if isinstance(goal, str) else goal.items()
    content, counts = knowledge.content, Counter[str]()
    for name, count in parts:
        selection = content.selection_names[content.selection_id(name)]
        counts[selection] += checks.integer(f"the count of {selection}", count, 1, 64 * _MOST_SLOTS)
    if not counts or "air" in counts:
        raise InputError("a goal must name an item, such as diamond or iron_pickaxe,bread:3")
    stacks = (count / knowledge.items[knowledge.options(name)[0]].stack for name, count in counts.items())
    if (slots := sum(map(math.ceil, stacks))) > _MOST_SLOTS:
        raise InputError(f"that goal fills {slots} slots of the bag, and the limit is {_MOST_SLOTS}")
    return dict(counts)


def _read_part(text: str) -> tuple[str, int | str]:
    name, colon, count = text.strip().lower().removeprefix("minecraft:").partition(":")
    return name, 1 if not colon else int(count) if count.strip().isdecimal() and len(count) < 10 else count


def require_obtainable(knowledge: Knowledge, goal: Mapping[str, int]) -> None:
    for options in map(knowledge.options, goal):
        if all(knowledge.usual_costs[item].setup == math.inf for item in options):
            raise InputError(f"cannot obtain {options[0]}: {knowledge.missing_link(options[0])}")


def usual_ticks(knowledge: Knowledge, goal: Mapping[str, int]) -> float:
    """A rough guess, from empty hands."""
    costs = knowledge.usual_costs
    return sum(min(costs[item].of(count) for item in knowledge.options(name)) for name, count in goal.items())

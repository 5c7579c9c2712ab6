"""The neural-symbolic agent: a model proposes goals and hints as checked JSON, for the planner."""

import math
from collections.abc import Collection
from typing import Annotated, Any

import msgspec
import numpy as np

from mattock.agents.declarative.goals import Hints, read_goal, require_obtainable, surcharges
from mattock.agents.declarative.knowledge import Knowledge
from mattock.agents.language.body import Body, in_words
from mattock.agents.language.progress import Outcome, Progress
from mattock.errors import InputError
from mattock.llm import BadReply, Model
from mattock.llm.replies import schema_of

_MOST_GOALS, _MOST_HINTS, _MOST_OFFERED, _MOST_TOOLS = 4, 2, 12, 3

_FORM = """Reply with JSON, such as
{"reason": "why", "goals": [{"item": "ITEM", "count": 1}, {"item": "ITEM", "count": 2}], "prefer": [], \
"avoid": []}
A planner will get the goals, and works out all the materials and tools itself. "prefer" and "avoid" may \
name blocks or mobs that it should, or should not, get materials from."""

_EXPLORING = f"""You choose goals for a player in a game like Minecraft. The aim is to obtain as many \
different items as possible, and better tools: wooden, then stone, iron and diamond.
{_FORM}"""

_ASKED = f"""You turn a request into goals for a player in a game like Minecraft, who starts with nothing. \
The goals are the items that the player should end up holding.
{_FORM}"""


class Wanted(msgspec.Struct):
    item: str
    count: Annotated[int, msgspec.Meta(ge=1, le=64)] = 1


class Proposal(msgspec.Struct, kw_only=True):
    reason: str = ""
    goals: Annotated[list[Wanted], msgspec.Meta(min_length=1, max_length=_MOST_GOALS)]
    prefer: list[str] = []
    avoid: list[str] = []

    @property
    def goal(self) -> dict[str, int]:
        return {each.item: each.count for each in self.goals}

    @property
    def hints(self) -> Hints:
        return Hints(tuple(self.prefer), tuple(self.avoid))


def obtainable_items(knowledge: Knowledge) -> list[str]:
    """The cheapest first."""
    costs = {item: cost.of(1) for item, cost in knowledge.usual_costs.items() if cost.setup < math.inf}
    return sorted(costs, key=costs.__getitem__)


def within_reach(body: Body, given_up: Collection[str]) -> list[str]:
    """New items that are one step from those it has held and the sources it has seen.

    The cheapest come first.
    """
    held, memory = body.first_held.keys(), body.memory

    def is_near(item: str) -> bool:
        return any(
            all(
                not held.isdisjoint(options)
                for options in [*(each for each, _ in way.inputs), *[way.equipment] * bool(way.equipment)]
            )
            and way.verb != "grow"
            and (way.verb != "mine" or memory.times_seen(way.source) or (way.habitat and way.habitat.heights))
            and (way.verb != "hunt" or memory.nearest_entity([way.source], True)[0])
            for way in body.knowledge.ways[item]
        )

    items = obtainable_items(body.knowledge)
    return [item for item in items if item not in held and item not in given_up and is_near(item)]


def unlocking_tools(body: Body) -> list[str]:
    """For each thing that it has no tool to mine, the cheapest that would do. The cheapest come first."""
    costs = body.knowledge.usual_costs
    needs = {
        way.equipment
        for ways in body.knowledge.ways.values()
        for way in ways
        if way.verb == "mine" and way.habitat
    }
    lacking = (tools for tools in needs if tools and not any(map(body.memory.count, tools)))
    cheapest = {min(tools, key=lambda tool: costs[tool].of(1)) for tools in lacking}
    return [tool for tool in obtainable_items(body.knowledge) if tool in cheapest]


def _propose(model: Model, knowledge: Knowledge, system: str, user: str, held: Collection[str]) -> Proposal:
    def check(proposal: Proposal) -> None:
        require_obtainable(knowledge, read_goal(knowledge, proposal.goal))
        surcharges(knowledge, proposal.hints)
        if all(item in held for item in proposal.goal):
            raise InputError("the player has had all of those already")

    sources = sorted({way.source for ways in knowledge.ways.values() for way in ways if way.habitat})
    schema: dict[str, Any] = schema_of(Proposal)
    fields = schema["properties"]
    fields["reason"]["maxLength"], schema["required"] = 160, list(fields)
    fields["goals"]["items"]["properties"]["item"] = {
        "enum": [item for item in obtainable_items(knowledge) if item not in held]
    }
    fields["goals"]["items"]["required"] = ["item", "count"]
    fields["prefer"] = fields["avoid"] = {
        "type": "array",
        "items": {"enum": sources},
        "maxItems": _MOST_HINTS,
    }
    return model.ask_for("goals", system, user, Proposal, check, schema)


def interpret_request(model: Model, knowledge: Knowledge, request: str) -> Proposal:
    if not 0 < len(request.strip()) <= 2000:
        raise InputError("a request must have from 1 to 2,000 characters")
    items = ", ".join(obtainable_items(knowledge))
    return _propose(model, knowledge, f"{_ASKED}\nThe items are: {items}", f"Request: {request}", ())


class Proposer:
    """With no model it is the control, which draws each goal at random from those that are offered."""

    def __init__(self, model: Model | None, progress: Progress, seed: int) -> None:
        self._model, self._progress, self._seed = model, progress, seed

    def iterate(self, body: Body) -> Outcome:
        progress = self._progress
        failed = (
            " ".join(each.task for each in progress.iterations[-6:] if not each.success)
            .replace(",", "")
            .split()
        )
        offered = within_reach(body, failed)[:_MOST_OFFERED]
        tools = unlocking_tools(body)[:_MOST_TOOLS]
        unheld = [item for item in obtainable_items(body.knowledge) if item not in body.first_held]
        if not unheld:
            return Outcome("(no task)", False, "it has held every item")
        if self._model is None:
            rng = np.random.default_rng([self._seed, len(progress.iterations)])
            drawn = rng.permutation([*dict.fromkeys(offered + tools)] or unheld)[:_MOST_GOALS]
            proposal = Proposal(goals=[Wanted(item) for item in drawn.tolist()])
        else:
            situation = (
                f"{body.describe()}\nDone: {progress.tasks(True, 6)}\nFailed: {progress.tasks(False, 6)}\n"
                f"New items within reach: {', '.join(offered) or 'none'}\n"
                f"Tools that would unlock more: {', '.join(tools) or 'none'}\n"
                f"Choose up to {_MOST_GOALS} goals, with a better tool among them."
            )
            try:
                proposal = _propose(
                    self._model, body.knowledge, _EXPLORING, situation, body.first_held.keys() - tools
                )
            except BadReply as error:
                return Outcome("(no task)", False, str(error))
        failure = body.pursue(proposal.goal, proposal.hints)
        return Outcome(in_words(proposal.goal), failure is None, failure or proposal.reason[:200])

"""The task families that Neural MMO's baseline trains on, with its goals and weights."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

from mattock.mmo.lib import material
from mattock.mmo.systems import item as items
from mattock.mmo.systems import skill as skills
from mattock.mmo.task import base_predicates as built_in
from mattock.mmo.task.base_predicates import Progress
from mattock.mmo.task.game_state import GameState
from mattock.mmo.task.group import Group
from mattock.mmo.task.task_spec import TaskSpec

SKILLS = skills.COMBAT_SKILL + skills.HARVEST_SKILL
EQUIPMENT = items.ARMOR + items.WEAPON + items.TOOL + items.AMMUNITION
_TOOL_OF = dict(zip(SKILLS, items.WEAPON + items.TOOL, strict=True))
_COUNTS, _FEW = (1, 2, 3, 5, 7, 9, 12, 15, 20, 30, 50), range(1, 10)
_SPANS = (50, 100, 150, 200, 300, 500, 700)  # of ticks, or of experience
_COMMON_EVENTS = (
    *("SCORE_HIT", "PLAYER_KILL", "HARVEST_ITEM", "EQUIP_ITEM", "CONSUME_ITEM"),
    *("LEVEL_UP", "EARN_GOLD", "LIST_ITEM", "BUY_ITEM"),
)


def PracticeSkillWithTool(gs: GameState, subject: Group, skill: type[skills.Skill], exp: int) -> Progress:
    """Gain experience in a skill, and hold its tool or weapon."""
    holds_tool = built_in.EquipItem(gs, subject, _TOOL_OF[skill], 1, 1)
    return 0.3 * holds_tool + 0.7 * built_in.GainExperience(gs, subject, skill, exp, 1)


def PracticeInventoryManagement(gs: GameState, subject: Group, space: int, num_tick: int) -> Progress:
    """Last until a tick with this many inventory slots free."""
    return built_in.InventorySpaceGE(gs, subject, space) * built_in.TickGE(gs, subject, num_tick)


def family(predicate: Callable[..., Any], weight: float = 1, **choices: Sequence[Any]) -> Iterator[TaskSpec]:
    """A spec for each combination of the arguments' choices."""
    for values in product(*choices.values()):
        yield TaskSpec(predicate, dict(zip(choices, values, strict=True)), sampling_weight=weight)


def baseline_specs() -> list[TaskSpec]:
    """Its 1,298 tasks, each for one agent."""
    return list(_families())


def _families() -> Iterator[TaskSpec]:
    yield from family(built_in.TickGE, num_tick=(*_SPANS, 1024))
    yield from family(built_in.CountEvent, 100, event=("EAT_FOOD", "DRINK_WATER"), N=_FEW)
    yield from family(built_in.CountEvent, 20, event=_COMMON_EVENTS, N=_COUNTS)
    yield from family(built_in.CountEvent, event=("GIVE_ITEM", "DESTROY_ITEM", "GIVE_GOLD"), N=_FEW)
    yield from family(built_in.CanSeeTile, 10, tile_type=list(material.Harvestable))
    yield from family(built_in.CanSeeAgent, target=("left_team_leader", "right_team_leader"))
    yield from family(built_in.CanSeeGroup, target=("left_team", "right_team"))
    yield from family(built_in.OccupyTile, row=[80], col=[80])
    yield from family(built_in.ScoreHit, 5, combat_style=skills.COMBAT_SKILL, N=_COUNTS)
    for weight, levels in ((30, [3]), (20, [4]), (10, [5]), (5, [6, 7, 8, 9])):
        yield from family(built_in.AttainSkill, weight, skill=SKILLS, level=levels, num_agent=[1])
    yield from family(PracticeSkillWithTool, 50, skill=SKILLS, exp=_SPANS)
    yield from family(PracticeInventoryManagement, space=(2, 4, 8), num_tick=_SPANS)
    yield from family(built_in.HoardGold, 10, amount=_COUNTS)
    yield from family(built_in.EarnGold, 10, amount=_COUNTS)
    yield from family(built_in.SpendGold, 5, amount=_COUNTS)
    yield from family(built_in.MakeProfit, 3, amount=_COUNTS)
    for level in range(2, 10):
        weight, quantities = max(4 - level, 1), range(1, max(6 - level, 1) + 1)
        yield from family(built_in.EquipItem, weight, item=EQUIPMENT, level=[level], num_agent=[1])
        for predicate, kinds in (
            (built_in.OwnItem, items.ALL_ITEM),
            (built_in.ConsumeItem, items.CONSUMABLE),
            (built_in.HarvestItem, items.WEAPON + items.AMMUNITION + items.CONSUMABLE),
            (built_in.ListItem, items.ALL_ITEM),
            (built_in.BuyItem, items.ALL_ITEM),
        ):
            yield from family(predicate, weight, item=kinds, level=[level], quantity=quantities)

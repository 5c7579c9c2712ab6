"""The 63 tasks on which Neural MMO's 2023 competition scored its entries."""

from dataclasses import replace
from itertools import chain

from mattock.mmo.curricula.baseline import EQUIPMENT, SKILLS, family
from mattock.mmo.systems.item import AMMUNITION, CONSUMABLE
from mattock.mmo.systems.skill import COMBAT_SKILL
from mattock.mmo.task import base_predicates as built_in
from mattock.mmo.task.task_spec import TaskSpec

_LEVELS = (1, 3)


def heldout_specs() -> list[TaskSpec]:
    """The first tag of each is its category."""
    categories = {
        "survival": [family(built_in.TickGE, num_tick=[1024])],
        "combat": [
            family(built_in.CountEvent, event=["PLAYER_KILL"], N=[20]),
            family(built_in.DefeatEntity, agent_type=["npc"], level=_LEVELS, num_agent=[20]),
        ],
        "exploration": [
            family(built_in.CountEvent, event=["GO_FARTHEST"], N=[64]),
            family(built_in.OccupyTile, row=[80], col=[80]),
        ],
        "skill": [family(built_in.AttainSkill, skill=SKILLS, level=[10], num_agent=[1])],
        "item": [
            family(built_in.HarvestItem, item=AMMUNITION, level=_LEVELS, quantity=[20]),
            family(built_in.ConsumeItem, item=CONSUMABLE, level=_LEVELS, quantity=[20]),
            family(built_in.EquipItem, item=EQUIPMENT, level=_LEVELS, num_agent=[1]),
            family(built_in.FullyArmed, combat_style=COMBAT_SKILL, level=_LEVELS, num_agent=[1]),
        ],
        "market": [
            family(built_in.CountEvent, event=["EARN_GOLD", "BUY_ITEM"], N=[20]),
            family(built_in.EarnGold, amount=[100]),
            family(built_in.HoardGold, amount=[100]),
            family(built_in.MakeProfit, amount=[100]),
        ],
    }
    return [
        replace(spec, tags=[category])
        for category, families in categories.items()
        for spec in chain(*families)
    ]

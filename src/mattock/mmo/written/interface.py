"""What a bot sees and says. The model's summary is generated from these types, so the notes are brief."""

from typing import Annotated, Any, Literal, TypedDict

from mattock.mmo.competition.routes import SOUGHT, UNREACHED, VISION
from mattock.mmo.engine.kinds import Direction, ItemType, Material, Skill, Temper

DIRECTIONS = tuple(each.name.lower() for each in Direction)
SKILLS = tuple(each.name.lower() for each in Skill)
STYLES = SKILLS[: Skill.MAGE + 1]
KINDS = tuple(each.name.lower() for each in Temper)
ITEMS = {each.value: each.name.lower() for each in ItemType}
PLACES = (*("food" if each == Material.FOLIAGE else Material(each).name.lower() for each in SOUGHT), "center")


class Other(TypedDict):
    id: int
    kind: Annotated[str, "|".join(KINDS)]
    level: int
    health: int
    distance: int
    row: int
    col: int
    is_teammate: bool


class Item(TypedDict):
    id: int
    name: Annotated[str, "|".join(ITEMS.values())]
    level: int
    quantity: int
    equipped: bool
    price: int


class Observation(TypedDict):
    tick: int
    row: int
    col: int
    health: int
    food: int
    water: int
    gold: int
    levels: Annotated[dict[str, int], f"by {'|'.join(SKILLS)}"]
    attacker: Annotated[int | None, "the id of who just hit you"]
    toward: Annotated[
        dict[str, str | None],
        f"by {'|'.join(PLACES)}: the move that leads there, or None if none is in sight",
    ]
    steps_to: Annotated[dict[str, int], f"by the same keys: how far it is, or {UNREACHED}"]
    open_moves: Annotated[list[str], "those that are not blocked"]
    others: Annotated[list[Other], f"within {VISION} tiles, nearest first"]
    inventory: list[Item]
    market: list[Item]
    task: Annotated[dict[str, Any], 'such as {"predicate": "HoardGold", "amount": 100}']


class Action(TypedDict, total=False):
    move: Literal[DIRECTIONS] | None  # type: ignore[valid-type]
    attack: Annotated[int | None, "an Other's id"]
    style: Literal[STYLES] | None  # type: ignore[valid-type]
    use: Annotated[int | None, "an Item's id, to equip or consume"]
    destroy: Annotated[int | None, "an Item's id"]
    sell: Annotated[int | None, "an Item's id"]
    price: Annotated[int | None, "to sell at"]
    buy: Annotated[int | None, "the id of an Item in the market"]

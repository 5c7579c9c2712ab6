"""Compiles mob definitions, and gathers their names."""

from collections.abc import Mapping

from mattock.content.loot import LootTable
from mattock.content.mistakes import blaming, check_name, named
from mattock.content.rules import FIGURE_LABELS, MAX_BLAST_POWER, NO_ITEM, Attack, MobRule, Range
from mattock.content.schema import Drop, Mob
from mattock.errors import InputError

# Events, labels and selectors list mobs beside these causes of harm and other entities.
_RESERVED = (
    *FIGURE_LABELS,
    *("falling_block", "command", "void", "starvation", "fall", "drowning", "suffocation", "magic"),
    *("burning", "fire", "lava", "contact", "explosion", "primed_block"),
)


def number_mobs(mobs: Mapping[str, Mob]) -> dict[str, int]:
    """The id for each name and alias."""
    ids: dict[str, int] = {}
    for at, (name, mob) in enumerate(mobs.items()):
        for word in (name, *mob.aliases):
            with blaming(f"mobs.{name}"):
                check_name(word)
                if word in _RESERVED:
                    raise InputError(f"the game uses {word!r} for something else; choose another name")
                if word in ids:
                    raise InputError(f"{word!r} already names {list(mobs)[ids[word]]}")
            ids[word] = at
    return ids


def mob_tags(mobs: Mapping[str, Mob]) -> dict[str, list[int]]:
    tagged: dict[str, list[int]] = {"#animals": [], "#monsters": []}
    for at, mob in enumerate(mobs.values()):
        if mob.attack != "none":
            tagged["#monsters"].append(at)
        elif mob.speed:  # or it is an object, such as a boat
            tagged["#animals"].append(at)
    return tagged


def _item_of(drop: str | Drop) -> str:
    return drop if isinstance(drop, str) else drop.item


def mob_rule(name: str, mob: Mob, models: Mapping[str, Range], loot: LootTable) -> MobRule:
    if (mob.attack == "none") != (mob.damage == 0):
        raise InputError("a monster needs both an attack and damage, and an animal has neither")
    if mob.attack == "blast" and mob.damage > MAX_BLAST_POWER:
        raise InputError(f"a blast's damage is its power, at most {MAX_BLAST_POWER}, but got {mob.damage:g}")
    if not mob.model and name not in models:
        raise InputError(f"it needs a [models.{name}] table, or another's name as its `model`")
    fleece = set(map(_item_of, mob.fleece))
    return MobRule(
        width=mob.width,
        height=mob.height,
        health=mob.health,
        speed=mob.speed,
        attack=Attack[mob.attack.upper()],
        damage=mob.damage,
        follow_range=mob.follow_range,
        burns_in_daylight=mob.burns_in_daylight,
        calm_in_light=mob.calm_in_light,
        climbs=mob.climbs,
        flutters=mob.flutters,
        spawn_weight=mob.spawn_weight,
        loot=loot.range_of(mob.drops),
        fleece=loot.range_of(mob.fleece),
        shorn_loot=loot.range_of(tuple(drop for drop in mob.drops if _item_of(drop) not in fleece)),
        milk=loot.item_id(mob.milk) if mob.milk else NO_ITEM,
        model=named("model", mob.model or name, models),
    )

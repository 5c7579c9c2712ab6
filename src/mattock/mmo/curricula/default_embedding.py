"""The embedding that needs no model: a place for each thing that a task can ask for.

What a task names is 1, and so is the behaviour that it comes down to; a step on the way there is 0.5. So
tasks that ask for the same behaviour share places, and what a network learns on one carries to the others.
Trained policies depend on every value here: a change needs an encoder of another name.
"""

import functools
import hashlib
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.curricula.callees import callees, function_and_arguments, words_in
from mattock.mmo.curricula.combined import Combined, parse, terms_of, text_of
from mattock.mmo.curricula.vocabulary import BUILT_INS
from mattock.mmo.task.task_spec import TaskSpec

WIDTH = 128
_STEP = 0.5
# Each predicate, and the events that make progress in it.
_PREDICATES = {
    **dict.fromkeys(("Success", "TickGE", "StayAlive", "CheckAgentStatus", "ProtectLeader"), ""),
    **dict.fromkeys(("CanSeeTile", "CanSeeAgent", "CanSeeGroup", "AllMembersWithinRange"), ""),
    **dict.fromkeys(("CountEvent", "InventorySpaceGE", "OwnItem"), ""),
    **dict.fromkeys(("OccupyTile", "DistanceTraveled", "ProgressTowardCenter"), "GO_FARTHEST"),
    **dict.fromkeys(("SeizeTile", "SeizeCenter", "SeizeQuadCenter"), "GO_FARTHEST SEIZE_TILE"),
    **dict.fromkeys(("AttainSkill", "GainExperience"), "LEVEL_UP"),
    **dict.fromkeys(("DefeatEntity", "AllDead"), "PLAYER_KILL"),
    **dict.fromkeys(("HoardGold", "EarnGold", "MakeProfit"), "EARN_GOLD LOOT_GOLD"),
    **dict.fromkeys(("SpendGold", "BuyItem"), "BUY_ITEM"),
    **dict.fromkeys(("EquipItem", "FullyArmed"), "EQUIP_ITEM"),
    **{"ScoreHit": "SCORE_HIT", "ConsumeItem": "CONSUME_ITEM", "HarvestItem": "HARVEST_ITEM"},
    **{"FireAmmo": "FIRE_AMMO", "ListItem": "LIST_ITEM"},
}
_EVENTS = (
    *("EAT_FOOD", "DRINK_WATER", "GO_FARTHEST", "SEIZE_TILE", "SCORE_HIT", "PLAYER_KILL", "FIRE_AMMO"),
    *("CONSUME_ITEM", "GIVE_ITEM", "DESTROY_ITEM", "HARVEST_ITEM", "EQUIP_ITEM", "LOOT_ITEM", "GIVE_GOLD"),
    *("LIST_ITEM", "EARN_GOLD", "BUY_ITEM", "LOOT_GOLD", "LEVEL_UP"),
)
_FAMILIES = {
    "Armor": ("Hat", "Top", "Bottom"),
    "Weapon": ("Spear", "Bow", "Wand"),
    "Tool": ("Rod", "Gloves", "Pickaxe", "Axe", "Chisel"),
    "Ammunition": ("Whetstone", "Arrow", "Runes"),
    "Consumable": ("Ration", "Potion"),
}
_FAMILY_OF = {item: family for family, items in _FAMILIES.items() for item in items}
_ARMS = {"Melee": ("Spear", "Whetstone"), "Range": ("Bow", "Arrow"), "Mage": ("Wand", "Runes")}
# A skill, the material that trains it, and what a harvest gives: always, and then rarely.
_PROFESSIONS = (
    ("Fishing", "Fish", "Ration"),
    ("Herbalism", "Herb", "Potion"),
    ("Prospecting", "Ore", "Whetstone", "Wand"),
    ("Carving", "Tree", "Arrow", "Spear"),
    ("Alchemy", "Crystal", "Runes", "Bow"),
)
_MATERIALS = (
    *("Void", "Water", "Grass", "Scrub", "Foilage", "Stone", "Slag", "Ore"),
    *("Stump", "Tree", "Fragment", "Crystal", "Weeds", "Herb", "Ocean", "Fish"),
)
_STEPS_TO = {
    "EAT_FOOD": ("Foilage",),
    "DRINK_WATER": ("Water",),
    "PLAYER_KILL": ("SCORE_HIT",),
    "FIRE_AMMO": ("SCORE_HIT", "EQUIP_ITEM"),
    "LOOT_ITEM": ("PLAYER_KILL", "SCORE_HIT"),
    "LOOT_GOLD": ("PLAYER_KILL", "SCORE_HIT"),
    "EARN_GOLD": ("LIST_ITEM",),
    "CONSUME_ITEM": ("HARVEST_ITEM", "Consumable"),
    **dict.fromkeys(("TickGE", "StayAlive", "ProtectLeader"), ("EAT_FOOD", "DRINK_WATER")),
    "InventorySpaceGE": ("DESTROY_ITEM",),
    "FullyArmed": ("EquipItem",),
    "DefeatEntity": ("CountEvent",),
}
_NAMES = (
    *_PREDICATES,
    *_EVENTS,
    *_FAMILIES,
    *_FAMILY_OF,
    *_ARMS,
    *(skill for skill, *_ in _PROFESSIONS),
    *_MATERIALS,
)
_DETAILS = (
    *("level", "log level", "amount", "duration", "distance", "space", "row", "col"),
    *("npc", "player", "dead", "left", "right", "leader", "foe", "team", "OngoingTask", "HoldDurationTask"),
)
_PLACES = {name: place for place, name in enumerate((*_NAMES, *_DETAILS))}
_HASHED = WIDTH - len(_PLACES)  # the rest, for names that only the user knows
# Where a number goes, by its argument's name, and the number that comes out as 1 on a log scale.
_SCALES = {
    **dict.fromkeys(("N", "quantity", "amount", "num_agent"), ("amount", 50)),
    **dict.fromkeys(("exp", "experience"), ("amount", 700)),
    **dict.fromkeys(("num_tick", "num_ticks", "hold_duration"), ("duration", 1024)),
    **{"dist": ("distance", 64), "space": ("space", 12), "level": ("log level", 10)},
    **{"row": ("row", 160), "col": ("col", 160)},
}
_MOST = 2.0


def default_embedding(spec: TaskSpec) -> NDArray[np.float32]:
    if spec.eval_fn is Combined:
        return _of_formula(spec)
    values = np.zeros(WIDTH, np.float32)
    named, own_name, arguments = _read(spec)
    for name, value in (*_behavior(named), *_details(spec, arguments)):
        values[_PLACES[name]] = max(values[_PLACES[name]], min(value, _MOST))
    hashed = values[len(_PLACES) :]
    if own_name is not None:
        hashed += _STEP * _direction(own_name)
    for key, argument in arguments.items():
        if isinstance(argument, Real) and key not in _SCALES:
            size = math.copysign(min(math.log(1 + math.fabs(argument), 50), _MOST), argument)
            hashed += _STEP * size * _direction(key)
        elif isinstance(argument, str) and argument not in _PLACES and not key.startswith("target"):
            hashed += _STEP * _direction(f"{key}={argument}")
    return values


def _of_formula(spec: TaskSpec) -> NDArray[np.float32]:
    """All that its terms ask for. Only the hashed places tell apart two ways of joining them."""
    formula = spec.eval_fn_kwargs.get("formula")
    terms = [term.as_spec() for term in terms_of(parse(formula))]
    specs = [replace(spec, eval_fn=term.eval_fn, eval_fn_kwargs=term.eval_fn_kwargs) for term in terms]
    values: NDArray[np.float32] = np.max([default_embedding(each) for each in specs], axis=0)
    values[len(_PLACES) :] = _STEP * _direction(text_of(parse(formula)))
    return values


def _read(spec: TaskSpec) -> tuple[set[str], str | None, dict[str, Any]]:
    """The known names that it uses, its own name unless it is built in, and its arguments."""
    if spec.predicate is not None:
        text = spec.predicate.name
        return {name for name in _NAMES if re.search(f"(?<![A-Za-z]){name}(?![A-Za-z])", text)}, text, {}
    function, arguments = function_and_arguments(spec)
    # An EventCode is a number, but means its name.
    arguments = {key: getattr(value, "name", value) for key, value in arguments.items()}
    words = {word for value in arguments.values() for word in _words_of(value)}
    if function in BUILT_INS.values():
        return {function.__name__, *words}.intersection(_NAMES), None, arguments
    name = getattr(spec.eval_fn, "__name__", function.__name__)
    return words.union(_words_of_code(function)).intersection(_NAMES), name, arguments


def _words_of(argument: Any) -> Iterator[str]:
    for each in argument if isinstance(argument, list | tuple | set | frozenset) else [argument]:
        if isinstance(each, str | type):
            yield each if isinstance(each, str) else each.__name__


@functools.lru_cache(maxsize=1024)
def _words_of_code(function: Any) -> frozenset[str]:
    words: set[str] = set()
    for each in (function, *callees(function)):
        if each in BUILT_INS.values():
            words.add(each.__name__)
        elif hasattr(each, "__code__"):
            words.update(words_in(each.__code__))
    return frozenset(words)


def _behavior(named: set[str]) -> Iterator[tuple[str, float]]:
    asked = named.union(*(_PREDICATES.get(name, "").split() for name in named))
    if "FullyArmed" in asked:
        asked.update(_FAMILIES["Armor"], *(_ARMS[style] for style in _ARMS.keys() & named))
    elif not named.isdisjoint(_ARMS):
        asked.add("SCORE_HIT")
    items = asked & _FAMILY_OF.keys()
    asked.update(_FAMILY_OF[item] for item in items)
    steps = {step for name in asked for step in _STEPS_TO.get(name, ())}
    must_find = set() if "BUY_ITEM" in asked else items
    if any(_FAMILY_OF[item] in ("Armor", "Tool") for item in must_find):  # which only NPCs carry
        steps.update(("LOOT_ITEM", *_STEPS_TO["LOOT_ITEM"]))
    for skill, material, product, *rare in _PROFESSIONS:
        is_source = not must_find.isdisjoint((product, *rare))
        if skill in named or (is_source and "HARVEST_ITEM" in asked):
            asked.update((skill, material, "HARVEST_ITEM"))
            steps.update((product, _FAMILY_OF[product]))
        elif is_source or material in named:
            steps.update((skill, material, "HARVEST_ITEM"))
    yield from ((name, 1.0) for name in asked)
    yield from ((name, _STEP) for name in steps)


def _details(spec: TaskSpec, arguments: dict[str, Any]) -> Iterator[tuple[str, float]]:
    words = {spec.reward_to, *(kind.__name__ for kind in spec.task_cls.__mro__)}
    for key, argument in (*arguments.items(), *spec.task_kwargs.items()):
        if isinstance(argument, str):
            words.update(argument.replace("foes", "foe").replace("leaders", "leader").split("_"))
            words -= {"team"} - {spec.reward_to}  # a target's "team" says nothing of who is paid
        elif isinstance(argument, Real) and key in _SCALES and (size := min(float(argument), 1e9)) > 1:
            place, unit = _SCALES[key]
            yield place, math.log(size, unit)
            if key == "level":  # level 1 is 0, like a task that names no level
                yield "level", (size - 1) / 9
    yield from ((word, 1.0) for word in words.intersection(_DETAILS[_DETAILS.index("npc") :]))


@functools.lru_cache(maxsize=1024)
def _direction(name: str) -> NDArray[np.float32]:
    """Fixed by the name alone, which Python's own `hash` is not."""
    digest = np.frombuffer(hashlib.sha256(name.encode(errors="replace")).digest()[:_HASHED], np.uint8)
    return (digest / 127.5 - 1).astype(np.float32)

"""What each field of a world's state holds: a number in a range, or an id that is saved as a name."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content import Content
from mattock.content.rules import Fluid, Station
from mattock.engine import state
from mattock.engine.blasts import BLOCK_FUSE
from mattock.engine.furnaces import COOKING_TICKS
from mattock.engine.grip import FULL_DRAW
from mattock.errors import unknown_name
from mattock.world.actor import EFFECTS, MAX_EFFECT_LEVEL, MAX_EFFECT_TICKS
from mattock.world.events import CAUSES

REACH = 2**25  # of coordinates: more than a teleport's, since a player can walk on from there
MAX_SPEED = 64  # blocks a tick; the strongest effects give under half of it


class Numbers(NamedTuple):
    least: float
    most: float
    default: int = 0  # for an entity or a container in a file without this field


class Ids(NamedTuple):
    names: Sequence[str]
    find: Callable[[str], int]


class Keyed(NamedTuple):
    """An array whose places have names."""

    names: Sequence[str]


class Field(NamedTuple):
    path: str
    values: NDArray[Any]  # a view, as [row, place]
    meaning: Numbers | Ids


Meanings = dict[np.dtype[np.void], dict[str, Numbers | Ids | Keyed | None]]

_FLAG = Numbers(0, 1)
_COUNT = Numbers(0, 2**62)  # leaves room to count on
_ANY = Numbers(-(2**63), 2**63 - 1)
_AMOUNT = Numbers(0, 1e15)
_PLACE = Numbers(-REACH, REACH)
_YAW, _PITCH = Numbers(-720, 720), Numbers(-90, 90)
_SIZE = Numbers(0.1, 3)


def meanings_for(content: Content, players: int) -> Meanings:
    """By struct. Flags need no entry; a struct's entry covers its fields; None is derived, so not saved."""
    block, item = Ids(content.state_names, content.block_state), Ids(content.item_names, content.item_id)
    cause = _named("cause", [*CAUSES, *(f"mob:{name}" for name in content.mob_names)])
    player = Numbers(state.NOBODY, players - 1, default=state.NOBODY)
    return {
        state.Body.dtype: {
            "position": _PLACE,
            "velocity": Numbers(-MAX_SPEED, MAX_SPEED),
            "yaw": _YAW,
            "pitch": _PITCH,
            "width": _SIZE,
            "height": _SIZE,
            "stride": _AMOUNT,
            "fall": _AMOUNT,
            "fluid": _members("fluid", Fluid),
            "contact_damage": _COUNT,
        },
        state.Dose.dtype: {"ticks": Numbers(0, MAX_EFFECT_TICKS), "level": Numbers(0, MAX_EFFECT_LEVEL)},
        state.Vitals.dtype: {
            "health": _AMOUNT,
            "last_hit": _AMOUNT,
            "absorbed": _AMOUNT,
            "last_cause": cause,
            "effects": Keyed(EFFECTS),
            **dict.fromkeys(("immunity", "burning", "breath_held"), _COUNT),
        },
        state.Stack.dtype: {"item": item, "count": _COUNT, "wear": _COUNT},
        state.Digging.dtype: {"cell": _PLACE, "state": block, "pause": _COUNT, "progress": Numbers(0, 1)},
        state.Hunger.dtype: {
            "food": Numbers(0, state.MAX_FOOD),
            "saturation": Numbers(0, state.MAX_FOOD),
            "exhaustion": _AMOUNT,
            "timer": _COUNT,
            "meal": item,
            "chewed": _COUNT,
        },
        state.Grip.dtype: {
            "ticks": Numbers(0, FULL_DRAW),
            "slot": Numbers(0, state.OFFHAND_SLOT),
            "item": item,
        },
        state.Rest.dtype: {"asleep": _COUNT, "bed": _PLACE, "bedside": _PLACE},
        state.Player.dtype: {
            "index": None,
            "eye_height": _SIZE,
            "lowest_pitch": _PITCH,
            "highest_pitch": _PITCH,
            "selected": Numbers(0, state.HOTBAR_SLOTS - 1),
            **dict.fromkeys(("jump_pause", "use_pause", "swing_recovery"), _COUNT),
        },
        state.Mind.dtype: {
            "prey": player,
            "attacker": player,
            "fuse": Numbers(0, BLOCK_FUSE),
            "heading": _YAW,
            **dict.fromkeys(("alarm", "walk", "stuck", "reload"), _COUNT),
        },
        state.Entity.dtype: {
            "kind": _members("entity kind", state.EntityKind),
            "block": block,
            "species": Ids(content.mob_names, content.mob_id),
            "age": _ANY,
            **dict.fromkeys(("id", "resting", "pickup_age"), _COUNT),
        },
        state.Container.dtype: {
            "cell": _PLACE,
            "station": _members("station", Station),
            "user": player,
            "checked": _COUNT,
            "burning": _COUNT,
            "progress": Numbers(0, COOKING_TICKS),
        },
        state.EditedSection.dtype: {"key": Numbers(-REACH // 16, REACH // 16), "next": None, "blocks": block},
        state.Update.dtype: {"due": _COUNT, "cell": _PLACE},
        state.Core.dtype: {
            "seed": _ANY,
            "terrain": _members("terrain", state.Terrain),
            "random": _ANY,
            "difficulty": _members("difficulty", state.Difficulty),
            "simulation_distance": Numbers(8, checks.MAX_VIEW_DISTANCE),
            "spawn": _PLACE,
            **dict.fromkeys(
                ("tick", "time", "weather_ticks", "entities_made", "changes", "last_blast"), _COUNT
            ),
            **dict.fromkeys(("entity_count", "edit_count", "update_count", "container_count"), None),
        },
    }


def fields_of(
    rows: NDArray[np.void], meanings: Meanings, prefix: str = "", outer: Numbers | Ids | None = None
) -> Iterator[Field]:
    """Every field that is saved. One without a meaning is an error, so that no id is saved as a number."""
    own = meanings.get(rows.dtype, {})
    for name in rows.dtype.names or ():
        values, path, meaning = rows[name], prefix + name, own.get(name, outer)
        if name in own and meaning is None:
            continue
        if isinstance(meaning, Keyed):
            for at, key in enumerate(meaning.names):
                yield from fields_of(values[:, at], meanings, f"{path}.{key}.")
        elif values.dtype.names:
            yield from fields_of(values, meanings, f"{path}.", meaning)
        elif meaning := _FLAG if values.dtype == bool else meaning:
            yield Field(path, values if values.ndim > 1 else values[:, None], meaning)
        else:
            raise NotImplementedError(f"the field {path} needs an entry in {__name__}.meanings_for")


def _named(kind: str, names: Sequence[str]) -> Ids:
    def find(name: str) -> int:
        if name not in names:
            raise unknown_name(kind, name, names)
        return names.index(name)

    return Ids(names, find)


def _members(kind: str, members: type[IntEnum]) -> Ids:
    return _named(kind, [members(value).name.lower() for value in range(len(members))])

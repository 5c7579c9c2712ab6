"""Minecraft's statistics of one player, kept from the event log and the player's motion."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.content.rules import NO_ITEM, Fluid, Tool
from mattock.engine.chunks import get_block
from mattock.engine.state import PLAYER_HEIGHT
from mattock.simulator.names import mob_aliases
from mattock.world import Event, World
from mattock.world.actions import HOTBAR_KEYS

_TABLE_OF_EVENT = {
    "break": "mine_block",
    "kill": "kill_entity",
    "pick_up": "pickup",
    "craft": "craft_item",
    "smelt": "craft_item",
    "wear_out": "break_item",
    **dict.fromkeys(("eat", "shoot", "ignite"), "use_item"),
}
_USES_OF_THE_HAND = frozenset(("place", "scoop", "till", "carve", "fertilize", "shear", "summon"))
_USES_OF_A_TOOL = frozenset(("break", "hit"))
_OCCASIONS = {"drop": "drop", "die": "deaths", "kill": "mob_kills", "sleep": "sleep_in_bed"}
_DAMAGES = {"hit": "damage_dealt", "hurt": "damage_taken", "block": "damage_blocked_by_shield"}  # in tenths
_OPENINGS = {
    "chest": "open_chest",
    "crafting_table": "interact_with_crafting_table",
    "furnace": "interact_with_furnace",
}
_CLOCKS = "play_one_minute", "time_since_death", "time_since_rest"  # all in ticks
_DISTANCES = tuple(f"{way}_one_cm" for way in ("walk", "sprint", "crouch", "swim", "climb", "fly", "fall"))
_SHORTEST_FALL = 2
_NONE = np.float64(0)  # counts are scalars, which cannot be changed, so a report is a shallow copy

TABLES = (*dict.fromkeys(_TABLE_OF_EVENT.values()), "damage_dealt", "custom")
CUSTOM_NAMES = (
    *(*_OCCASIONS.values(), *_DAMAGES.values(), *_OPENINGS.values()),
    *(*_CLOCKS, *_DISTANCES, "jump", "sneak_time"),
)


def _zero() -> NDArray[np.float64]:
    return np.array(0.0)


class Stance(NamedTuple):
    """What a tick's statistics need to know of the moment before it."""

    position: tuple[float, float, float]
    jump_pause: int
    item: int  # in hand, once the tick's hotbar key has been pressed


class Statistics:
    def __init__(self, world: World) -> None:
        self._world, self._player, self._content = world, world.players[0]._state, world._batch.content
        self._climbable = self._content.rules.blocks.array["climbable"]
        self._counts: dict[str, dict[str, np.float64]] = {table: {} for table in TABLES}
        self._counts["custom"] = dict.fromkeys(sorted(CUSTOM_NAMES), _NONE)

    def report(self) -> dict[str, defaultdict[str, Any]]:
        return {table: defaultdict(_zero, counts) for table, counts in self._counts.items()}

    def stance(self, controls: Mapping[str, Any]) -> Stance:
        """`controls` has only the buttons that are held."""
        player, key = self._player, max([0] + [HOTBAR_KEYS.get(name, 0) for name in controls])
        body, item = player.body, player.inventory[key - 1 if key else player.selected].item
        at = body.position
        return Stance((at.x, at.y, at.z), player.jump_pause, item)

    def count_tick(self, before: Stance, events: list[Event]) -> None:
        for clock in _CLOCKS:
            self._add("custom", clock)
        if not any(event.kind in ("die", "sleep", "wake") for event in events):  # those are leaps, not motion
            self._count_motion(before)
        if events:
            self.count_events(events, before.item)

    def count_events(self, events: Iterable[Event], held: int = NO_ITEM) -> None:
        aliases, is_tool = mob_aliases(self._content), self._content.rules.items[held].tool != Tool.NONE
        was_used = False
        for kind, actor, name, count, *_ in events:
            if actor is None:
                continue
            if kind in _TABLE_OF_EVENT:
                self._add(_TABLE_OF_EVENT[kind], aliases[name] if kind == "kill" else name, round(count))
            if kind in _OCCASIONS:
                self._add("custom", _OCCASIONS[kind])
            if kind in _DAMAGES:
                self._add("custom", _DAMAGES[kind], round(10 * count))
            if kind in ("die", "sleep"):
                self._counts["custom"]["time_since_rest"] = _NONE
            if kind == "die":
                self._counts["custom"]["time_since_death"] = _NONE
            was_used |= kind in _USES_OF_THE_HAND or (is_tool and kind in _USES_OF_A_TOOL)
        if was_used and held != NO_ITEM:
            self._add("use_item", self._content.item_names[held])

    def count_opening(self, screen: str | None) -> None:
        if screen in _OPENINGS:
            self._add("custom", _OPENINGS[screen])

    def _count_motion(self, before: Stance) -> None:
        player, body, (x, y, z) = self._player, self._player.body, before.position
        at, is_crouching = body.position, body.height < PLAYER_HEIGHT
        across, rise = math.hypot(at.x - x, at.z - z), at.y - y
        if body.fluid == Fluid.WATER:
            self._travel("swim_one_cm", math.hypot(across, rise))
        elif body.on_ground:
            way = "sprint" if player.sprinting else "crouch" if is_crouching else "walk"
            self._travel(f"{way}_one_cm", across)
            if body.fall >= _SHORTEST_FALL:  # it is cleared in the tick after the landing
                self._travel("fall_one_cm", body.fall)
        elif rise > 0 and self._is_on_ladder():
            self._travel("climb_one_cm", rise)
        else:
            self._travel("fly_one_cm", across)
        if player.jump_pause > before.jump_pause:
            self._add("custom", "jump")
        if is_crouching:
            self._add("custom", "sneak_time")

    def _is_on_ladder(self) -> bool:
        at = self._player.body.position
        with self._world._batch.lock:
            state = get_block(self._world._state, math.floor(at.x), math.floor(at.y), math.floor(at.z))
        return bool(self._climbable[state])

    def _travel(self, name: str, blocks: float) -> None:
        if centimetres := round(100 * blocks):
            self._add("custom", name, centimetres)

    def _add(self, table: str, name: str, count: int = 1) -> None:
        counts = self._counts[table]
        counts[name] = counts.get(name, _NONE) + count

"""The episode's events, as rows of nine numbers."""

import bisect
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.engine import state
from mattock.mmo.engine.kinds import EVENT_COLUMNS
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.tables import Table

EventState = Table("Event", EVENT_COLUMNS)
EventAttr = EventState.State.attr_name_to_col
_ALIASES = {
    "type": ("combat_style", "item_type", "skill"),
    "number": ("damage", "quantity", "distance", "tile_row"),
    "gold": ("price", "tile_col"),
    "target_ent": ("item_id",),
}
COLUMN_OF = EventAttr | {alias: EventAttr[name] for name, aliases in _ALIASES.items() for alias in aliases}
_FIELDS = ("actor", "tick", "kind", "object", "level", "count", "gold", "target")
_COUNTED = {EventCode.EAT_FOOD, EventCode.DRINK_WATER}
_COUNTED_BY_TYPE = {
    *(EventCode.SCORE_HIT, EventCode.FIRE_AMMO, EventCode.HARVEST_ITEM),
    *(EventCode.CONSUME_ITEM, EventCode.LIST_ITEM, EventCode.BUY_ITEM),
}


def as_rows(events: NDArray[np.void]) -> NDArray[np.int16]:
    rows = np.ones((len(events), len(EVENT_COLUMNS)), np.int16)
    for column, field in enumerate(_FIELDS, start=1):
        rows[:, column] = events[field]
    return rows


class EventLogger:
    attr_to_col = COLUMN_OF

    def __init__(self, realm: state.Realm) -> None:
        self._realm = realm

    def get_data(
        self,
        event_code: int | None = None,
        agents: Iterable[int] | int | None = None,
        tick: int | None = None,
    ) -> NDArray[np.int16]:
        """A tick of -1 is the latest, and None is the whole episode."""
        events = self._realm.events.array[: self._realm.event_count]
        if tick is not None:
            ticks, wanted = events["tick"], self._realm.tick if tick == -1 else tick
            events = events[bisect.bisect_left(ticks, wanted) : bisect.bisect_right(ticks, wanted)]
        if event_code is not None:
            events = events[events["kind"] == event_code]
        if actors := [] if agents is None else list(agents) if isinstance(agents, Iterable) else [agents]:
            events = events[
                events["actor"] == actors[0] if len(actors) == 1 else np.isin(events["actor"], actors)
            ]
        return as_rows(events)

    def get_stat(self) -> dict[int, dict[tuple[int, ...], int]]:
        """For each player: counts of events, the best distance and levels, and the tick of their death."""
        stats: dict[int, Any] = defaultdict(lambda: defaultdict(int))
        for _, actor, tick, kind, thing, level, number, _, target in self.get_data().tolist():
            if actor < 0:
                continue
            if kind in _COUNTED or kind in _COUNTED_BY_TYPE:
                stats[actor][(kind,) if kind in _COUNTED else (kind, thing)] += 1
            elif kind == EventCode.PLAYER_KILL:
                stats[actor][kind, int(target > 0)] += 1
            elif kind in (EventCode.LEVEL_UP, EventCode.EQUIP_ITEM):
                stats[actor][kind, thing] = max(stats[actor][kind, thing], level)
            elif kind in (EventCode.GO_FARTHEST, EventCode.AGENT_CULLED):
                stats[actor][kind,] = number if kind == EventCode.GO_FARTHEST else tick
        return stats

"""What the page shows of a whole episode, and of one of its scenes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.mmo import artwork
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, EVENT_COLUMNS, ITEM_COLUMNS, EventKind, Skill
from mattock.mmo.replay import Replay
from mattock.mmo.replay_file import NAMES
from mattock.mmo.scene import Scene
from mattock.mmo.scene_fog import fog_by_ring

Rows = NDArray[np.int32]

ACTOR, KIND, TARGET = (EVENT_COLUMNS.index(name) for name in ("ent_id", "event", "target_ent"))
LEVELS = [ENTITY_COLUMNS.index(f"{skill.name.lower()}_level") for skill in Skill]
ROUTINE = (EventKind.EAT_FOOD, EventKind.DRINK_WATER, EventKind.GO_FARTHEST, EventKind.FIRE_AMMO)
_FIGURE = [
    ENTITY_COLUMNS.index(name) for name in ("id", "npc_type", "row", "col", "health", "damage", "gold")
]
_LISTING = [ITEM_COLUMNS.index(name) for name in ("type_id", "level", "quantity", "listed_price", "owner_id")]
_TRADE = [*(EVENT_COLUMNS.index(name) for name in ("type", "level", "number", "gold", "ent_id")), -1]
_LISTED_TRADES = 6


class Episode:
    """Its tables end in a column of scenes' indices, and are in the order of time."""

    def __init__(self, replay: Replay) -> None:
        self.replay, self.ticks, self.alive = replay, replay.ticks, replay.alive()
        self.events = joined(rows[~np.isin(rows[:, KIND], ROUTINE)] for rows in replay.tables("events"))
        self.attacks = joined(replay.tables("attacks"))
        self._trades = self.events[self.events[:, KIND] == EventKind.BUY_ITEM]
        self._first_map = replay[0].tiles

    def overview(self) -> dict[str, Any]:
        setting, scenes = self.replay.setting, len(self.replay)
        turns = np.diff(self.alive.T, axis=1, prepend=False, append=False)
        return setting._asdict() | {
            "ticks": self.ticks,
            "teams": list(dict.fromkeys(setting.teams)),
            "team_of": artwork.team_numbers(setting),
            "lives": [np.flatnonzero(each).reshape(-1, 2).tolist() for each in turns],  # from, and until
            "hits": np.bincount(self.attacks[:, -1], minlength=scenes).tolist(),
            "sales": np.bincount(self._trades[:, -1], minlength=scenes).tolist(),
            "map": self._first_map.tobytes(),
            "words": {kind: {number: name for name, number in ids.items()} for kind, ids in NAMES.items()},
            "team_colours": list(artwork.colours("team").values()),
            "style_colours": list(artwork.colours("style").values()),
            "fog_colour": artwork.FOG_COLOUR,
        }

    def moment(self, index: int, scene: Scene) -> dict[str, Any]:
        changed = np.flatnonzero(scene.tiles != self._first_map)
        listings = scene.items[:, _LISTING]
        return {
            "index": index,
            "changed": changed.tolist(),
            "materials": scene.tiles.flat[changed].tolist(),
            "fog": fog_by_ring(self.replay.setting, scene).tolist(),
            "figures": np.column_stack(
                [scene.entities[:, _FIGURE], scene.entities[:, LEVELS].max(1)]
            ).tolist(),
            "attacks": scene.attacks.tolist(),
            "progress": np.nan_to_num(scene.progress).astype(float).round(3).tolist(),
            "market": listings[listings[:, 3] > 0].tolist(),
            "trades": until(self._trades, index)[::-1][:_LISTED_TRADES, _TRADE].tolist(),
        }


def joined(parts: Iterable[Rows]) -> Rows:
    return np.concatenate(list(parts))


def until(rows: Rows, index: int) -> Rows:
    """Those of that scene and of earlier ones."""
    return rows[: np.searchsorted(rows[:, -1], np.int32(index), side="right")]

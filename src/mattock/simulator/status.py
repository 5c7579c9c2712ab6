"""The parts of `info` that describe the player: their belongings, their body and their place."""

import math
from typing import Any

import numpy as np

from mattock.engine.daylight import brightness_at
from mattock.engine.light import is_under_sky
from mattock.engine.spawning import biome_at
from mattock.engine.state import BAG_SLOTS
from mattock.jit import as_numpy, prepare
from mattock.world import World
from mattock.world.inventory import PLAYER_SLOT_NAMES

# Minecraft 1.16's id, rainfall and temperature.
_BIOMES = {
    "ocean": (0, 0.5, 0.5),
    "plains": (1, 0.4, 0.8),
    "desert": (2, 0.0, 2.0),
    "mountains": (3, 0.3, 0.2),
    "forest": (4, 0.8, 0.7),
    "taiga": (5, 0.8, 0.25),
    "swamp": (6, 0.9, 0.8),
    "river": (7, 0.5, 0.5),
    "snowy": (12, 0.5, 0.0),
    "beach": (16, 0.4, 0.8),
    "birch_forest": (27, 0.6, 0.6),
}
_EQUIPMENT = dict(sorted((PLAYER_SLOT_NAMES | {"mainhand": 0}).items()))
_CONSTANTS = {"sea_level": 63, "sky_light_level": 0.71, "sun_brightness": 0.94}  # in MineStudio too


class Status:
    """Reports share nothing, as Gymnasium asks. The slots are read again only when they have changed."""

    def __init__(self, world: World) -> None:
        prepare(biome_at, brightness_at, is_under_sky)
        self._world, self._player, self._content = world, world.players[0]._state, world._batch.content
        self._uses = self._content.rules.items.array["uses"].tolist()
        self._slots, self._slot_bytes = as_numpy(self._player.inventory), b""
        self._stacks: list[tuple[int, int, int]] = []  # item, count and wear
        self._bag: list[dict[str, Any]] = []

    def report(self) -> dict[str, Any]:
        player = self._player
        body, at = player.body, player.body.position
        x, y, z, pitch, yaw = at.x, at.y, at.z, body.pitch, body.yaw
        self._read_slots()
        equipment = _EQUIPMENT | {"mainhand": player.selected}
        location = self._surroundings(math.floor(x), math.floor(y), math.floor(z))
        location |= {"pitch": pitch, "xpos": x, "yaw": yaw, "ypos": y, "zpos": z}
        return {
            "inventory": dict(enumerate(map(dict.copy, self._bag))),
            "equipped_items": {name: self._equipped(slot) for name, slot in equipment.items()},
            "health": player.vitals.health,
            "food_level": float(player.hunger.food),
            "player_pos": {"x": x, "y": y, "z": z, "pitch": pitch, "yaw": yaw},
            "location_stats": {key: np.array(value) for key, value in location.items()},
        }

    def _read_slots(self) -> None:
        if (slot_bytes := bytes(self._player.inventory)) != self._slot_bytes:  # type: ignore[arg-type]
            self._slot_bytes, self._stacks = slot_bytes, self._slots[["item", "count", "wear"]].tolist()
            self._bag = [
                {"type": self._content.item_names[item] if count else "none", "quantity": count}
                for item, count, _ in self._stacks[:BAG_SLOTS]
            ]

    def _equipped(self, slot: int) -> dict[str, Any]:
        item, _, wear = self._stacks[slot]
        name = self._content.item_names[item]
        return {"damage": np.array(wear), "maxDamage": np.array(self._uses[item]), "type": name}

    def _surroundings(self, x: int, y: int, z: int) -> dict[str, Any]:
        state = self._world._state
        with self._world._batch.lock:
            biome_id, rainfall, temperature = _BIOMES[self._content.biome_names[biome_at(state, x, z)]]
            return {
                "biome_id": biome_id,
                "biome_rainfall": rainfall,
                "biome_temperature": temperature,
                "can_see_sky": bool(is_under_sky(state, x, y, z)),
                "is_raining": state.core.raining,
                "light_level": brightness_at(state, x, y, z),
                **_CONSTANTS,
            }

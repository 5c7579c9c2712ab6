"""The parts of `info` that describe the player: their belongings, their body and their place."""

import math
from typing import Any

import numpy as np

from mattock.engine.daylight import brightness_at
from mattock.engine.light import is_under_sky
from mattock.engine.spawning import biome_at
from mattock.engine.state import BAG_SLOTS, Stack
from mattock.jit import prepare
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
_CONSTANTS = {"sea_level": 63, "sky_light_level": 0.71, "sun_brightness": 0.94}  # in MineStudio too


class Status:
    """What has not changed is shared between reports, and what has is built anew."""

    def __init__(self, world: World) -> None:
        prepare(biome_at, brightness_at, is_under_sky)
        self._world, self._player, self._content = world, world.players[0]._state, world._batch.content
        self._slot_bytes, self._selected, self._setting = b"", -1, tuple[Any, ...]()
        self._uses = self._content.rules.items.array["uses"].tolist()
        self._inventory: dict[int, dict[str, Any]] = {}
        self._equipment: dict[str, dict[str, Any]] = {}
        self._surroundings: dict[str, Any] = {}

    def report(self) -> dict[str, Any]:
        player = self._player
        body, at = player.body, player.body.position
        x, y, z, pitch, yaw = at.x, at.y, at.z, body.pitch, body.yaw
        self._refresh_belongings()
        self._refresh_surroundings(math.floor(x), math.floor(y), math.floor(z))
        pose = {"xpos": x, "ypos": y, "zpos": z, "pitch": pitch, "yaw": yaw}
        location = {key: np.array(value) for key, value in pose.items()}
        return {
            "inventory": self._inventory,
            "equipped_items": self._equipment,
            "health": player.vitals.health,
            "food_level": float(player.hunger.food),
            "player_pos": {"x": x, "y": y, "z": z, "pitch": pitch, "yaw": yaw},
            "location_stats": self._surroundings | location,
        }

    def _refresh_belongings(self) -> None:
        slots, selected = self._player.inventory, self._player.selected
        slot_bytes = bytes(slots)  # type: ignore[arg-type]
        if slot_bytes != self._slot_bytes:
            self._inventory = {slot: self._carried(slots[slot]) for slot in range(BAG_SLOTS)}
            worn = sorted((PLAYER_SLOT_NAMES | {"mainhand": selected}).items())
            self._equipment = {name: self._equipped(slots[slot]) for name, slot in worn}
        elif selected != self._selected:
            self._equipment = self._equipment | {"mainhand": self._equipped(slots[selected])}
        self._slot_bytes, self._selected = slot_bytes, selected

    def _carried(self, stack: Stack) -> dict[str, Any]:
        return {
            "type": self._content.item_names[stack.item] if stack.count else "none",
            "quantity": stack.count,
        }

    def _equipped(self, stack: Stack) -> dict[str, Any]:
        uses, name = self._uses[stack.item], self._content.item_names[stack.item]
        return {"damage": np.array(stack.wear), "maxDamage": np.array(uses), "type": name}

    def _refresh_surroundings(self, x: int, y: int, z: int) -> None:
        state = self._world._state
        with self._world._batch.lock:
            biome, sees_sky = biome_at(state, x, z), is_under_sky(state, x, y, z)
            light, raining = brightness_at(state, x, y, z), state.core.raining
        if (setting := (biome, sees_sky, light, raining)) != self._setting:
            biome_id, rainfall, temperature = _BIOMES[self._content.biome_names[biome]]
            values = _CONSTANTS | {
                "biome_id": biome_id,
                "biome_rainfall": rainfall,
                "biome_temperature": temperature,
                "can_see_sky": bool(sees_sky),
                "is_raining": raining,
                "light_level": light,
            }
            self._setting, self._surroundings = setting, {key: np.array(each) for key, each in values.items()}

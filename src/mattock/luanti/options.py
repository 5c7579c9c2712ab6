"""The options of an env in Luanti: those of every env, and these."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from mattock import checks
from mattock.content.folders import user_path
from mattock.envs.options import EnvOptions
from mattock.errors import InputError
from mattock.luanti import settings
from mattock.luanti.staging import require_mod, require_world

MAP_RADIUS = 30_000
MAX_ARENA_RADIUS = 256


class LuantiOptions(EnvOptions, frozen=True):
    """Where one is None, the scenario's attribute of that name applies."""

    _ACTION_SETS: ClassVar[tuple[str, ...]] = ("minetester", "discrete", "keyboard")
    _OBSERVATIONS: ClassVar[tuple[str, ...]] = ("image", "state", "blocks", "inventory")

    game: str | None = None  # a name or a folder
    world_folder: str | None = None  # it is copied
    map_seed: int | None = None  # of a new world; by default one for training, and another for evaluation
    spawn: tuple[float, float, float] | None = None  # by default, drawn for each episode
    radius: int | None = None  # of the arena
    time_of_day: float | None = None
    server_settings: dict[str, Any] = {}
    client_settings: dict[str, Any] = {}
    hud: bool = False
    guests: bool = False  # lets people join with a client of their own
    port: int | None = None
    restart: bool | None = None  # at every reset; by default, unless each mod resets itself
    timeout: float = 60  # seconds, for any one answer from the engine

    def _checked(self) -> dict[str, Any]:
        if self.randomize:
            raise InputError("randomize is for mattock's own engine; in Luanti, try a texture_pack")
        checked: dict[str, Any] = super()._checked() | {
            "server_settings": settings.checked("server_settings", self.server_settings),
            "client_settings": settings.checked("client_settings", self.client_settings),
            "hud": checks.flag("hud", self.hud),
            "guests": checks.flag("guests", self.guests),
            "timeout": checks.number("timeout", self.timeout, 0.1, 86_400),
        }
        settings.checked("texture_pack", {"texture_path": checked["texture_pack"] or ""})
        if checked["texture_pack"] and not Path(checked["texture_pack"]).is_dir():
            raise InputError(f"a texture pack for Luanti must be a folder, and {self.texture_pack} is not")
        unless_none: dict[str, Callable[[Any], Any]] = {
            "game": _game,
            "world_folder": lambda world: str(require_world(user_path("a world", world))),
            "map_seed": lambda seed: checks.integer("map_seed", seed, 0, 2**31 - 1),
            "spawn": lambda spawn: checks.point("spawn", spawn, MAP_RADIUS),
            "radius": lambda radius: checks.integer("radius", radius, 8, MAX_ARENA_RADIUS),
            "time_of_day": lambda time: checks.number("time_of_day", time, 0, 1),
            "port": lambda port: checks.integer("port", port, 1, 65535),
            "restart": lambda restart: checks.flag("restart", restart),
        }
        given = {name: value for name in unless_none if (value := getattr(self, name)) is not None}
        return checked | {name: unless_none[name](value) for name, value in given.items()}

    def _checked_mods(self) -> tuple[str, ...]:
        mods = self.mods if isinstance(self.mods, list | tuple) else [self.mods]
        return tuple(dict.fromkeys(str(require_mod(user_path("a mod", mod))) for mod in mods))


def _game(game: Any) -> str:
    is_name = isinstance(game, str) and game and os.sep not in game and not Path(game, "game.conf").is_file()
    return str(game if is_name else user_path("a game", game))

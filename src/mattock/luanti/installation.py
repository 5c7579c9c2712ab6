"""Finds the engine's programs, games and mods on this computer."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mattock.errors import InputError, unknown_name
from mattock.luanti.errors import EngineError

_NAMES = ("luanti", "minetest")
_GAME_FOLDERS = ("/usr/games", "/usr/local/games")  # Debian leaves these off root's PATH
INSTALL = "on Debian or Ubuntu: sudo apt install minetest minetest-server xvfb libgl1-mesa-dri"


class Program(NamedTuple):
    title: str
    names: tuple[str, ...]
    variable: str  # of the environment, which overrides the search

    def find(self) -> str | None:
        if given := os.environ.get(self.variable):
            if (found := shutil.which(Path(given).expanduser())) is None:
                raise EngineError(f"{self.variable} is {given!r}, which is not a program")
            return str(Path(found).absolute())
        path = os.pathsep.join([*os.get_exec_path(), *_GAME_FOLDERS])
        return next(filter(None, (shutil.which(name, path=path) for name in self.names)), None)

    def require(self) -> str:
        if sys.platform != "linux":
            raise EngineError("mattock runs Luanti on Linux only")
        if (found := self.find()) is None:
            raise EngineError(
                f"{self.title} is not installed ({' or '.join(self.names)}); {INSTALL}. "
                f"Or set {self.variable} to the program"
            )
        return found


SERVER = Program("Luanti's server", ("luantiserver", "minetestserver"), "MATTOCK_LUANTI_SERVER")
CLIENT = Program("Luanti's client", _NAMES, "MATTOCK_LUANTI")
XVFB = Program("The virtual display", ("Xvfb",), "MATTOCK_XVFB")


def server_command() -> list[str]:
    """A client can serve too. One that is named by its setting is preferred to a server that is not."""
    has_own = SERVER.variable in os.environ or (CLIENT.variable not in os.environ and SERVER.find())
    return [SERVER.require()] if has_own or not CLIENT.find() else [CLIENT.require(), "--server"]


def _data_folders() -> Iterator[Path]:
    """The user's, those beside the programs, and the system's."""
    yield from (Path.home() / f".{name}" for name in _NAMES)
    prefixes = [Path(found).resolve().parent.parent for found in (SERVER.find(), CLIENT.find()) if found]
    yield from prefixes
    for prefix in *prefixes, Path("/usr/local"), Path("/usr"):
        yield from (prefix / share / name for share in ("share", "share/games") for name in _NAMES)


def installed_games() -> dict[str, Path]:
    games: dict[str, Path] = {}
    for folder in _data_folders():
        for conf in sorted(folder.glob("games/*/game.conf")):
            games.setdefault(conf.parent.name, conf.parent)
    return games


def find_game(game: str) -> Path:
    """By its folder or its name. As in the engine, "minetest" also means "minetest_game"."""
    if (Path(game) / "game.conf").is_file():
        return Path(game).absolute()
    if os.sep in game:
        raise InputError(f"{game} is not a game: it has no game.conf")
    games = installed_games()
    for name, folder in games.items():
        if name.lower().removesuffix("_game") == game.lower().removesuffix("_game"):
            return folder
    if game.lower().removesuffix("_game") == "minetest" or not games:
        raise EngineError(
            f"the game {game} is not installed: put it in ~/.minetest/games, or pass its folder as `game`. "
            "Debian has Minetest Game in minetest-data, or from Debian 13 in luanti-game-minetest"
        )
    raise unknown_name("game", game, games)


def mod_folders_near(world: Path) -> list[Path]:
    """Where the mods that a world has enabled may be."""
    return [
        folder / "mods" for folder in (world.parent.parent, *_data_folders()) if (folder / "mods").is_dir()
    ]

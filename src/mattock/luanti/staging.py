"""Lays out the private copy of a world, with its game and mods, that the server runs on."""

import codecs
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from mattock.errors import InputError
from mattock.luanti import installation
from mattock.luanti.settings import read_conf, write_conf

MAX_COPIED_BYTES = 2**32
MAX_COPIED_FILES = 200_000
_LOCAL_BACKENDS = ("sqlite3", "leveldb", "files", "dummy")
_OTHER_BACKENDS = ("auth_backend", "player_backend", "mod_storage_backend")
_MOD_MARKS = ("init.lua", "modpack.conf", "modpack.txt")
OUR_MOD = Path(__file__).with_name("mod")


def require_mod(path: Path) -> Path:
    is_script = path.is_file() and path.suffix.lower() == ".lua"
    if not (is_script or any((path / mark).is_file() for mark in _MOD_MARKS)):
        problem = "is not a Lua mod" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}; a mod is a .lua file, a folder with an init.lua, or a modpack")
    return path


def require_world(path: Path) -> Path:
    if not (path / "world.mt").is_file():
        raise InputError(f"{path} is not a Luanti world: it has no world.mt")
    return path


def _mods_in(folder: Path) -> Iterator[tuple[str, Path]]:
    """With their names, and those in modpacks too."""
    for each in sorted(folder.glob("[!.]*")):
        if (each / "init.lua").is_file():
            yield _name_of(each), each
        elif any((each / mark).is_file() for mark in _MOD_MARKS):
            yield from _mods_in(each)


def _name_of(mod: Path) -> str:
    declared = read_conf(mod / "mod.conf").get("name") if (mod / "mod.conf").is_file() else None
    return re.sub(r"[^a-z0-9_]", "_", (declared or (mod.stem if mod.is_file() else mod.name)).lower())


def _copy(source: Path, target: Path) -> None:
    """Links are followed, so that nothing written to the copy can reach the original."""
    size = count = 0
    for folder, inner, files in os.walk(source, followlinks=True):
        inner[:] = [name for name in inner if name != ".git"]  # which is not copied
        count += len(files) + 1
        size += sum(path.stat().st_size for name in files if (path := Path(folder, name)).is_file())
        if size > MAX_COPIED_BYTES or count > MAX_COPIED_FILES:
            limits = f"{MAX_COPIED_BYTES // 2**30} GB or {MAX_COPIED_FILES:,} files"
            raise InputError(f"{source} is too big to copy for each env: over {limits}")
    try:
        shutil.copytree(source, target, ignore=shutil.ignore_patterns(".git"), copy_function=shutil.copyfile)
    except shutil.Error as error:
        raise InputError(f"cannot copy {source}: {error.args[0][0][2]}") from None
    for folder, _, _ in os.walk(target):
        Path(folder).chmod(0o700)  # the original may be read-only


class Stage:
    def __init__(self, folder: Path, game: str | None, world: str | None, mods: Sequence[str]) -> None:
        self.world = folder / "world"
        self.origins: dict[Path, Path] = {}  # of what was copied
        self.task_mods: list[str] = []  # the user's own, as opposed to an installed game's
        described = self._copy_world(Path(world)) if world else {}
        (self.world / "worldmods").mkdir(parents=True, exist_ok=True)
        self.task_mods += [name for name, _ in _mods_in(self.world / "worldmods")]
        self._link_game(game, described.get("gameid"))
        for path in map(Path, mods):
            is_pack = path.is_dir() and not (path / "init.lua").is_file()
            for name, mod in _mods_in(path) if is_pack else [(_name_of(path), path)]:
                self._add_mod(name, mod)
        if world:
            self._add_enabled_mods(Path(world), described)
        # Of the mods that need no other, the engine first loads the one whose folder is last by name.
        _copy(OUR_MOD, ours := self.world / "worldmods" / "~mattock")
        self.origins[ours] = OUR_MOD
        kept = {key: value for key, value in described.items() if not key.startswith("load_mod_")}
        fresh = {"gameid": "game", "backend": "dummy"} | dict.fromkeys(_OTHER_BACKENDS, "sqlite3")
        write_conf(self.world / "world.mt", {"gameid": "game"} | kept if world else fresh)

    def _copy_world(self, world: Path) -> dict[str, str]:
        described = read_conf(world / "world.mt")
        for key, value in described.items():
            if key.endswith("backend") and value not in _LOCAL_BACKENDS:
                raise InputError(
                    f"{world} keeps its data in {value} ({key}), which cannot be copied; "
                    "migrate a copy of it to sqlite3 with the server's --migrate"
                )
        _copy(world, self.world)
        self.origins[self.world] = world
        return described

    def _link_game(self, game: str | None, of_the_world: str | None) -> None:
        """The engine prefers a world's own `game` folder to any installed game."""
        link = self.world / "game"
        if link.exists() and game:
            shutil.rmtree(link)
        if not link.exists():
            link.symlink_to(installation.find_game(game or of_the_world or "minetest_game"))
            self.origins[link] = link.resolve()
        if link.resolve() not in [each.resolve() for each in installation.installed_games().values()]:
            self.task_mods += [name for name, _ in _mods_in(link / "mods")]

    def _add_mod(self, name: str, mod: Path) -> None:
        others, of_the_game = (dict(_mods_in(self.world / folder)) for folder in ("worldmods", "game/mods"))
        # A folder may replace one of the game's mods, as in the engine. A file is unlikely to mean to.
        if name == "mattock" or name in others or (name in of_the_game and mod.is_file()):
            raise InputError(f"{mod} is called {name!r}, as is another mod; rename one of them")
        target = self.world / "worldmods" / name
        if mod.is_file():
            target.mkdir()
            self.origins[Path(shutil.copyfile(mod, target / "init.lua"))] = mod
            # It depends on all the others, so that it loads last.
            write_conf(target / "mod.conf", {"optional_depends": ", ".join(of_the_game | others)})
        else:
            _copy(mod, target)
            self.origins[target] = mod
        conf = target / "mod.conf"
        if conf.is_file():  # the engine would take a byte-order mark for part of the first key
            conf.write_bytes(conf.read_bytes().removeprefix(codecs.BOM_UTF8) + f"\nname = {name}\n".encode())
        self.task_mods.append(name)

    def _add_enabled_mods(self, world: Path, described: dict[str, str]) -> None:
        present = {name for folder in ("worldmods", "game/mods") for name, _ in _mods_in(self.world / folder)}
        folders = installation.mod_folders_near(world)
        for key, value in described.items():
            name = key.removeprefix("load_mod_")
            if name != key and name not in present and value.lower() not in ("false", "nil", "0", ""):
                found = (mod for folder in folders for each, mod in _mods_in(folder) if each == name)
                if (mod := next(found, None)) is None:
                    raise InputError(
                        f"{world} needs the mod {name!r}, which is not installed; pass it in `mods`"
                    )
                self._add_mod(name, mod)

    def last_position(self) -> tuple[float, float, float] | None:
        """Where the world's player left off, which is likely to be where they built."""
        query = "SELECT posX / 10.0, posY / 10.0, posZ / 10.0 FROM player ORDER BY modification_date DESC"
        if (path := self.world / "players.sqlite").is_file():
            with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as players:
                position: tuple[float, float, float] | None = players.execute(query).fetchone()
                return position
        return None

    def original_of(self, shown: str) -> Path | None:
        """The user's file for a path in one of Lua's messages, which may have lost its start."""
        ending = shown.removeprefix("...")
        for copy, original in sorted(self.origins.items(), key=lambda pair: -len(str(pair[0]))):
            for file in [copy] if copy.is_file() else sorted(copy.glob("**/*.lua")):
                there = original / file.relative_to(copy)
                if str(file).endswith(ending) or str(there).endswith(ending):
                    return there
        return None

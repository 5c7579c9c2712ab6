"""Finds mods, and reads their data. Nothing here runs their Python."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from mattock.content.folders import children, files_in, read_files, reading, user_path
from mattock.content.pictures import MAX_IMAGE_BYTES, read_pictures
from mattock.content.sources import Source, parse_toml
from mattock.errors import InputError

_MAX_TOML_BYTES = 2**20


@dataclass(frozen=True)
class Mod:
    """A mod's folder, as it was found."""

    name: str
    path: Path
    description: str
    version: str
    script: Path | None  # its mod.py

    def __fspath__(self) -> str:
        return str(self.path)


ModPath = str | os.PathLike[str]
ModPaths = ModPath | Iterable[ModPath] | None


class _Manifest(msgspec.Struct, forbid_unknown_fields=True):
    """The keys of mod.toml that are not tables."""

    name: Annotated[str, msgspec.Meta(min_length=1, max_length=255)] | None = None
    description: str = ""
    version: str | int | float = ""


class ModFiles(NamedTuple):
    tables: dict[Path, bytes]
    images: dict[Path, bytes]

    def sources(self) -> list[Source]:
        sources = []
        for path, data in self.tables.items():
            tables = parse_toml(path, data)
            if path.name.lower() == "mod.toml":
                tables = {key: value for key, value in tables.items() if isinstance(value, dict)}
            sources.append(Source(path, tables))
        pictures = read_pictures({str(path): data for path, data in self.images.items()})
        return [*sources, Source(None, {}, {path.stem.lower(): pictures[str(path)] for path in self.images})]


def find_mods(paths: ModPaths) -> tuple[Mod, ...]:
    """From one folder, or from several in the order in which they apply."""
    if paths is None:
        return ()
    if isinstance(paths, set | frozenset):
        raise InputError("later mods win over earlier ones, so give them as a list and not as a set")
    several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
    found: dict[str, Mod] = {}
    for path in paths if several else [paths]:  # type: ignore[union-attr]
        mod = _find_mod(user_path("a mod's folder", path))
        if mod.name in found:
            raise InputError(f"{found[mod.name].path} and {mod.path} are both the mod {mod.name!r}")
        found[mod.name] = mod
    return tuple(found.values())


def read_mod(mod: Mod) -> ModFiles:
    with reading(mod.path):
        images = files_in(children(mod.path).get("textures"), ".png").values()
        tables = files_in(mod.path, ".toml").values()
        return ModFiles(read_files(tables, _MAX_TOML_BYTES), read_files(images, MAX_IMAGE_BYTES))


def _find_mod(folder: Path) -> Mod:
    with reading(folder):
        if not folder.is_dir():
            problem = "is a file; give the folder that holds it" if folder.exists() else "does not exist"
            raise InputError(f"a mod is a folder, and {folder} {problem}")
        tables, script = files_in(folder, ".toml"), files_in(folder, ".py").get("mod")
        if not (tables or script or files_in(children(folder).get("textures"), ".png")):
            raise InputError(f"{folder} is not a mod: it has no mod.py, *.toml or textures/*.png")
        manifest = _read_manifest(tables["mod"]) if "mod" in tables else _Manifest()
    return Mod(manifest.name or folder.name, folder, manifest.description, str(manifest.version), script)


def _read_manifest(path: Path) -> _Manifest:
    document = parse_toml(path, read_files([path], _MAX_TOML_BYTES)[path])
    try:
        return msgspec.convert(
            {key: value for key, value in document.items() if not isinstance(value, dict)}, _Manifest
        )
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}; it takes name, description, version and tables") from None

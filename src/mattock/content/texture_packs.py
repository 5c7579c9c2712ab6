"""Dresses the built-in content in a user's pack, which has the layout of Minecraft's resource packs."""

import functools
import re
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mattock.content.folders import check_sizes, children, files_in, read_files, reading
from mattock.content.pictures import MAX_IMAGE_BYTES, MAX_TOTAL_BYTES, read_pictures
from mattock.content.schema import Definitions, Picture
from mattock.content.sources import Source
from mattock.errors import InputError

_LAYOUT = "assets/minecraft/textures"
# A zip of the pack's folder, instead of what is in it, has one more level.
_MEMBER = re.compile(rf"(?:[^/]+/)?{_LAYOUT}/((?:block|item)/[^/]+)\.png")
_MOST_GRAY_CHROMA = 16

PackFiles = dict[str, tuple[str, bytes]]  # by names such as "block/stone": where it is, and the PNG


class _Names(msgspec.Struct):
    """See data/texture_pack.toml."""

    textures: dict[str, list[str]]
    faces: dict[str, dict[str, str]]
    icons: dict[str, list[str]]
    overlays: dict[str, str]
    tints: dict[str, list[str]]


class PackLayout:
    """Which of a pack's images stand for which of ours."""

    def __init__(self, built_in: Definitions, items: Collection[str]) -> None:
        names = self._names = _names()
        self._textures = {name: [f"block/{name}"] for name in built_in.textures} | names.textures
        self._icons = {name: [f"item/{name}"] for name in items} | names.icons
        self._wanted = {
            *(name for choices in (*self._textures.values(), *self._icons.values()) for name in choices),
            *(name for faces in names.faces.values() for name in faces.values()),
            *names.overlays.values(),
        }

    def read(self, pack: Path) -> PackFiles:
        """Only the images that have a use."""
        with reading(pack):
            files = self._read_folder(pack) if pack.is_dir() else self._read_zip(pack)
        if files is None:
            raise InputError(f"{pack} is not a texture pack: it has neither pack.mcmeta nor {_LAYOUT}/")
        return files

    def source(self, files: PackFiles) -> Source:
        decoded = read_pictures(dict(files.values()))
        theirs = {name: decoded[place] for name, (place, _) in files.items()}
        for colour, names in self._names.tints.items():
            theirs |= {name: _tinted(theirs[name], colour) for name in names if name in theirs}
        for name, overlay in self._names.overlays.items():
            if name in theirs and overlay in theirs:
                theirs[name] = np.where(theirs[overlay][..., 3:], theirs[overlay], theirs[name])

        def first(choices: dict[str, list[str]]) -> dict[str, str]:
            return {ours: name for ours, names in choices.items() for name in names[::-1] if name in theirs}

        tables: dict[str, Any] = {
            "items": {item: {"palette": "", "texture": name} for item, name in first(self._icons).items()},
            "blocks": {
                block: {face: name for face, name in faces.items() if name in theirs}
                for block, faces in self._names.faces.items()
            },
        }
        textures = {ours: theirs[name] for ours, name in first(self._textures).items()}
        return Source(None, tables, theirs | textures)

    def _read_folder(self, pack: Path) -> PackFiles | None:
        textures = pack
        for part in _LAYOUT.split("/"):
            textures = children(textures).get(part, textures / part)
        if not textures.is_dir():
            return {} if "pack.mcmeta" in children(pack) else None
        paths = {
            f"{kind}/{name}": path
            for kind in ("block", "item")
            for name, path in files_in(children(textures).get(kind), ".png").items()
            if f"{kind}/{name}" in self._wanted
        }
        data = read_files(paths.values(), MAX_IMAGE_BYTES)
        return {name: (str(path), data[path]) for name, path in paths.items()}

    def _read_zip(self, pack: Path) -> PackFiles | None:
        check_sizes([(str(pack), pack.stat().st_size)], MAX_TOTAL_BYTES)
        try:
            with zipfile.ZipFile(pack) as archive:
                members = {each.filename.replace("\\", "/").lower(): each for each in archive.infolist()}
                if not any(_LAYOUT in path or path.endswith("pack.mcmeta") for path in members):
                    return None
                used = {
                    match[1]: (f"{pack}: {member.filename}", member)
                    for path, member in members.items()
                    if (match := _MEMBER.fullmatch(path)) and match[1] in self._wanted
                }
                check_sizes(((place, member.file_size) for place, member in used.values()), MAX_IMAGE_BYTES)
                return {name: (place, _extract(archive, member)) for name, (place, member) in used.items()}
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f"{pack} is neither a folder nor a zip that can be read: {error}") from None


@functools.cache
def _names() -> _Names:
    return msgspec.toml.decode((Path(__file__).parent / "data/texture_pack.toml").read_bytes(), type=_Names)


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never inflates more than the size that was checked, which other methods cannot promise."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("its compression is not Deflate")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _tinted(picture: Picture, colour: str) -> Picture:
    """A pack that has coloured the image itself keeps its colours."""
    if np.ptp(picture[..., :3], axis=-1).mean() > _MOST_GRAY_CHROMA:
        return picture
    tint = np.array([*bytes.fromhex(colour[1:]), 255])
    tinted: Picture = (picture * tint // 255).astype(np.uint8)
    return tinted

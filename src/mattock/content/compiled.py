"""Compiles the built-in content with mods and a texture pack, once for each state of their files."""

import functools
import hashlib
import os
import threading
from collections.abc import Iterable
from pathlib import Path

from mattock.content.catalog import Content
from mattock.content.folders import user_path
from mattock.content.items import all_items
from mattock.content.mod_folders import ModPaths, find_mods, read_mod
from mattock.content.schema import Definitions
from mattock.content.sources import Source, built_in_sources, read_definitions
from mattock.content.texture_packs import PackLayout
from mattock.errors import InputError

_MOST_KEPT = 16
_kept: dict[bytes, Content] = {}  # the most recently used last
_lock = threading.Lock()


def load_content(mods: ModPaths = (), texture_pack: str | os.PathLike[str] | None = None) -> Content:
    """A pack replaces the built-in art. Mods come after it, and later ones win."""
    mod_files = [files for files in map(read_mod, find_mods(mods)) if files.tables or files.images]
    if not mod_files and texture_pack is None:
        return _plain_content()
    pack = None if texture_pack is None else user_path("a texture pack", texture_pack)
    pack_files = _pack_layout().read(pack) if pack else {}
    named_data = [(str(pack), b""), *pack_files.values()]
    for files in mod_files:
        named_data += [
            ("", b""),
            *((path.name, data) for path, data in (files.tables | files.images).items()),
        ]
    key = _digest(named_data)
    with _lock:
        if not (content := _kept.pop(key, None)):
            sources = [_pack_layout().source(pack_files)] if pack_files else []
            content = _compile([*sources, *(source for files in mod_files for source in files.sources())])
            content.texture_pack = pack
        _kept[key] = content
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
    return content


@functools.cache
def _built_in() -> Definitions:
    return read_definitions(built_in_sources())


@functools.cache
def _plain_content() -> Content:
    return Content(_built_in())


@functools.cache
def _pack_layout() -> PackLayout:
    return PackLayout(_built_in(), all_items(_built_in()))


def _digest(named_data: Iterable[tuple[str, bytes]]) -> bytes:
    digest = hashlib.sha256()
    for name, data in named_data:
        digest.update(ascii((name, len(data))).encode())
        digest.update(data)
    return digest.digest()


def _compile(sources: list[Source]) -> Content:
    definitions = read_definitions([*built_in_sources(), *sources])
    try:
        return Content(_built_in(), definitions)
    except InputError as error:
        files = _files_at_fault(definitions, getattr(error, "keys", ()))
        raise InputError(f"{' or '.join(map(str, files))}: {error}") from None


def _files_at_fault(definitions: Definitions, keys: Iterable[str]) -> Iterable[Path]:
    """Those that wrote the entries in an error. If none did, one of them broke an entry from afar."""
    entries = {".".join(key.split(".")[:2]) for key in keys} & definitions.authors.keys()
    return sorted({path for entry in entries or definitions.authors for path in definitions.authors[entry]})

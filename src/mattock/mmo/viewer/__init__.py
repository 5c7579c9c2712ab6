"""Serves replays to the tile game's page. They are named by their place in a list, never by a path."""

import functools
import io
import os
import threading
from collections.abc import Sequence
from pathlib import Path

from PIL import Image
from starlette.responses import Response
from starlette.routing import Route

from mattock.errors import InputError
from mattock.mmo import artwork
from mattock.mmo.replay import Replay
from mattock.mmo.replay_file import PEER_SUFFIXES, SUFFIX
from mattock.mmo.viewer.episode import Episode
from mattock.mmo.viewer.profile import describe_entity
from mattock.recording import find_recordings
from mattock.web import replays as recordings_page
from mattock.web.pictures import packet
from mattock.web.replays import endpoint, recording_routes
from mattock.web.server import Server


def serve_replays(paths: Sequence[str | os.PathLike[str]], host: str, port: int | None) -> Server:
    """Each path is a replay, a recording, or a folder with either kind in or below it.

    Given both kinds, the page of the replays comes first, and links to that of the recordings.
    """
    found = [_find(Path(path)) for path in paths]
    replays = list(dict.fromkeys(path.absolute() for some, _ in found for path in some))
    recordings = [path for _, some in found for path in some]
    if not replays:
        return recordings_page.serve_replays(paths, host, port)
    library = _Library(replays, has_recordings=bool(recordings))
    if len(replays) == 1:
        library.open(0)  # so that a damaged one is refused here
    routes = [
        Route("/sprites.png", lambda _: Response(_sprites(), media_type="image/png")),
        Route("/replays", endpoint(library.catalogue)),
        Route("/replays/{number:int}", endpoint(library.overview)),
        Route("/replays/{number:int}/{index:int}", endpoint(library.moment)),
        Route("/replays/{number:int}/{index:int}/player/{player:int}", endpoint(library.moment)),
        Route("/replays/{number:int}/{index:int}/npc/{npc:int}", endpoint(library.moment)),
    ]
    return Server("mmo.html", routes + (recording_routes(recordings) if recordings else []), host, port)


def _find(path: Path) -> tuple[list[Path], list[Path]]:
    """Replays, and recordings."""
    if path.is_file():
        return [path], []
    if not path.is_dir():
        raise InputError(f"there is no folder or file {path}")
    # A name that starts with a dot is of a file that is still being written.
    replays = sorted(each for each in path.rglob(f"[!.]*{SUFFIX}") if each.is_file())
    recordings = find_recordings(path)
    if not replays and not recordings:
        for foreign in (each for suffix in PEER_SUFFIXES for each in path.rglob(f"*{suffix}")):
            Replay.load(foreign)  # which says why it cannot be read
        raise InputError(
            f"there is no recording in {path}, and no {SUFFIX} file; "
            "`mattock record` and `mattock play` make recordings"
        )
    return replays, recordings


@functools.cache
def _sprites() -> bytes:
    file = io.BytesIO()
    Image.fromarray(artwork.sprite_sheet()).save(file, "PNG")
    return file.getvalue()


class _Library:
    def __init__(self, paths: list[Path], has_recordings: bool) -> None:
        self._paths, self._has_recordings = paths, has_recordings
        self._lock = threading.Lock()  # requests come in threads, and reading a replay fills its cache
        self.open = functools.lru_cache(maxsize=2)(lambda number: Episode(Replay.load(paths[number])))

    def catalogue(self) -> bytes:
        shared = os.path.commonpath([path.parent for path in self._paths])
        names = [str(path.relative_to(shared)) for path in self._paths]
        return packet({"names": names, "has_recordings": self._has_recordings}, b"")

    def overview(self, number: int) -> bytes:
        with self._lock:
            return packet(self.open(number).overview(), b"")

    def moment(self, number: int, index: int, player: int = 0, npc: int = 0) -> bytes:
        with self._lock:
            episode: Episode = self.open(number)
            scene, subject = episode.replay[index], player or -npc
            profile = describe_entity(episode, index, scene, subject) if subject else None
            return packet(episode.moment(index, scene) | {"profile": profile}, b"")

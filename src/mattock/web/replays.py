"""Serves recordings to the replay page. They are named by their place in a list, never by a path."""

import functools
import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from mattock.errors import InputError, MattockError
from mattock.recording import Recording, find_recordings
from mattock.recording.layout import rows_of
from mattock.web.pictures import encode, packet, show_action, show_observation
from mattock.web.server import Server


def serve_replays(paths: Sequence[str | os.PathLike[str]], host: str, port: int | None) -> Server:
    """Each path is a recording, or a folder with some in or below it."""
    found = []
    for path in paths:
        if not (inside := find_recordings(path)):
            raise InputError(
                f"there is no recording in {path}; `mattock record` and `mattock play` make them"
            )
        found += inside
    if not found:
        raise InputError("name a recording, or a folder of them")
    return Server("replay.html", recording_routes(found), host, port)


def recording_routes(found: Sequence[Path]) -> list[Route]:
    """The page is among them, for a server that starts at another."""
    library = _Library(list(dict.fromkeys(found)))
    if len(found) == 1:
        library.open(0, 0)  # so that a damaged one is refused here
    return [
        Route("/recorded", lambda _: FileResponse(Path(__file__).parent / "static" / "replay.html")),
        Route("/recordings", endpoint(library.catalogue)),
        Route("/recordings/{number:int}/{player:int}", endpoint(library.timeline)),
        Route("/recordings/{number:int}/{player:int}/{step:int}", endpoint(library.moment)),
    ]


def endpoint(answer: Callable[..., bytes]) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        try:
            return Response(answer(**request.path_params), media_type="application/octet-stream")
        except IndexError:
            return PlainTextResponse("There is no such recording or step.", 404)
        except MattockError as error:
            return PlainTextResponse(str(error), 422)

    return respond


class _Library:
    def __init__(self, paths: list[Path]) -> None:
        self._paths = [path.absolute() for path in paths]
        self.open = functools.lru_cache(maxsize=4)(lambda number, player: Recording(paths[number], player))

    def catalogue(self) -> bytes:
        shared = os.path.commonpath([path.parent for path in self._paths])
        return packet({"names": [str(path.relative_to(shared)) for path in self._paths]}, b"")

    def timeline(self, number: int, player: int) -> bytes:
        recording: Recording = self.open(number, player)
        header = {key: getattr(recording, key) for key in ("env", "created", "fps", "players", "first_step")}
        paid = np.flatnonzero(recording.rewards)
        status = header | {
            "goal": str(recording.metadata.get("goal", "")),
            "complete": recording.complete,
            "steps": len(recording),
            "rewards": list(zip(paid.tolist(), recording.rewards[paid].tolist(), strict=True)),
            "controllers": [
                (str(name), len(list(steps))) for name, steps in itertools.groupby(recording.controllers)
            ],
            "events": [
                event._asdict() | {"step": step}
                for step, some in enumerate(recording.events)
                for event in some
            ],
        }
        return packet(status, b"")

    def moment(self, number: int, player: int, step: int) -> bytes:
        """Frame `step`, and the action that was chosen on seeing it."""
        recording: Recording = self.open(number, player)
        observation, is_last = recording.observation(step), step == len(recording)
        action: Any = {} if is_last else rows_of(recording.actions, step)
        status = {
            "inputs": show_observation(observation, bool(recording.options.get("gray"))),
            "action": show_action(action, recording.action_names),
            "facts": [
                (key, f"{value}"[:200]) for key, value in recording.infos[step].items() if value is not None
            ],
        }
        return packet(status, encode(recording.picture(step)) if recording.has_frames else b"")

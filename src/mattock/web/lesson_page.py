"""Serves the page on which one watches a maze being learned."""

import time
from collections.abc import Mapping
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mattock.recording.pixels import Pixels
from mattock.web.pictures import address_of, encode, packet
from mattock.web.server import Server

_SLOWEST, _FIRST_PACE, _FASTEST = 1.0, 4.0, 8192.0  # moves a second
_DOUBLING_SECONDS = 3


class LessonPage(Server):
    """It waits for a viewer. Then its pace doubles by itself, until they choose one."""

    def __init__(self, host: str, port: int | None) -> None:
        self.is_paused, self.wants_frame = False, True
        self._latest, self._pace = packet({}, b""), _FIRST_PACE
        self._is_watched, self._is_chosen, self._doubled_at = False, False, 0.0
        routes = [Route("/now", self._now), Route("/press/{button}", self._press, methods=["POST"])]
        super().__init__("lesson.html", routes, host, port)

    def pace(self) -> float:
        """The moves a second that are due now."""
        now = time.monotonic()
        if self.is_paused or not self._is_watched:
            self._doubled_at = now
            return 0
        if not self._is_chosen and now > self._doubled_at + _DOUBLING_SECONDS:
            self._pace, self._doubled_at = min(2 * self._pace, _FASTEST), now
        return self._pace

    def show(self, status: Mapping[str, Any], view: Pixels, values: Pixels) -> None:
        controls = {"paused": self.is_paused, "pace": self._pace, "map": address_of(values)}
        self._latest, self.wants_frame = packet({**status, **controls}, encode(view)), False

    def _now(self, request: Request) -> Response:
        self._is_watched = self.wants_frame = True
        return Response(
            self._latest, headers={"Cache-Control": "no-store"}, media_type="application/octet-stream"
        )

    def _press(self, request: Request) -> Response:
        button = request.path_params["button"]
        if button == "pause":
            self.is_paused = not self.is_paused
        elif factor := {"slower": 0.25, "faster": 4}.get(button):
            self._pace, self._is_chosen = min(max(self._pace * factor, _SLOWEST), _FASTEST), True
        else:
            return Response(status_code=404)
        return Response(status_code=204)

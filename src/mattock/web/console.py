"""The play page for a script that steps a game of one player itself."""

import math
import time
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

from mattock.recording.pixels import Pixels
from mattock.screens import Interface
from mattock.web.messages import Answer, Control, Hello, Say
from mattock.web.pictures import encode, show_action
from mattock.web.room import Room
from mattock.web.server import Server, open_in_browser
from mattock.web.ticker import Ticker
from mattock.world import Event

_LONGEST_WAIT = 0.02


class Console:
    """Pages are served only during its calls."""

    def __init__(self, host: str, port: int | None, open_browser: bool) -> None:
        self._room, self._ticker = Room(1), Ticker()
        self._server = Server("play.html", [self._room.route], host, port)
        self.url = self._server.url
        self._status: dict[str, Any] = {}
        self._picture, self._score, self._version = b"", 0.0, 0
        self._lines: deque[str] = deque(maxlen=64)
        self._controls: deque[str] = deque(maxlen=64)
        self._answer: Answer | None = None
        print(f"Open {self.url}", flush=True)
        if open_browser:
            open_in_browser(self.url)

    def forget_episode(self) -> None:
        self._ticker, self._score = Ticker(), 0.0

    def note(self, reward: float, events: Iterable[Event]) -> None:
        self._ticker.add([reward], events)
        self._score += reward

    def show(
        self, frame: Pixels, action: Mapping[str, Any], controller: str, can_hand_over: bool, **status: Any
    ) -> None:
        self._picture = encode(frame)
        self._update(
            **status,
            **self._ticker.status(0),
            action=show_action({key: value for key, value in action.items() if key != "chat"}),
            controls=["command_mode", "stop", *["hand_over"] * can_hand_over],
            seats=[{"name": controller.capitalize(), "controller": controller, "score": self._score}],
            score=self._score,
            clock="Scripted clock",
        )

    def wait(self, until: float, for_a_player: bool) -> list[str]:
        """Returns the controls that were used. `until` is on the clock of `time.monotonic`."""
        self._serve(0)
        while (left := until - time.monotonic()) > 0 or (for_a_player and not self._has_player()):
            self._serve(left if left > 0 else math.inf)
        used = list(self._controls)
        self._controls.clear()
        return used

    def keys(self, interface: Interface) -> dict[str, Any]:
        sitter = self._room.seats[0]
        return sitter.keyboard.action(interface) if sitter else {}

    def next_line(self) -> str:
        """Of the commands that were typed."""
        return self._lines.popleft() if self._lines else ""

    def ask(self, what: str, prompt: str) -> Answer:
        """For a "key" or a "point"."""
        self._answer = None
        self._update(asking=what, banner=prompt)
        while self._answer is None:
            self._serve(math.inf)
        self._controls.clear()
        self._update(asking=None, banner="")
        return self._answer

    def close(self) -> None:
        self._room.close()
        self._server.close()

    def _has_player(self) -> bool:
        return (sitter := self._room.seats[0]) is not None and sitter.link is not None

    def _update(self, **status: Any) -> None:
        self._status |= status
        self._version += 1
        self._serve(0)

    def _serve(self, seconds: float) -> None:
        room = self._room
        for visitor, message in room.receive(min(seconds, _LONGEST_WAIT)):
            match message:
                case Hello(role="program"):
                    room.dismiss(visitor, "This game is a script's own; use `mattock play`", refused=True)
                case Say(text):
                    self._lines.append(text.strip())
                    room.say(text, "command", visitor.name)
                case Control(what):
                    self._controls.append(what)
                case Answer():
                    self._answer = message
        for visitor in room.present if self._picture else ():
            if visitor.wants_frame and visitor.shown != (moment := (self._version, room.changes)):
                driving = visitor.seat == 0 and self._status["seats"][0]["controller"] == "human"
                visitor.show(
                    self._status | room.status(visitor) | {"driving": driving}, self._picture, moment
                )

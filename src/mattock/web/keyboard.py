"""Turns a page's changes of input, which come at any rate, into an action for each tick."""

from collections import deque
from typing import Any

from mattock.screens import Interface
from mattock.web.messages import Keys
from mattock.world.actions import HOTBAR_KEYS

_ONCE = frozenset((*HOTBAR_KEYS, "drop", "inventory", "swapHands"))  # these act as they go down
_MOST_WAITING = 64
_MOST_TURN = 180.0


class Keyboard:
    """A tap that is shorter than a tick still counts, and clicks keep their order and their places."""

    def __init__(self) -> None:
        self._waiting: deque[Keys] = deque(maxlen=_MOST_WAITING)
        self._held: frozenset[str] = frozenset()

    def add(self, change: Keys) -> None:
        self._waiting.append(change)

    def skip(self) -> None:
        """Forget what has not been used, except which keys are down."""
        if self._waiting:
            self._held = self._waiting[-1].held
            self._waiting.clear()

    def action(self, interface: Interface | None = None) -> dict[str, Any]:
        before, held = self._held, self._held
        pitch, yaw, cursor = 0.0, 0.0, None
        while self._waiting:
            change, changed = self._waiting[0], held ^ before
            moves_after_a_click = held - before and change.cursor not in (None, cursor)
            if changed & (change.held ^ held) or moves_after_a_click:
                break
            self._waiting.popleft()
            held, cursor = change.held, change.cursor or cursor
            pitch, yaw = pitch + change.turn[0], yaw + change.turn[1]
        self._held = held
        if (
            interface and interface.screen
        ):  # as a turn, so that a recording holds it as an agent would make it
            pitch, yaw = interface.turn_towards(*cursor) if cursor else (0.0, 0.0)
        action: dict[str, Any] = dict.fromkeys(sorted(held - (before & _ONCE)), 1)
        if pitch or yaw:
            action["camera"] = tuple(min(max(turn, -_MOST_TURN), _MOST_TURN) for turn in (pitch, yaw))
        return action

"""The latest rewards and events, for a page's side panel."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from mattock.world import Event


class Ticker:
    def __init__(self) -> None:
        self.events: deque[Event] = deque(maxlen=6)
        self._rewards: deque[Sequence[float]] = deque(maxlen=200)

    def add(self, rewards: Sequence[float], events: Iterable[Event]) -> None:
        self._rewards.append(rewards)
        self.events.extend(events)

    def status(self, seat: int) -> dict[str, Any]:
        return {
            "rewards": [round(float(rewards[seat]), 4) for rewards in self._rewards],
            "events": [event._asdict() for event in self.events],
        }

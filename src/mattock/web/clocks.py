"""When the next tick is due."""

import time

SPEEDS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_TICK_SECONDS = 0.05
_MOST_LAG = 0.1  # a longer delay is not made up for


class Clock:
    def __init__(self) -> None:
        self.speed, self.is_paused = 1.0, False
        self._steps_allowed, self._due = 0, 0.0

    @property
    def is_stopped(self) -> bool:
        return self.is_paused and not self._steps_allowed

    @property
    def seconds_left(self) -> float:
        return self._due - time.monotonic()

    def toggle(self) -> None:
        self.is_paused, self._steps_allowed = not self.is_paused, 0

    def allow_step(self) -> None:
        """A clock that is running only pauses."""
        self.is_paused, self._steps_allowed = True, self._steps_allowed + self.is_paused

    def shift(self, gears: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + gears, 0), len(SPEEDS) - 1)]

    def count_tick(self) -> None:
        now = time.monotonic()
        started = now if now - self._due > _MOST_LAG else min(self._due, now)
        self._due, self._steps_allowed = started + _TICK_SECONDS / self.speed, max(self._steps_allowed - 1, 0)

    def hold(self, seconds: float) -> None:
        self._due = time.monotonic() + seconds

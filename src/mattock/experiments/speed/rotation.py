"""Has contestants take short turns, so that a slow spell of the machine meets them all alike."""

import math
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Any

from mattock.errors import InputError
from mattock.experiments.speed.contestants import Contestant, Crashed
from mattock.progress import Report, silent


@dataclass
class Tally:
    steps: int = 0
    seconds: float = 0.0  # that it was charged
    whole_rounds: int = 0
    part_round: float = 0.0
    wall_seconds: float = 0.0
    cpu_seconds: float = 0.0
    facts: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None

    @property
    def steps_per_second(self) -> float:
        return self.steps / self.seconds

    def share_done(self, seconds: float) -> float:
        """Of the whole rounds that it needs to last for `seconds`."""
        if self.problem:
            return 1.0
        if self.seconds <= 0:
            return 0.0
        rounds = self.whole_rounds + self.part_round
        return rounds / math.ceil(rounds * max(seconds / self.seconds, 1))


def require_duration(seconds: float) -> None:
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds must be above 0 and finite, not {seconds}")


def rotate(
    contestants: Mapping[str, Contestant], seconds: float, stage: str = "Measuring", report: Report = silent
) -> dict[str, Tally]:
    """Time each for at least `seconds`, and on to the end of its round. One that crashes drops out.

    The turn goes to whoever is furthest from finishing, so all are spread over the same stretch of time.
    """
    require_duration(seconds)
    tallies = {name: Tally() for name in contestants}
    with ExitStack() as playing:
        for name, contestant in contestants.items():
            if contestant.is_silent_at_start:
                report(stage, 0, f"starting {name}")
            try:
                playing.enter_context(closing(contestant)).start()
            except Crashed as crash:
                tallies[name].problem = str(crash)
        shown = 0.0
        while shown < 1:
            name = min(tallies, key=lambda name: tallies[name].share_done(seconds))
            if (share := tallies[name].share_done(seconds)) < 1:
                _play_turn(contestants[name], tallies[name])
            shown = max(shown, share)
            report(stage, shown, "")
    return tallies


def _play_turn(contestant: Contestant, tally: Tally) -> None:
    cpu, wall = contestant.cpu_seconds(), time.perf_counter()
    try:
        turn = contestant.take_turn()
    except Crashed as crash:
        tally.problem = str(crash)
        return
    tally.wall_seconds += time.perf_counter() - wall
    tally.cpu_seconds += contestant.cpu_seconds() - cpu
    tally.steps += turn.steps
    tally.seconds += turn.seconds
    tally.whole_rounds += turn.done == 1
    tally.part_round, tally.facts = turn.done % 1, turn.facts

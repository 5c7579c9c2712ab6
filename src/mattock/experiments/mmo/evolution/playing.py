"""Measures candidates by having a policy play them in the competition's lobby."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from mattock.experiments.evaluation import one_torch_thread
from mattock.experiments.mmo.contestants import Contestant
from mattock.experiments.mmo.evolution.candidates import Candidate, Fate
from mattock.experiments.mmo.heldout import deal_evenly
from mattock.experiments.mmo.lobby import Lobby
from mattock.mmo.competition.setup import DealtGame
from mattock.mmo.curricula import load_curriculum
from mattock.mmo.curricula.combined import parse, spec_of

Numbers = NDArray[np.float64]
_LEAST_LEARNABILITY = 0.001


@dataclass(frozen=True)
class Jury:
    policy: Contestant
    episodes: int
    changes: Mapping[str, Any]
    threads: int | None

    def play(self, candidates: Sequence[Candidate], seed: int, on_tick: Callable[[float], None]) -> None:
        """Fill in their measures, and the fate of those that teach nothing."""
        tasks = load_curriculum([spec_of(parse(each.formula)) for each in candidates])
        # Training's maps, so that the held-out ones play no part in choosing a curriculum.
        changes = {"TERRAIN_FLIP_SEED": False, **self.changes}
        dealer = functools.partial(deal_evenly, len(tasks))
        lobby = Lobby(tasks, dealer, 1, changes, self.episodes, self.threads)
        first, best, reached_at = np.zeros((3, *lobby.batch.shape))
        tick, is_playing = 0, np.ones(self.episodes, bool)

        def watch(fraction: float) -> None:
            nonlocal tick
            tick += 1
            for world in np.flatnonzero(is_playing):
                match = lobby.batch.worlds[world]
                now = cast(DealtGame, match.game).outcomes()["max_progress"]
                reached_at[world, now > best[world]], best[world] = tick, now
                is_playing[world] = match.realm.num_players > 0  # or else it starts another episode
            if tick == 1:
                first[:] = best
            on_tick(fraction)

        with lobby.batch, one_torch_thread():
            side, seating = self.policy.join(lobby.batch, tasks), np.zeros(lobby.batch.shape, int)
            played = lobby.play([side], seating, seed, names=[self.policy.source], on_tick=watch)
        for index, candidate in enumerate(candidates):
            own = played.tasks == index
            measure(candidate, first[own], played.progress[own], reached_at[own])


def measure(candidate: Candidate, first: Numbers, best: Numbers, reached_at: Numbers) -> None:
    """From each attempt's progress after one tick, its best, and the tick of that.

    Learnability is four times the variance of what attempts gain after the first tick. A policy gradient
    needs some attempts to go better than others. For a task that is passed or failed, it is 4p(1 - p).
    """
    gains = best - first
    candidate.attempts, candidate.progress = len(best), float(best.mean())
    candidate.completion_rate, candidate.learnability = float((best >= 1).mean()), 4 * float(gains.var())
    if (first >= 1).mean() > 0.5:
        candidate.fate = Fate.MET_AT_ONCE
    elif not gains.any():
        candidate.fate = Fate.NO_PROGRESS
    elif candidate.learnability < _LEAST_LEARNABILITY:
        candidate.fate = Fate.NO_SPREAD
    else:
        candidate.ticks = float(np.median(reached_at[gains > 0]))

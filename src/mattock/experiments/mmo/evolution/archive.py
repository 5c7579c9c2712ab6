"""The MAP-Elites archive: the most learnable task of each theme, size and length."""

from bisect import bisect_left
from dataclasses import replace

from ribs.archives import GridArchive

from mattock.experiments.mmo.evolution.candidates import Candidate, Fate
from mattock.experiments.mmo.evolution.themes import THEMES, theme_of
from mattock.mmo.curricula.combined import parse, spec_of, terms_of
from mattock.mmo.task.task_spec import TaskSpec

_MOST_TERMS = 3  # larger tasks share the last row
_TICK_BOUNDS = (16, 64, 256)
_SHAPE = (len(THEMES), _MOST_TERMS, len(_TICK_BOUNDS) + 1)


class Archive:
    def __init__(self, seed: int) -> None:
        # A solution is a candidate's number.
        self._grid = GridArchive(
            solution_dim=1, dims=_SHAPE, ranges=[(0, size) for size in _SHAPE], seed=seed
        )
        self._candidates: dict[int, Candidate] = {}
        self.cells = int(self._grid.cells)

    def offer(self, candidate: Candidate) -> None:
        """One that has been played. It settles its fate, and that of any which it replaces."""
        assert candidate.ticks is not None and candidate.learnability is not None
        terms = terms_of(parse(candidate.formula))
        candidate.theme, candidate.terms = theme_of(terms[0]), len(terms)
        cell = (
            list(THEMES).index(candidate.theme),
            min(len(terms), _MOST_TERMS) - 1,
            bisect_left(_TICK_BOUNDS, candidate.ticks),
        )
        self._candidates[candidate.number] = candidate
        self._grid.add_single([candidate.number], candidate.learnability, [place + 0.5 for place in cell])
        kept = {each.number for each in self.elites}
        for each in self._candidates.values():
            each.fate = Fate.KEPT if each.number in kept else Fate.OUTDONE

    @property
    def elites(self) -> list[Candidate]:
        """The most learnable first."""
        kept = [self._candidates[int(number)] for number in self._grid.data("solution")[:, 0]]
        return sorted(kept, key=lambda each: (-(each.learnability or 0), each.number))

    def sample(self, count: int) -> list[Candidate]:
        return [self._candidates[int(number)] for number in self._grid.sample_elites(count)["solution"][:, 0]]

    def specs(self) -> list[TaskSpec]:
        return [
            replace(
                spec_of(parse(each.formula)),
                sampling_weight=round(each.learnability or 0, 3),
                tags=[str(each.theme), "start" if each.parent is None else "evolved"],
            )
            for each in self.elites
        ]

"""The loop: draw parents from the archive, mutate them, play the valid ones, and offer those to it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mattock import checks
from mattock.errors import InputError
from mattock.experiments.mmo.contestants import Contestant
from mattock.experiments.mmo.evolution.archive import Archive
from mattock.experiments.mmo.evolution.candidates import Candidate, Dropped, Fate
from mattock.experiments.mmo.evolution.mutation import mutate
from mattock.experiments.mmo.evolution.playing import Jury
from mattock.experiments.mmo.evolution.tracing import trace
from mattock.experiments.mmo.model_runs import asking
from mattock.experiments.policies import PolicySource
from mattock.files import write_csv
from mattock.llm import BadReply, BudgetSpent, Model, ModelConfig
from mattock.mmo.competition.options import checked_changes
from mattock.mmo.curricula import load_curriculum
from mattock.mmo.curricula.combined import Expression, expression_of, in_order, text_of
from mattock.mmo.curricula.embeddings import DEFAULT_ENCODER
from mattock.mmo.curricula.files import write_file
from mattock.mmo.curricula.sources import Source
from mattock.progress import Report, silent

CURRICULUM_NAME = "curriculum.json"
_MOST_AT_ONCE = 32  # tasks in a lobby, so that each has 4 of the 128 agents


@dataclass(frozen=True)
class Evolved:
    curriculum: Path | None  # None if the model was never asked
    model: str
    tokens: int
    cells: int
    elites: list[Candidate]
    mutations: list[Candidate]
    fates: dict[str, int]  # of the mutations
    stopped: str | None  # why, if it was early


def evolve(
    model_config: ModelConfig,
    out: str | Path,
    *,
    policy: PolicySource = "scripted",
    start: Source = "baseline",
    start_tasks: int = 16,
    mutations: int = 64,
    batch: int = 8,
    episodes: int = 2,
    seed: int = 0,
    config: Mapping[str, Any] | None = None,
    threads: int | None = None,
    report: Report = silent,
) -> Evolved:
    """The archive begins with `start_tasks` from `start`. Each `batch` of mutations plays `episodes`."""
    checks.integer("start_tasks", start_tasks, 1, 10**4)
    checks.integer("mutations", mutations, 1, 10**6)
    checks.integer("batch", batch, 1, _MOST_AT_ONCE)
    checks.integer("episodes", episodes, 1, 64)
    out, changes = Path(out), checked_changes({} if config is None else config)
    with asking(model_config, out, checks.env_seed(seed)) as model:
        run = _Run(model, Jury(Contestant.find(policy), episodes, changes, threads), out, seed, report)
        run.begin(start, start_tasks)
        stopped = run.evolve(mutations, batch)
    mutated = [each for each in run.candidates if each.parent is not None]
    fates = Counter(each.fate for each in mutated)
    return Evolved(
        out / CURRICULUM_NAME if model.exchanges else None,
        model.name,
        model.tokens,
        run.archive.cells,
        run.archive.elites,
        mutated,
        {fate.value: fates[fate] for fate in Fate if fates[fate]},
        stopped,
    )


class _Run:
    def __init__(self, model: Model, jury: Jury, out: Path, seed: int, report: Report) -> None:
        self._model, self._jury, self._out, self._report = model, jury, out, report
        self._random, self._next_seed = np.random.default_rng(seed), seed
        self._known: dict[Expression, int] = {}
        self.archive, self.candidates = Archive(seed), list[Candidate]()

    def begin(self, start: Source, count: int) -> None:
        tasks = load_curriculum(start)
        # A draw by weight, without replacement.
        lots = self._random.exponential(size=len(tasks)) / tasks.weights.clip(min=1e-300)
        for index in lots.argsort():
            expression = expression_of(tasks.tasks[index]) if tasks.weights[index] else None
            if expression is not None and in_order(expression) not in self._known:
                self._known[in_order(expression)] = number = len(self.candidates)
                self.candidates.append(Candidate(number, None, text_of(expression)))
            if len(self.candidates) == count:
                break
        if not self.candidates:
            raise InputError("to start from, a curriculum needs a built-in predicate that has no target")
        stage, groups = "Playing the start", range(0, len(self.candidates), _MOST_AT_ONCE)
        for done, first in enumerate(groups):
            group = self.candidates[first : first + _MOST_AT_ONCE]
            self._play(group, stage, done / len(groups), 1 / len(groups))
        self._report(stage, 1, f"{len(self.archive.elites)} tasks kept")
        if not self.archive.elites:
            raise InputError(
                f"none of the {len(self.candidates)} starting tasks is learnable for "
                f"{self._jury.policy.source}; try more --start-tasks, another --start or another --policy"
            )

    def evolve(self, mutations: int, batch: int) -> str | None:
        """Returns why it stopped, if that was early."""
        stage, stopped = "Evolving", None
        try:
            for first in range(0, mutations, batch):
                size = min(batch, mutations - first)
                try:
                    for done in range(size):
                        self._report(stage, (first + done / 2) / mutations, f"mutation {first + done + 1}")
                        self.candidates.append(self._mutation())
                        self._save()
                except BudgetSpent as error:
                    stopped = str(error)
                if waiting := [each for each in self.candidates if each.fate == Fate.WAITING]:
                    self._play(waiting, stage, (first + size / 2) / mutations, size / 2 / mutations)
                if stopped:
                    break
        finally:
            self._save()
        self._report(stage, 1, f"{len(self.archive.elites)} tasks kept")
        return stopped

    def _mutation(self) -> Candidate:
        parent, mate = self.archive.sample(2)
        child = Candidate(len(self.candidates), parent.number)
        try:
            code = mutate(
                self._model, str(parent.formula), parent.progress or 0, str(mate.formula), self._random
            )
            child.formula = text_of(expression := trace(code))
            if (twin := self._known.setdefault(in_order(expression), child.number)) != child.number:
                raise Dropped(Fate.DUPLICATE, f"the same as {twin}")
        except BadReply as error:
            child.fate, child.why = Fate.BAD_REPLY, str(error)
        except Dropped as error:
            child.fate, child.why = error.fate, str(error)
        return child

    def _play(self, group: list[Candidate], stage: str, done: float, share: float) -> None:
        def show(fraction: float) -> None:
            self._report(stage, done + 0.99 * share * fraction, f"playing {len(group)} tasks")

        self._jury.play(group, self._next_seed, show)
        self._next_seed += self._jury.episodes
        for candidate in group:
            if candidate.fate == Fate.WAITING:
                self.archive.offer(candidate)

    def _save(self) -> None:
        if self._model.exchanges:
            write_file(self._out / CURRICULUM_NAME, self.archive.specs(), DEFAULT_ENCODER)
            write_csv(self._out / "candidates.csv", [asdict(each) for each in self.candidates])

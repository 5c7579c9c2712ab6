"""Searches a learner's settings with Optuna. A sweep that was stopped carries on where it was."""

import functools
import math
import numbers
import re
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import optuna
from optuna.distributions import BaseDistribution, distribution_to_json
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState

from mattock import checks
from mattock.envs.options import portable_options
from mattock.envs.registry import canonical_name, training_options
from mattock.errors import InputError
from mattock.experiments.evaluation import evaluate
from mattock.experiments.jobs import Failure, Pending, open_workers
from mattock.experiments.lava_maze.tuning import MazeTrial
from mattock.experiments.search_space import (
    MAZE_RANGES,
    TRAINING_RANGES,
    apply_settings,
    fit_to_maze,
    fit_to_training,
    parse_range,
)
from mattock.experiments.seeds import train_job
from mattock.files import write_csv
from mattock.learn.config import Budget, TrainConfig, default_config
from mattock.learn.runs import require_unused, sole_writer
from mattock.loading import absolute_reference, load_object
from mattock.progress import Report, silent

Learner: TypeAlias = Callable[[dict[str, Any], Path], float]
"""From a trial's settings and its folder to a score. After a crash it gets the same folder again."""

MAX_TRIALS = 100_000
_FOR_THE_ENV = TrainConfig()  # stands for that env's defaults
# Far from those of `eval`, so that the winner's final score is not the one that it won by.
_VALIDATION_SEED = 10**9
_JOURNAL = "study.jsonl"


@dataclass(frozen=True)
class TrainingTrial:
    """Trains with the trial's settings over `config`, and scores the result on unseen worlds."""

    env: str
    budget: Budget
    config: TrainConfig = _FOR_THE_ENV
    env_options: dict[str, Any] = field(default_factory=dict)
    episodes: int = 50
    device: str = "cpu"

    def __post_init__(self) -> None:
        object.__setattr__(self, "env", canonical_name(self.env))
        object.__setattr__(self, "env_options", portable_options(self.env_options, self.env))
        if self.config is _FOR_THE_ENV:
            object.__setattr__(self, "config", default_config(self.env))
        if self.config.algo not in TRAINING_RANGES:
            raise InputError(f"--algo {self.config.algo} trains no policy, so its trials would have no score")
        checks.integer("episodes", self.episodes, 1, 10**6)
        training_options(self.env)

    def __call__(self, settings: dict[str, Any], folder: Path, threads: int | None = None) -> float:
        config, options = apply_settings(settings, self.config, self.env_options, self.env)
        train_job(
            self.env, folder, self.budget, config, env_options=options, threads=threads, device=self.device
        )
        return evaluate(folder, episodes=self.episodes, seed=_VALIDATION_SEED, threads=threads).score


@dataclass(frozen=True)
class Trial:
    number: int
    settings: dict[str, Any]
    score: float | None  # None if it failed
    folder: Path
    failure: str = ""


@dataclass(frozen=True)
class Sweep:
    trials: list[Trial]

    @property
    def best(self) -> Trial | None:
        scored = [trial for trial in self.trials if trial.score is not None]
        return max(scored, key=lambda trial: trial.score or 0.0, default=None)


def sweep(
    learner: Learner | str,
    out: str | Path,
    ranges: Mapping[str, str] | None = None,
    *,
    trials: int = 20,
    seed: int = 0,
    resume: bool = False,
    ray: str | None = None,
    threads: int | None = None,
    report: Report = silent,
) -> Sweep:
    """Seek the highest score until `out` holds `trials` trials. `learner` may be "my_file.py:function"."""
    out, trials = Path(out).absolute(), checks.integer("trials", trials, 1, MAX_TRIALS)
    learner = absolute_reference(learner) if isinstance(learner, str) else learner
    space = _checked_space(learner, ranges)
    if (out / _JOURNAL).exists() and not resume:
        raise InputError(f"{out} already holds a sweep; choose another --out, or continue it with --resume")
    if not (out / _JOURNAL).exists():
        require_unused(out)
    gpus = int(getattr(learner, "device", "cpu").startswith("cuda"))

    with open_workers(trials, ray, threads, gpus) as workers, sole_writer(out):
        study = _open_study(out, learner, space, checks.integer("seed", seed, 0, 2**31))
        interrupted = study.get_trials(states=[TrialState.RUNNING])
        running: dict[int, Pending[float]] = {}
        while interrupted or running or len(study.trials) < trials:
            while len(running) < workers.capacity and (interrupted or len(study.trials) < trials):
                trial = interrupted.pop(0) if interrupted else study.ask(space)
                if trial.params.keys() != space.keys():  # It was stopped before it had its settings.
                    study.tell(trial.number, state=TrialState.FAIL)
                    continue
                job = functools.partial(
                    _score, learner, trial.params, _folder(out, trial.number), workers.threads
                )
                running[trial.number] = workers.submit(job)
            done = wait([each.future for each in running.values()], return_when=FIRST_COMPLETED).done
            for number in [number for number, each in running.items() if each.future in done]:
                _record(study, out, number, running.pop(number).result())
            so_far = _summarise(study, out)
            best = "" if so_far.best is None else f"best score {so_far.best.score:.4g}"
            report("Sweeping", min(len(so_far.trials) / trials, 1), best)
        return _summarise(study, out)


def _checked_space(learner: Learner | str, ranges: Mapping[str, str] | None) -> dict[str, BaseDistribution]:
    if not callable(load_object(learner) if isinstance(learner, str) else learner):
        raise InputError(f"a learner is a function of settings and a folder, unlike {learner}")
    if not ranges and isinstance(learner, TrainingTrial | MazeTrial):
        ranges = MAZE_RANGES if isinstance(learner, MazeTrial) else TRAINING_RANGES[learner.config.algo]
    if not ranges:
        raise InputError("name the settings to search, such as --vary rate=0.01:1:log")
    if taken := sorted(ranges.keys() & {"trial", "score", "failure"}):
        raise InputError(
            f"trials.csv has a column {taken[0]!r} of its own, so give that setting another name"
        )
    space = {name: parse_range(name, text) for name, text in ranges.items()}
    if isinstance(learner, TrainingTrial):
        return {
            name: fit_to_training(name, each, learner.config, learner.env_options, learner.env)
            for name, each in space.items()
        }
    if isinstance(learner, MazeTrial):
        return {name: fit_to_maze(name, each, learner) for name, each in space.items()}
    return space


def _open_study(
    out: Path, learner: Learner | str, space: dict[str, BaseDistribution], seed: int
) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    storage = optuna.storages.JournalStorage(JournalFileBackend(str(out / _JOURNAL)))
    study = optuna.create_study(
        storage=storage, study_name="sweep", direction="maximize", load_if_exists=True
    )
    name = (
        learner
        if isinstance(learner, str | TrainingTrial)
        else re.sub(" at 0x[0-9a-fA-F]+", "", repr(learner))
    )
    question = {"learner": name, "ranges": {key: distribution_to_json(each) for key, each in space.items()}}
    for key, value in msgspec.json.decode(msgspec.json.encode(question)).items():
        if study.user_attrs.get(key, value) != value:
            raise InputError(f"the sweep in {out} has other settings for its {key}: {study.user_attrs[key]}")
        study.set_user_attr(key, value)
    # The same seed again would draw the trials of the first sitting again.
    study.sampler = optuna.samplers.TPESampler(seed=seed + len(study.trials), constant_liar=True)
    return study


def _folder(out: Path, number: int) -> Path:
    return out / f"trial-{number}"


def _score(learner: Learner | str, settings: dict[str, Any], folder: Path, threads: int) -> float:
    folder.mkdir(exist_ok=True)
    function = load_object(learner) if isinstance(learner, str) else learner
    score = (
        function(settings, folder, threads)
        if isinstance(function, TrainingTrial)
        else function(settings, folder)
    )
    if not isinstance(score, numbers.Real) or not math.isfinite(score):
        raise InputError(f"a learner must return a finite score, not {score!r}")
    return float(score)


def _record(study: optuna.Study, out: Path, number: int, result: float | Failure) -> None:
    if isinstance(result, Failure):
        _folder(out, number).mkdir(exist_ok=True)
        (_folder(out, number) / "failure.txt").write_text(f"{result.summary}\n\n{result.traceback}", "utf-8")
        study.tell(number, state=TrialState.FAIL)
    else:
        study.tell(number, result)


def _summarise(study: optuna.Study, out: Path) -> Sweep:
    """Also rewrites trials.csv."""
    trials = []
    for each in study.get_trials(deepcopy=False, states=[TrialState.COMPLETE, TrialState.FAIL]):
        note = _folder(out, each.number) / "failure.txt"
        failure = note.read_text("utf-8").partition("\n")[0] if note.exists() else ""
        trials.append(Trial(each.number, each.params, each.value, note.parent, failure))
    rows = [
        {"trial": each.number, "score": each.score, **each.settings, "failure": each.failure}
        for each in trials
    ]
    write_csv(out / "trials.csv", rows)
    return Sweep(trials)

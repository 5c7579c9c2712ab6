from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from mattock.cli.common import (
    Device,
    Json,
    OwnNetwork,
    Ray,
    Recurrent,
    Settings,
    parse_budget,
    parse_settings,
    print_json,
    print_table,
    split_settings,
    with_network,
)
from mattock.errors import InputError, StateError, unknown_name
from mattock.learn.config import Budget, TrainConfig
from mattock.mazes import MazeDesign
from mattock.progress import progress_bars

if TYPE_CHECKING:
    from mattock.experiments.sweeps import Learner

_SHOWN = 10


def run(
    env: str | None = None,
    /,
    *,
    out: Path = Path("runs/sweep"),
    vary: Annotated[tyro.conf.UseAppendAction[list[str]], tyro.conf.arg(metavar="SETTING=RANGE")],
    trials: int = 20,
    learner: str | None = None,
    steps: float | None = None,
    minutes: float | None = None,
    episodes: int = 50,
    mazes: int = 20,
    resume: bool = False,
    settings: Settings,
    own_network: OwnNetwork = None,
    recurrent: Recurrent = False,
    config: Annotated[TrainConfig, tyro.conf.arg(name="")] = TrainConfig(),
    device: Device = "cpu",
    threads: int | None = None,
    ray: Ray = None,
    json: Json = False,
) -> None:
    """Search a learner's settings with Optuna.

    Args:
        env: An id or my_file.py:Scenario, to train on; or maze, for the learner of `mattock maze`.
        out: The sweep's folder.
        vary: Such as ppo.learning_rate=1e-4:1e-2:log, ppo.epochs=1:4 or env.gray=true,false.
        trials: In all, those before a resume included.
        learner: Your own in place of training: my_file.py:function, from settings and a folder to a score.
        steps: For each trial.
        minutes: For each trial; 1 if there is no other limit.
        episodes: Unseen worlds on which each trial is scored.
        mazes: With maze, how many each trial learns. The steps are then for each, 300,000 by default.
        resume: Continue the sweep in that folder, given the same settings again.
        threads: For each trial. Fewer lets more trials run at once.
    """
    if (env is None) == (learner is None):
        raise InputError("name either an env to train on, maze, or --learner my_file.py:function")
    if malformed := [text for text in vary if "=" not in text]:
        raise InputError(f"--vary takes SETTING=RANGE, such as ppo.clip=0.1:0.3, not {malformed[0]!r}")
    budget, ranges = parse_budget(steps, minutes), dict(text.split("=", 1) for text in vary)
    config = with_network(config, own_network, recurrent)
    if learner and (budget or settings or device != "cpu" or config != TrainConfig(seed=config.seed)):
        raise InputError(
            "a budget, a device and other settings are for training; your learner gets only what is varied"
        )

    from mattock.experiments.sweeps import TrainingTrial, sweep

    subject: Learner | str
    if (env or "").lower() == "maze":
        if minutes or device != "cpu" or config != TrainConfig(seed=config.seed):
            raise InputError("minutes, a device and a network's settings are for training, not for maze")
        subject = _maze_learner(mazes, budget, settings)
    else:
        subject = learner or TrainingTrial(
            env or "", budget or Budget(minutes=1), config, parse_settings(settings, env), episodes, device
        )
    with progress_bars() as report:
        options = {"trials": trials, "seed": config.seed, "resume": resume, "ray": ray, "threads": threads}
        result = sweep(subject, out, ranges, report=report, **options)  # type: ignore[arg-type]
    failed = [trial for trial in result.trials if trial.score is None]
    if result.best is None:
        raise StateError(f"every trial failed: {failed[0].failure}; see {failed[0].folder / 'failure.txt'}")
    if json:
        print_json({"best": result.best, "trials": result.trials})
        return
    ranked = sorted(
        (trial for trial in result.trials if trial not in failed), key=lambda trial: -(trial.score or 0)
    )
    rows = [
        [str(trial.number), *(_brief(value) for value in (trial.score, *trial.settings.values()))]
        for trial in ranked[:_SHOWN]
    ]
    print_table(("Trial", "Score", *result.best.settings), rows)
    print(f"\n{len(result.trials)} trials, of which {len(failed)} failed, are in {out / 'trials.csv'}")


def _maze_learner(mazes: int, budget: Budget | None, settings: list[str]) -> "Learner":
    from mattock.experiments.lava_maze.tuning import MazeTrial

    given, known = split_settings(settings), [each.name for each in fields(MazeDesign) if each.name != "seed"]
    if unknown := given.keys() - known:
        raise unknown_name("option of a maze", min(unknown), known)
    return MazeTrial(
        mazes, (budget and budget.steps) or MazeTrial.max_steps, replace(MazeTrial.design, **given)
    )


def _brief(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)

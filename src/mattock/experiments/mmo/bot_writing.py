"""A language model writes a bot for the tile game, is told how it played, and revises it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mattock import checks
from mattock.experiments.mmo.heldout import deal_evenly, evaluate_held_out
from mattock.experiments.mmo.lobby import Lobby
from mattock.experiments.mmo.model_runs import asking, defines
from mattock.experiments.policies import BEST_BOT
from mattock.files import write_csv
from mattock.llm import BadReply, BudgetSpent, CodeError, ModelConfig
from mattock.mmo.core.config import Config
from mattock.mmo.curricula import load_curriculum
from mattock.mmo.written.bot_file import write_bot
from mattock.mmo.written.reading import Reader
from mattock.mmo.written.summary import EXAMPLE, summarize
from mattock.progress import Report, silent

_FIRST_SEED = 10**6  # so that `mattock eval` does not replay the episodes that chose the best
_MOST_REPAIRS = 2  # in a row, before going back to what last worked
_STAGE = "Writing a bot"


@dataclass
class Version:
    number: int
    code: str | None = None
    score: float | None = None
    lifetime: float | None = None
    by_category: dict[str, float] = field(default_factory=dict)
    error: str | None = None
    same_as: int | None = None  # an earlier one with the same code, whose result this is


@dataclass
class WrittenBot:
    folder: Path
    model: str
    versions: list[Version] = field(default_factory=list)
    best: Version | None = None
    tokens: int = 0
    stopped: str | None = None  # why, if it was early

    def _add(self, version: Version) -> None:
        self.versions.append(version)
        scored = [each for each in self.versions if each.score is not None]
        self.best = max(scored, key=lambda each: each.score or 0, default=None)
        if self.best is version and version.code:
            write_bot(self.folder / BEST_BOT, version.code)
        rows = [
            {"version": each.number, "score": each.score, "lifetime": each.lifetime}
            | {"same_as": each.same_as, "error": each.error, **each.by_category}
            for each in self.versions
        ]
        write_csv(self.folder / "versions.csv", rows)


def develop_bot(
    model_config: ModelConfig,
    out: str | Path,
    *,
    versions: int = 8,
    episodes: int = 1,
    seed: int = 0,
    config: Mapping[str, Any] | None = None,
    threads: int | None = None,
    report: Report = silent,
) -> WrittenBot:
    """Each version plays the same `episodes`, and is scored as `mattock eval` scores."""
    checks.integer("versions", versions, 1, 10**4)
    checks.integer("episodes", episodes, 1, 10**4)
    out, options = Path(out), {"config": {} if config is None else config}
    with asking(model_config, out, checks.env_seed(seed)) as model:
        system, result = _briefing(_checked_game(options["config"], threads)), WrittenBot(out, model.name)
        for number in range(1, versions + 1):

            def show(_: str, fraction: float, detail: str, number: int = number) -> None:
                best = f", best {result.best.score:.2f}" if result.best else ""
                report(_STAGE, (number - 1 + 0.99 * fraction) / versions, f"version {number}{best}")

            show(_STAGE, 0, "")
            try:
                code = model.ask_for_code("bot", system, _request(result), defines("act(obs, memory)"))
                write_bot(file := out / "versions" / f"{number:03}.bot", code)
                if twin := next((each for each in result.versions if each.code == code), None):
                    version = replace(twin, number=number, same_as=twin.number)
                else:
                    seen = evaluate_held_out(
                        file, episodes, _FIRST_SEED + seed, options, episodes, threads, None, show
                    )
                    version = Version(number, code, seen.score, seen.lifetime, seen.categories)
            except BadReply as error:
                version = Version(number, error=str(error))
            except CodeError as error:
                version = Version(number, code, error=str(error))
            except BudgetSpent as error:
                result.stopped = str(error)
                break
            result._add(version)
        result.tokens = model.tokens
    report(_STAGE, 1, f"{len(result.versions)} versions")
    return result


def _checked_game(changes: Mapping[str, Any], threads: int | None) -> Config:
    """So that a bad option is found before any token is spent."""
    tasks = load_curriculum("heldout")
    lobby = Lobby(
        tasks, lambda agents, random: deal_evenly(len(tasks), agents, random), 1, changes, 1, threads
    )
    with lobby.batch as batch:
        batch.reset(0)
        Reader(batch.config, tasks.tasks)
        return batch.config


def _briefing(config: Config) -> str:
    return (
        "You write a Python bot for a survival game on a grid. It scores by staying alive, fighting, "
        f"exploring, harvesting, equipping and trading.\n{summarize(config)}\n\n"
        "Only random and math can be imported. Reply with one short code block that defines act. "
        f"For example, this bot drinks but starves:\n```python\n{EXAMPLE}```"
    )


def _request(run: WrittenBot) -> str:
    """To repair the last version if it failed, or else to improve on the best."""
    written = [each for each in run.versions if each.code]
    failures = next((count for count, each in enumerate(reversed(written)) if not each.error), len(written))
    if failures % (_MOST_REPAIRS + 1):
        last = written[-1]
        failure = f"This bot:\n```python\n{last.code}```\nfailed with: {last.error}"
        return f"{failure}\nWrite it again, with that fixed."
    if (best := run.best) is None:
        return "Write a better bot than the example. It must eat as well as drink."
    points = ", ".join(f"{name} {value:.1f}" for name, value in best.by_category.items())
    latest = ""
    if (last := written[-1]) is not best and not last.error:
        verdict = "was one that you had already tried" if last.same_as else f"scored only {last.score:.1f}"
        latest = f"Your last change {verdict}. "
    return (
        f"The best bot so far:\n```python\n{best.code}```\nIt scored {best.score:.1f} of 100 ({points}), "
        f"and lived for {best.lifetime:.0f} ticks. {latest}Write a different one that scores more."
    )

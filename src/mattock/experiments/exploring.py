"""Lets a language-model agent explore a world, in a run folder that survives a kill."""

import itertools
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from mattock import checks
from mattock.agents.language.body import Body
from mattock.agents.language.library import Library
from mattock.agents.language.progress import Progress
from mattock.agents.language.proposals import Proposer
from mattock.agents.language.voyager import Voyager
from mattock.content.mod_folders import ModPaths, find_mods
from mattock.errors import InputError
from mattock.experiments.planning import MOST_TICKS, unseen_world
from mattock.learn.runs import FORMAT, read_versioned, require_unused, sole_writer, write_json
from mattock.llm import BudgetSpent, Model, ModelConfig, ModelError
from mattock.llm.exchanges import LOG_NAME
from mattock.progress import Report, silent
from mattock.world import World

AGENTS = ("voyager", "planner", "chance")
TIERS = ("wooden", "stone", "iron", "diamond")
STATE_NAME = "exploration.json"


class Exploration(msgspec.Struct, kw_only=True):
    """A run, as of its last whole iteration."""

    format: int = FORMAT
    agent: str
    seed: int
    difficulty: str
    mods: list[str]
    try_ticks: int
    model: str | None = None
    exchanges: int = 0
    stopped: str | None = None  # why it ended early, if it did
    progress: Progress = msgspec.field(default_factory=Progress)

    @property
    def tiers(self) -> dict[str, int | None]:
        """The iteration in which it first held a tool of each."""
        reached: dict[str, int | None] = dict.fromkeys(TIERS)
        for item, tick in self.progress.first_held.items():
            tool = re.fullmatch(r"(\w+)_(pickaxe|axe|sword|shovel|hoe)", item)
            if tool and reached.get(tool[1], 0) is None:
                reached[tool[1]] = 1 + sum(each.ticks < tick for each in self.progress.iterations)
        return reached

    def summary(self) -> dict[str, Any]:
        rows = self.progress.iterations
        return {
            **{"agent": self.agent, "seed": self.seed, "model": self.model, "iterations": len(rows)},
            **{name: getattr(rows[-1], name) if rows else 0 for name in ("items", "ticks", "tokens")},
            "tiers": self.tiers,
            "completed": sum(each.success for each in rows),
            "false_claims": sum(bool(each.critic_said) and not each.success for each in rows),
            "skills": list(dict.fromkeys(name for each in rows for name in each.learned)),
            "first_held": self.progress.first_held,
            "stopped": self.stopped,
        }


@dataclass
class _Folder:
    path: Path

    def world(self, run: Exploration) -> Path:
        return self.path / f"after_{len(run.progress.iterations):05}.world"

    def save(self, run: Exploration, world: World) -> None:
        """The state names its world by number, so a kill between the two leaves an older pair."""
        world.save(self.world(run))
        write_json(self.path / STATE_NAME, run)
        for older in set(self.path.glob("after_*.world")) - {self.world(run)}:
            older.unlink()

    def body(self, run: Exploration) -> Body:
        return Body(World.load(self.world(run)), run.progress.first_held)


def explore(
    model_config: ModelConfig,
    out: str | Path,
    *,
    agent: str = "voyager",
    iterations: int = 30,
    seed: int = 0,
    skills: str | Path | None = None,
    try_ticks: int = 6000,
    difficulty: str = "normal",
    mods: ModPaths = (),
    resume: bool = False,
    report: Report = silent,
) -> Exploration:
    """Until the run has made so many `iterations`, or spent its tokens.

    `skills` is a library to start from.
    """
    folder, iterations = _Folder(Path(out)), checks.integer("iterations", iterations, 1, 100_000)
    run = asked = Exploration(
        agent=checks.choice("agent", agent, AGENTS),
        seed=checks.integer("seed", seed, 0, 2**31),
        difficulty=difficulty,
        mods=[str(mod.path) for mod in find_mods(mods)],
        try_ticks=checks.integer("try_ticks", try_ticks, 1, MOST_TICKS),
    )
    given = _given_library(skills) if skills else None
    stored = read_versioned(state, Exploration) if (state := folder.path / STATE_NAME).is_file() else None
    # A run that never had an answer, as after a wrong key, has nothing to lose.
    if stored and not stored.progress.iterations and not (folder.path / LOG_NAME).exists():
        is_resumed = False
    elif is_resumed := bool(stored and resume):
        run = stored or run
        if (run.agent, run.seed) != (asked.agent, asked.seed):
            raise InputError(
                f"{out} is a run of --agent {run.agent} --seeds {run.seed}; resume it with those"
            )
    elif stored:
        raise InputError(f"{out} already holds a run; choose another --out, or continue it with --resume")
    else:
        require_unused(folder.path)

    with ExitStack() as stack:
        model = None
        if run.agent != "chance":
            model = stack.enter_context(Model(model_config, folder.path / LOG_NAME, run.seed))
            run.model = model.name
        body = (
            folder.body(run)
            if is_resumed
            else Body(unseen_world(seed, difficulty=difficulty, mods=run.mods), run.progress.first_held)
        )
        stack.enter_context(sole_writer(folder.path))
        library = Library(folder.path / "skills")
        for skill in given.skills.values() if given and not is_resumed and run.agent == "voyager" else ():
            library.put(skill.name, skill.source)
        if model and is_resumed:
            model._resume(run.exchanges)
        try:
            return _go_on(folder, run, body, model, library, iterations, report)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"{out} keeps its skills; continue it with --resume")
            raise
        except ModelError as error:
            raise ModelError(
                f"{error}{'. Then go on with --resume' * bool(run.progress.iterations)}"
            ) from None


def _given_library(skills: str | Path) -> Library:
    library = Library(Path(skills, "skills") if Path(skills, STATE_NAME).exists() else Path(skills))
    if not library.skills:
        raise InputError(f"there are no skills in {skills}; name a run, or a folder of .py files")
    return library


def _go_on(
    folder: _Folder,
    run: Exploration,
    body: Body,
    model: Model | None,
    library: Library,
    iterations: int,
    report: Report,
) -> Exploration:
    rows, stage, run.stopped = run.progress.iterations, f"{run.agent}, seed {run.seed}", None
    mind = (
        Voyager(model, library, run.progress, run.seed)
        if model and run.agent == "voyager"
        else Proposer(model, run.progress, run.seed)
    )
    if not rows:
        folder.save(run, body.world)
    while len(rows) < iterations:
        report(stage, len(rows) / iterations, f"{rows[-1].items} items; {rows[-1].task}" if rows else "")
        if model and model._was_resumed_here:  # so that the replay forgets what the logged run forgot
            body = folder.body(run)
        body.deadline = body.world.tick + run.try_ticks
        try:
            outcome = mind.iterate(body)
        except BudgetSpent as reason:
            run = read_versioned(folder.path / STATE_NAME, Exploration)
            run.stopped = str(reason)
            write_json(folder.path / STATE_NAME, run)
            break
        outcome.items, outcome.ticks = len(body.first_held), body.world.tick
        outcome.tokens, run.exchanges = (model.tokens, model.exchanges) if model else (0, 0)
        rows.append(outcome)
        folder.save(run, body.world)
    report(stage, 1, run.stopped or f"{len(run.progress.first_held)} items")
    return run


def compare_explorers(
    model_config: ModelConfig, out: str | Path, agents: Sequence[str], seeds: Sequence[int], **options: Any
) -> list[Exploration]:
    """Each agent on each seed, with a budget of its own, and a plot of them all.

    `options` are those of `explore`.
    """
    from mattock.experiments.exploring_plot import draw_explorations

    agents = list(dict.fromkeys(checks.choice("agent", agent, AGENTS) for agent in agents))
    if not agents or not seeds:
        raise InputError("name at least one agent and one seed")
    if set(agents) != {"chance"} and not model_config.replay:
        model_config._require_server()
    out, runs, pairs = Path(out), list[Exploration](), list(itertools.product(agents, seeds))
    singles, compared = list(out.glob(STATE_NAME)), list(out.glob(f"*/seed-*/{STATE_NAME}"))
    if options.get("resume") and not (singles or compared):
        raise InputError(f"there is no run in {out} to resume")
    if singles if len(pairs) > 1 else compared:
        kind = "a single run" if singles else "a comparison"
        raise InputError(
            f"{out} holds {kind}; choose another --out, or --resume it with its --agent and --seeds"
        )
    try:
        for agent, seed in pairs:
            place = Path(agent, f"seed-{seed}") if len(pairs) > 1 else Path()
            own = replace(model_config, replay=model_config.replay and Path(model_config.replay) / place)
            runs.append(explore(own, out / place, agent=agent, seed=seed, **options))
    finally:
        if runs:
            draw_explorations(runs, out / "exploration.png")
    return runs

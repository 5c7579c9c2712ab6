import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import tyro
from rich.console import Console
from rich.live import Live
from rich.text import Text

from mattock import checks
from mattock.cli.common import Json, ModelOptions, print_json, print_table
from mattock.errors import InputError
from mattock.llm import ModelConfig
from mattock.progress import progress_bars

if TYPE_CHECKING:
    from mattock.agents import DeclarativeAgent
    from mattock.experiments.planning import Attempt, Errand
    from mattock.world import World

_STYLES = {"→": "bold yellow", "!": "bold red", "✓": "green"}
_REFRESH_SECONDS = 0.1


def run(
    goal: str | None = None,
    /,
    *,
    ask: str | None = None,
    episodes: int = 1,
    seed: int = 0,
    max_ticks: int | None = None,
    xray: Literal["none", "ores", "all"] = "none",
    no_replan: bool = False,
    mod: Annotated[tyro.conf.UseAppendAction[list[str]], tyro.conf.arg(metavar="FOLDER")],
    video: bool = False,
    record: bool = False,
    out: Path = Path("recordings"),
    model_config: ModelOptions = ModelConfig(),
    json: Json = False,
) -> None:
    """Have the declarative agent obtain items, from empty hands.

    Args:
        goal: Items, each with an optional count, such as diamond or iron_pickaxe,bread:3.
        ask: In place of a goal: a request in words, which a language model turns into one.
        episodes: How many to play, each in a world of its own.
        seed: Episode i is played with this seed plus i, as in an evaluation.
        max_ticks: For each episode; a second has 20. By default half an hour, or more for a slow goal.
        xray: For comparison: let it see iron and diamond ores, or all blocks, through walls.
        no_replan: For comparison: follow the first plan to its end.
        mod: A mod's folder, whose items may be in the goal.
        video: Make a time-lapse of the first episode, with the goal tree.
        record: Record the episodes, to replay or to learn from.
        out: The folder for the video, the recordings and the model's log.
    """
    from mattock.agents import Hints, Planning
    from mattock.experiments.plan_film import film_attempt
    from mattock.experiments.planning import MOST_TICKS, Errand, ask_for_goal, summarise

    limit = 0 if max_ticks is None else checks.integer("max_ticks", max_ticks, 1, MOST_TICKS)
    seeds = range(checks.env_seed(seed), seed + checks.integer("episodes", episodes, 1, 100_000))
    if (goal is None) == (ask is None):
        raise InputError('give either a goal, such as diamond, or --ask "a request in words"')
    proposal, log = (None, None) if ask is None else ask_for_goal(ask, model_config, mod, out)
    wanted, hints = (proposal.goal, proposal.hints) if proposal else (str(goal), Hints())
    errand = Errand(Planning(wanted, xray, not no_replan, hints), limit, mod)
    if proposal and not json:
        advice = "".join(f"; {name} {', '.join(each)}" for name, each in hints._asdict().items() if each)
        Console(highlight=False, markup=False).print(
            f"Goal: {errand}{advice}. {proposal.reason}\nLog: {log}\n"
        )
    if video or record:
        out.mkdir(parents=True, exist_ok=True)
    attempts = []
    for each in seeds:
        attempts.append(_attempt_in_view(errand, each, tells_plan=episodes == 1 and not json))
        Console(stderr=json, highlight=False, markup=False).print(_outcome(attempts[-1]), soft_wrap=True)
    summary = summarise(errand, attempts)
    summary |= {"proposal": proposal, "log": log} if proposal else {}
    with progress_bars() as report:
        if video:
            summary["video"] = film_attempt(errand, seed, out, attempts[0].ticks, report)
        if record:
            summary["recordings"] = errand.record(seeds, out, report)
    if json:
        print_json(summary)
        return
    if episodes > 1:
        median = (
            "" if summary["median_ticks"] is None else f"; the median is {_time(summary['median_ticks'])}"
        )
        print(f"\n{errand}: {summary['success_rate']:.0%} of {episodes} episodes succeed{median}")
    if video:
        print(f"Video: {summary['video']}")
    if record:
        print(f"Recorded {episodes} in {out}. To watch: mattock replay {out}")


def _attempt_in_view(errand: "Errand", seed: int, tells_plan: bool) -> "Attempt":
    from mattock.agents.declarative.plans import around_current

    live = Live(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    shown_at, first_plan, planned = 0.0, list[str](), set[str]()

    def watch(_: "World", agent: "DeclarativeAgent") -> None:
        nonlocal shown_at
        if tells_plan and agent.plan.roots:
            first_plan[:] = first_plan or agent.explain()
            planned.update(agent.needed)
        if live.console.is_terminal and time.monotonic() > shown_at + _REFRESH_SECONDS:
            shown_at = time.monotonic()
            head = f"Seed {seed}, {_time(agent.memory.tick)}, health {agent.memory.now.health:.0f}"
            live.update(_tree([head, *around_current(agent.explain(), live.console.height - 2)]))
            live.start()
            live.refresh()

    try:
        attempt = errand.attempt(seed, watch)
    finally:
        live.stop()
    if tells_plan:
        Console().print(_tree(["Its first plan:", *first_plan, ""]), soft_wrap=True)
        rows = [(item, _time(tick)) for item, tick in attempt.first_held.items() if item in planned]
        print_table(("Item", "First held after"), rows)
        print()
    return attempt


def _tree(lines: list[str]) -> Text:
    return Text("\n", no_wrap=True, overflow="ellipsis").join(
        Text(line, _STYLES.get(line.lstrip()[:1], "")) for line in lines
    )


def _time(ticks: float) -> str:
    return f"{ticks:,.0f} ticks ({ticks // 1200:.0f}:{ticks // 20 % 60:02.0f})"


def _outcome(attempt: "Attempt") -> str:
    count = len(attempt.deaths)
    deaths = {0: "", 1: " and one death"}.get(count, f" and {count} deaths")
    if attempt.success:
        return f"Seed {attempt.seed}: done after {_time(attempt.ticks)}{deaths}"
    return f"Seed {attempt.seed}: out of time after {_time(attempt.ticks)}{deaths}, at: {attempt.stopped_at}"

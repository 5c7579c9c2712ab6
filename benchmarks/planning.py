"""How often and how soon the declarative agent succeeds, on worlds that it was not developed on."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rich.progress import track
from tyro.extras import SubcommandApp

from mattock.agents import Planning
from mattock.agents.declarative.knowledge import knowledge_of
from mattock.cli.common import print_table
from mattock.content import load_content
from mattock.experiments.curves import draw_curves
from mattock.experiments.intervals import estimate_share
from mattock.experiments.planning import Attempt, Errand

DOCS = Path(__file__).parents[1] / "docs"
TIERS = "wooden_pickaxe", "stone_pickaxe", "iron_pickaxe", "diamond"
LIMITS = 6000, 12_000, 18_000, 24_000, 36_000
VARIANTS = {
    "As it is": Planning("diamond"),
    "--xray ores": Planning("diamond", xray="ores"),
    "--xray all": Planning("diamond", xray="all"),
    "--no-replan": Planning("diamond", replan=False),
}

app = SubcommandApp()


def attempts_at(errands: Iterable[Errand], seeds: int) -> list[list[Attempt]]:
    with ProcessPoolExecutor() as pool:
        rows = [[pool.submit(errand.attempt, seed) for seed in range(seeds)] for errand in errands]
        return [[each.result() for each in row] for row in track(rows, "Playing", transient=True)]


def ticks_to(item: str, attempts: Sequence[Attempt]) -> list[float]:
    return [each.first_held.get(item, math.inf) for each in attempts]


def report(times: dict[str, list[float]], title: str, image: Path) -> None:
    def share(ticks: list[float], limit: int) -> float:
        return statistics.fmean(each <= limit for each in ticks)

    rows = [
        (name, *(f"{share(ticks, limit):.0%}" for limit in LIMITS), f"{statistics.median(ticks):,.0f}")
        for name, ticks in times.items()
    ]
    print_table(("Within ticks", *(f"{limit:,}" for limit in LIMITS), "Median"), rows)
    limits = range(0, LIMITS[-1] + 1, 200)
    curves = {
        name: {limit: estimate_share([each <= limit for each in ticks]) for limit in limits}
        for name, ticks in times.items()
    }
    draw_curves(curves, image, title, {}, "ticks", y_label="share of worlds")


@app.command
def tiers(seeds: int = 100, image: Path = DOCS / "images" / "planning_tiers.png") -> None:
    """Each tier on the way to a diamond, the causes of the failures, and the speed."""
    (attempts,) = attempts_at([Errand(Planning("diamond"))], seeds)
    report({item: ticks_to(item, attempts) for item in TIERS}, f"From empty hands, on {seeds} worlds", image)
    for limit in 18_000, 36_000:
        late = [each for each in attempts if each.first_held.get("diamond", math.inf) > limit]
        causes = Counter(cause_of_failure(each, limit) for each in late)
        print_table(
            (f"No diamond by {limit:,}", "Worlds"), [(why, str(n)) for why, n in causes.most_common()]
        )
    print_table(("Cause of death", "Deaths"), count_deaths(attempts))
    speed = sum(each.ticks for each in attempts) / sum(each.seconds for each in attempts) / 20
    print(f"Agent and world together run at {speed:.0f} times real time on one core")


def cause_of_failure(attempt: Attempt, limit: int) -> str:
    if any(death.tick <= limit for death in attempt.deaths):
        return "died, and lost its tools"
    if attempt.first_held.get("iron_pickaxe", math.inf) > limit:
        return "no iron pickaxe yet"
    return "still searching for the ore"


def count_deaths(attempts: Sequence[Attempt]) -> list[tuple[str, str]]:
    causes = Counter(death.cause for each in attempts for death in each.deaths)
    return [(cause, str(count)) for cause, count in causes.most_common()]


@app.command
def variants(seeds: int = 30, image: Path = DOCS / "images" / "planning_variants.png") -> None:
    """With sight through walls, and without replanning."""
    results = attempts_at(map(Errand, VARIANTS.values()), seeds)
    times = {name: ticks_to("diamond", attempts) for name, attempts in zip(VARIANTS, results, strict=True)}
    report(times, f"A diamond, on {seeds} worlds", image)


@app.command
def items(seeds: int = 3, page: Path = DOCS / "planner-items.md") -> None:
    """Every item that it can plan for."""
    costs = knowledge_of(load_content()).usual_costs
    names = sorted(name for name, cost in costs.items() if cost.setup < math.inf)
    errands = [Errand(Planning(name)) for name in names]
    results = attempts_at(errands, seeds)
    wins = [sum(each.success for each in attempts) for attempts in results]
    lines = [
        "# What the declarative agent obtains",
        "",
        f"From empty hands, it has a plan for {len(names)} items. It obtains {sum(map(bool, wins))} of them "
        f"on at least one of {seeds} worlds, and {wins.count(seeds)} on all.",
        "The table gives the ticks that each took, or a dash where `mattock plan ITEM` ran out of time.",
        "`python benchmarks/planning.py items` writes this page.",
        "",
        "| Item | " + " | ".join(f"Seed {seed}" for seed in range(seeds)) + " | Limit |",
        "|---|" + "--:|" * (seeds + 1),
    ]
    for errand, attempts in zip(errands, results, strict=True):
        cells = [f"{each.ticks:,}" if each.success else "-" for each in attempts]
        lines.append(f"| {errand} | {' | '.join(cells)} | {errand.max_ticks:,} |")
    page.write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(lines[2])


if __name__ == "__main__":
    app.cli()

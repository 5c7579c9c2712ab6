from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from mattock.cli.common import Json, ModelOptions, print_json, print_table
from mattock.llm import ModelConfig
from mattock.progress import progress_bars


def run(
    *,
    agent: tuple[Literal["voyager", "planner", "chance"], ...] = ("voyager",),
    seeds: str = "0",
    iterations: int = 30,
    out: Path = Path("runs/explore"),
    resume: bool = False,
    skills: Path | None = None,
    try_ticks: int = 6000,
    difficulty: Literal["peaceful", "easy", "normal", "hard"] = "normal",
    mod: Annotated[tyro.conf.UseAppendAction[list[str]], tyro.conf.arg(metavar="FOLDER")],
    model_config: ModelOptions = ModelConfig(),
    json: Json = False,
) -> None:
    """Have a language model explore a world, for as many different items as it can get.

    Args:
        agent: voyager writes code; planner sets the declarative agent goals; chance is that, with random
            goals and no model. Several are compared on the same seeds.
        seeds: Such as 0, 0-4 or 1,5,9: a world for each.
        iterations: Programs or proposals in each run, counted from its start.
        out: The run folder.
        resume: Continue the runs in that folder. Name the same agents and seeds; the rest is as stored.
        skills: An earlier run, or a folder of skills, for Voyager to start with.
        try_ticks: The most ticks for one iteration.
        difficulty: Of the world.
        mod: A mod's folder.
    """
    from mattock.experiments.exploring import TIERS, compare_explorers
    from mattock.experiments.seeds import parse_seeds

    options: dict[str, Any] = {"iterations": iterations, "skills": skills, "try_ticks": try_ticks}
    options |= {"difficulty": difficulty, "mods": mod, "resume": resume}
    with progress_bars() as report:
        runs = compare_explorers(model_config, out, agent, parse_seeds(seeds), report=report, **options)
    summaries, plot = [each.summary() for each in runs], out / "exploration.png"
    if json:
        print_json({"runs": summaries, "plot": plot})
        return
    if len(runs) == 1:
        rows = runs[0].progress.iterations
        print_table(
            ("", "Task", "Done", "Items", "Note"),
            [
                (
                    str(number),
                    row.task,
                    "yes" if row.success else "no",
                    str(row.items),
                    f"learned {', '.join(row.learned)}" if row.learned else row.note,
                )
                for number, row in enumerate(rows, 1)
            ],
        )
        print()
    counts = "seed", "iterations", "items", "ticks", "tokens"
    print_table(
        [name.capitalize() for name in ("agent", *counts, *TIERS)],
        [
            (
                each["agent"],
                *(f"{each[name]:,}" for name in counts),
                *(str(at or "-") for at in each["tiers"].values()),
            )
            for each in summaries
        ],
    )
    for each in runs:
        print(end=f"{each.agent}, seed {each.seed}: {each.stopped}.\n" * bool(each.stopped))
    print(f"A tier shows the iteration of its first tool. The plot is {plot}")

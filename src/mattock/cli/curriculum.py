from pathlib import Path
from typing import Annotated, Any

import tyro

from mattock.cli.common import Json, print_json, print_table
from mattock.progress import progress_bars

Source = Annotated[
    str,
    tyro.conf.arg(
        help="baseline, heldout, my_file.py:tasks, FILE.json, FILE.json+my_file.py, "
        "a pickle (which runs code), or a run folder."
    ),
]
Out = Annotated[Path | None, tyro.conf.arg(metavar="FILE.json", help="Write it as a curriculum file.")]
Encoder = Annotated[
    str | None, tyro.conf.arg(help="Embed every task anew: default, or a Hugging Face checkpoint.")
]
EveryTask = Annotated[bool, tyro.conf.arg(name="all", help="List every task.")]

_MOST_ROWS = 20


def run(
    source: Source = "baseline",
    /,
    *,
    out: Out = None,
    encoder: Encoder = None,
    every_task: EveryTask = False,
    json: Json = False,
) -> None:
    """Generate, check, embed and show a curriculum, or show how a run's tasks went.

    `mattock curriculum evolve` has a language model invent one, and has its own --help.
    """
    from mattock.mmo.curricula.survey import survey

    with progress_bars() as report:
        found = survey(source, out, encoder, report)
    if json:
        print_json(found)
    elif "families" in found:
        _print_curriculum(found, every_task)
    else:
        _print_stats(found, every_task)


def _print_curriculum(found: dict[str, Any], every_task: bool) -> None:
    if every_task:
        _print_tasks(["weight"], [(f"{row['weight']:g}", row["task"]) for row in found["tasks"]])
    else:
        print_table(
            ("predicate", "tasks", "share of weight"),
            [(row["predicate"], f"{row['tasks']:,}", f"{row['share']:.1%}") for row in found["families"]],
        )
    encoder = found["encoder"] or "unknown"
    print(f"Valid tasks: {found['count']:,}. Embeddings: {found['width']} wide. Encoder: {encoder}.")
    if found["out"]:
        print(f"Wrote {found['out']}")


def _print_stats(found: dict[str, Any], every_task: bool) -> None:
    tried = sorted(found["tasks"], key=lambda row: -row["attempts"])[: found["tried"]]
    means = "completion_rate", "recent_completion_rate", "mean_progress", "recent_mean_progress"
    _print_tasks(
        ["attempts", "completed", "lately", "progress", "lately"],
        [
            (f"{row['attempts']:,}", *(f"{row[mean]:.0%}" for mean in means), row["task"])
            for row in (tried if every_task else tried[:_MOST_ROWS])
        ],
    )
    rest = " --all lists the rest." * (len(tried) > _MOST_ROWS and not every_task)
    print(f"Tasks tried: {found['tried']:,} of {found['count']:,}. Attempts: {found['attempts']:,}.{rest}")


def _print_tasks(headings: list[str], rows: list[tuple[str, ...]]) -> None:
    """With each name last and whole, where a table would cut it to fit the terminal."""
    for *numbers, name in [(*headings, "task"), *rows]:
        print(
            *(each.rjust(len(heading)) for each, heading in zip(numbers, headings, strict=True)),
            name,
            sep="  ",
        )

from pathlib import Path
from typing import Annotated

import tyro

from mattock.cli.common import Json, Ray, print_json, print_table
from mattock.errors import InputError
from mattock.progress import progress_bars


def run(
    runs: tuple[Path, ...] = (),
    /,
    *,
    out: Path = Path("comparison"),
    episodes: int = 100,
    baselines: tuple[str, ...] = (),
    others: Annotated[
        tyro.conf.UseAppendAction[list[str]], tyro.conf.arg(name="method", metavar="NAME=POLICY,...")
    ],
    env: str | None = None,
    ray: Ray = None,
    json: Json = False,
) -> None:
    """Compare methods over their seeds, with intervals, curves and CSV files.

    Args:
        runs: One for each method: a run folder, or the folder that `train --seeds` made.
        out: The folder for the tables and figures. Files of the same names are replaced.
        episodes: Unseen worlds that each seed plays. All play the same ones.
        baselines: Policies to score beside them, such as random and scripted.
        others: A method from another trainer, with a policy for each seed: sb3=0.zip,1.zip,2.zip.
        env: Needed if there are only such methods.
    """
    from mattock.experiments.comparison import compare

    methods = {name: policies.split(",") for name, _, policies in (text.partition("=") for text in others)}
    if len(methods) < len(others) or not all(name and all(policies) for name, policies in methods.items()):
        raise InputError("--method takes NAME=POLICY,POLICY,..., with a new name each time")
    with progress_bars() as report:
        result = compare(
            runs, out, episodes=episodes, baselines=baselines, others=methods, env=env, ray=ray, report=report
        )
    if json:
        print_json(result.summary() | {"out": out})
        return
    print(f"{result.env}, on {episodes} unseen worlds\n")
    print_table(
        ("Method", "Seeds", "IQM", "95% interval", "Over"),
        (
            (
                each.name,
                str(len(each.seeds) or ""),
                f"{each.score.value:.2f}",
                f"{each.score.low:.2f} to {each.score.high:.2f}",
                each.interval_over,
            )
            for each in [*result.methods, *result.baselines]
        ),
    )
    print("", *(f"{note}." for note in result.notes), f"Tables and figures: {out}", sep="\n")

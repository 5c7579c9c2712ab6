from pathlib import Path

from mattock.cli.common import Json, Ray, print_json, print_table
from mattock.progress import progress_bars


def run(
    runs: tuple[Path, ...],
    /,
    *,
    out: Path = Path("comparison"),
    episodes: int = 100,
    baselines: tuple[str, ...] = (),
    ray: Ray = None,
    json: Json = False,
) -> None:
    """Compare methods over their seeds, with intervals, curves and CSV files.

    Args:
        runs: One for each method: a run folder, or the folder that `train --seeds` made.
        out: The folder for the tables and figures. Files of the same names are replaced.
        episodes: Unseen worlds that each seed plays. All play the same ones.
        baselines: Policies to score beside them, such as random and scripted.
    """
    from mattock.experiments.comparison import compare

    with progress_bars() as report:
        result = compare(runs, out, episodes=episodes, baselines=baselines, ray=ray, report=report)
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

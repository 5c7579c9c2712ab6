import sys
from pathlib import Path

from mattock.cli.common import Json, Threads, format_score, print_json, print_table
from mattock.cli.tile_game import GameSettings, game_changes
from mattock.progress import progress_bars


def run(
    folder: Path,
    /,
    *,
    add: tuple[str, ...] | None = None,
    matches: int = 20,
    lobby_size: int = 16,
    replays: int = 3,
    seed: int = 0,
    settings: GameSettings,
    out: Path | None = None,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Rate agents of the tile game by matches of 16 teams of 8.

    Args:
        folder: Holds runs, checkpoints, and .bot or .py files. Or one run, whose checkpoints then compete.
        add: Other entries, such as scripted:Mage, a run or my_file.py:Bot; by default, scripted and random.
        matches: How many to play in all.
        lobby_size: The most entries in one match. They are of similar rating, and share its teams.
        replays: How many of the last matches to save.
        seed: Match i is played with this seed plus i.
        out: The folder for the leaderboard and the replays; by default, `tournament` in FOLDER.
    """
    from mattock.experiments.mmo import tournament

    out = out or folder / "tournament"
    with progress_bars() as report:
        result = tournament(
            folder,
            out,
            add=add,
            matches=matches,
            lobby_size=lobby_size,
            replays=replays,
            seed=seed,
            config=game_changes(settings, "a tournament's"),
            threads=threads,
            report=report,
        )
    if json:
        print_json(result)
        return
    rows = [
        (
            *(str(rank), each.name, f"{each.rating:.1f} ± {each.deviation:.1f}", str(each.matches)),
            *(
                "" if each.score is None else format_score(each.score, each.standard_error),
                str(each.forfeits or ""),
            ),
        )
        for rank, each in enumerate(result.leaderboard, start=1)
    ]
    print_table(("", "Entry", "Rating", "Matches", "Progress, %", "Forfeits"), rows)
    for name, failure in result.failures.items():
        print(f"{name} forfeited: {failure.summary} (see {out / 'forfeits.txt'})", file=sys.stderr)
    print(f"\nThe tables are in {out}." + f" To watch: mattock replay {out}" * bool(result.replays))

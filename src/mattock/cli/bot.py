from pathlib import Path

from mattock.cli.common import Json, ModelOptions, Threads, print_json, print_table
from mattock.cli.tile_game import GameSettings, game_changes
from mattock.llm import ModelConfig
from mattock.progress import progress_bars


def run(
    *,
    versions: int = 8,
    episodes: int = 1,
    seed: int = 0,
    settings: GameSettings,
    out: Path = Path("runs/bot"),
    model_config: ModelOptions = ModelConfig(),
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Have a language model write a bot for the tile game, and revise it by how it plays.

    Args:
        versions: How many to ask the model for.
        episodes: How many each version plays, in all 128 seats.
        seed: Of the episodes and the model.
        out: A new folder for every version, the best, and the exchanges.
    """
    if not model_config.replay:
        model_config._require_server()  # before the imports, which take seconds
    from mattock.experiments.mmo import develop_bot

    with progress_bars() as report:
        result = develop_bot(
            model_config,
            out,
            versions=versions,
            episodes=episodes,
            seed=seed,
            config=game_changes(settings, "a bot's"),
            threads=threads,
            report=report,
        )
    if json:
        print_json(result)
        return
    rows = [
        (
            str(each.number),
            *(("", "") if each.error else (f"{each.score:.2f}", f"{each.lifetime:.0f}")),
            f"the same as {each.same_as}" if each.same_as else each.error or "",
        )
        for each in result.versions
    ]
    print_table(("Version", "Score", "Lifetime", ""), rows)
    print(f"\nTokens: {result.tokens:,}." + f" It stopped early: {result.stopped}." * bool(result.stopped))
    if result.best:
        print(f"Version {result.best.number} is the best. To rate it: mattock tournament {out}")
    else:
        print("No version played to the end.")

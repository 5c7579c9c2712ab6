from pathlib import Path

from mattock.cli.common import Json, ModelOptions, Threads, print_json
from mattock.cli.tile_game import GameSettings, game_changes
from mattock.llm import ModelConfig
from mattock.progress import progress_bars


def run(
    *,
    policy: str = "scripted",
    start: str = "baseline",
    start_tasks: int = 16,
    mutations: int = 64,
    batch: int = 8,
    episodes: int = 2,
    seed: int = 0,
    settings: GameSettings,
    out: Path = Path("runs/evolved"),
    model_config: ModelOptions = ModelConfig(),
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Have a language model mutate tasks of the tile game, and keep the most learnable of each kind.

    Args:
        policy: Whose progress judges the tasks: a run, a checkpoint, scripted, or any other entry.
        start: The curriculum that the first tasks are drawn from.
        start_tasks: How many to draw, by weight.
        mutations: How many to ask the model for.
        batch: How many mutations are asked for before the valid ones are played.
        episodes: How many each batch plays. Its tasks share their 128 agents.
        seed: Of the draws, the episodes and the model.
        out: A new folder for the curriculum, the candidates and the exchanges.
    """
    if not model_config.replay:
        model_config._require_server()  # before the imports, which take seconds
    from mattock.experiments.mmo import evolve

    with progress_bars() as report:
        result = evolve(
            model_config,
            out,
            policy=policy,
            start=start,
            start_tasks=start_tasks,
            mutations=mutations,
            batch=batch,
            episodes=episodes,
            seed=seed,
            config=game_changes(settings, "evolution's"),
            threads=threads,
            report=report,
        )
    if json:
        print_json(result)
        return
    print("learnability  progress  ticks  from     task")
    for each in result.elites:
        origin = "start" if each.parent is None else "evolved"
        print(
            f"{each.learnability:12.2f}  {each.progress:8.0%}  {each.ticks:5.0f}  {origin:7}  {each.formula}"
        )
    fates = ", ".join(f"{fate} {count}" for fate, count in result.fates.items())
    print(f"\nMutations: {len(result.mutations)}" + f" ({fates})" * bool(fates) + ".", end=" ")
    print(f"Cells filled: {len(result.elites)} of {result.cells}. Tokens: {result.tokens:,}.")
    if result.stopped:
        print(f"It stopped early: {result.stopped}.")
    if result.curriculum:
        print(f"To train on it: mattock train mmo --set curriculum={result.curriculum}")

import threading
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from mattock.cli.common import Host, Json, NoBrowser, Port, print_json, print_table
from mattock.cli.pages import open_page, stopped_by_signal
from mattock.errors import InputError
from mattock.experiments.lava_maze.settings import MazeLearning
from mattock.mazes import Maze, MazeDesign, Puzzle
from mattock.progress import progress_bars


def run(
    *,
    design: Annotated[MazeDesign, tyro.conf.arg(name="")] = MazeDesign(),
    file: Path | None = None,
    crafting: Literal["known", "discover", "key", "none"] = "known",
    learning: Annotated[MazeLearning, tyro.conf.arg(name="")] = MazeLearning(),
    out: Path | None = None,
    log: bool = False,
    no_pictures: bool = False,
    watch: bool = False,
    host: Host = "127.0.0.1",
    port: Port = None,
    no_browser: NoBrowser = False,
    json: Json = False,
) -> None:
    """Learn a lava maze with a table, and compare the route with the best one.

    Args:
        file: A maze that you drew: . floor, # wall, ~ lava, S start, E exit and * item.
        crafting: The recipe is known, is one of several to try, or opens the exit.
        out: A new folder for the table and the pictures; by default runs/maze-1, runs/maze-2 and so on.
        log: Also write every move to moves.csv.
        no_pictures: Leave out the curve, the map and the video.
        watch: Show it learning, in the browser.
    """
    if file and design != MazeDesign(seed=design.seed):
        raise InputError("--file gives the maze, so leave out the options that design one")
    if watch and json:
        raise InputError("--watch goes on until Ctrl-C, so it has no --json; read summary.json instead")
    puzzle = Puzzle(Maze.load(file) if file else design.generate(), crafting)

    from mattock.experiments.lava_maze.lesson import Lesson
    from mattock.experiments.lava_maze.results import new_folder, write_results
    from mattock.learn.runs import require_unused

    if out:
        require_unused(out)
    lesson, stopped = Lesson(puzzle, learning, design.seed), threading.Event()
    page = watching = None
    if watch:
        from mattock.experiments.lava_maze.watching import Watching
        from mattock.web.lesson_page import LessonPage

        watching = Watching(lesson, page := LessonPage(host, port), stopped)
    with page or nullcontext(), stopped_by_signal(stopped.set):
        (out := out or new_folder(Path("runs/maze"))).mkdir(parents=True, exist_ok=True)
        if not json:
            print(f"{puzzle.maze}\n", flush=True)
        with lesson.logging_to(out / "moves.csv") if log else nullcontext(), progress_bars() as report:
            if page and watching:
                open_page(page.url, no_browser)
                watching.learn()
            else:
                lesson.learn(report, stopped.is_set)
        summary = write_results(lesson, out, pictures=not (no_pictures or stopped.is_set()))
        if json:
            print_json(summary | {"folder": out})
        else:
            _tell(summary, out)
        if watching and not stopped.is_set():
            watching.show_route()
    if not lesson.is_over:
        raise KeyboardInterrupt


def _tell(summary: dict[str, Any], out: Path) -> None:
    print(
        f"{'Converged' if summary['converged'] else 'Not converged'} after {summary['episodes']:,} episodes, "
        f"{summary['deaths']:,} deaths, {summary['steps']:,} actions and {summary['seconds']:.1f} s\n"
    )
    rows = [
        ("Learned", f"{summary['return']:g}", str(summary["actions"])),
        ("Optimal", str(summary["optimal_return"]), str(summary["optimal_actions"])),
    ]
    print_table(("Route", "Return", "Actions"), rows)
    wrong = summary["wrong_moves"]
    verdict = (
        f"{summary['route']}, with {wrong} wrong move{'s' * (wrong != 1)}"
        if summary["regret"]
        else "is optimal"
    )
    print(f"\nThe learned route {verdict}.")
    if summary["converged"] and summary["regret"]:
        print("Converged means only that its values stopped changing. The default settings look further.")
    print(f"In {out}: {', '.join(sorted(path.name for path in out.iterdir()))}", flush=True)

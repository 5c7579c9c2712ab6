"""How surely, and at what cost, a table learns the lava maze; and the cliff with the book's settings."""

import itertools
import statistics
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from rich.progress import track
from tyro.extras import SubcommandApp

import mattock
from mattock.agents import TabularLearner
from mattock.cli.common import print_table
from mattock.experiments.curves import draw_curves
from mattock.experiments.intervals import Estimate
from mattock.experiments.lava_maze.lesson import Lesson
from mattock.experiments.lava_maze.settings import MazeLearning
from mattock.mazes import MazeDesign, Puzzle

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZES, ITEMS = (5, 7, 9, 11, 15, 19), (0, 1, 2, 3, 4, 5)

app = SubcommandApp()


def learn(design: MazeDesign, crafting: str = "known") -> dict[str, Any]:
    lesson = Lesson(Puzzle(design.generate(), crafting), MazeLearning(), design.seed)
    lesson.learn()
    return lesson.summarise(lesson.learned_route())


@app.command
def optimal(mazes: int = 100, crafting: str = "known") -> None:
    """The mazes of `mattock maze --seed 0` and so on, one at a time, on one thread."""
    rows = [
        learn(MazeDesign(seed=seed), crafting) for seed in track(range(mazes), "Learning", transient=True)
    ]
    print(f"{sum(row['regret'] == 0 for row in rows)} of {mazes} end on the optimal return")
    columns = {key: [row[key] for row in rows] for key in ("seconds", "episodes", "deaths", "steps")}
    print_table(
        ("", "Median", "Most"),
        [
            (key, f"{statistics.median(values):,.1f}", f"{max(values):,.1f}")
            for key, values in columns.items()
        ],
    )


@app.command
def cost(mazes: int = 3, image: Path = IMAGES / "maze_cost.png") -> None:
    """Against the size with 3 items, and against the items at size 11."""
    figure = Figure(figsize=(8, 3.2), dpi=160, layout="constrained")
    lines = {
        "size, with 3 items": {size: [MazeDesign(size, 3, seed) for seed in range(mazes)] for size in SIZES},
        "items, at size 11": {
            count: [MazeDesign(11, count, seed) for seed in range(mazes)] for count in ITEMS
        },
    }
    for axes, (label, designs) in zip(figure.subplots(1, 2, sharey=True), lines.items(), strict=True):
        with ProcessPoolExecutor() as pool:
            results = {x: list(pool.map(learn, some)) for x, some in designs.items()}
        steps = {x: [row["steps"] for row in rows] for x, rows in results.items()}
        axes.plot(list(steps), list(map(statistics.median, steps.values())), color="#0072b2")
        axes.plot(list(steps), list(steps.values()), "o", color="#0072b2", markersize=3)
        axes.set(xlabel=label, xticks=list(steps), yscale="log")
        axes.grid(axis="y", color="#eaeef2")
        axes.spines[["top", "right"]].set_visible(False)
        rows = [
            (
                str(x),
                f"{statistics.median(steps[x]):,.0f}",
                str(sum(row["regret"] == 0 for row in results[x])),
            )
            for x in steps
        ]
        print_table((label, "Median actions", f"Optimal, of {mazes}"), rows)
    figure.axes[0].set_ylabel("actions until it converges")
    figure.savefig(image)


def walk_the_cliff(method: str, seed: int) -> tuple[list[float], int]:
    """The return of each episode, and then the length of the greedy path, up to 100."""
    learner = TabularLearner(envs := mattock.make_vec("cliffwalk", 1, threads=1), method, seed=seed)
    table, (states, _) = learner.learn(500), envs.reset()
    for length in itertools.count(1):
        states, _, terminated, *_ = envs.step(table.act(states, None, np.zeros(1, bool))[0])
        if terminated[0] or length == 100:
            break
    return [episode.total_reward for episode in learner.episodes], length


@app.command
def cliff(runs: int = 100, image: Path = IMAGES / "cliff.png") -> None:
    """Example 6.6 of Sutton and Barto, in `CliffWalk-v0`."""
    curves = {}
    for method, name in ("sarsa", "Sarsa"), ("q_learning", "Q-learning"):
        with ProcessPoolExecutor() as pool:
            returns, lengths = zip(*pool.map(walk_the_cliff, [method] * runs, range(runs)), strict=True)
        late = np.array(returns)[:, 400:].mean(axis=1)
        paths = ", ".join(f"{lengths.count(each)} of {each} steps" for each in sorted(set(lengths)))
        print(f"{name}: {late.mean():.1f} ± {late.std(ddof=1) / runs**0.5:.1f} from episode 401; {paths}")
        tens = np.reshape(returns, (runs, -1, 10)).mean(axis=2)
        means, margins = tens.mean(axis=0), 1.96 * tens.std(axis=0, ddof=1) / runs**0.5
        curves[name] = {
            10 * (at + 1): Estimate(means[at], means[at] - margins[at], means[at] + margins[at])
            for at in range(1, 50)
        }
    draw_curves(
        curves, image, f"Cliff walking, {runs} runs", {"Best path  -13": -13}, "episodes", y_label="return"
    )


if __name__ == "__main__":
    app.cli()

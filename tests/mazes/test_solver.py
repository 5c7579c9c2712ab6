"""The solver against brute force, which knows only what the game does."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import mattock
from mattock.mazes import Maze, MazeDesign, Puzzle, Solver

FORMS = st.sampled_from(["known", "discover", "key", "none"])


def best_by_trying_everything(env):
    """Every action in every state that can be reached, and then the best of all walks through those."""
    start, _ = env.reset(seed=0)
    saved, unexplored, moves = {start: env.snapshot()}, [start], []
    while unexplored:
        state = unexplored.pop()
        for action in range(env.action_space.n):
            env.restore(saved[state])
            following, reward, has_ended, *_ = env.step(action)
            moves.append((state, reward, None if has_ended else following))
            if not has_ended and following not in saved:
                saved[following] = env.snapshot()
                unexplored.append(following)
    best = dict.fromkeys(saved, -math.inf) | {None: 0}
    for _ in saved:
        for state, reward, following in moves:
            best[state] = max(best[state], reward + best[following])
    return best[start]


def check(maze, crafting):
    env = mattock.make("lavamaze", scenario_options={"drawing": str(maze), "crafting": crafting})
    solver = Solver(Puzzle(maze, crafting))
    assert solver.optimal_return == best_by_trying_everything(env)
    env.reset(seed=0)
    for state in solver.route()[:-1]:
        *_, has_ended, _, info = env.step(solver.best_step(state)[0])
    assert has_ended and info["score"] == solver.optimal_return


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(3, 6), st.integers(0, 4), st.integers(0, 999), st.floats(0, 1), FORMS)
def test_on_generated_mazes(size, items, seed, loops, crafting):
    check(MazeDesign(size, items, seed, loops=loops, lava=0.5).generate(), crafting)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.lists(st.integers(0, 300), max_size=4), FORMS)
def test_on_scribbles_in_which_the_exit_may_be_in_the_way(seed, rewards, crafting):
    cells = np.random.default_rng(seed).permutation(list(("SE#~" + "*" * len(rewards)).ljust(12, ".")))
    try:
        maze = Maze(tuple(map("".join, cells.reshape(3, 4))), tuple(rewards))
    except mattock.InputError:
        assume(False)
    check(maze, crafting)


def test_a_route_counted_by_hand():
    # 2 moves west, 6 east, the craft and 1 more. Taking the nearest item first would cost 2 more.
    assert Solver(Puzzle(Maze.parse("*.S*..*E\nrewards: 1 2 3"))).optimal_return == 6 + 100 - 10


def test_many_items():
    maze = Maze.parse("*" * 7 + "S" + "*" * 7 + "E")
    assert len(Solver(Puzzle(maze, "none")).route()) - 1 == 7 + 15
    with pytest.raises(mattock.InputError, match="up to 20 items"):
        Solver(Puzzle(MazeDesign(items=21).generate()))

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from mattock import InputError
from mattock.mazes import MazeDesign

SHARES = st.floats(0, 1)


def grid_of(**design):
    return np.array([list(row) for row in MazeDesign(**design).generate().rows])


def ways_out(grid):
    """Of each cell of floor."""
    floor = ~np.isin(grid, list("#~"))
    return ndimage.convolve(floor.astype(int), [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="constant") * floor


def loops_in(grid):
    ways = ways_out(grid)
    return ways.sum() // 2 - np.count_nonzero(ways) + 1


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(3, 20), st.integers(0, 5), st.integers(0, 2**32), SHARES, SHARES, SHARES)
def test_every_maze_can_be_solved(size, items, seed, branching, loops, lava):
    grid = grid_of(size=size, items=items, seed=seed, branching=branching, loops=loops, lava=lava)
    assert grid.shape == (size, size) and (grid == "*").sum() == items
    assert ndimage.label(np.isin(grid, list("S.*")))[1] == 1
    assert ndimage.label(np.isin(grid, list("S.*E")))[1] == 1


@pytest.mark.parametrize("size", [5, 11, 12])
def test_branching_runs_from_one_corridor_to_many_forks(size):
    forks = [
        sum(
            (ways_out(grid_of(size=size, seed=seed, branching=share, loops=0)) > 2).sum()
            for seed in range(20)
        )
        for share in (0, 0.3, 1)
    ]
    assert 0 == forks[0] < forks[1] < forks[2]


def test_loops():
    # 36 rooms have 60 possible corridors, of which a tree takes 35.
    assert [loops_in(grid_of(loops=share)) for share in (0, 0.2, 1)] == [0, 5, 25]


def test_the_share_of_lava():
    for share in 0, 0.3, 1:
        grid = grid_of(size=41, lava=share)
        assert (grid == "~").sum() / np.isin(grid, list("#~")).sum() == pytest.approx(share, abs=0.05)


def test_places_and_rewards():
    grid = grid_of(branching=1, loops=0, places="dead_ends")
    assert ways_out(grid)[grid == "*"].tolist() == [1, 1, 1]
    assert set(MazeDesign(items=30, item_rewards=(7, 8)).generate().rewards) == {7, 8}
    assert all(20 <= reward <= 100 for reward in MazeDesign(items=30).generate().rewards)


def test_a_seed_fixes_the_maze():
    assert len({MazeDesign(seed=seed % 10).generate() for seed in range(20)}) == 10


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"size": 2}, "size must be from 3 to 51"),
        ({"size": 3, "items": 9}, "room for 5 items"),
        ({"lava": float("nan")}, "lava must be a finite"),
        ({"item_rewards": (50, 20)}, "the most of the item_rewards"),
        ({"places": "dead_end"}, "did you mean 'dead_ends'"),
    ],
)
def test_a_bad_design(design, message):
    with pytest.raises(InputError, match=message):
        MazeDesign(**design).generate()

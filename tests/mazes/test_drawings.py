import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mattock import InputError
from mattock.mazes import Maze, MazeDesign, Puzzle, Solver

CLEAN = "S.*~\n#.~~\n*..E\nrewards: 20, 100\n"


def test_what_a_drawing_means():
    maze = Maze.parse(CLEAN)
    assert (maze.width, maze.height, maze.start, maze.exit) == (4, 3, (0, 0), (2, 3))
    assert dict(zip(maze.items, maze.rewards, strict=True)) == {(0, 2): 20, (2, 0): 100}
    assert str(maze) == CLEAN.strip()
    assert Maze.parse("S*E").rewards == (50,)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n"),
        "\n\n" + CLEAN.replace("\n", "\n \n"),
        "\ufeff" + CLEAN,
        CLEAN.swapcase(),
        "    " + CLEAN.replace("\n", "\n    "),
        "Rewards = 20 100\n" + CLEAN.partition("rew")[0],
    ],
)
def test_a_file_as_people_save_it(text, tmp_path):
    (tmp_path / "maze.txt").write_bytes(text.encode())
    assert Maze.load(tmp_path / "maze.txt") == Maze.parse(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S...\n...\n...E", "ragged: row 2 has 3 cells, and row 1 has 4"),
        ("S..\n....\n...E", "ragged: row 1 has 3 cells"),
        ("....\n...E", "no start"),
        ("S...", "no exit"),
        ("S..\n.SE", "second start in row 2, column 2"),
        ("S.~\n.~E", "the exit in row 2, column 3 cannot be reached"),
        ("SE#*", "the item in row 1, column 4 cannot be reached"),
        ("SE*", "item in row 1, column 3 can be reached only across the exit"),
        ("S E", "row 1, column 2 has ' '"),
        ("S.x.E", "row 1, column 3 has 'X'"),
        (" \n", "empty"),
        ("S*E\nrewards: 1, 2", r"1 item\(s\), but 2 reward"),
        ("S*E\nrewards: 2.5", "whole rewards"),
        ("S*E\nrewards: -5", "whole rewards"),
        ("S*E\nrewards: " + "9" * 5000, "reward must be from 0 to 10,000"),
        ("S*E\nrewards: 1\nrewards: 1", "more than one line"),
        ("S" + "." * 60 + "E", "62×1, and the limit is 51×51"),
        ("S" + "*" * 40 + "E", "items must be from 0 to 32"),
    ],
)
def test_a_bad_drawing_gets_its_reason(text, message):
    with pytest.raises(InputError, match=message):
        Maze.parse(text)


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "wide.txt").write_text(CLEAN, "utf-16")
    (tmp_path / "huge.txt").write_text("S.E\n" * 10**6)
    started = time.monotonic()
    for name, message in {
        "wide.txt": "not UTF-8",
        "huge.txt": "at most 65,536",
        "gone.txt": "cannot read",
    }.items():
        with pytest.raises(InputError, match=message) as error:
            Maze.load(tmp_path / name)
        assert name in str(error.value)
    assert time.monotonic() - started < 1


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.text(".#~*SE ", max_size=4) | st.sampled_from(["S.", ".E", "*.", "rewards: 7"]), max_size=4)
)
def test_any_text_is_refused_or_survives_being_written_again(lines):
    try:
        maze = Maze.parse("\n".join(lines))
    except InputError:
        return
    assert Maze.parse(str(maze)) == maze


def test_the_manual_shows_the_example_file():
    root = Path(__file__).parents[2]
    assert str(Maze.load(root / "examples" / "maze.txt")) in (root / "docs" / "maze.md").read_text("utf-8")


def test_rewards_may_be_an_array():
    assert Maze(("S**E",), np.array([3, 4])).rewards == (3, 4)


def test_rows_may_be_a_list():
    assert {Maze(["S.", ".E"])} == {Maze.parse("S.\n.E")}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Maze("S.E"), "Maze.parse"),
        (lambda: Maze.load(5), "must be a path"),
        (lambda: Puzzle(MazeDesign()), "generate"),
        (lambda: Solver(Maze.parse(CLEAN)), "takes a Puzzle"),
    ],
)
def test_a_skipped_step_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()

import csv
from collections import Counter
from pathlib import Path

import av
import pytest
from PIL import Image

from mattock.cli import main


def test_the_usual_maze_is_learned_exactly(ask):
    summary = ask("maze --seed 7 --no-pictures")
    assert summary["converged"] and summary["return"] == summary["optimal_return"]
    assert (summary["regret"], summary["wrong_moves"]) == (0, 0) and summary["episodes"] > summary[
        "deaths"
    ] > 0
    assert ask(f"eval {summary['folder']}/table.npz --episodes 1")["score"] == summary["return"]


@pytest.mark.parametrize("crafting", ["discover", "key", "none"])
def test_each_form_of_crafting_is_learned(ask, crafting):
    summary = ask(f"maze --size 5 --items 2 --lava 0.5 --crafting {crafting} --no-pictures")
    assert summary["return"] == summary["optimal_return"]


def test_a_drawn_maze_with_its_log_and_pictures(ask):
    Path("maze.txt").write_bytes(b"s.* \r\n\r\n~.e\r\nrewards: 30\r\n")
    summary, out = ask("maze --file maze.txt --log"), Path("runs/maze-1")
    assert (summary["return"], summary["actions"]) == (30 + 100 - 4, 4)
    with (out / "moves.csv").open(encoding="utf-8", newline="") as file:
        moves = list(csv.DictReader(file))
    assert len(moves) == summary["steps"]
    assert Counter(move["reward"] for move in moves)["-101"] == summary["deaths"]
    last = next(move["episode"] for move in reversed(moves) if move["reward"] == "99")
    assert [tuple(move.values())[1:] for move in moves if move["episode"] == last] == [
        ("1", "1", "", "east", "-1"),
        ("1", "2", "", "east", "29"),
        ("1", "3", "sugar_cane", "craft sugar", "-1"),
        ("1", "3", "sugar", "south", "99"),
    ]
    for name in "curve.png", "map.png":
        assert len(Image.open(out / name).getcolors(2**24)) > 20
    with av.open(out / "route.mp4") as video:
        assert len(list(video.decode(video=0))) == 4 * 4 + 20
    assert ask(f"maze --file {out}/maze.txt --no-pictures")["folder"] == str(Path("runs/maze-2"))


@pytest.mark.parametrize(
    ("drawing", "options", "ending"),
    [
        ("S.*E", "--max-steps 1 --worlds 1 --step-size 0", "ends in lava, with 1 wrong move."),
        ("###\n#S#\n#.E", "--max-steps 1 --step-size 0", "goes round in circles, with 1 wrong move."),
        ("E..\nS.*", "--max-steps 1 --step-size 0", "leaves too early, with 1 wrong move."),
    ],
)
def test_a_poor_route_is_told_and_drawn(capsys, drawing, options, ending):
    Path("maze.txt").write_text(drawing)
    assert main(["maze", "--file", "maze.txt", *options.split()]) == 0
    text = capsys.readouterr().out
    assert "Not converged" in text and ending in text and "route.mp4" in text


def test_other_commands_take_the_table_or_its_folder(ask, capsys):
    best = ask("maze --size 3 --items 0 --no-pictures --out run")["optimal_return"]
    assert ask("eval run --episodes 1")["score"] == best
    for policies in "run", "run/table.npz scripted":
        with av.open(ask(f"video {policies} --size 160 100 --seconds 0.2")["video"]) as video:
            assert len(list(video.decode(video=0))) == 4
    assert main(["eval", "run", "--env", "cliffwalk"]) == 2
    assert "9 states and 4 actions, which does not fit" in capsys.readouterr().err


def test_longer_returns_may_converge_on_a_poor_route(capsys):
    assert (
        main(["maze", "--size", "5", "--items", "1", "--method", "sarsa", "--n", "3", "--no-pictures"]) == 0
    )
    text = capsys.readouterr().out
    assert "ends in lava" in text and "Converged means only" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--file ragged.txt", "ragged.txt: the maze is ragged: row 2"),
        ("--file ragged.txt --size 5", "leave out"),
        ("--size 51 --items 30", "5,585,604,968,448 states and 5 actions would need 208,080.0 GB"),
        ("--epsilon 2", "epsilon must be from 0 to 1"),
        ("--out .", "in use"),
        ("--watch --json", "summary.json"),
    ],
)
def test_a_mistake_leaves_nothing_behind(capsys, options, message):
    Path("ragged.txt").write_text("S..\n.E\n...")
    assert main(["maze", *options.split()]) == 2
    assert message in capsys.readouterr().err and not Path("runs").exists()


def test_a_sweep_finds_the_setting_that_learns(ask, capsys):
    sweep = "sweep maze --mazes 2 --steps 3e4 --set size=3 --set items=1 --trials 4"
    result = ask(f"{sweep} --vary step_size=0,1")
    assert result["best"]["settings"] == {"step_size": 1} and 0.5 < result["best"]["score"] < 1
    assert {trial["score"] < 0.5 for trial in result["trials"]} == {True, False}
    assert main(f"{sweep} --out other --vary epsilon=0:2".split()) == 2
    assert "epsilon must be from 0 to 1" in capsys.readouterr().err

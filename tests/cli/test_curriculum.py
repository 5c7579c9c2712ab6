from pathlib import Path

import pytest

from mattock.cli import main
from mattock.files import write_csv
from mattock.tasks import TaskOutcome
from mattock.tasks.task_stats import TaskStats


def test_it_writes_a_file_and_shows_it(ask, capsys):
    assert ask("curriculum")["count"] == 1298
    written = ask("curriculum heldout --out tasks.json")
    assert ask("curriculum tasks.json") == written | {"out": None}
    assert {"predicate": "AttainSkill", "tasks": 8, "share": pytest.approx(8 / 63)} in written["families"]
    assert main(["curriculum", "tasks.json", "--all"]) == 0
    shown = capsys.readouterr().out
    assert all(row["task"] in shown for row in written["tasks"]) and "128 wide" in shown


def test_it_shows_a_runs_statistics(ask, capsys):
    stats = TaskStats(["rare", "untried", "common"])
    stats.record([TaskOutcome(0, 0.5, False, 1), *[TaskOutcome(2, 1.0, True, 1)] * 2])
    write_csv(Path("run/tasks.csv"), stats.rows())
    assert ask("curriculum run") == {"count": 3, "tried": 2, "attempts": 3, "tasks": stats.rows()}
    assert main(["curriculum", "run/tasks.csv"]) == 0
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()[1:-1]] == ["common", "rare"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("zero.json", "the task Task_TickGE_(num_tick:0)_reward_to:agent is invalid"),
        ("heldout --out tasks.pkl", "must end in .json"),
        (".", "there is no tasks.csv"),
        ("other.csv", "is not a run's tasks.csv"),
        ("other.csv --out tasks.json", "cannot be embedded or written"),
    ],
)
def test_a_mistake_gets_one_line(arguments, message, capsys):
    task = '{"predicate": "TickGE", "arguments": {"num_tick": 0}}'
    Path("zero.json").write_text(f'{{"format": "mattock curriculum", "version": 1, "tasks": [{task}]}}')
    Path("other.csv").write_text("step,score\n1,2\n")
    assert main(["curriculum", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line

"""`mattock curriculum evolve`, through real HTTP and the real engine. The replies are scripted."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scripted_server import Raw, ScriptedServer, completion, fenced

from mattock.cli import main
from mattock.experiments.mmo.evolution import loop
from mattock.experiments.mmo.evolution.archive import Archive
from mattock.experiments.mmo.evolution.candidates import Candidate, Dropped, Fate
from mattock.experiments.mmo.evolution.playing import measure
from mattock.experiments.mmo.evolution.tracing import trace
from mattock.mmo.curricula import load_curriculum
from mattock.mmo.curricula.combined import text_of

SHORT = ["--threads", "1", "--set", 'config={"HORIZON": 24, "MAP_N": 1, "PLAYER_N": 64}']
START = {"predicate": "CountEvent", "arguments": {"event": "EAT_FOOD", "N": 4}}
GOOD = "min(CountEvent(event='DRINK_WATER', N=2), DistanceTraveled(dist=6))"


def task(returned):
    return fenced(f"def task():\n    return {returned}")


@pytest.fixture
def evolve(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("start.json").write_text(
        json.dumps({"format": "mattock curriculum", "version": 1, "tasks": [START]})
    )

    def run(*flags):
        options = ["--start", "start.json", "--policy", "random", "--episodes", "1", "--out", "run", *SHORT]
        status, printed = main(["curriculum", "evolve", *options, *flags]), capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in flags else printed.out + printed.err

    return run


def fates():
    with Path("run/candidates.csv").open() as file:
        return [row["fate"] for row in csv.DictReader(file)]


def test_the_invalid_are_dropped_and_the_rest_are_archived_replayed_and_trained_on(evolve):
    replies = [
        *(Raw(429, "slow down"), Raw(body="{not json"), completion("def task(", "length"), task(GOOD)),
        task("DistanceTraveled(6) and CountEvent(DRINK_WATER, 2)"),
        *["I would rather not."] * 3,
        *map(task, ("1 / 0", "Fly(3)", "HoardGold(0)", "HoardGold(1)", "SpendGold(5) * OwnItem(Hat, 9, 1)")),
        task("TickGE(10)"),
    ]
    with ScriptedServer(*replies) as server:
        status, result = evolve(*server.flags, "--mutations", "9", "--batch", "9", "--json")
    assert status == 0 and "CountEvent(event='EAT_FOOD', N=4)" in server.prompt(0)
    expected = ["kept", "duplicate", "does not parse", "raises", "unknown name", "invalid"]
    expected += ["met at once", "no progress", "always the same"]
    assert fates() == ["kept", *expected] and result["fates"] == dict.fromkeys(expected, 1)
    kept = result["mutations"][0]
    assert (kept["formula"], kept["theme"], kept["terms"]) == (GOOD, "survival", 2)
    assert 0 < kept["progress"] < 1 and kept["attempts"] == 16

    status, again = evolve("--replay", "run", "--mutations", "9", "--batch", "9", "--json", "--out", "again")
    assert again | {"curriculum": result["curriculum"]} == result
    assert Path("again/curriculum.json").read_text() == Path("run/curriculum.json").read_text()
    assert "run is in use" in evolve("--replay", "run")[1]

    tiny = ["--steps", "1", "--worlds", "1", "--ppo.rollout-steps", "4", *SHORT]
    assert main(["train", "mmo", "--set", "curriculum=run/curriculum.json", "--out", "trained", *tiny]) == 0
    assert GOOD in Path("trained/tasks.csv").read_text()


def test_a_spent_budget_plays_what_it_has_paid_for(evolve):
    with ScriptedServer(task(GOOD)) as server:
        status, printed = evolve(*server.flags, "--token-budget", "100")
    assert status == 0 and "budget of 100 tokens is spent" in printed and GOOD in printed
    assert len(load_curriculum("run/curriculum.json")) == 2


def test_a_refused_key_or_ctrl_c_stops_it_and_keeps_the_archive(evolve, monkeypatch):
    with ScriptedServer(task(GOOD), Raw(401, "no such key")) as server:
        status, printed = evolve(*server.flags, "--batch", "1")
    assert status == 2 and "401" in printed and fates() == ["kept", "kept"]

    def interrupted(code):
        if "TickGE" in code:
            raise KeyboardInterrupt
        return trace(code)

    monkeypatch.setattr(loop, "trace", interrupted)
    with ScriptedServer(task(GOOD), task("TickGE(5)")) as server:
        status, printed = evolve(*server.flags, "--batch", "1", "--out", "cut")
    assert status == 130 and "are in cut" in printed and len(load_curriculum("cut/curriculum.json")) == 2


def test_mistakes_leave_no_folder(evolve):
    assert "no language model is configured" in evolve()[1]
    with ScriptedServer() as server:
        assert "batch must be from 1 to 32" in evolve(*server.flags, "--batch", "0")[1]
        assert "unknown scripted agent" in evolve(*server.flags, "--policy", "scripted:Nobody")[1]
        assert "401" in evolve(*server.flags)[1]
    assert not Path("run").exists()


def test_a_function_may_loop_and_use_logic():
    code = "def task():\n    return not TickGE(5) or all(HoardGold(n) / 2 for n in range(2, 5) if n != 3)"
    formula = "max(1 - TickGE(num_tick=5), min(HoardGold(amount=2) / 2, HoardGold(amount=4) / 2))"
    assert text_of(trace(code)) == formula


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 if TickGE(5) else HoardGold(2)", "cannot branch"),
        ("return TickGE(5) * (HoardGold(2) == 1)", "cannot branch"),
        ("return open(__file__).read()", "Error"),
        ("return 'x' * 10**10", "too much memory"),
        ("return _Formula('print(1)')", "unknown predicate 'print'"),
        ("return 0.5", "must use a built-in"),
    ],
)
def test_what_no_formula_can_say_is_dropped(body, message):
    with pytest.raises(Dropped, match=message):
        trace(f"def task():\n    {body}")


def test_a_cell_keeps_the_more_learnable():
    archive, candidates = Archive(0), []
    for number, (successes, tick) in enumerate([(1, 10), (5, 12), (8, 16), (8, 17)]):
        candidates.append(candidate := Candidate(number, None, f"HoardGold({number + 2})"))
        measure(candidate, np.zeros(10), 1.0 * (np.arange(10) < successes), np.full(10, tick))
        archive.offer(candidate)
    assert [each.learnability for each in candidates] == pytest.approx([0.36, 1, 0.64, 0.64])
    assert [each.fate for each in candidates] == [Fate.OUTDONE, Fate.KEPT, Fate.OUTDONE, Fate.KEPT]
    assert [spec.sampling_weight for spec in archive.specs()] == [1, 0.64]

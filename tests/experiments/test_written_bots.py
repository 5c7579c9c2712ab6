"""`mattock bot` and its files, through real HTTP and the real engine. The replies are scripted."""

import csv
import json
from pathlib import Path

import numpy as np
import psutil
import pytest
from scripted_server import Raw, ScriptedServer, completion, fenced

from mattock.cli import main
from mattock.experiments.mmo import bot_writing
from mattock.experiments.mmo.lobby import Lobby
from mattock.mmo.curricula import load_curriculum
from mattock.mmo.engine.kinds import EventKind
from mattock.mmo.written import interface, side
from mattock.mmo.written.bot_file import read_bot, write_bot

FORMAT_1 = Path(__file__).parents[1] / "mmo" / "format_1.bot"
FORAGER = read_bot(FORMAT_1)
SHORT = ["--threads", "1", "--set", 'config={"HORIZON": 30, "MAP_N": 1, "PLAYER_N": 64}']
IDLE = "def act(obs, memory):\n    return {}\n"
TRADER = """
def act(obs, memory):
    action = {"move": obs["toward"]["tree"] or obs["toward"]["ore"] or obs["toward"]["center"]}
    memory["ticks"] = memory.get("ticks", 0) + 1
    assert memory["ticks"] == obs["tick"] + 1 and action["move"] in [None, *obs["open_moves"]]
    assert obs["task"] == {"predicate": "TickGE", "num_tick": 1024}
    for item in obs["inventory"]:
        action[["sell", "use", "destroy"][item["id"] % 3]] = item["id"]
    if obs["market"]:
        action["buy"] = obs["market"][0]["id"]
    if obs["others"] and obs["tick"] > 25:
        action.update({"attack": obs["others"][0]["id"], "style": "mage"})
    return action
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status, printed = main([*map(str, arguments), *SHORT]), capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run


def test_a_failing_bot_is_repaired_replayed_and_entered(run):
    replies = [
        *(Raw(429, "slow down"), Raw(body="{not json"), completion("def act(", "length")),
        *map(fenced, ("def act(obs, memory):\n    return obs['thirst']", FORAGER, IDLE, FORAGER)),
        *["def play(): pass"] * 3,
    ]
    with ScriptedServer(*replies) as server:
        status, result = run("bot", *server.flags, "--versions", 5, "--json")
    broken, good, idle, repeated, missing = result["versions"]
    assert status == 0 and "KeyError" in broken["error"] and broken["error"] in server.prompt(4)
    assert good == result["best"] and good["score"] > idle["score"] and repeated["same_as"] == 2
    assert f"scored {good['score']:.1f}" in server.prompt(5) and "must define act" in missing["error"]
    assert FORAGER in server.prompt(6) and f"scored only {idle['score']:.1f}" in server.prompt(6)
    assert all(key in server.prompt(0) for key in interface.Observation.__annotations__)
    assert Path("runs/bot/best.bot").read_text() == FORMAT_1.read_text()
    assert len(list(Path("runs/bot/versions").iterdir())) == 4 and not list(Path("runs").rglob("*.py"))

    again = run("bot", "--replay", "runs/bot", "--versions", 2, "--out", "again", "--json")[1]
    assert again["versions"] == [broken, good] and "is in use" in run("bot", "--replay", "runs/bot")[1]
    assert run("eval", "runs/bot", "--episodes", 1, "--seed", 10**6, "--json")[1]["score"] == good["score"]
    board = run("tournament", "runs", "--matches", 1, "--add", "random", "--replays", 0, "--json")[1]
    assert {each["name"]: each["forfeits"] for each in board["leaderboard"]} == {"bot": 0, "random": 0}


def test_a_budget_a_refused_key_or_ctrl_c_keeps_the_best(run, monkeypatch):
    assert "no language model is configured" in run("bot")[1] and not Path("runs").exists()
    with ScriptedServer(fenced(IDLE), fenced(IDLE), Raw(401, "no such key"), fenced(IDLE)) as server:
        status, printed = run("bot", *server.flags, "--token-budget", 100, "--out", "spent")
        assert status == 0 and "tokens is spent" in printed
        status, printed = run("bot", *server.flags, "--out", "refused")
        assert status == 2 and "401" in printed

        def request(so_far):
            if so_far.versions:
                raise KeyboardInterrupt
            return "Write one."

        monkeypatch.setattr(bot_writing, "_request", request)
        assert run("bot", *server.flags, "--out", "cut")[0] == 130
    for folder in map(Path, ("spent", "refused", "cut")):
        [row] = csv.DictReader((folder / "versions.csv").read_text().splitlines())
        assert read_bot(folder / "best.bot") == IDLE and not row["error"]


def test_bots_that_pass_a_limit_forfeit(run, monkeypatch, tmp_path):
    monkeypatch.setattr(side, "SECONDS", 0.5)
    (own := tmp_path / "own.txt").write_text("north")
    faults = {
        "endless": ("while True: pass", "too long"),
        "reader": (f"return {{'move': open({str(own)!r}).read()}}", "Error"),
        "greedy": ("return 'x' * 10**10", "too much memory"),
        "lost": ("return {'move': 'up'}", "must be one of north"),
        "misspelt": ("return {'atack': 1}", "did you mean 'attack'"),
        "wordy": ("return {'move': 'x' * 10**5}", "one small dict"),
    }
    for name, (body, _) in faults.items():
        write_bot(Path("bots", f"{name}.bot"), f"def act(obs, memory):\n    {body}\n")
    write_bot(Path("bots/writer.bot"), f"open({str(own)!r}, 'w').write('changed')")
    status, result = run("tournament", "bots", "--matches", 1, "--add", FORMAT_1, "--replays", 0, "--json")
    assert status == 0 and result["leaderboard"][0]["name"] == "format_1.bot"
    assert result["failures"].keys() == {f"{name}.bot" for name in (*faults, "writer")}
    assert all(said in result["failures"][f"{name}.bot"]["summary"] for name, (_, said) in faults.items())
    assert run("eval", "bots/writer.bot", "--episodes", 1)[0] == 2 and own.read_text() == "north"
    assert not [child for child in psutil.Process().children() if "monty" in child.name()]


@pytest.mark.parametrize(
    ("text", "message"),
    [(IDLE, "is not a bot"), ("# mattock bot, format 2\n", "upgrade mattock"), (None, "there is no file")],
)
def test_a_damaged_newer_or_missing_file_is_refused(run, text, message):
    if text:
        Path("mine.bot").write_text(text)
    status, printed = run("eval", "mine.bot")
    assert status == 2 and message in printed


def test_ids_and_routes_lead_to_the_games_own_events():
    tasks, events = load_curriculum("heldout"), []
    lobby = Lobby(tasks, lambda agents, _: np.zeros(agents, int), 1, {"HORIZON": 30, "MAP_N": 1}, 1, 1)
    with lobby.batch as batch:
        sides, seating = [side.BotSide(TRADER, batch, tasks)], np.zeros(batch.shape, int)
        lobby.play(sides, seating, 0, names=["trader"], on_tick=lambda _: events.append(batch.events))
    happened = np.concatenate(events)
    wanted = {"HARVEST_ITEM", "LIST_ITEM", "BUY_ITEM", "EQUIP_ITEM", "DESTROY_ITEM", "SCORE_HIT"}
    assert wanted <= {EventKind(kind).name for kind in happened["kind"]}
    assert set(happened["object"][happened["kind"] == EventKind.SCORE_HIT]) == {3}

"""The loops, end to end, with real HTTP, sandbox and engine. The replies are scripted, not a model's."""

import codecs
import json
import os
import signal

import pytest
from PIL import Image
from scripted_server import Raw, ScriptedServer, completion, fenced

import mattock
from mattock.agents import DeclarativeAgent, Hints
from mattock.agents.language.body import Body
from mattock.agents.language.controls import NAMES, Controls, manual
from mattock.agents.language.library import Library
from mattock.agents.language.programs import Program, in_its_own_scope
from mattock.cli import main
from mattock.experiments.exploring import explore
from mattock.llm import CodeError, ModelConfig, ModelError, Sandbox

BROKEN = fenced('def get_logs(count):\n    mine("#log", count)\n\nget_logs(3)')
MENDED = fenced('def get_logs(count):\n    """Chop some trees."""\n    mine("#logs", count)\n\nget_logs(3)')
TABLE = fenced('def make_table():\n    craft("#planks", 4)\n    craft("crafting_table")')
DONE = {"success": True, "critique": ""}
WANT_TABLE = {"task": "Craft a table", "verb": "obtain", "name": "crafting_table", "count": 1}


def run(server, out, **options):
    return explore(server.config(), out, difficulty="peaceful", **options)


def goals(*items, **hints):
    return {"reason": "Why not.", "goals": [{"item": item, "count": 1} for item in items], **hints}


def test_a_failing_skill_is_repaired_stored_and_reused_in_another_world(tmp_path):
    with ScriptedServer(BROKEN, MENDED, DONE) as server:
        first = run(server, tmp_path / "first", iterations=2)
    assert "did you mean '#logs'" in server.prompt(1) and 'mine("#log", count)' in server.prompt(1)
    assert [(each.success, each.learned) for each in first.progress.iterations] == [
        (False, []),
        (True, ["get_logs"]),
    ]
    stored = (tmp_path / "first/skills/get_logs.py").read_text()
    assert stored == 'def get_logs(count):\n    """Chop some trees."""\n    mine(\'#logs\', count)\n'

    with ScriptedServer(fenced("get_logs(5)"), DONE) as server:
        second = run(server, tmp_path / "second", iterations=1, seed=5, skills=tmp_path / "first")
    assert stored in server.prompt(0) and second.progress.iterations[0].reused == ["get_logs"]
    world = mattock.World.load(tmp_path / "second/after_00001.world")
    assert world.players[0].inventory.count("#logs") >= 5
    assert world.seed != mattock.World.load(tmp_path / "first/after_00002.world").seed


def test_the_game_overrules_the_critic_both_ways_and_four_tries_end_a_task(tmp_path):
    boast = fenced('def boast():\n    print("I have 3 logs!")')
    wander = {"task": "Look at the view", "verb": "other", "name": "", "count": 1}
    doubt = {"success": False, "critique": "Try harder."}
    replies = [
        *[boast, DONE] * 4,
        WANT_TABLE,
        fenced('mine("#logs")\n' + TABLE.split("```")[1][7:] + "make_table()"),
        doubt,
    ]
    with ScriptedServer(*replies, wander, boast, doubt) as server:
        result = run(server, tmp_path, iterations=6)
    rows = result.progress.iterations
    assert [each.success for each in rows] == [False] * 4 + [True, False]
    assert result.summary()["false_claims"] == 4 and "still has to obtain 3 #logs" in server.prompt(2)
    assert "Failed tasks: Mine 3 logs" in server.prompt(8) and rows[-1].note == "Try harder."
    assert list(Library(tmp_path / "skills").skills) == ["make_table", "task_craft_a_table"]


def test_the_game_counts_what_is_placed_and_killed(tmp_path):
    place = {"task": "Place a log", "verb": "place", "name": "logs", "count": 1}
    hunt = {"task": "Hunt", "verb": "kill", "name": "cow", "count": 1}
    tries = fenced("mine('#logs')"), DONE, fenced("mine('#logs')\nplace('#logs')"), DONE
    with ScriptedServer(MENDED, DONE, place, *tries, hunt, fenced("attack('cow')"), DONE) as server:
        rows = run(server, tmp_path, iterations=4).progress.iterations
    assert [each.success for each in rows] == [True, False, True, True] and "place 1 #logs" in rows[1].note


def test_mishaps_of_the_server_are_no_failed_tries_and_bad_replies_are(tmp_path):
    mishaps = Raw(429), Raw(body="{"), completion(MENDED[:30], "length"), "def mine(): pass"
    with ScriptedServer(*mishaps, MENDED, "Yes!", DONE, "?", "?", "?") as server:
        rows = run(server, tmp_path, iterations=2).progress.iterations
    assert [each.success for each in rows] == [True, False] and "no usable reply" in rows[1].note


def test_a_wrong_key_stops_at_once_and_the_same_folder_goes_on(tmp_path, capsys):
    with ScriptedServer(Raw(401, "Incorrect API key"), MENDED, DONE) as server:
        command = ["explore", "--out", str(tmp_path), "--iterations", "1", *server.flags]
        assert main(command) == 2 and len(server.requests) == 1
        assert "Check OPENAI_API_KEY" in capsys.readouterr().err
        assert main([*command, "--json"]) == 0
    [summary] = json.loads(capsys.readouterr().out)["runs"]
    assert (summary["iterations"], summary["completed"], summary["skills"]) == (1, 1, ["get_logs"])


def test_with_no_model_nothing_is_made(tmp_path, capsys):
    assert main(["explore", "--out", str(tmp_path / "run")]) == main(["plan", "--ask", "a sword"]) == 2
    assert capsys.readouterr().err.count("set OPENAI_API_KEY and pass --model") == 2 and not list(
        tmp_path.iterdir()
    )


def test_an_interrupted_run_keeps_its_skills_resumes_and_replays(tmp_path):
    def interrupt(_):
        os.kill(os.getpid(), signal.SIGINT)
        return Raw(delay=0.5)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ScriptedServer(MENDED, DONE, WANT_TABLE, interrupt) as server, pytest.raises(KeyboardInterrupt):
        run(server, tmp_path / "run", iterations=2)
    signal.signal(signal.SIGINT, usual)
    with ScriptedServer(WANT_TABLE, TABLE, DONE) as server:
        with pytest.raises(mattock.InputError, match="--resume"):
            run(server, tmp_path / "run")
        resumed = run(server, tmp_path / "run", iterations=2, resume=True)
    assert (
        resumed.summary()["skills"] == ["get_logs", "make_table"] and resumed.summary()["tokens"] == 6 * 110
    )

    offline = ModelConfig(replay=tmp_path / "run")
    replayed = explore(offline, tmp_path / "again", difficulty="peaceful")
    assert replayed.progress.first_held == resumed.progress.first_held and "used up" in replayed.stopped
    with pytest.raises(ModelError, match="exchange 1 differs"):
        explore(offline, tmp_path / "elsewhere", seed=1)


def test_a_spent_budget_ends_the_run_at_its_last_whole_iteration(tmp_path):
    with ScriptedServer(MENDED, DONE, WANT_TABLE) as server:
        result = explore(server.config(token_budget=300), tmp_path)
    assert len(result.progress.iterations) == 1 and "300 tokens is spent" in result.stopped


@pytest.mark.parametrize(
    "code",
    [
        "world.players",
        "mine.__self__",
        "body",
        "give('diamond')",
        "import mattock",
        "go_to((0, 1e400, 0))",
        "mine(['stone'])",
        "craft('diamond_pickaxe', 10**30)",
        "place('diamond_block')",
    ],
)
def test_code_reaches_the_world_only_through_its_skills(code):
    body = Body(mattock.World(terrain="flat"), {})
    before = body.world.snapshot()
    with Sandbox(Controls(body).functions()) as sandbox, pytest.raises(CodeError):
        sandbox.run(code)
    assert body.world.snapshot() == before


def test_any_argument_is_used_or_refused():
    body = Body(mattock.World(terrain="flat"), {})
    values = [
        "None",
        "''",
        "'air'",
        "'#logs'",
        "'cow'",
        "-1",
        "1.5",
        "[]",
        "{}",
        "(1, 2)",
        "(0, 4, 0)",
        "len",
    ]
    with Sandbox(Controls(body).functions()) as sandbox:
        calls = [
            f"{name}({arguments})"
            for name in NAMES
            for value in values
            for arguments in (value, f"'dirt', {value}")
        ]
        refused = 0
        for call in calls:
            body.deadline = body.world.tick + 3
            try:
                sandbox.run(call)
            except CodeError:
                refused += 1
    assert 0 < refused < len(calls)


def test_a_try_has_only_so_many_ticks(tmp_path):
    endless = fenced("while True:\n    try:\n        mine('dirt', 99)\n    except Exception:\n        pass")
    with ScriptedServer(endless) as server:
        [row] = run(server, tmp_path, iterations=1, try_ticks=50).progress.iterations
    assert not row.success and row.ticks < 100


def test_the_skills_reach_a_stone_pickaxe_by_the_recipes_that_they_tell():
    body = Body(mattock.World(seed=1, difficulty="peaceful"), {})
    controls = Controls(body)
    assert controls.recipe("coal") == "to get coal, mine coal_ore, with a wooden_pickaxe"
    with pytest.raises(
        mattock.MattockError, match="craft 1 from 3 #planks and 2 stick, with a crafting_table"
    ):
        controls.craft("wooden_pickaxe")
    with Sandbox(controls.functions()) as sandbox:
        sandbox.run('mine("logs", 4); craft("planks", 14); craft("stick", 4); craft("crafting_table")')
        sandbox.run('craft("wooden_pickaxe"); mine("cobblestone", 3); craft("stone_pickaxe")')
    assert body.inventory["stone_pickaxe"] == 1


def test_a_library_is_searched_by_words_and_read_as_people_save_it(tmp_path):
    library = Library(tmp_path)
    library.add(
        "import math\ndef cook_meat(count):\n    smelt('cooked_beef', count)\ncook_meat(1)", "Cook dinner"
    )
    library.add("mine('stone', 3)", "Mine some stone!")
    library.add("def cook_meat(count):\n    hunt_cows()\ncook_meat(1)", "Cook dinner")
    (tmp_path / "Hunt_Cows.PY").write_bytes(
        codecs.BOM_UTF8 + b"\r\ndef hunt_cows():\r\n    attack('cow')\r\n"
    )
    library = Library(tmp_path)
    assert [each.name for each in library.search('mining "stones" OR', 1)] == ["task_mine_some_stone"]
    assert [each.name for each in library.needed_by("cook_meat(2)")] == ["hunt_cows", "cook_meat"]
    assert "smelt" in (tmp_path / "earlier/cook_meat.1.py").read_text()
    (tmp_path / "eager.py").write_text("def eager(): pass\nmine('stone')")
    with pytest.raises(mattock.FormatError, match=r"eager\.py is not a skill"):
        Library(tmp_path)


@pytest.mark.parametrize(
    ("program", "kept"),
    [
        ("def logs(n):\n    mine('#logs', n)\n    return {'n': n}\nr = logs(3)\ngot = r['n']", ["logs"]),
        ("import math\nN = set([3])\ndef logs(n):\n    mine('#logs', math.floor(max(N)))\nlogs(3)", ["logs"]),
        (
            "class Want:\n    n = 3\ndef logs(n):\n    mine('#logs', Want.n)\ndef unused(): pass\nlogs(3)",
            ["logs"],
        ),
        ("def _twice(f):\n    return f\n@_twice\ndef logs(n):\n    mine('#logs', n)\nlogs(3)", ["logs"]),
        (
            "def logs(n): mine('#logs', n)\ndef main(): logs(3)\nif __name__ == '__main__': main()",
            ["logs", "task_chop"],
        ),
        ("def top():\n    logs(3)\ndef logs(n):\n    mine('#logs', n)", ["top", "logs"]),
    ],
)
def test_a_stored_skill_does_by_itself_what_it_did_in_its_program(tmp_path, program, kept):
    assert Library(tmp_path).add(Program(program).with_call(), "Chop") == kept
    for name in kept:
        mined, call = [], "N = Want = 1\n" + ("logs(3)" if name == "logs" else f"{name}()")
        with Sandbox({"mine": lambda *arguments, mined=mined: mined.append(arguments)}) as sandbox:
            for skill in Library(tmp_path).needed_by(call):
                sandbox.run(in_its_own_scope(skill.name, skill.source))
            sandbox.run(call)
        assert mined == [("#logs", 3)]


def test_a_skill_that_others_call_keeps_its_parameters(tmp_path):
    library = Library(tmp_path)
    library.add("def wood(n):\n    mine('#logs', n)\nwood(1)", "Chop")
    library.add("def three():\n    wood(3)\nthree()", "Chop more")
    assert library.add("def wood():\n    mine('#logs')\nwood()", "Chop") == ["wood_2"]
    assert library.add("three()", "Again") == [] and "def wood(n)" in library.skills["wood"].source


@pytest.mark.parametrize("seed", [1, 3, 10])
def test_logs_count_though_a_drop_is_lost_or_they_are_used_up(tmp_path, seed):
    reply = (
        fenced("def planks(n=1):\n    mine('#logs', n)\n    craft('planks', 4 * n)")
        + "\nUse:\n"
        + fenced("planks(3)")
    )
    with ScriptedServer(reply, DONE) as server:
        assert run(server, tmp_path, iterations=1, seed=seed).progress.iterations[0].learned == ["planks"]


def test_one_command_compares_agents_on_the_same_seeds(tmp_path, capsys):
    proposals = goals("bedrock"), goals("stone_pickax"), goals("stone_pickaxe", avoid=["cow"])
    with ScriptedServer(MENDED, DONE, *proposals) as server:
        agents = ["--agent", "voyager", "planner", "chance", "--seeds", "1", "--iterations", "1"]
        assert main(["explore", *agents, "--out", str(tmp_path), "--json", *server.flags]) == 0
    assert "cannot obtain bedrock" in server.prompt(3) and "did you mean 'stone_pickaxe'" in server.prompt(4)
    voyager, planner, chance = json.loads(capsys.readouterr().out)["runs"]
    assert planner["tiers"] == {"wooden": 1, "stone": 1, "iron": None, "diamond": None}
    assert [each["tokens"] for each in (voyager, planner, chance)] == [220, 330, 0]
    assert planner["items"] > voyager["items"] > 0 and Image.open(tmp_path / "exploration.png").width > 1000
    assert len({mattock.World.load(path).seed for path in tmp_path.glob("*/seed-1/*.world")}) == 1


def test_plan_takes_a_request_in_words(tmp_path, capsys):
    with ScriptedServer(goals("wooden_sword", avoid=["birch_log"])) as server:
        command = ["plan", "--ask", "get ready for the night", "--out", str(tmp_path), "--json"]
        assert main([*command, *server.flags]) == 0
    result = json.loads(capsys.readouterr().out)
    assert "get ready for the night" in server.prompt() and result["goal"] == {"wooden_sword": 1}
    assert main([*command, "--replay", result["log"]]) == 0
    assert json.loads(capsys.readouterr().out)["episodes"][0]["ticks"] == result["episodes"][0]["ticks"]
    assert result["success_rate"] == 1


@pytest.mark.parametrize(
    ("hints", "log"),
    [
        (Hints(), "oak_log"),
        (Hints(avoid=["oak_log"]), "birch_log"),
        (Hints(prefer=["birch_log"]), "birch_log"),
    ],
)
def test_hints_steer_the_planner(hints, log):
    world = mattock.World(terrain="flat")
    world.set_block((0, 4, 3), "oak_log"), world.set_block((4, 4, 9), "birch_log")
    agent = DeclarativeAgent(world, "stick", hints=hints)
    while not agent.is_done and world.tick < 1000:
        world.step(agent.act())
    assert [name for name in ("oak_log", "birch_log") if agent.memory.nearest(name)[0] is None] == [log]


def test_the_models_manual_has_one_line_for_each_function():
    assert tuple(line.partition("(")[0] for line in manual().splitlines()) == NAMES

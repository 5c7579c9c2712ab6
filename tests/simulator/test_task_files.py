import codecs

import pytest

from mattock import InputError, World
from mattock.simulator.task_files import CommandWarning, read_task_file, run_commands

TASK = """custom_init_commands:
- /give @s minecraft:stick 5
- /setblock ~2 ~ ~ chest{LootTable:"minecraft:chests/igloo_chest"}
defaults: [base, _self_]
text: Café
"""
READ = {
    "custom_init_commands": [
        "/give @s minecraft:stick 5",
        '/setblock ~2 ~ ~ chest{LootTable:"minecraft:chests/igloo_chest"}',
    ],
    "defaults": ["base", "_self_"],
    "text": "Café",
}
LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def read(tmp_path, data):
    (tmp_path / "task.yaml").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_task_file(tmp_path / "task.yaml")


@pytest.mark.parametrize(
    "data",
    [
        TASK,
        TASK.rstrip(),
        TASK.replace("\n", "\r\n"),
        TASK.replace("\n", "  \n\n"),
        TASK.replace("text", "Text"),
        codecs.BOM_UTF8 + TASK.replace("\n", "\r\n").encode(),
        TASK.encode("utf-16"),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    assert read(tmp_path, data) == READ


@pytest.mark.parametrize("blank", ["", " []", " null"])
def test_blank_values(tmp_path, blank):
    assert read(tmp_path, f"commands:{blank}\ntime_limit:\n") == {"commands": []}
    assert read(tmp_path, "# nothing yet\n") == {}


def test_a_mapping_is_checked_and_left_alone():
    task = {"commands": None, "biomes": ("plains",), "thinking": 3}
    assert read_task_file(task) == {"commands": [], "biomes": ("plains",), "thinking": 3}
    assert task["commands"] is None
    with pytest.raises(InputError, match="time_limit must be a whole number, not True"):
        read_task_file({"time_limit": True})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("text: a\ncommands:\n\t- /kill\n", "line 3"),
        ("text: a\ncommands: [/kill\ntime_limit: 3\n", "line 3.*from line 2"),
        ("commands:\n- /kill\n- /summon cow ~ ~ ~ {Age: 0}\n", r"line 3: commands\[1\] must be text.*quotes"),
        ("text: a\ncommands: /kill\n", "line 2: commands must be a list"),
        ("summon_mobs:\n- name: cow\n  number: many\n", r"line 3: summon_mobs\[0\].number must be a whole"),
        ("- /kill\n", "line 1: a task must be a mapping"),
        ("commands: []\ntext: a\ncommands: []\n", "line 3: 'commands' is given twice"),
        ("text: a\nmade: 2020-13-45\n", "line 2: this is not a valid timestamp"),
        ("text: a\nb: !!python/name:os.getcwd\n", "line 2"),
        ("text: a\nb: \0\n", "line 2"),
        (b"a: 1\ntext: Caf\xe9\n", "line 2: it is not UTF-8"),
        ("a: &a [*a]\n", "line 1: an alias is inside"),
        (LAUGHS, "more than 20,000 values"),
        ("a: " + "[" * 5000, "nested more than 32 deep"),
        ("#" * 300_000, "at most 262,144 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_file_is_refused(tmp_path, data, message):
    with pytest.raises(InputError, match=f"task.yaml.*{message}"):
        read(tmp_path, data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*nowhere\.yaml"):
        read_task_file(tmp_path / "nowhere.yaml")


def test_a_rejected_command_warns_once_and_the_rest_run():
    world = World(terrain="flat")
    commands = ["/summon cow", "/give @s raw_beef", "", "GIVE @s Stick 2", "/kill @e[type=cow]"]
    with pytest.warns(CommandWarning, match="^hunt: .*unknown item 'raw_beef'") as caught:
        events = run_commands(world, commands, "hunt")
    assert len(caught) == 1
    assert world.players[0].inventory[0] == ("stick", 2)
    assert [(event.kind, event.object) for event in events] == [("kill", "cow")]


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        *((name, name) for name in ("cat", "wolf", "horse", "bat", "bee", "item_frame")),
        ("villager", "peddler"),
        ("iron_golem", "stoker"),
        ("enderman", "stilter"),
        ("phantom", "duskmoth"),
        ("drowned", "brinehelm"),
        ("witch", "croaker"),
    ],
)
def test_a_creature_of_the_task_files_lives_and_only_monsters_attack(alias, name):
    world = World(terrain="flat")
    run_commands(world, ["/time set midnight", f"/summon minecraft:{alias} ~4 ~ ~"])
    hurts = {event.object for event in world.step(ticks=100) if event.kind == "hurt"}
    assert len(world.entities(name)) == 1
    assert hurts == ({name} if alias in ("enderman", "phantom", "drowned", "witch") else set())


def test_a_boat_stays_where_it_is_and_breaks_into_its_item():
    world = World(terrain="flat")
    run_commands(world, ["summon boat ~4 ~ ~"])
    (boat,) = world.entities()
    start = boat.position
    world.step(ticks=1000)
    assert boat.position == start
    boat.kill()
    assert [item.stack for item in world.entities()] == [("oak_boat", 1)]


def test_a_dash_with_no_command_is_passed_over(tmp_path):
    (path := tmp_path / "task.yaml").write_text("commands:\n- # /kill\n- /give @s dirt\n-\n")
    world = World(terrain="flat")
    run_commands(world, read_task_file(path)["commands"])
    assert world.players[0].held_item == "dirt"


def test_a_command_that_yaml_splits_at_a_colon_gets_advice(tmp_path):
    (path := tmp_path / "task.yaml").write_text("commands:\n- /give @s bow{Enchantments: [{id: power}]}\n")
    with pytest.raises(InputError, match=r"line 2: .*put the command in quotes"):
        read_task_file(path)


def test_a_misspelt_key_is_not_passed_over(tmp_path):
    (tmp_path / "task.yaml").write_text("text: Dig.\ncustom_init_command: [/time set day]\nthinking: kept\n")
    with pytest.raises(InputError, match=r"line 2.*did you mean 'custom_init_commands'"):
        read_task_file(tmp_path / "task.yaml")

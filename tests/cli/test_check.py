import json

import pytest

from mattock.cli import main

TASK = """custom_init_commands:
- /setblock ~2 ~ ~ chest
- /replaceitem block ~2 ~ ~ container.0 coal
- /fill ~ ~-1 ~ ~1 ~-20 ~ dirt
- /summon minecraft:cow ~ ~3 ~ {Age:0}
- /give @p trident{Enchantments:[{id:"minecraft:looting",lvl:1}],Unbreakable:1b}
- summon Minecraft:Villager
- /gamemode survival
- /gamemode creative
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.yaml").write_text(TASK)
    (tmp_path / "bad.yaml").write_text("commands:\n- /replaceitem block ~2 ~ ~ container.0 coal\n- /kill\n")
    (tmp_path / "broken.yaml").write_text("text: a\n\tcommands:\n")
    (tmp_path / "empty.yaml").write_text("text: Look around.\n")


def test_what_works_and_what_is_inert(capsys):
    assert main(["check", "good.yaml", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [each["inert"] for each in report["files"][0]["commands"]] == [
        *[{}] * 4,
        {"enchanting": ["Enchantments"], "other NBT": ["Unbreakable"], "throwing": ["trident"]},
        {"trading": ["peddler"]},
        {},
        {"game modes": ["gamemode creative"]},
    ]
    assert report["totals"] == {"works": 5, "inert": 3, "invalid": 0, "unreadable": 0}


def test_each_file_runs_in_a_new_world(capsys):
    assert main(["check", "good.yaml", "bad.yaml", "empty.yaml"]) == 1
    *_, name, invalid, works, _, empty, totals = capsys.readouterr().out.splitlines()
    assert (name, works, empty) == ("bad.yaml", "  works    /kill", "  no commands")
    assert invalid.startswith("  invalid  /replaceitem") and "not a chest" in invalid
    assert totals == "Commands: works 6, inert 3, invalid 1."


def test_a_file_that_cannot_be_read_does_not_hide_the_others(capsys):
    assert main(["check", "broken.yaml", "missing.yaml", "good.yaml"]) == 1
    printed = capsys.readouterr().out
    assert "broken.yaml, line 2" in printed and "cannot read" in printed and "works 5" in printed


def test_no_file_is_a_mistake():
    assert main(["check"]) == 2


def test_a_file_is_judged_as_the_simulator_loads_it(tmp_path, capsys):
    (tmp_path / "biome.yaml").write_text("biomes: [plain]\nrandom_tp_range: 5\n")
    (tmp_path / "both.yaml").write_text("custom_init_commands: [/kill]\ncommands: [/clear]\n")
    assert main(["check", "biome.yaml", "both.yaml"]) == 1
    printed = capsys.readouterr().out
    assert "did you mean 'plains'?" in printed and "/kill" in printed and "/clear" not in printed

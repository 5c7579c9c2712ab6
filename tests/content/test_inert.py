import runpy
from pathlib import Path

import mattock
from mattock.content import load_content
from mattock.content.inert import inert_names
from mattock.world.actor import EFFECTS

DOCS = Path(__file__).parents[2] / "docs"


def test_the_manual_lists_what_the_checker_does():
    table = runpy.run_path(str(DOCS / "figures" / "inert.py"))["table"]()
    assert (DOCS / "task-files.md").read_text(encoding="utf-8").endswith(table), "run docs/figures/inert.py"


def test_inert_things_exist():
    content = load_content()
    assert set(inert_names("things")) <= {*content.item_names, *content.block_names, *content.mob_names}


def test_nothing_that_works_is_listed():
    assert set(inert_names("effects")).isdisjoint(EFFECTS)
    assert set(inert_names("rules")).isdisjoint(mattock.World(terrain="void").game_rules)


def test_each_of_minecrafts_32_effects_works_or_is_listed():
    assert len({*EFFECTS, *inert_names("effects")}) == 32

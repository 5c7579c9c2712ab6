"""Against the published recipes in facts/recipes.json, which names its sources."""

import pytest
from cursor import RESULT, bag, small_grid, table_grid
from scenes import facts, quiet_world

from mattock import InputError
from mattock.content import load_content

RECIPES = facts("recipes")["recipes"]


def made_from(desk, rows, top=0, left=0):
    cell = small_grid if desk.gui.screen == "inventory" else table_grid
    for row, items in enumerate(rows):
        for column, item in enumerate(items):
            desk.hold(item)
            desk.gui.point_at(*cell(top + row, left + column))
            desk.press("hotbar.1")
    desk.gui.point_at(*RESULT[desk.gui.screen])
    desk.press("attack")
    made, key = desk.gui.carried, "inventory" if desk.gui.screen == "inventory" else "use"
    desk.gui.close()
    desk.inventory.clear()
    desk.open(key)
    return made


@pytest.mark.parametrize("side", [2, 3])
def test_every_recipe_as_published_and_mirrored_in_the_far_corner(desk, side):
    desk.open() if side == 2 else desk.visit("crafting_table")
    for recipe in (row for row in RECIPES if side == 3 or not row["table"]):
        items = [item for item, count in recipe["needs"].items() for _ in range(count)]
        rows = recipe["shape"] or [items[at : at + side] for at in range(0, len(items), side)]
        expected = recipe["result"], recipe["count"]
        assert made_from(desk, rows) == expected
        mirrored = [row[::-1] for row in rows]
        assert made_from(desk, mirrored, side - len(rows), side - len(rows[0])) == expected


def test_exactly_the_published_recipes_have_shapes():
    content = load_content()
    ours = [recipe.result for item in content.item_names for recipe in content.recipes(item) if recipe.shape]
    assert sorted(ours) == sorted(row["result"] for row in RECIPES if row["shape"])


@pytest.mark.parametrize(
    ("rows", "made"),
    [
        ([["birch_planks"], ["oak_planks"]], ("stick", 4)),
        ([["oak_planks"], [None], ["oak_planks"]], None),
        ([["stick"], ["coal"]], None),
        ([["coal", None], ["stick", "dirt"]], None),
        ([["flint"], [None], [None, None, "iron_ingot"]], ("flint_and_steel", 1)),
        ([["flint", "flint"]], None),
    ],
)
def test_other_layouts(desk, rows, made):
    desk.visit("crafting_table")
    assert made_from(desk, rows) == made


def test_a_mod_s_recipes(make_desk, tmp_path):
    (tmp_path / "content.toml").write_text(
        'recipes.a = { needs = "dirt, egg", shape = " ... / .ab ", result = "cake", count = 3, table = true }'
    )
    desk = make_desk(quiet_world(mods=[tmp_path]))
    desk.open()
    assert made_from(desk, [["dirt", "egg"]]) is None
    desk.press("inventory")
    desk.visit("crafting_table")
    desk.hold("dirt", "egg")
    desk.drag(bag(0), table_grid(0, 0))
    desk.drag(bag(1), table_grid(0, 1))
    desk.click(RESULT["crafting_table"])
    assert desk.gui.carried == ("cake", 1) and desk.inventory.counts() == {"cake": 2}


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("AA/B", "equal rows"),
        ("A/A/B/.", "up to 3"),
        ("AA/C.", "C, which stands for nothing: A is dirt, B is egg"),
        ("AB", "needs 2 dirt, but the shape 'AB' has 1"),
        ("AAB", "table = true"),
    ],
)
def test_a_wrong_shape_is_refused(tmp_path, shape, message):
    (tmp_path / "content.toml").write_text(f'recipes.flint = {{ needs = "2 dirt, egg", shape = "{shape}" }}')
    with pytest.raises(InputError, match=f"recipes.flint: .*{message}"):
        load_content(tmp_path)

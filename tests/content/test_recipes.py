import pytest
from scenes import facts

from mattock.content import load_content

RECIPES = facts("recipes")["recipes"]

content = load_content()
rules = content.rules


def listed(rows):
    return frozenset(content.item_names[item] for item in rules.item_lists.array[rows.start : rows.stop])


def compiled(item):
    rows = rules.items[content.item_id(item)].recipes
    for recipe in (rules.recipes[at] for at in range(rows.start, rows.stop)):
        needs = (rules.ingredients[at] for at in range(recipe.ingredients.start, recipe.ingredients.stop))
        counts = {listed(need.options): need.count for need in needs}
        yield content.item_names[recipe.result], recipe.count, counts, recipe.needs_table


def published(row):
    existing = frozenset(content.item_names)
    counts = {existing & {name, *row.get("or", {}).get(name, ())}: n for name, n in row["needs"].items()}
    return row["result"], row["count"], counts, row["table"]


def matching(pattern):
    return frozenset(content.item_names[item] for item in content.item_mask(pattern).nonzero()[0])


def test_the_recipes_are_the_published_ones():
    assert [row for row in RECIPES if published(row) not in compiled(row["result"])] == []
    assert len(rules.recipes) == len(RECIPES)


def test_named_recipes_say_what_the_tables_do():
    for item in content.item_names:
        named = [
            (result, count, {matching(name): n for name, n in ingredients.items()}, needs_table)
            for result, count, ingredients, needs_table, _ in content.recipes(item)
        ]
        assert named == list(compiled(item))


def test_a_planner_sees_tags_and_cannot_spoil_them():
    content.recipes("wooden_axe")[0].ingredients.clear()
    assert content.recipes(" Minecraft:Wooden_Axe") == (
        (
            "wooden_axe",
            1,
            {"#planks": 3, "stick": 2},
            True,
            (("#planks",) * 2, ("#planks", "stick"), (None, "stick")),
        ),
    )


def test_selections_are_the_items_and_then_their_tags():
    assert content.selection_names[: len(content.item_names)] == content.item_names
    assert len(rules.selections) == len(content.selection_names)
    for at, name in enumerate(content.selection_names):
        assert content.selection_id(name.upper()) == at
        assert listed(rules.selections[at]) == matching(name)
    assert listed(rules.selections[content.selection_id("#coals")]) == {"coal", "charcoal"}


@pytest.mark.parametrize(
    ("tag", "ending"),
    [("#pickaxes", "_pickaxe"), ("#axes", "_axe"), ("#swords", "_sword"), ("#logs", "_log")],
)
def test_a_tag_holds_its_kind(tag, ending):
    assert matching(tag) == {name for name in content.item_names if name.endswith(ending)}


def test_some_tags_follow_from_an_item_s_figures():
    assert matching("#foods") == set(facts("foods")["foods"])
    assert len(matching("#armor")) == 16
    assert matching("#fuels") & matching("#axes") == {"wooden_axe"}


def test_a_further_recipe_joins_those_of_its_item(with_file):
    changed = with_file('recipes.kindling = { needs = "3 #saplings, flint", result = "stick", count = 2 }')
    assert changed.recipes("stick")[2:] == (("stick", 2, {"#saplings": 3, "flint": 1}, False, ()),)
    rows = changed.rules.items[changed.item_id("stick")].recipes
    assert list(changed.rules.recipes.array["count"][rows.start : rows.stop]) == [4, 1, 2]

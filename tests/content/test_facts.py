"""The tables against Minecraft's figures, as published by PrismarineJS."""

import json
from pathlib import Path

import pytest

from mattock.content import load_content
from mattock.content.rules import Fluid, Tool

FACTS = Path(__file__).parents[1] / "facts"
BLOCKS, FOODS, RECIPES = (
    json.loads((FACTS / f"{name}.json").read_text())[name] for name in ("blocks", "foods", "recipes")
)
TIERS = [None, "wooden", "stone", "iron", "diamond"]
NEED_SHEARS = {"vine", "seagrass"}

content = load_content()
rules = content.rules


def item(name):
    return rules.items[content.item_id(name)]


def loot(state):
    rows = rules.blocks[state].loot
    return [
        (content.item_names[row["item"]], row["least"], row["most"], round(float(row["chance"]), 4))
        for row in rules.loot.array[rows.start : rows.stop]
    ]


@pytest.mark.parametrize("name", BLOCKS)
def test_block_agrees(name):
    facts = BLOCKS[name]
    rule = rules.blocks[content.block_state(name)]
    ours = {
        "hardness": None if rule.hardness < 0 else rule.hardness,
        "tool": Tool(rule.tool).name.lower() if rule.tool else None,
        "tier": TIERS[rule.tier],
        "light": rule.emission,
        "light_filter": 15 if rule.opaque else int(rule.shades),
    }
    if name != "snow":  # one layer is too thin to stand on
        ours["solid"] = rule.collision.stop > rule.collision.start
    undisputed = ours.keys() - facts.get("in_1_17", {}).keys()
    assert {key: ours[key] for key in undisputed} == {key: facts[key] for key in undisputed}


@pytest.mark.parametrize("name", [name for name in BLOCKS if name != "wall_torch"])
def test_block_drops_only_what_it_can_in_minecraft(name):
    dropped = {row[0] for state in content.state_mask(name).nonzero()[0] for row in loot(state)}
    assert dropped <= set(BLOCKS[name]["drops"])
    assert bool(dropped) == (bool(BLOCKS[name]["drops"]) and name not in NEED_SHEARS)


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("stone", [("cobblestone", 1, 1, 1)]),
        ("lapis_ore", [("lapis_lazuli", 4, 9, 1)]),
        ("grass", [("wheat_seeds", 1, 1, 0.125)]),
        ("oak_leaves", [("oak_sapling", 1, 1, 0.05), ("stick", 1, 2, 0.02), ("apple", 1, 1, 0.005)]),
        ("jungle_leaves", [("jungle_sapling", 1, 1, 0.025), ("stick", 1, 2, 0.02)]),
        ("wheat[age=6]", [("wheat_seeds", 1, 1, 1)]),
        ("wheat[age=7]", [("wheat", 1, 1, 1), ("wheat_seeds", 1, 4, 1)]),
        ("oak_slab[type=double]", [("oak_slab", 2, 2, 1)]),
        ("oak_door[half=upper]", []),
        ("wall_torch", [("torch", 1, 1, 1)]),
    ],
)
def test_counts_and_chances(block, expected):
    assert loot(content.block_state(block)) == expected


def test_gravel_gives_flint_instead_of_itself():
    state = content.block_state("gravel")
    assert loot(state) == [("flint", 1, 1, 0.1), ("gravel", 1, 1, 1)]
    assert rules.loot[rules.blocks[state].loot.start].instead


def test_every_item_of_a_recipe_exists():
    named = {name for row in RECIPES for name in (row["result"], *row["needs"], *row.get("leaves", ()))}
    assert named <= set(content.item_names)


@pytest.mark.parametrize("name", FOODS)
def test_food_agrees(name):
    assert {key: getattr(item(name), key) for key in ("food", "saturation", "stack")} == FOODS[name]


@pytest.mark.parametrize(
    ("kind", "damages", "rates"),
    [
        ("sword", [4, 5, 6, 7, 4], [1.6] * 5),
        ("pickaxe", [2, 3, 4, 5, 2], [1.2] * 5),
        ("axe", [7, 9, 9, 9, 7], [0.8, 0.8, 0.9, 1, 1]),
        ("shovel", [2.5, 3.5, 4.5, 5.5, 2.5], [1] * 5),
    ],
)
def test_weapons(kind, damages, rates):
    weapons = [item(f"{material}_{kind}") for material in (*TIERS[1:], "golden")]
    assert [weapon.damage for weapon in weapons] == damages
    assert [weapon.attacks_per_second for weapon in weapons] == rates


def test_anything_else_hits_like_a_hand():
    assert {(item(name).damage, item(name).attacks_per_second) for name in ("air", "dirt", "bow")} == {(1, 4)}


@pytest.mark.parametrize(
    ("material", "points", "toughness"),
    [("leather", 7, 0), ("golden", 11, 0), ("iron", 15, 0), ("diamond", 20, 8)],
)
def test_a_suit_of_armour(material, points, toughness):
    suit = [item(f"{material}_{piece}") for piece in ("boots", "leggings", "chestplate", "helmet")]
    assert [piece.worn_on for piece in suit] == [1, 2, 3, 4]
    assert (sum(piece.armor for piece in suit), sum(piece.toughness for piece in suit)) == (
        points,
        toughness,
    )


def test_fuel():
    ticks = {"lava_bucket": 20000, "coal_block": 16000, "charcoal": 1600, "birch_log": 300, "oak_planks": 300}
    ticks |= {"wooden_hoe": 200, "stick": 100, "oak_sapling": 100, "stone_hoe": 0}
    assert {name: item(name).fuel for name in ticks} == ticks


def test_smelting():
    results = {"iron_ore": "iron_ingot", "gold_ore": "gold_ingot", "cobblestone": "stone", "sand": "glass"}
    results |= {"spruce_log": "charcoal", "clay_ball": "brick", "potato": "baked_potato", "dirt": "air"}
    results |= {name.removeprefix("cooked_"): name for name in FOODS if name.startswith("cooked_")}
    assert {name: content.item_names[item(name).smelts_to] for name in results} == results


@pytest.mark.parametrize("fluid", ["water", "lava"])
def test_a_bucket_is_filled_and_emptied(fluid):
    full = rules.items[item("bucket").scoops[Fluid[fluid.upper()]]]
    assert (content.state_names[full.pours], content.item_names[full.leftover]) == (
        f"{fluid}[level=0]",
        "bucket",
    )


def test_containers_are_left_over():
    left = {"milk_bucket": "bucket", "mushroom_stew": "bowl", "honey_bottle": "glass_bottle", "bread": "air"}
    assert {name: content.item_names[item(name).leftover] for name in left} == left


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wooden_pickaxe", (Tool.PICKAXE, 1, 2, 59)),
        ("stone_shovel", (Tool.SHOVEL, 2, 4, 131)),
        ("iron_axe", (Tool.AXE, 3, 6, 250)),
        ("golden_hoe", (Tool.HOE, 1, 12, 32)),
        ("diamond_pickaxe", (Tool.PICKAXE, 4, 8, 1561)),
        ("air", (Tool.NONE, 0, 1, 0)),
    ],
)
def test_tools(name, expected):
    rule = rules.items[content.item_id(name)]
    assert (rule.tool, rule.tier, rule.speed, rule.uses) == expected


@pytest.mark.parametrize(
    ("name", "block"),
    [
        ("wheat_seeds", "wheat"),
        ("carrot", "carrots"),
        ("wheat", "air"),
        ("oak_door", "oak_door"),
        ("flint_and_steel", "fire"),
    ],
)
def test_what_an_item_places(name, block):
    assert item(name).places == content.block_state(block)

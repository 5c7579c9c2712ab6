import numpy as np
import pytest

from mattock.content import load_content
from mattock.content.rules import MAX_BOXES, Facing, Fluid, Layer, Station, Support
from mattock.jit import as_numpy

content = load_content()
rules = content.rules
blocks = rules.blocks.array

FLAG = ["false", "true"]
NUMBERS = [str(number) for number in range(9)]
SIDES = [side.name.lower() for side in Facing]
# The values that the kernels' numbers stand for, by field and property.
MEANINGS = {
    ("axis", "axis"): ["y", "x", "z"],
    ("facing", "facing"): SIDES,
    ("top", "type"): ["bottom", "top", "double"],
    ("top", "half"): ["bottom", "top"],
    ("upper", "half"): ["lower", "upper"],
    ("placed", "placed"): FLAG,
    ("open", "open"): FLAG,
    ("lit", "lit"): FLAG,
    ("level", "level"): NUMBERS,
    ("age", "age"): NUMBERS,
}


def rule(text):
    return rules.blocks[content.block_state(text)]


def corners(rows):
    return [(*rules.boxes[at].low, *rules.boxes[at].high) for at in range(rows.start, rows.stop)]


def properties(state):
    listed = content.state_names[state].rstrip("]").partition("[")[2]
    return dict(pair.split("=") for pair in listed.split(",") if pair)


def check_stride(state, field, key, meanings):
    assert meanings[field["value"]] == properties(state)[key]
    cleared = state - int(field["value"]) * int(field["stride"])
    assert blocks[cleared]["block"] == blocks[state]["block"]
    assert properties(cleared) == properties(state) | {key: meanings[0]}


@pytest.mark.parametrize(("field", "key"), MEANINGS)
def test_a_stride_changes_its_own_property_alone(field, key):
    having = [state for state in range(len(blocks)) if properties(state).get(key) in MEANINGS[field, key]]
    assert having
    for state in having:
        check_stride(state, blocks[state][field], key, MEANINGS[field, key])


@pytest.mark.parametrize(("name", "meanings"), [("oak_fence", FLAG), ("cobblestone_wall", ["none", "low"])])
def test_links_are_in_the_order_of_facing(name, meanings):
    for state in content.state_mask(name).nonzero()[0]:
        for side, link in zip(SIDES, blocks[state]["links"], strict=True):
            check_stride(state, link, side, meanings)


def test_an_absent_property_is_all_zeros():
    stairs = rule("oak_stairs[facing=east,half=top]")
    assert not any(bytes(stairs.axis) + bytes(stairs.upper) + bytes(stairs.links))


def test_boxes_are_within_limits():
    for state, name in enumerate(content.state_names):
        row = rules.blocks[state]
        for boxes, ceiling in ((corners(row.boxes), 16), (corners(row.collision), 24)):
            assert len(boxes) <= MAX_BOXES, name
            for box in boxes:
                assert np.less(box[:3], box[3:]).all() and np.less_equal(box[3:], (16, ceiling, 16)).all(), (
                    name
                )
        assert row.cube == (corners(row.boxes) == [(0, 0, 0, 16, 16, 16)]), name
        if name.startswith(("air", "water[", "lava[")):
            assert not any(bytes(row.outline)) and not corners(row.boxes), name
        else:
            assert all(
                low < high <= 16 for low, high in zip(row.outline.low, row.outline.high, strict=True)
            ), name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("oak_slab[type=top]", [(0, 8, 0, 16, 16, 16)]),
        ("oak_stairs[facing=east]", [(0, 0, 0, 16, 8, 16), (8, 8, 0, 16, 16, 16)]),
        ("oak_stairs[facing=north,half=top]", [(0, 8, 0, 16, 16, 16), (0, 0, 0, 16, 8, 8)]),
        ("ladder[facing=west]", [(13, 0, 0, 16, 16, 16)]),
        ("oak_door[facing=east]", [(0, 0, 0, 3, 16, 16)]),
        ("oak_door[facing=east,open=true]", [(0, 0, 0, 16, 16, 3)]),
        ("oak_fence", [(6, 0, 6, 10, 24, 10)]),
        ("oak_fence[north=true]", [(6, 0, 0, 10, 24, 10)]),
        ("oak_fence_gate[facing=west]", [(6, 0, 0, 10, 24, 16)]),
        ("oak_fence_gate[open=true]", []),
        ("snow[layers=3]", [(0, 0, 0, 16, 4, 16)]),
    ],
)
def test_collision(text, expected):
    assert corners(rule(text).collision) == expected


@pytest.mark.parametrize(("side", "face"), [("west", 0), ("east", 1), ("north", 4), ("south", 5)])
def test_a_lit_furnace_glows_from_its_front(side, face):
    cold, lit = rule(f"furnace[facing={side}]"), rule(f"furnace[facing={side},lit=true]")
    assert (cold.emission, lit.emission) == (0, 13)
    assert list(np.flatnonzero(np.not_equal(cold.textures, lit.textures))) == [face]


def test_fluids():
    lava, water, kelp = rule("lava"), rule("water[level=3]"), rule("kelp")
    assert (lava.layer, lava.fluid, lava.opaque, lava.shades) == (Layer.OPAQUE, Fluid.LAVA, False, True)
    assert (water.layer, water.fluid, water.replaceable) == (Layer.WATER, Fluid.WATER, True)
    assert (kelp.layer, kelp.fluid) == (Layer.CROSS, Fluid.WATER)


def test_how_fluids_flow():
    water, lava, *hardened = map(content.block_state, ("water", "lava", "obsidian", "cobblestone", "stone"))
    assert as_numpy(rules.fluids[Fluid.WATER]).item() == (water, 5, 1, 4, True, 0, 0, 0)
    assert as_numpy(rules.fluids[Fluid.LAVA]).item() == (lava, 30, 2, 2, False, *hardened)


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("sand", True, "sand red_sand"),
        ("falls", True, "sand red_sand gravel anvil"),
        ("climbable", True, "ladder vine"),
        ("sustains_leaves", True, "oak_log spruce_log birch_log jungle_log acacia_log dark_oak_log"),
        ("opens_by_hand", True, "oak_door oak_trapdoor oak_fence_gate"),
        ("ignites", True, "lava fire campfire"),
        ("contact_damage", 4, "lava"),
        ("contact_damage", 1, "fire campfire cactus magma_block"),
        ("station", Station.TABLE, "crafting_table"),
        ("station", Station.FURNACE, "furnace blast_furnace smoker"),
        ("station", Station.CHEST, "chest barrel"),
        ("support", Support.SANDY_STALK, "cactus sugar_cane bamboo"),
    ],
)
def test_which_blocks_have_a_trait(field, value, expected):
    assert {content.block_names[block] for block in blocks["block"][blocks[field] == value]} == set(
        expected.split()
    )


def test_blast_resistance_is_hardness_unless_given():
    assert [rule(name).blast_resistance for name in ("air", "dirt", "stone", "water")] == [0, 0.5, 6, 100]
    assert rule("bedrock").blast_resistance > rule("obsidian").blast_resistance == 1200


def test_a_torch_has_a_wall_form():
    assert rule("torch").wall_state == content.block_state("wall_torch")

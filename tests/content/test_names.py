import numpy as np
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from mattock.content import load_content
from mattock.errors import InputError

content = load_content()
LOOKUPS = [content.block_state, content.item_id, content.state_mask, content.item_mask]
LOOKUPS += [content.selection_id, content.recipes, content.mob_id, content.mob_mask]


def test_air_comes_first():
    assert content.block_names[0] == content.state_names[0] == content.item_names[0] == "air"


@seed(0)
@given(st.integers(0, len(content.state_names) - 1), st.randoms(), st.sampled_from(["", "minecraft:"]))
def test_a_state_survives_any_spelling_of_its_name(state, random, prefix):
    block, _, properties = content.state_names[state].rstrip("]").partition("[")
    pairs = properties.split(",")
    random.shuffle(pairs)
    text = f" {prefix}{block}[{', '.join(pairs)}] "
    assert content.block_state("".join(random.choice([letter, letter.upper()]) for letter in text)) == state
    assert content.block_names[content.rules.blocks[state].block] == block


def test_omitted_properties_take_their_defaults():
    assert content.state_names[content.block_state("oak_log")] == "oak_log[axis=y,placed=false]"
    assert content.state_names[content.block_state("furnace[lit=true]")] == "furnace[facing=south,lit=true]"


def test_items_round_trip():
    ids = [content.item_id(f" Minecraft:{name}") for name in content.item_names]
    assert ids == list(range(len(content.rules.items)))


def test_masks():
    names = np.array(content.state_names)
    grown = [name for name in names if "_log[" in name and "placed=false" in name]
    assert list(names[content.state_mask("#logs[placed=false]")]) == grown
    assert len(grown) == 18
    assert content.state_mask("water").sum() == 9
    assert list(names[content.state_mask("#flowers[half=upper]")]) == ["sunflower[half=upper]"]
    items = np.array(content.item_names)
    assert list(items[content.item_mask("#planks")]) == [name for name in items if name.endswith("_planks")]
    assert list(items[content.item_mask("stick")]) == ["stick"]


def test_a_caller_cannot_spoil_a_cached_mask():
    with pytest.raises(ValueError, match="read-only"):
        content.state_mask("stone")[0] = True


@pytest.mark.parametrize(
    ("look_up", "text", "message"),
    [
        (content.block_state, "oak_lgo", "did you mean 'oak_log'"),
        (content.block_state, "oak_log[axis=w]", "choose from y, x, z"),
        (content.block_state, "oak_log[colour=red]", "it has axis, placed"),
        (content.block_state, "stone[axis=x]", "it has none"),
        (content.block_state, "oak_log[axis]", "property=value"),
        (content.block_state, "oak_log[axis=x,axis=z]", "twice"),
        (content.block_state, "oak_log[axis=x", "cannot read"),
        (content.block_state, "#logs", "unknown block"),
        (content.item_id, "iron_ax", "did you mean 'iron_axe'"),
        (content.item_id, "oak_log[axis=x]", "no properties"),
        (content.state_mask, "#log", "did you mean '#logs'"),
        (content.state_mask, "#planks[axis=x]", "no property 'axis'"),
        (content.item_mask, "stik", "did you mean 'stick'"),
        (content.selection_id, "#plank", "did you mean '#planks'"),
        (content.selection_id, "#logs[axis=x]", "no properties"),
        (content.recipes, "#planks", "unknown item"),
        (content.mob_id, "shamber", "did you mean 'shambler'"),
        (content.mob_id, "#animals", "unknown mob"),
        (content.mob_id, "cow[age=1]", "no properties"),
        (content.mob_mask, "#monster", "did you mean '#monsters'"),
    ],
)
def test_a_mistake_is_explained(look_up, text, message):
    with pytest.raises(InputError, match=message):
        look_up(text)


@pytest.mark.parametrize("look_up", LOOKUPS)
@pytest.mark.parametrize("value", [None, 3, b"stone", ["stone"], "", "#"])
def test_what_is_not_a_name_is_refused(look_up, value):
    with pytest.raises(InputError):
        look_up(value)

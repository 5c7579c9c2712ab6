import re

import pytest

from mattock.content import Content, load_content
from mattock.content.sources import BUILT_IN, read_definitions
from mattock.errors import InputError


@pytest.fixture
def with_file(tmp_path):
    def load(text):
        (path := tmp_path / "extra.toml").write_text(text)
        return Content(read_definitions([*BUILT_IN, path]))

    return load


def test_a_later_file_changes_only_the_keys_that_it_gives(with_file):
    changed = with_file("blocks.stone.hardness = 9")
    stone = changed.rules.blocks[changed.block_state("stone")]
    assert (stone.hardness, stone.tier) == (9, 1)
    assert load_content().rules.blocks[changed.block_state("stone")].hardness == 1.5


def test_a_new_member_of_a_family_gets_all_of_its_entries(with_file):
    changed = with_file('families.material.ruby = { palette = "red", tier = 5, speed = 20, uses = 9 }')
    assert sum(name.startswith("ruby_") for name in changed.item_names) == 5
    axe = changed.rules.items[changed.item_id("ruby_axe")]
    assert (axe.tier, axe.speed, axe.uses) == (5, 20, 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("blocks = ", "extra.toml: Invalid value"),
        ("blocks = 3", "extra.toml: blocks must be a table"),
        ("block.stone.tier = 1", "did you mean 'blocks'"),
        ("blocks.stone.hardnes = 1", "extra.toml: blocks.stone: Object contains unknown field `hardnes`"),
        ("blocks.stone.light = 16", "blocks.stone: Expected `int` <= 15"),
        ('blocks.stone.shape = "slabs"', "did you mean 'slab'"),
        ('blocks.stone.drops = ["stik"]', "blocks.stone: unknown item 'stik'"),
        ('blocks.stone.when."lit=true".light = 1', "stone has no property 'lit'"),
        ("blocks.anvil.boxes = [[8, 0, 0, 4, 4, 4]]", "low corner"),
        ("blocks.marble = {}", "blocks.marble: unknown texture 'marble'"),
        ('blocks."{wod}_wall" = {}', "did you mean 'wood'"),
        ('items.stick.palette = "handel"', "items.stick: unknown palette 'handel'"),
        ("items.wand = {}", "items.wand: it needs a palette or a texture"),
        ('textures.sand.over = "sand"', "painted over itself"),
        ('sprites.stick = "12 3"', "rectangle"),
        ('sprites.stick = "1x"', "cannot hold 'x'"),
    ],
)
def test_a_mistake_is_explained(with_file, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        with_file(text)

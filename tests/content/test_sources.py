import re

import pytest

from mattock.content import load_content
from mattock.errors import InputError

RUBY = """
[families.material.ruby]
palette = "red"
made_of = "redstone"
tier = 5
speed = 20
uses = 9
fuel = 0
sword_damage = 8
pickaxe_damage = 6
shovel_damage = 6
axe_damage = 10
axe_rate = 1
"""


def test_a_later_file_changes_only_the_keys_that_it_gives(with_file):
    changed = with_file("blocks.stone.hardness = 9")
    stone = changed.rules.blocks[changed.block_state("stone")]
    assert (stone.hardness, stone.tier) == (9, 1)
    assert load_content().rules.blocks[changed.block_state("stone")].hardness == 1.5


def test_a_new_member_of_a_family_gets_all_of_its_entries(with_file):
    changed = with_file(RUBY)
    assert sum(name.startswith("ruby_") for name in changed.item_names) == 5
    axe = changed.rules.items[changed.item_id("ruby_axe")]
    assert (axe.tier, axe.speed, axe.uses) == (5, 20, 9)
    assert changed.recipes("ruby_axe")[0].ingredients == {"redstone": 3, "stick": 2}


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
        (f"blocks.stone.drops = {['stick'] * 5}", "blocks.stone: Expected `array` of length <= 4"),
        ("blocks.stone.opens_by_hand = true", "blocks.stone: opens_by_hand needs a shape that opens"),
        ("fluids.oil = { delay = 1, thinning = 1, lookahead = 1 }", "unknown fluid 'oil'"),
        ('fluids.lava.crust = "stoen"', "fluids.lava: unknown block 'stoen'"),
        ('items.sand.smelts_to = "glas"', "items.sand: unknown item 'glas'"),
        ('items.water_bucket.pours = "sand"', "can only pour a fluid"),
        ("items.stick.armor = 2", "items.stick: armor needs worn_on"),
        ('recipes.wand.needs = "stick"', "recipes.wand: unknown item 'wand'"),
        ('recipes.stick.needs = "2 #plank"', "did you mean '#planks'"),
        ('recipes.stick.needs = "0 flint"', "recipes.stick: expected 1 to 64"),
        ('recipes.stick.needs = "flint stick"', "but got 'flint stick'"),
        ('recipes.stick.needs = "air"', "the empty hand"),
        ('recipes.stick.needs = "#planks, oak_planks"', "#planks and oak_planks share an item"),
        ("mobs.yak.width = 1", "mobs.yak: Object missing required field `height`"),
        ("mobs.yak = { width = 1, height = 1, health = 1, speed = 0 }", "it needs a [models.yak] table"),
        ('mobs.cow.model = "pgi"', "mobs.cow: unknown model 'pgi'"),
        ("mobs.cow.health = nan", "mobs.cow: Expected `float`"),
        ('mobs.cow.attack = "melee"', "needs both an attack and damage"),
        ('mobs.cow.drops = ["beaf"]', "mobs.cow: unknown item 'beaf'"),
        (f"mobs.cow.drops = {['beef'] * 5}", "mobs.cow: Expected `array` of length <= 4"),
        ('mobs.pig.aliases = ["cow"]', "mobs.pig: 'cow' already names cow"),
        ('mobs.pig.aliases = ["Hog"]', "lower-case"),
        ("mobs.puffcap.damage = 5", "at most 4"),
        ("models.yak = {}", "models.yak: it needs at least one part"),
        ("models.cow.body.box = [1, 0, 0, 0, 1, 1]", "models.cow.body: a box must give its low corner"),
    ],
)
def test_a_mistake_is_explained(with_file, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        with_file(text)

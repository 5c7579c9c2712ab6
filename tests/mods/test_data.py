"""Mods as folders of TOML and PNG files."""

import contextlib
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scenes import GROUND, quiet_world, seeded

import mattock
from mattock import InputError
from mattock.content import load_content
from mattock.content.schema import Block, Item, Mob
from mattock.world.events import CAUSES

ADDITIONS = """
    families.rock.marble = {}
    families.armor.straw = { palette = "straw", made_of = "wheat", helmet = 9, chestplate = 9, leggings = 9, boots = 9, head = 1, chest = 1, legs = 1, feet = 1, toughness = 0 }
    palettes.marble = "#A0A0B0 #FFFFFF"
    mobs.calf = { width = 0.9, height = 1.4, health = 4, speed = 0.2, model = "cow" }
"""  # noqa: E501


def hardness(content, block="stone"):
    return content.rules.blocks[content.block_state(block)].hardness


def test_later_mods_win_key_by_key(make_mod):
    soft = make_mod("soft", "blocks.stone = { hardness = 0.5, light = 3 }\nphysics.reach = 9")
    hard = make_mod("hard", "blocks.stone.hardness = 9\nphysics.gravity = 2")
    assert (hardness(load_content([soft, hard])), hardness(load_content([hard, soft]))) == (9, 0.5)
    content = load_content([soft, hard])
    assert content.rules.blocks[content.block_state("stone")].emission == 3
    assert (content.rules.physics.reach, content.rules.physics.gravity) == (9, 2)


def test_built_in_ids_do_not_move(make_mod):
    plain, modded = load_content(), load_content(make_mod(data=ADDITIONS))
    for table in "block_names", "state_names", "item_names", "mob_names", "label_names":
        before, after = getattr(plain, table), getattr(modded, table)
        assert after[: len(before)] == before and len(after) > len(before)


def test_added_blocks_and_mobs_are_labelled(make_mod):
    world = quiet_world(mods=make_mod(data=ADDITIONS))
    world.set_block((0, GROUND + 1, 5), "marble")
    world.summon("calf", (2.5, GROUND, 4.5))
    world.summon("pig", (-1.5, GROUND, 4.5))
    seen = {world.label_names[label] for label in np.unique(world.capture((64, 64)).labels)}
    assert seen == {"air", "grass_block", "marble", "calf", "pig"}


def test_a_compile_is_shared_until_a_file_changes(make_mod):
    mod = make_mod(data="blocks.stone.hardness = 2")
    first = load_content(mod)
    assert load_content([str(mod)]) is first
    make_mod(data="blocks.stone.hardness = 3")
    assert (hardness(load_content(mod)), hardness(first)) == (3, 2)


def test_trees_and_plants_of_a_biome(make_mod):
    data = """
        species.acacia = { log = "acacia_log", leaves = "acacia_leaves", crown = "broad", trunk = [32, 32] }
        biomes.forest = { trees = { oak = 0, birch = 0, acacia = 0.3 }, plants = { melon = 0.05 } }
    """

    def found(**options):
        world = mattock.World(seed=0, biome="forest", **options)
        x, y, z = world.spawn_point
        blocks = world.blocks((x - 8, y - 8, z - 8), (x + 8, y + 8, z + 8))
        return {world.label_names[block] for block in np.unique(blocks)} & {"oak_log", "acacia_log", "melon"}

    assert found(mods=make_mod(data=data)) == {"acacia_log", "melon"}
    assert found() == {"oak_log"}


def test_the_manifest_names_a_mod(make_mod):
    named, bare = make_mod("a", ""), make_mod("b", "")
    (named / "mod.toml").write_text('name = "Moon"\ndescription = "Light"\nversion = 2\nphysics.reach = 2')
    mods = quiet_world(mods=(named, bare)).mods
    assert [(mod.name, mod.description, mod.version, mod.path) for mod in mods] == [
        ("Moon", "Light", "2", named),
        ("b", "", "", bare),
    ]
    assert load_content(mods).rules.physics.reach == 2


def test_files_as_windows_and_macos_leave_them(tmp_path):
    text = '\ufeff\r\n[palettes]\r\nx = "#FF0000  #FF0000"\r\n\r\n[sprites]\r\nx = """\r\n11\r\n22\r\n"""\r\n'
    (tmp_path / "Art.TOML").write_bytes(f'{text}[items.x]\r\npalette = "x"'.encode())
    (tmp_path / "._Art.TOML").write_bytes(b"\0\5\x16\7\xff")
    (tmp_path / "MOD.toml").write_bytes(b'\xef\xbb\xbfname = "Loud"\r\n')
    (tmp_path / "Mod.PY").write_bytes(b"\xef\xbb\xbfimport mattock\r\n")
    world = quiet_world(mods=f"{tmp_path}/")
    assert (world.item_names[-1], world.mods[0].name, world.mods[0].script.name) == ("x", "Loud", "Mod.PY")
    (tmp_path / "Art.TOML").write_text(text, encoding="utf-16")
    with pytest.raises(InputError, match=r"Art\.TOML: it is not UTF-8"):
        load_content(tmp_path)


def test_pictures_give_textures_and_icons_until_a_later_mod_paints_them(make_mod):
    mod = make_mod(data="blocks.jade = {}\nitems.wand = {}")
    (mod / "Textures").mkdir()
    for name in "Jade.PNG", "wand.png", "stone.png", "apple.png":
        Image.new("RGB", (32, 32), (1, 2, 3)).save(mod / "Textures" / name, "PNG")

    def are_given(content):
        rules = content.rules
        faces = [rules.blocks[content.block_state(name)].textures[0] for name in ("jade", "stone")]
        icons = [rules.items[content.item_id(name)].icon for name in ("wand", "apple")]
        texels = rules.texels.array.reshape(len(rules.cutouts) // 16, -1)
        return (texels[faces + icons] == 0x030201).all(axis=1).tolist()

    assert are_given(load_content(mod)) == [True] * 4
    later = make_mod("later", 'textures.stone.palette = "red"\nitems.apple.palette = "gold"')
    assert are_given(load_content([mod, later])) == [True, False, True, False]


def test_what_is_not_a_mod_is_refused(make_mod, tmp_path):
    mod, other = make_mod(data=""), make_mod("other", "")
    (other / "mod.toml").write_text('name = "trial"')
    (make_mod("misspelt") / "mod.toml").write_text('nmae = "x"')
    for mods, message in (
        (tmp_path / "gone", "gone does not exist"),
        (mod / "data.toml", "give the folder"),
        (tmp_path, "is not a mod"),
        (3, "expected the path"),
        ([""], "expected the path"),
        ({mod}, "not as a set"),
        ([mod, other], "both the mod 'trial'"),
        (tmp_path / "misspelt", r"mod\.toml: .*nmae"),
        (make_mod("long", "#" * 2**20 + "\n"), "the limit is 1,048,576"),
    ):
        with pytest.raises(InputError, match=message):
            mattock.World(mods=mods)


ALL_PROPERTIES = 'shape = "fence", max_age = 25, properties = ["axis", "facing", "lit", "placed", "half"]'
TEN_ITEMS = "dirt, sand, stone, coal, flint, stick, apple, bone, egg, paper"
THIRTEEN_PLANTS = ", ".join(f'"snow[layers={at}]" = 0.001' for at in range(1, 7))


@pytest.mark.parametrize(
    ("text", "key", "reason"),
    [
        ("physics.gravity = 0", "physics", ">= 0.05"),
        ("physics.gravity = nan", "physics", "gravity"),
        ("physics.gravty = 1", "physics", "did you mean 'gravity'"),
        ("physics.walk_speed = 5", "physics", "<= 4"),
        ("families.wood = 3", "families", "Expected `object`"),
        ("families.wood.elm = {}", "families.wood.elm", "sapling_chance"),
        ("families.rock.slate = {}", "blocks.slate", "unknown palette 'slate'"),
        ("blocks.Stone.hardness = 1", "blocks.Stone", "lower-case"),
        ('blocks.stone.tags = ["Rocks"]', "blocks.stone", "tags"),
        ("blocks.stone.hardness = inf", "blocks.stone", "hardness"),
        ("blocks.stone.slipperiness = 0.01", "blocks.stone", ">= 0.4"),
        ('blocks.air.shape = "cube"', "blocks.air", "cannot be changed"),
        ('blocks.water.fluid = "lava"', "blocks.water", "cannot be changed"),
        ('blocks.stone.shape = "fluid"', "blocks.stone", "needs fluid"),
        (f'blocks.anvil = {{ fluid = "water", boxes = {[[0, 0, 0, 1, 1, 1]] * 8} }}', "blocks.anvil", "7"),
        ('blocks.oak_door.properties = ["half"]', "blocks.oak_door", "already"),
        ('blocks.stone.drops = ["air"]', "blocks.stone", "empty hand"),
        (f"blocks.a = {{ {ALL_PROPERTIES} }}\nblocks.b = {{ {ALL_PROPERTIES} }}", "blocks.b", "65,535"),
        ('blocks.stone.station = "furnace"', "blocks.stone", "terrain"),
        ('items.air.places = "stone"', "items.air", "cannot be changed"),
        ("items.clay_ball.stack = 2", "items.clay_ball", "a drop of 4"),
        ("items.stick.uses = 5", "items.stick", "stack = 1"),
        ("items.stick.damage = 1e6", "items.stick", "damage"),
        ("recipes.iron_axe.count = 10", "recipes.iron_axe", "9 stacks"),
        (f'recipes.stick.needs = "{TEN_ITEMS}"', "recipes.stick", "up to 9"),
        ('recipes.stick.needs = "10 milk_bucket"', "recipes.stick", "leftover"),
        ("mobs.cow.width = 4", "mobs.cow", "<= 3"),
        ("mobs.cow.speed = 1", "mobs.cow", "<= 0.5"),
        *[(f'mobs.cow.aliases = ["{cause}"]', "mobs.cow", "another name") for cause in CAUSES],
        ("models.cow.body.pivot = [nan, 0, 0]", "models.cow", "pivot"),
        ("ores.coal_ore.blocks = 1000", "ores.coal_ore", "<= 512"),
        ("ores.coal_ore.veins = 256", "ores.coal_ore", "<= 255"),
        ("ores.coal_ore.heights = [9, 3]", "ores.coal_ore", "lower end first"),
        ('ores.coal_ore.biomes = ["forrest"]', "ores.coal_ore", "did you mean 'forest'"),
        ("ores.cole_ore = { veins = 1, blocks = 1, heights = [0, 9] }", "ores.cole_ore", "'coal_ore'"),
        ("species.oak.trunk = [4, 200]", "species.oak", "<= 32"),
        ("species.oak.trunk = [6, 5]", "species.oak", "lower end first"),
        ("plants.kelp.height = [6, 5]", "plants.kelp", "lower end first"),
        ("plants.klep = {}", "plants.klep", "did you mean 'kelp'"),
        ("soils.turf.where.heigth = [0, 1]", "soils.turf", "did you mean 'height'"),
        ("biomes.forest.soils = []", "biomes.forest", "length >= 1"),
        ("biomes.forest.trees.oak = 1", "biomes.forest", "add up to 1.07"),
        ("biomes.forest.trees.elm = 0.1", "biomes.forest", "unknown species 'elm'"),
        (f"biomes.plains.plants = {{ {THIRTEEN_PLANTS} }}", "biomes.plains", "room for 12"),
        ('biomes.moon.soils = ["sand"]', "biomes.moon", "cannot add a biome"),
        ("\n".join(f"blocks.b{at} = {{}}" for at in range(4096)), "blocks.b", "room for 4,096"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_names_the_file_the_key_and_the_reason(make_mod, text, key, reason):
    innocent, mod = make_mod("innocent", "blocks.dirt.hardness = 1"), make_mod(data=text)
    with pytest.raises(InputError, match=rf"{re.escape(key)}.*{re.escape(reason)}") as caught:
        load_content([innocent, mod])
    assert str(caught.value).startswith(f"{mod / 'data.toml'}: ")


WORDS = "stone air water sand stick bucket fluid door slab cross boxes furnace chest head blast facing half"
WORD = st.sampled_from(WORDS.split())
VALUES = st.one_of(
    WORD, st.lists(WORD, max_size=2), st.booleans(), st.sampled_from([-1, 0, 0.5, 1, 3, 64, 1e9])
)
CHANGES = st.one_of(
    st.tuples(
        st.just(section), st.sampled_from(names.split()), st.sampled_from(kind.__struct_fields__), VALUES
    )
    for section, names, kind in (
        ("blocks", "grass_block water sand oak_door air", Block),
        ("items", "stick sand water_bucket air", Item),
        ("mobs", "cow puffcap", Mob),
    )
)


@seeded(25)
@given(changes=st.lists(CHANGES, min_size=12, max_size=12))
def test_any_change_is_refused_or_gives_a_world_that_runs_and_saves(tmp_path_factory, changes):
    mod, kept = tmp_path_factory.mktemp("mod"), {}
    for section, name, key, value in changes:
        tried = kept | {f"{section}.{name}.{key}": json.dumps(value)}
        (mod / "data.toml").write_text("\n".join(map(" = ".join, tried.items())))
        with contextlib.suppress(InputError):
            load_content(mod)
            kept = tried
    (mod / "data.toml").write_text("\n".join(map(" = ".join, kept.items())))
    world = quiet_world(mods=mod)
    for at, block in enumerate(["water", "sand", "oak_door"]):
        world.set_block((at - 1, GROUND + at % 2 * 3, 2), block)
    for at, item in enumerate(["stick", "sand", "water_bucket"]):
        world.players[0].give(item)
        world.summon("cow" if at else "puffcap", (at, GROUND, 5))
    for step in range(12):
        keys = {f"hotbar.{step % 4 + 1}": 1, "use": step % 2, "attack": 1 - step % 2, "camera": (5, 10)}
        world.step(keys, ticks=10)
    world.render((32, 32), view_distance=16)
    world.save(mod / "a.world")
    assert mattock.World.load(mod / "a.world").snapshot() == world.snapshot()

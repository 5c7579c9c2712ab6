"""`World.command`."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scenes import GROUND, of_kind, quiet_world, seeded

import mattock


def field(players=1):
    world = quiet_world(players=players)
    for player in world.players:
        player.teleport((0.5 + 10 * player.index, GROUND, 0.5), yaw=0, pitch=0)
    return world


def farm():
    world = field(players=2)
    for mob, x in ("cow", 6.5), ("pig", 2.5), ("cow", 4.5), ("zombie", 20.5):
        world.summon(mob, (x, GROUND, 0.5))
    world.drop_item("stick", (-3.5, GROUND, 0.5))
    world.set_block((0, GROUND, 3), "chest")
    world.set_block((1, GROUND, 3), "furnace")
    return world


def count_of(world, block, corner=(-8, GROUND, -8), opposite=(8, GROUND + 8, 8)):
    return int((world.blocks(corner, opposite) == world.label_names.index(block)).sum())


def test_give_and_clear():
    world = field(players=2)
    first, second = (player.inventory for player in world.players)
    assert world.command("/give @a minecraft:oak_log 70") == []
    world.command("give @s stick", player=1)
    world.command("give @p birch_log 2")
    assert (first.counts(), second.counts()) == ({"oak_log": 70, "birch_log": 2}, {"oak_log": 70, "stick": 1})
    world.command("clear @s #minecraft:logs 71")
    world.command("clear @a stick")
    assert (first.counts(), second.counts()) == ({"birch_log": 1}, {"oak_log": 70})
    world.command("clear", player=1)
    assert (first.counts(), second.counts()) == ({"birch_log": 1}, {})


@pytest.mark.parametrize(
    ("name", "slot"),
    [
        ("weapon", 4),
        ("weapon.mainhand", 4),
        ("weapon.offhand", "offhand"),
        ("armor.head", "head"),
        ("armor.feet", "feet"),
        ("hotbar.8", 8),
        ("inventory.0", 9),
        ("container.35", 35),
    ],
)
def test_replaceitem_in_a_player(name, slot):
    world = field()
    player = world.players[0]
    player.selected_slot = 4
    world.command(f"/replaceitem entity @s {name} torch 5")
    assert player.inventory[slot] == ("torch", 5)
    world.command(f"/replaceitem entity @s {name} air")
    assert player.inventory.counts() == {}


def test_replaceitem_in_a_block():
    world = farm()
    world.command("/replaceitem block ~ ~ ~3 container.26 diamond 3")
    assert world.container((0, GROUND, 3))[26] == ("diamond", 3)


@pytest.mark.parametrize(
    "text",
    [
        "give @p stone 2",
        "\ufeff/GIVE   @P\tMinecraft:Stone  2\r\n",
        "  / minecraft:give @a[ limit = 1 , sort = NEAREST, ] stone{} +2 ",
    ],
)
def test_spelling_is_forgiven(text):
    world = field()
    world.command(text)
    assert world.players[0].inventory.counts() == {"stone": 2}


@pytest.mark.parametrize(
    ("facing", "place", "expected"),
    [
        ((0, 0), "", (0.5, 4, 0.5)),
        ((0, 0), "3 9 -3", (3.5, 9, -2.5)),
        ((0, 0), "3.0 9.5 -.25 {}", (3, 9.5, -0.25)),
        ((0, 0), "~3 ~ ~-1.5", (3.5, 4, -1)),
        ((0, 0), "^1 ^2 ^3", (1.5, 6, 3.5)),
        ((90, 0), "^1 ^2 ^3", (-2.5, 6, 1.5)),
        ((0, -90), "^1 ^2 ^3", (1.5, 7, -1.5)),
    ],
)
def test_coordinates(facing, place, expected):
    world = field()
    world.players[0].teleport((0.5, GROUND, 0.5), *facing)
    world.command(f"/summon minecraft:cow {place}")
    assert [(mob.name, mob.position) for mob in world.entities()] == [("cow", expected)]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("@s", [0.5]),
        ("@p[x=9]", [10.5]),
        ("@a", [0.5, 10.5]),
        ("@a[distance=1..]", [10.5]),
        ("@e", [-3.5, 0.5, 2.5, 4.5, 6.5, 10.5, 20.5]),
        ("@e[type=cow]", [4.5, 6.5]),
        ("@e[type=cow,limit=1]", [6.5]),
        ("@e[type=cow,limit=1,sort=nearest]", [4.5]),
        ("@e[sort=furthest,limit=2]", [10.5, 20.5]),
        ("@e[type=!player,type=!#animals]", [-3.5, 20.5]),
        ("@e[type=minecraft:zombie]", [20.5]),
        ("@e[type=item]", [-3.5]),
        ("@e[distance=2..4]", [-3.5, 2.5, 4.5]),
        ("@e[distance=..2]", [0.5, 2.5]),
        ("@e[distance=6]", [6.5]),
        ("@e[type=sheep]", []),
        ("@s[type=cow]", []),
        ("@e[x=2,dx=2]", [2.5, 4.5]),
        ("@e[x=2,dx=-6,gamemode=!creative]", [0.5]),
        ("@a[gamemode=creative]", []),
        ("@e[tag=boss]", []),
        ('@e[nbt={a:1,b:"]"},limit=1]', []),
        ("@a[tag=!boss,tag=,team=]", [0.5, 10.5]),
    ],
)
def test_selectors(selector, expected):
    world = farm()
    world.command(f"execute as {selector} at @s run tp @s ~ 50 ~")
    positions = [actor.position for actor in (*world.players, *world.entities())]
    assert sorted(x for x, y, _ in positions if y == 50) == expected


def test_random_players_vary_and_are_fixed_by_the_state():
    world = field(players=3)
    start = world.snapshot()

    def draw():
        world.restore(start)
        for _ in range(60):
            world.command("give @r dirt")
        return [player.inventory.count("dirt") for player in world.players]

    first = draw()
    assert min(first) > 8 and sum(first) == 60
    assert draw() == first


def test_execute():
    world = farm()
    world.command("execute as @e[type=cow] run setblock ~ ~5 ~ stone")
    assert count_of(world, "stone") == 1 and world.block((0, GROUND + 5, 0)) == "stone"
    world.command("execute at @e[type=cow] positioned ~ ~2 ~ run execute run setblock ~ ~ ~1 glass")
    assert [world.block((x, GROUND + 2, 1)) for x in (4, 6)] == ["glass", "glass"]
    world.command("execute at @e[type=zombie] run give @p stick")
    world.command("execute positioned as @e[type=#animals] run give @s coal 2")
    assert [player.inventory.counts() for player in world.players] == [{"coal": 6}, {"stick": 1}]
    before = world.snapshot()
    world.command("execute as @e[type=sheep] run setworldspawn")
    assert world.snapshot() == before


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("align xz", [(0, 4, 1)]),
        ("rotated 90 0", [(-0.5, 4, 0.5)]),
        ("facing 9 4 0", [(1.5, 4, 0.5)]),
        ("anchored eyes", [(0.5, 5.62, 1.5)]),
        ("in minecraft:overworld", [(0.5, 4, 1.5)]),
        ("if block ~ ~-1 ~ grass_block", [(0.5, 4, 1.5)]),
        ("unless block ~ ~-1 ~ grass_block", []),
        ("if entity @e[type=pig]", []),
        ("unless entity @e[type=pig]", [(0.5, 4, 1.5)]),
    ],
)
def test_clauses(clauses, expected):
    world = field()
    world.command(f"execute {clauses} run summon cow ^ ^ ^1")
    assert [mob.position for mob in world.entities()] == [pytest.approx(each) for each in expected]


def test_nbt_of_items():
    world = field()
    inventory = world.players[0].inventory
    world.command("give @p iron_sword")
    world.command('give @p iron_sword{Damage:200,Enchantments:[{id:"minecraft:looting",lvl:1}]} 2')
    world.command("replaceitem entity @p armor.head iron_helmet{damage:5s}")
    world.command("replaceitem entity @p armor.feet iron_boots{Damage:lots}")
    assert [inventory.uses_left(slot) for slot in (0, 1, 2, "head", "feet")] == [250, 50, 50, 160, 195]


def test_nbt_of_blocks():
    world = field()
    items = '[{Slot:3b,id:"minecraft:coal",Count:9b},{Slot:4,id:bow,Count:1,tag:{Damage:4}}]'
    world.command(f"setblock 2 4 0 chest[facing=east]{{Items:{items}}}")
    world.command(f"setblock 3 4 0 furnace{{Items:{items}}}")  # which has no such slot
    world.command(f"setblock 4 4 0 stone{{Items:{items}}}")
    chest = world.container((2, 4, 0))
    assert (chest[3], chest.uses_left(4), world.container((3, 4, 0)).counts()) == (("coal", 9), 380, {})


def test_nbt_of_entities():
    world = field()
    world.command("summon cow ~ ~3 ~ {Age:0, Health:2.5f, Rotation:[90f,0f], Motion:[0.0,0.5,0.0]}")
    world.command("summon pig ~ ~ ~ {Health:999,Rotation:[1e999f,0],Motion:[1,2]}")
    world.command("summon item ~ ~ ~ {Item:{id:stick,Count:3b}}")
    cow, pig, item = world.entities()
    assert (cow.health, cow.yaw, cow.velocity) == (2.5, 90, (0, 0.5, 0))
    assert (pig.health, pig.velocity[0], item.stack) == (10, 0, ("stick", 3))


def test_a_gift_may_be_larger_than_a_bag():
    world = field()
    world.command("give @p stone 6400")
    assert world.players[0].inventory.count("stone") == 36 * 64
    assert sum(item.stack[1] for item in world.entities()) == 6400 - 36 * 64


@pytest.mark.parametrize(
    "text",
    [
        "say Hello :-{",
        "xp add @p 30 levels",
        "gamemode creative @a",
        "gamemode survival",
        "gamerule randomTickSpeed 100",
        "gamerule keepInventory",
        "time query daytime",
        "effect give @a levitation 5 1",
        "spawnpoint @s 9 9 9",
        "replaceitem entity @e[type=zombie] armor.head iron_helmet",
        "execute in the_nether run kill",
        "execute if score @s points matches 1 run kill",
        "execute if entity @p",
    ],
)
def test_an_inert_command_is_accepted_and_changes_nothing(text):
    world = farm()
    before = world.snapshot()
    assert world.command(text) == []
    assert world.snapshot() == before


@pytest.mark.parametrize(
    ("name", "biome"),
    [("minecraft:Extreme_Hills", "mountains"), ("forest", "forest"), ("river", "river"), ("beach", "beach")],
)
def test_teleportbiome(name, biome):
    world = mattock.World(seed=3, players=2, spawn_mobs=False)
    world.command(f"/teleportbiome @a {name} 50000 ~0 -50000")
    x, y, z = world.players[0].position
    assert world.players[1].position == (x, y, z)
    assert world.biome(x, z) == biome and abs(x - 50_000) + abs(z + 50_000) < 3000
    assert world.block((x, y - 1, z)) != "air"
    world.step(ticks=20)
    assert world.players[0].health == 20


def test_teleport():
    world = farm()
    player, other = world.players
    world.command("tp 5 20 5 90 100")
    assert (player.position, player.yaw, player.pitch) == ((5.5, 20, 5.5), 90, 90)
    world.command("teleport @s ~ ~-10 ~ ~10 ~-60")
    assert (player.position, player.yaw, player.pitch) == ((5.5, 10, 5.5), 100, 30)
    world.command("tp @p", player=1)
    assert other.position == (10.5, GROUND, 0.5)
    world.command("tp @a[distance=1..] @s")
    assert (other.position, other.yaw) == (player.position, 100)
    world.command("tp @s 0 4 0 facing 3 7 0")
    assert (player.yaw, player.pitch) == pytest.approx((-90, -45))
    world.command("tp @s 2 4 9 facing entity @e[type=pig] eyes")
    assert abs(player.yaw) == 180 and -10 < player.pitch < -1


def test_kill_returns_its_events_once():
    world = farm()
    events = world.command("execute as @a run kill @e[type=!player]")
    assert sorted(event.object for event in of_kind(events, "kill")) == ["cow", "cow", "pig", "shambler"]
    assert [event.object for event in of_kind(events, "vanish")] == ["stick"]
    assert {entity.name for entity in world.entities()} == {"item"}
    assert [(event.kind, event.actor) for event in world.command("kill", player=1)] == [("die", 1)]
    assert world.step() == []


@pytest.mark.parametrize(
    ("mode", "stone", "planks"),
    [
        ("", 64, 0),
        ("replace", 64, 0),
        ("hollow", 56, 0),
        ("outline", 56, 1),
        ("keep", 62, 2),
        ("replace #planks", 2, 0),
        ("replace oak_slab[type=top]", 0, 2),
        ("destroy", 64, 0),
    ],
)
def test_fill(mode, stone, planks):
    world = field()
    world.command("setblock 1 4 1 oak_planks")
    world.command("setblock 2 5 2 oak_planks")
    events = world.command(f"fill 4 7 4 ~1 ~ ~1 stone {mode}")
    assert (count_of(world, "stone"), count_of(world, "oak_planks")) == (stone, planks)
    dropped = 2 * (mode == "destroy")
    assert [(event.kind, event.object) for event in events] == [("break", "oak_planks")] * dropped
    assert [item.stack for item in world.entities()] == [("oak_planks", 1)] * dropped


def test_setblock_and_filters_know_properties():
    world = field()
    world.command("setblock 1 4 1 oak_slab[ type = top ]")
    world.command("setblock 2 4 1 oak_slab")
    world.command("setblock 2 4 1 stone keep")
    world.command("fill 1 4 1 2 4 1 glass replace oak_slab[type=top]")
    assert [world.block((x, 4, 1), properties=True) for x in (1, 2)] == ["glass", "oak_slab[type=bottom]"]


def test_a_thin_hollow_fill_is_solid():
    world = field()
    world.command("fill 1 4 1 4 5 4 stone hollow")
    assert count_of(world, "stone") == 32


def test_effects():
    world = farm()
    player, (pig,) = world.players[0], world.entities("pig")
    world.command("effect give @e speed")
    world.command("effect give @a minecraft:night_vision 99999 250 true")
    assert player.effects == {"speed": (1, 600), "night_vision": (251, 1_999_980)}
    world.command("effect clear @a speed")
    assert (list(player.effects), list(pig.effects)) == (["night_vision"], ["speed"])
    world.command("effect clear")
    assert player.effects == {}


def test_settings():
    world = field()
    for text, time in ("set night", 13_000), ("add 0.5d", 1000), ("add 2s", 1040), ("set 7", 7):
        world.command(f"time {text}")
        assert world.time == time
    world.command("weather thunder 1")
    world.step(ticks=19)
    assert world.weather == "rain"
    world.step()
    assert world.weather == "clear"
    world.command("difficulty Hard")
    world.command("gamerule keepinventory TRUE")
    world.command("setworldspawn ~3 9 -2")
    assert (world.difficulty, world.game_rules["keepInventory"]) == ("hard", True)
    assert world.spawn_point == (3.5, 9, -1.5)
    world.command("spawnpoint @a 1 8 1 90")
    assert world.spawn_point == (1.5, 8, 1.5)
    before = world.snapshot()
    world.command("gamerule sendCommandFeedback false")
    assert world.snapshot() == before


@pytest.mark.parametrize(
    ("text", "word", "cause"),
    [
        ("", "", "expected a command"),
        ("/giv @p stone", "giv", "did you mean 'give'"),
        ("/give @r Dimond 3", "Dimond", "did you mean 'diamond'"),
        ("/give @p", "", "expected an item"),
        ("/give Steve stone", "Steve", "choose from @p"),
        ("/give @p air", "air", "not an item"),
        ("/give @p stone 0", "0", "from 1 to"),
        ("/give @p stone 1.5", "1.5", "whole number"),
        ("/give @a stone 1 more", "more", "should end"),
        ("/give @e stone", "@e", "only players"),
        ('/give @p bow{Name "a } b"} 1', '{Name "a } b"}', "expected ':'"),
        ("/summon cow ~ ~ ~ {NoAI:}", "{NoAI:}", "expected a value"),
        ("/summon item", "item", "needs data"),
        ("/effect give @p levitaton", "levitaton", "did you mean 'levitation'"),
        ("/gamemode creatve", "creatve", "did you mean 'creative'"),
        ("/execute align xx run kill", "xx", "axes"),
        ("/teleportbiome @a extreme_hils 0 ~0 0", "extreme_hils", "did you mean 'extreme_hills'"),
        ("/teleportbiome @a desert 0 ~0 0", "desert", "default terrain"),
        ("/give @p stone 2147483647", "stone 2147483647", "4,096"),
        ("/summon cow ~ nan ~", "nan", "must be a number"),
        ("/summon cow ^ ~ ^", "^ ~ ^", "all three"),
        ("/kill @e[type=cow", "@e[type=cow", "not closed"),
        ("/kill @e[type=!plaier]", "plaier", "did you mean 'player'"),
        ("/kill @e[limt=1]", "limt", "did you mean 'limit'"),
        ("/kill @e[limit=1,limit=2]", "limit", "twice"),
        ("/kill @e[distance=5..2]", "5..2", "lower"),
        ("/kill @r[type=cow]", "cow", "use @e"),
        ("/tp @s @e[type=cow]", "@e[type=cow]", "limit=1"),
        ("/setblock 0 256 0 stone", "0 256 0", "from 0 to 255"),
        ("/setblock 0 9 0 oak_slab[type=up]", "oak_slab[type=up]", "choose from bottom"),
        ("/gamerule keepInventry true", "keepInventry", "did you mean 'keepInventory'"),
        ("/time set nite", "nite", "did you mean 'night'"),
        ("/replaceitem entity @a hotbar.0 iron_sword 2", "2", "from 1 to 1"),
        ("/replaceitem block 1 4 3 container.3 coal", "container.3", "container.2"),
        ("/execute as @e[type=sheep] run give @s dimond", "dimond", "did you mean"),
        ("/execute as @a", "", "run"),
        # These fail only for a later target.
        ("/execute at @a run replaceitem block ~ ~ ~3 container.0 coal", "~ ~ ~3", "not a chest"),
        ("/execute as @a at @s run tp @s ~29999995 ~ ~", "~29999995 ~ ~", "30,000,000"),
        # And these are past a limit.
        ("/fill -9000 0 -9000 9000 9 9000 stone", "-9000 0 -9000 9000 9 9000", "8,192"),
        ("/execute at @e run fill 0 0 0 700 0 700 stone", "0 0 0 700 0 700", "8,192"),
        ("/fill 0 0 0 32 31 31 stone keep", "0 0 0 32 31 31", "32,768"),
        ("/fill 0 1 0 63 3 63 air destroy", "0 1 0 63 3 63", "4,096"),
        ("/execute as @e as @e as @e as @e as @a run summon cow", "cow", "4,096"),
        ("/execute as @a run give @a bow 2304", "bow 2304", "4,096"),
        ("/execute as @e as @e as @e as @e as @e[] run kill", "@e[]", "8,192"),
        ("/" + "execute run " * 17 + "kill", "run", "16"),
    ],
)
def test_a_bad_command_points_at_the_word_and_changes_nothing(text, word, cause):
    world = farm()
    before = world.snapshot()
    with pytest.raises(mattock.InputError) as caught:
        world.command(text)
    marked, _, reason = str(caught.value).partition(": ")
    assert f">>{word}<<" in marked and cause in reason
    assert marked.replace(">>", "").replace("<<", "").strip() == text
    assert world.snapshot() == before


@pytest.mark.parametrize("arguments", [(None,), (b"kill",), ("kill", 1), ("kill " + "@" * 3000,)])
def test_bad_arguments(arguments):
    with pytest.raises(mattock.InputError):
        field().command(*arguments)


def test_the_manuals_commands_run():
    manual = (Path(__file__).parents[2] / "docs" / "game-commands.md").read_text()
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})


GOOD = (
    "give @r[limit=2] stone 3",
    "clear @a #logs 1",
    "replaceitem entity @p armor.head iron_helmet 1",
    "replaceitem block 0 4 3 container.1 coal 2",
    "summon cow ^ ^1 ^2 {Health:2f,Rotation:[1,2],Motion:[0,1,0]}",
    "summon item ~ ~ ~ {Item:{id:bow,Count:1b,tag:{Damage:3}},Health:1}",
    'setblock 2 4 2 chest{Items:[{Slot:1b,id:"coal",Count:2}]}',
    "execute align xz anchored eyes facing 1 2 3 unless block ~ ~ ~ #logs run kill @e[dx=9,tag=!a]",
    "setblock ~ ~-1 ~ oak_slab[type=top] destroy",
    "fill ~ ~ ~ 2 5 2 water replace air",
    "tp @e[type=!player,distance=1..9,sort=random] ~ ~1 ~ ~5 10",
    "tp @a 0 9 0 facing entity @p eyes",
    "kill @e[x=1,limit=2]",
    "time add 1.5d",
    "weather rain 5",
    "effect give @e poison 5 1 false",
    "gamerule keepInventory true",
    "difficulty easy",
    "setworldspawn ~ 9 ~",
    "execute as @e at @s positioned ~ ~1 ~ run tp @p",
)
PIECES = sorted({piece for text in GOOD for piece in re.split(r"(\W)", text) + text.split()})
ODDITIES = ["-1", "1e9", "30000000", "9" * 400, "..", "İ", "٣", "\0", "\ufeff", '"', "\\", "execute "]


@st.composite
def near_misses(draw):
    pieces = re.split(draw(st.sampled_from([r"(\W)", "( )"])), draw(st.sampled_from(GOOD)))
    for _ in range(draw(st.integers(1, 3))):
        at, new = draw(st.integers(0, len(pieces))), draw(st.sampled_from(PIECES) | st.sampled_from(ODDITIES))
        pieces[at : at + draw(st.integers(0, 2))] = [new]
    return "".join(pieces)


@functools.cache
def shared_farm():
    world = farm()
    return world, world.snapshot()


@pytest.mark.parametrize("text", GOOD)
def test_what_is_mutated_below_is_valid(text):
    world, start = shared_farm()
    world.restore(start)
    world.players[0].give("oak_log")
    before = world.snapshot()
    world.command(text)
    assert world.snapshot() != before


@seeded(2500)
@given(st.one_of(st.text(), near_misses(), near_misses(), near_misses()))
@example("time set d")
@example("kill @e[type=]")
@example("kill @e[distance=..]")
@example("give @p {}")
@example("setworldspawn 30000000 0 0")
def test_any_text_runs_or_is_refused_without_a_change(text):
    world, start = shared_farm()
    world.restore(start)
    try:
        world.command(text)
    except mattock.InputError as error:
        assert world.snapshot() == start
        assert "<<" in str(error) or "characters" in str(error)
    else:
        assert np.isfinite([actor.position for actor in (*world.players, *world.entities())]).all()

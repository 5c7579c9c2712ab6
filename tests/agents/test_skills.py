"""Each motor skill, driven by hand in a small scene."""

import math

import pytest
from scenes import GROUND, arena, of_kind

from mattock.agents import DeclarativeAgent, SkillFailed
from mattock.errors import InputError


class Scene:
    def __init__(self):
        self.world = arena(6000)
        self.player = self.world.players[0]
        self.player.teleport((0.5, GROUND, 0.5), yaw=0, pitch=15)
        self.agent = DeclarativeAgent(self.world)
        self.skills, self.count = self.agent.skills, self.player.inventory.count

    def give(self, **bag):
        for item, count in bag.items():
            self.player.give(item, count)

    def run(self, actions):
        events = []
        for _ in range(20):  # to take in the scene
            self.agent.sense()
        for action in actions:
            events += self.world.step(action)
            self.agent.sense()
        return events

    def is_at(self, place):
        return tuple(math.floor(each + 0.01) for each in self.player.position) == place


@pytest.fixture
def scene():
    return Scene()


def test_go_to_digs_through_a_wall(scene):
    scene.world.fill((-40, GROUND, 3), (40, GROUND + 9, 4), "stone")
    scene.give(stone_pickaxe=1)
    events = scene.run(scene.skills.go_to((0, GROUND, 8)))
    assert scene.is_at((0, GROUND, 8))
    assert len(of_kind(events, "break")) == 4


def test_go_to_bridges_a_chasm(scene):
    high = GROUND + 30
    scene.world.fill((-1, high - 1, -1), (1, high - 1, 1), "bedrock")
    scene.world.fill((-1, high - 1, 6), (1, high - 1, 8), "bedrock")
    scene.player.teleport((0.5, high, 0.5))
    scene.give(cobblestone=10)
    events = scene.run(scene.skills.go_to((0, high, 7)))
    assert scene.is_at((0, high, 7))
    assert not of_kind(events, "hurt")


@pytest.mark.parametrize("walls", ["air", "bedrock"])
def test_go_to_pillars_in_the_open_and_in_a_well(scene, walls):
    scene.world.fill((-1, GROUND, -1), (1, GROUND + 6, 1), walls)
    scene.world.fill((0, GROUND, 0), (0, GROUND + 6, 0), "air")
    scene.give(dirt=16)
    scene.run(scene.skills.go_to((0, GROUND + 5, 0)))
    assert scene.is_at((0, GROUND + 5, 0))


def test_go_to_swims(scene):
    scene.world.fill((-40, 1, 3), (40, GROUND - 1, 12), "water")
    events = scene.run(scene.skills.go_to((0, GROUND, 15)))
    assert scene.is_at((0, GROUND, 15))
    assert not of_kind(events, "hurt")


def test_go_to_keeps_out_of_lava(scene):
    scene.world.fill((-3, GROUND - 1, 3), (3, GROUND - 1, 6), "lava")
    events = scene.run(scene.skills.go_to((0, GROUND, 9)))
    assert scene.is_at((0, GROUND, 9))
    assert not of_kind(events, "hurt")


def test_go_to_says_when_it_is_shut_in(scene):
    scene.world.fill((-2, GROUND - 1, -2), (2, GROUND + 3, 2), "bedrock")
    scene.world.fill((-1, GROUND, -1), (1, GROUND + 2, 1), "air")
    with pytest.raises(SkillFailed, match=r"no way|stuck"):
        scene.run(scene.skills.go_to((0, GROUND, 9)))


def test_a_skill_keeps_to_its_budget(scene):
    with pytest.raises(SkillFailed, match="ran out of its 30 ticks"):
        scene.run(scene.skills.go_to((0, GROUND, 90), ticks=30))
    assert scene.world.tick == 30


def test_explore_finds_what_was_out_of_sight(scene):
    for side in -50, 50:
        scene.world.fill((side, GROUND, -50), (side, GROUND + 2, 50), "melon")
        scene.world.fill((-50, GROUND, side), (50, GROUND + 2, side), "melon")
    scene.run(scene.skills.explore("melon"))
    assert scene.world.block(scene.agent.memory.nearest("melon")[0]) == "melon"


def test_mine_craft_and_smelt(scene):
    scene.world.fill((0, GROUND, 5), (1, GROUND, 5), "iron_ore")
    scene.give(stone_pickaxe=1, crafting_table=1, cobblestone=8, coal=1)
    scene.run(scene.skills.mine("iron_ore", 2))
    scene.run(scene.skills.craft("furnace"))
    scene.run(scene.skills.smelt("iron_ingot", 2))
    assert scene.count("iron_ingot") == 2


def test_collect(scene):
    scene.world.drop_item("apple", (2.5, GROUND, 7.5), 3)
    scene.run(scene.skills.collect("apple"))
    assert scene.count("apple") == 3


def test_place(scene):
    scene.give(glass=1)
    scene.run(scene.skills.place("glass", (3, GROUND, 9)))
    assert scene.world.block((3, GROUND, 9)) == "glass"


def test_attack_and_eat(scene):
    cow = scene.world.summon("cow", (0.5, GROUND, 6.5))
    scene.give(stone_sword=1)
    scene.run(scene.skills.attack("cow"))
    assert not cow.exists
    scene.player.food = 10
    scene.run(scene.skills.eat())
    assert scene.player.food == 13  # raw beef


def test_store_and_take(scene):
    scene.world.set_block(chest := (1, GROUND, 9), "chest")
    scene.give(coal=70)
    scene.run(scene.skills.store("coal", 70))
    scene.run(scene.skills.take("coal", 5))
    assert (scene.count("coal"), scene.world.container(chest).count("coal")) == (5, 65)


def test_grow(scene):
    scene.world.set_block((3, GROUND - 1, 3), "water")
    scene.give(wheat_seeds=2, wooden_hoe=1)
    events = scene.run(scene.skills.grow("wheat"))
    assert scene.count("wheat") >= 1
    assert of_kind(events, "till")


@pytest.mark.parametrize(
    ("skill", "arguments", "words"),
    [
        ("mine", ["iron_ore"], "has no tool for iron_ore"),
        ("mine", ["oak_log"], "knows of no oak_log"),
        ("collect", ["apple"], "has seen no apple"),
        ("craft", ["stick"], "needs 2 .*planks"),
        ("craft", ["dirt"], "knows no recipe"),
        ("smelt", ["iron_ingot"], "needs 1 iron_ore"),
        ("place", ["torch"], "has no torch"),
        ("attack", ["cow"], "has seen no cow"),
        ("eat", [], "has no food"),
        ("take", ["coal"], "chest"),
        ("grow", ["stick"], "knows no crop"),
    ],
)
def test_a_skill_says_why_it_fails(scene, skill, arguments, words):
    with pytest.raises(SkillFailed, match=words):
        scene.run(getattr(scene.skills, skill)(*arguments))


@pytest.mark.parametrize(
    ("skill", "arguments", "words"),
    [
        ("mine", ["ston"], "stone"),
        ("go_to", [(0, math.nan, 0)], "position"),
        ("mine", ["dirt", 0], "count"),
        ("craft", ["stick", "x"], "batches"),
        ("explore", [["cow"]], "name"),
    ],
)
def test_a_skill_refuses_bad_arguments(scene, skill, arguments, words):
    with pytest.raises(InputError, match=words):
        scene.run(getattr(scene.skills, skill)(*arguments))


def test_a_skill_that_starts_before_the_first_sense_says_so(scene):
    with pytest.raises(InputError, match=r"sense\(\)"):
        next(scene.skills.craft("stick"))

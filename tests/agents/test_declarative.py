"""The declarative agent as a whole: what it knows, how it plans, and how it copes."""

import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import GROUND, arena, of_kind, quiet_world, seeded

import mattock
from mattock.agents import DeclarativeAgent, PlayerSenses, Skills
from mattock.errors import InputError

EMBERITE = Path(__file__).parents[2] / "examples" / "mods" / "emberite"
NOON = 6000


def pursue(world, agent, ticks):
    """The events until the goal is in the player's real inventory."""
    events = []
    for _ in range(ticks):
        action = agent.act()
        if agent.is_done:
            assert all(world.players[0].inventory.count(item) >= n for item, n in agent.goal.items())
            return events
        events += world.step(action)
    raise AssertionError(f"not done after {ticks} ticks: {list(agent.log)[-8:]}")


def play(world, agent, ticks):
    actions = []
    for _ in range(ticks):
        actions.append(agent.act())
        world.step(actions[-1])
    return actions


def objects(events, kind):
    return [event.object for event in of_kind(events, kind)]


def field(**bag):
    world = arena(NOON)
    world.players[0].teleport((0.5, GROUND, 0.5), yaw=0, pitch=0)
    for item, count in bag.items():
        world.players[0].give(item, count)
    return world


def test_it_gets_a_diamond_from_empty_hands_by_digging_and_crafting():
    world = mattock.World(seed=1)
    events = pursue(world, DeclarativeAgent(world, "diamond"), 36_000)
    assert {"wooden_pickaxe", "stone_pickaxe", "furnace", "iron_pickaxe"} <= set(objects(events, "craft"))
    assert "diamond_ore" in objects(events, "break")


def test_blocks_that_it_cannot_see_do_not_change_its_actions():
    """A second world gets ore or bedrock in every block that was walled in throughout the first run."""
    world, ticks = quiet_world("default", seed=1), 4000
    low = np.array(world.players[0].position).astype(int) - 24
    before = world.blocks(low, low + 48)
    actions = play(world, DeclarativeAgent(world, "diamond"), ticks)
    rock = [world.label_names.index(name) for name in ("stone", "dirt", "grass_block", "iron_ore")]
    is_rock = np.isin(before, rock) & (world.blocks(low, low + 48) == before)
    is_rock[[0, -1]] = is_rock[:, [0, -1]] = is_rock[:, :, [0, -1]] = False
    is_hidden = is_rock.copy()
    for axis in range(3):
        is_hidden &= np.roll(is_rock, 1, axis) & np.roll(is_rock, -1, axis)
    assert is_hidden.sum() > 10_000

    def doctored():
        world = quiet_world("default", seed=1)
        for place in np.argwhere(is_hidden):
            world.set_block(low + place, ("diamond_ore", "iron_ore", "bedrock")[place.sum() % 3])
        return world

    world = doctored()
    assert play(world, DeclarativeAgent(world, "diamond"), ticks) == actions
    world = doctored()
    assert play(world, DeclarativeAgent(world, "diamond", xray="ores"), ticks) != actions


@pytest.mark.parametrize(
    ("xray", "known"), [("none", set()), ("ores", {"diamond_ore"}), ("all", {"diamond_ore", "gold_ore"})]
)
def test_what_it_sees_behind_a_wall(xray, known):
    world = field()
    world.fill((-3, GROUND, 3), (3, GROUND + 3, 7), "stone")
    places = {"diamond_ore": (0, GROUND + 1, 5), "gold_ore": (1, GROUND + 1, 5)}
    for block, place in places.items():
        world.set_block(place, block)
    agent = DeclarativeAgent(world, xray=xray)
    for _ in range(40):
        agent.sense()
    assert agent.memory.block((0, GROUND + 1, 3)) == "stone"
    assert {agent.memory.block(place) for place in places.values()} - {None} == known


def test_it_sees_nothing_behind_its_back_and_remembers_what_it_saw():
    world = field()
    world.set_block(place := (0, GROUND + 1, -4), "gold_block")
    world.summon("cow", (2.5, GROUND, -6.5))
    agent = DeclarativeAgent(world)

    def look(yaw):
        world.players[0].teleport((0.5, GROUND, 0.5), yaw=yaw)
        for _ in range(40):
            agent.sense()
        return agent.memory.block(place), [each.name for each in agent.memory.now.sightings]

    assert look(0) == (None, [])
    assert look(180) == ("gold_block", ["cow"])
    world.set_block(place, "air")
    assert look(0) == ("gold_block", [])
    assert look(180) == ("air", ["cow"])


def test_it_takes_the_diamond_on_the_ground():
    world = field()
    world.fill((3, GROUND, 3), (3, GROUND + 4, 3), "oak_log")
    agent = DeclarativeAgent(world, "diamond")
    play(world, agent, 40)
    assert "oak_log" in agent.doing
    world.drop_item("diamond", (5.5, GROUND, 4.5))
    assert objects(pursue(world, agent, 300), "craft") == []


def test_it_uses_the_stone_pickaxe_that_it_has():
    world = field(stone_pickaxe=1, oak_log=8)
    world.fill((-1, GROUND, 4), (1, GROUND + 1, 4), "stone")
    assert objects(pursue(world, DeclarativeAgent(world, "cobblestone:3"), 400), "craft") == []


def test_it_replaces_a_tool_that_wears_out():
    world = field(wooden_pickaxe=1, oak_log=8)
    world.fill((-4, GROUND, 3), (4, GROUND + 1, 7), "stone")  # a wooden pickaxe lasts for 59 blocks
    events = pursue(world, DeclarativeAgent(world, "cobblestone:70"), 6000)
    assert any(item.endswith("pickaxe") for item in objects(events, "craft"))


def test_it_obtains_an_item_of_a_mod():
    world = mattock.World(seed=1, mods=[EMBERITE], difficulty="peaceful")
    events = pursue(world, DeclarativeAgent(world, "emberite_pickaxe"), 36_000)
    assert "emberite_ingot" in objects(events, "smelt")


@pytest.mark.parametrize("filling", ["air", "water"])
def test_it_gets_out_of_a_pit_and_out_of_water(filling):
    world, top = field(), GROUND + 6
    world.fill((-12, GROUND, -12), (12, top - 1, 12), "dirt")
    world.fill((-2, GROUND, -2), (2, top - 1, 2), filling)
    world.fill((6, top, 0), (6, top + 9, 0), "oak_log")
    events = pursue(world, DeclarativeAgent(world, "oak_log:2"), 2000)
    assert not of_kind(events, "hurt")


def test_it_eats_when_hungry_but_not_its_goal():
    world = field(bread=2, apple=2)
    world.players[0].food = 10
    play(world, DeclarativeAgent(world, "bread:2,diamond"), 200)
    assert world.players[0].food > 10
    assert world.players[0].inventory.count("bread") == 2


def test_it_fights_a_monster_that_comes_for_it():
    world = field(stone_sword=1)
    world.time = 18_000
    monster = world.summon("shambler", (0.5, GROUND, 5.5))
    play(world, DeclarativeAgent(world, "diamond"), 400)
    assert not monster.exists
    assert world.players[0].health > 10


def test_after_a_death_it_goes_back_for_its_things():
    world = field(iron_pickaxe=1)
    world.spawn_point = 14.5, GROUND, 0.5
    agent = DeclarativeAgent(world, "iron_pickaxe,diamond")
    play(world, agent, 10)
    world.players[0].kill()
    assert world.players[0].inventory.count("iron_pickaxe") == 0
    play(world, agent, 400)
    assert agent.memory.deaths == 1
    assert world.players[0].inventory.count("iron_pickaxe") == 1


def test_without_replanning_it_passes_by_the_diamond():
    world = field()
    world.fill((3, GROUND, 3), (3, GROUND + 4, 3), "oak_log")
    agent = DeclarativeAgent(world, "diamond", replan=False)
    play(world, agent, 40)
    world.drop_item("diamond", (7.5, GROUND, 7.5))
    play(world, agent, 150)
    assert not agent.is_done


def test_the_tree_gives_a_reason_for_each_step():
    world = field(oak_planks=2)
    agent = DeclarativeAgent(world, "stick:4")
    while not agent.plan.roots:
        world.step(agent.act())
    assert agent.explain() == ["→ craft 4 stick: the goal", "  ✓ have 2 oak_planks: for stick"]
    world.step(agent.act())
    assert agent.explain() == ["✓ have 4 stick: the goal"]


def test_the_tree_marks_a_step_while_it_gathers_what_it_mined():
    world = mattock.World(seed=1)
    agent, marked = DeclarativeAgent(world, "oak_log:3"), set()
    while not agent.is_done:
        assert world.tick < 1000
        if agent.plan.roots:
            (line,) = (line.strip() for line in agent.explain() if "→" in line)
            marked.add(line.split()[1])
        world.step(agent.act())
    assert marked == {"mine", "pick"}


def test_mistakes_in_python_are_named():
    with pytest.raises(InputError, match="world must be"):
        DeclarativeAgent("diamond")
    agent = DeclarativeAgent(quiet_world())
    with pytest.raises(InputError, match=r"sense\(\)"):
        agent.memory.count("stick")
    agent.sense()
    for ask in agent.memory.count, agent.memory.nearest:
        with pytest.raises(InputError, match="did you mean 'oak_log'"):
            ask("oak_lgo")


def test_senses_and_skills_can_be_swapped():
    calls = []

    class Told(PlayerSenses):
        def sense(self, memory):
            memory.note((0, GROUND - 2, 5), "diamond_ore")
            return super().sense(memory)

    class Counted(Skills):
        def mine(self, block, count=1, *, ticks=2400):
            calls.append(block)
            return super().mine(block, count, ticks=ticks)

    world = field(iron_pickaxe=1)
    world.set_block((0, GROUND - 2, 5), "diamond_ore")
    pursue(world, DeclarativeAgent(world, "diamond", senses=Told(world), skills=Counted), 400)
    assert calls == ["diamond_ore"]


@pytest.mark.parametrize("terrain", ["flat", "void"])
def test_it_does_not_hang_where_its_goal_is_not_to_be_had(terrain):
    world = quiet_world(terrain)
    agent = DeclarativeAgent(world, "diamond,bookshelf")
    agent.act()
    started = time.process_time()
    play(world, agent, 2000)
    assert not agent.is_done
    assert time.process_time() - started < 20


@pytest.mark.parametrize(
    ("goal", "counts"),
    [
        (" Iron_Pickaxe , bread: 3,", {"iron_pickaxe": 1, "bread": 3}),
        ("minecraft:stick:2,stick", {"stick": 3}),
        ({"diamond": 2}, {"diamond": 2}),
    ],
)
def test_goals_as_people_type_them(goal, counts):
    assert DeclarativeAgent(quiet_world(), goal).goal == counts


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("diamnod", "diamond"),
        ("stick:0", "count of stick"),
        ("stick:many", "count of stick"),
        ("", "must name an item"),
        ("iron_pickaxe:30", "30 slots"),
        (3, "a goal is text"),
    ],
)
def test_a_bad_goal_is_named(goal, words):
    with pytest.raises(InputError, match=words):
        DeclarativeAgent(quiet_world(), goal)


@seeded(60)
@given(st.lists(st.sampled_from(["stick", "diamond", "#logs", ":", ",", " ", "3", "-", "²", "٣", "air"])))
def test_any_text_is_a_goal_or_is_refused(parts):
    try:
        counts = DeclarativeAgent(quiet_world(), "".join(parts)).goal
    except InputError:
        return
    assert min(counts.values()) >= 1

import pytest
from scenes import GROUND, facts, litter, of_kind, quiet_world

FACTS = facts("dig_ticks")
DISPUTED = {(pair["block"], pair["tool"]) for pair in FACTS["disputed"]}
CELL = (0, GROUND, 2)
ATTACK = {"attack": 1}


def facing(block, tool="hand"):
    world = quiet_world()
    world.set_block(CELL, block)
    world.players[0].look_at((0.5, GROUND + 0.3, 2.5))
    if tool != "hand":
        world.players[0].give(tool)
    return world


def break_ticks(world, ticks):
    start = world.tick
    return [event.tick - start for event in of_kind(world.step(ATTACK, ticks=ticks), "break")]


@pytest.mark.parametrize("block", FACTS["ticks"])
def test_times_and_harvests(block):
    world, worst, dropped = facing(block), 0, {}
    start = world.snapshot()
    for tool, ticks, harvests in zip(
        FACTS["tools"], FACTS["ticks"][block], FACTS["harvests"][block], strict=True
    ):
        if (block, tool) in DISPUTED:
            continue
        world.restore(start)
        if tool != "hand":
            world.players[0].give(tool)
        event = of_kind(world.step(ATTACK, ticks=max(ticks, 1) + 1), "break")[0]
        assert (event.object, event.position, event.actor) == (block, CELL, 0)
        worst = max(worst, abs(event.tick - max(ticks, 1)))  # even "at once" takes a tick of input
        dropped[tool] = len(litter(world)) > 0, bool(harvests)
    print(f"{block}: worst error {worst} ticks")
    assert worst <= 1
    if block in ("glass", "ice"):  # no tool gets anything from these
        assert not any(got for got, _ in dropped.values())
    elif block not in ("oak_leaves", "grass"):  # these drop by chance
        assert [tool for tool, (got, expected) in dropped.items() if got != expected] == []


def test_five_times_slower_under_water():
    world = facing("dirt")
    world.fill((-1, GROUND, -1), (1, 7, 1), "glass")
    world.fill((0, GROUND, 0), (0, 6, 0), "water")
    world.set_block((0, 5, 1), "dirt")
    world.players[0].teleport((0.5, GROUND, 0.5), pitch=0)
    assert break_ticks(world, 76) == [5 * 15]


def test_five_times_slower_off_the_ground():
    world, ticks = facing("dirt"), 0
    while world.block(CELL) == "dirt" and ticks < 100:
        world.players[0].teleport((0.5, GROUND + 0.1, 0.5))
        world.step(ATTACK)
        ticks += 1
    assert ticks == 5 * 15


def test_held_digging_pauses_between_blocks():
    world = quiet_world()
    world.fill((0, 5, 1), (0, 5, 8), "dirt")
    assert break_ticks(world, 150) == [15, 36, 57, 78, 99]  # the sixth is out of reach


def test_no_pause_after_an_instant_block():
    world = quiet_world()
    world.fill((0, GROUND, 1), (0, GROUND, 3), "dirt")
    world.fill((0, 5, 1), (0, 5, 3), "grass")
    assert break_ticks(world, 10) == [1, 2, 3]


@pytest.mark.parametrize("interruption", [{}, {"attack": 1, "camera": (-90, 0)}])
def test_letting_go_or_looking_away_loses_the_progress(interruption):
    world = facing("dirt")
    world.step(ATTACK, ticks=14)
    world.step(interruption)
    world.players[0].look_at((0.5, GROUND + 0.3, 2.5))
    assert break_ticks(world, 16) == [15]


def test_bedrock_never_breaks():
    assert break_ticks(facing("bedrock", "diamond_pickaxe"), 3000) == []


@pytest.mark.parametrize(
    ("tool", "blocks"), [("golden_pickaxe", 32), ("wooden_axe", 59), ("golden_sword", 16)]
)
def test_a_tool_wears_out(tool, blocks):
    world = facing("dirt", tool)
    for done in range(1, blocks + 1):
        assert world.players[0].inventory.count(tool) == 1
        world.set_block(CELL, "dirt")
        worn = of_kind(world.step(ATTACK, ticks=21), "wear_out")
        assert [event.object for event in worn] == [tool] * (done == blocks)
    assert world.players[0].inventory.count(tool) == 0


def test_a_block_without_hardness_costs_no_wear():
    world = facing("poppy", "iron_axe")
    assert break_ticks(world, 1) == [1]
    assert world.players[0].inventory.uses_left(0) == 250

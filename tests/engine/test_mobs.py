"""What mobs do, where they appear, and the days and weather that they go by."""

import itertools
import math

import pytest
from scenes import GROUND, arena, hurts, litter, of_kind, quiet_world, shield

NOON = 6000
MONSTERS = ("shambler", "slinger", "skitter", "puffcap")
SHEET = {  # health, speed attribute, and the least and most of each drop
    "shambler": (20, 0.23, {"rotten_flesh": (0, 2)}),
    "slinger": (20, 0.25, {"bone": (0, 2), "arrow": (0, 2)}),
    "puffcap": (20, 0.25, {"gunpowder": (0, 2)}),
    "skitter": (16, 0.3, {"string": (0, 2)}),
    "cow": (10, 0.2, {"beef": (1, 3), "leather": (0, 2)}),
    "pig": (10, 0.25, {"porkchop": (1, 3)}),
    "sheep": (8, 0.23, {"white_wool": (1, 1), "mutton": (1, 2)}),
    "chicken": (4, 0.25, {"chicken": (1, 1), "feather": (0, 2)}),
}


def meeting(name, distance, **options):
    world = arena(**options)
    return world, world.summon(name, (0.5, GROUND, 0.5 + distance), yaw=180)


def gap(world, mob):
    return math.dist(mob.position, world.players[0].position)


def path_of(world, mob, ticks):
    path = []
    for _ in range(ticks):
        world.step()
        path.append(mob.position)
    return path


def strike(world, mob):
    x, y, z = mob.position
    world.players[0].teleport((x, y, z - 2))
    world.players[0].look_at((x, y + 0.5, z))
    assert of_kind(world.step({"attack": 1}), "hit")


def new_mobs(world, ticks):
    """The name and the place of each mob as it appears."""
    found = {}
    for _ in range(ticks):
        world.step()
        for mob in world.entities("#animals") + world.entities("#monsters"):
            found.setdefault(mob.id, (mob.name, mob.position))
    return list(found.values())


def wilderness(time, **options):
    world = arena(time, spawn_mobs=True, **options)
    world.game_rules["mobGriefing"] = False
    for player in world.players:
        shield(player)
    return world


@pytest.mark.parametrize("name", SHEET)
def test_health_and_loot(name):
    world, (health, _, loot), drops = arena(), SHEET[name], []
    for _ in range(40):
        mob = world.summon(name, (9, GROUND, 9))
        assert mob.health == health
        assert [event[:3] for event in mob.kill()] == [("kill", None, name)]
        drops.append(litter(world))
        for item in world.entities():
            item.kill()
    counts = {item: [drop[item] for drop in drops] for item in set().union(*drops)}
    assert {item: (min(each), max(each)) for item, each in counts.items()} == loot


@pytest.mark.parametrize("loot", [True, False])
def test_a_kill_is_credited_to_its_striker(loot):
    world, pig = meeting("pig", 2)
    world.game_rules["doMobLoot"], pig.health = loot, 1
    world.players[0].look_at((0.5, 4.5, 2.5))
    assert [event[:3] for event in world.step({"attack": 1})] == [("hit", 0, "pig"), ("kill", 0, "pig")]
    assert (pig.exists, "porkchop" in litter(world)) == (False, loot)


@pytest.mark.parametrize("name", MONSTERS)
def test_hunting_speed(name):
    world, mob = meeting(name, 15.5)
    path = path_of(world, mob, 30)
    assert 20 * math.dist(*path[-2:]) == pytest.approx(43 * SHEET[name][1] ** 2, rel=0.02)


@pytest.mark.parametrize("name", ["cow", "pig", "sheep", "chicken"])
def test_animals_stroll_and_rest(name):
    world, mob = meeting(name, 3, simulation_distance=128)
    speeds = [20 * math.dist(*pair) for pair in itertools.pairwise(path_of(world, mob, 2000))]
    assert 0.3 < speeds.count(0) / len(speeds) < 0.95
    assert 0.5 < max(speeds) / (43 * SHEET[name][1] ** 2) <= 1


@pytest.mark.parametrize("seed", range(8))
def test_a_struck_animal_flees_even_in_mid_stroll(seed):
    world, cow = meeting("cow", 3, seed=seed)
    while cow.velocity[0] == 0:
        world.step()
    strike(world, cow)
    world.step(ticks=50)
    assert gap(world, cow) > 6


@pytest.mark.parametrize("border", ["air", "lava", "oak_fence"])
def test_animals_keep_off_cliffs_and_lava_and_stay_behind_fences(border):
    world = arena()
    y = 20 + (border == "oak_fence")
    world.fill((-6, 19, -6), (6, 20, 6), "air" if border == "air" else "stone")
    for x, z in itertools.product(range(-5, 6), repeat=2):
        inside = max(abs(x), abs(z)) < 5
        world.set_block((x, 20, z) if inside else (x, y, z), "stone" if inside else border)
    world.players[0].teleport((0.5, 21, 0.5))
    herd = [world.summon(name, (0.5, 21, 0.5)) for name in ("cow", "pig", "sheep", "chicken") * 3]
    assert world.step(ticks=3000) == []
    for mob in herd:
        assert (mob.health, mob.position[1] >= 21) == (mob.max_health, True)
        assert max(abs(mob.position[0] - 0.5), abs(mob.position[2] - 0.5)) < 5.5


def test_an_animal_swims_and_wades_ashore():
    world, pig = meeting("pig", 8)
    world.fill((-3, 1, 5), (3, 3, 11), "water")
    pig.teleport((0.5, 1, 8.5))
    world.step(ticks=800)
    assert (pig.health, pig.position[1]) == (10, GROUND)


@pytest.mark.parametrize(("name", "lost"), [("cow", 5), ("chicken", 0)])
def test_a_chicken_flutters_down_and_a_cow_does_not(name, lost):
    world, mob = meeting(name, 5)
    mob.teleport((0.5, GROUND + 8, 5.5))
    world.step(ticks=150)
    assert (mob.position[1], mob.max_health - mob.health) == (GROUND, lost)


def test_a_resting_mob_notices_that_its_floor_is_gone():
    world, cow = meeting("cow", 5)
    world.step(ticks=3)
    world.fill((-2, 2, 3), (2, 3, 7), "air")
    world.step(ticks=12)
    assert cow.position[1] == 2


@pytest.mark.parametrize(
    ("name", "distance", "hunts"),
    [("shambler", 34, True), ("shambler", 40, False), ("skitter", 15, True), ("skitter", 22, False)],
)
def test_follow_range(name, distance, hunts):
    world, mob = meeting(name, distance, simulation_distance=64)
    world.step(ticks=50)
    assert (distance - gap(world, mob) > 4) == hunts


def test_a_hunt_needs_a_sighting_and_then_goes_round_a_wall():
    world, _ = meeting("shambler", 8)
    start = world.snapshot()
    world.fill((-30, GROUND, 3), (30, GROUND + 2, 3), "stone")
    assert world.step(ticks=400) == []
    world.restore(start)
    world.step(ticks=10)
    world.fill((-4, GROUND, 3), (4, GROUND + 2, 3), "stone")
    assert hurts(world.step(ticks=400))


@pytest.mark.parametrize(
    ("name", "difficulty", "damage"),
    [
        ("shambler", "easy", 2.5),
        ("shambler", "normal", 3),
        ("shambler", "hard", 4.5),
        ("skitter", "normal", 2),
    ],
)
def test_blows_come_every_twenty_ticks(name, difficulty, damage):
    world, _ = meeting(name, 3, difficulty=difficulty)
    world.fill((-2, GROUND, -1), (2, GROUND + 3, -1), "stone")
    ticks, causes, amounts = zip(*hurts(world.step(ticks=90)), strict=True)
    assert (set(causes), set(amounts)) == ({name}, {damage})
    assert {later - earlier for earlier, later in itertools.pairwise(ticks)} == {20}


@pytest.mark.parametrize("name", ["shambler", "skitter"])
def test_hunters_mostly_arrive_over_rough_land(name):
    arrivals = []
    for seed, biome in itertools.product(range(4), ("forest", "mountains")):
        world = arena(terrain="default", seed=seed, biome=biome)
        x, _, z = world.players[0].position
        mob = world.summon(name, world.players[0].position)
        world.step(ticks=10)
        start = world.snapshot()
        for east, south in (12, 0), (-12, 0), (0, 12), (0, -12):
            world.restore(start)
            world.players[0].health = 20
            mob.teleport((x + east, world.surface_height(x + east, z + south), z + south))
            arrivals.append(any(cause == name for _, cause, _ in hurts(world.step(ticks=600))))
    assert sum(arrivals) >= 0.8 * len(arrivals)


@pytest.mark.parametrize(("name", "gets_in"), [("skitter", True), ("shambler", False)])
def test_a_skitter_climbs_a_high_wall_and_leaps_down_inside(name, gets_in):
    world, _ = meeting(name, 10)
    world.step(ticks=10)
    world.fill((-4, GROUND, -4), (4, GROUND + 5, 4), "stone")
    world.fill((-3, GROUND, -3), (3, GROUND + 5, 3), "air")
    assert bool(hurts(world.step(ticks=300))) == gets_in


def test_a_skitter_that_climbs_into_a_canopy_goes_round():
    world, _ = meeting("skitter", 10)
    world.step(ticks=10)
    world.fill((-2, GROUND + 3, 2), (2, GROUND + 3, 6), "oak_planks")
    world.fill((0, GROUND, 4), (0, GROUND + 2, 4), "oak_log")
    assert hurts(world.step(ticks=200))


def test_a_skitter_is_calm_by_day_until_it_is_struck():
    world, skitter = meeting("skitter", 4, time=NOON)
    assert world.step(ticks=300) == []
    strike(world, skitter)
    assert hurts(world.step(ticks=60))


def test_a_slinger_shoots_from_afar_and_a_wall_stops_its_arrows():
    world, slinger = meeting("slinger", 12)
    harms = hurts(world.step(ticks=250))
    assert len(harms) >= 3
    assert all(cause == "slinger" and 3 <= amount <= 4 for _, cause, amount in harms)
    assert gap(world, slinger) > 7
    while not world.entities("arrow"):
        world.step()
    z = world.players[0].position[2] + 2
    world.fill((-30, GROUND, z), (30, GROUND + 4, z), "glass")
    assert (world.step(ticks=100), world.entities("arrow")) == ([], [])


@pytest.mark.parametrize("griefing", [True, False])
def test_a_puffcap_bursts_after_thirty_ticks(griefing):
    world, puffcap = meeting("puffcap", 6)
    world.game_rules["mobGriefing"] = griefing
    world.set_block((1, 3, 3), "obsidian")
    while gap(world, puffcap) >= 3:
        world.step()
    lit, cow = world.tick, world.summon("cow", puffcap.position)
    events = world.step(ticks=32)
    (blast,) = of_kind(events, "explode")
    impact = 1 - math.dist(blast.position, (0.5, GROUND, 0.5)) / 6
    assert (blast.tick - lit - 1, blast.count, puffcap.exists, cow.exists) == (30, 3, False, False)
    assert 0.5 < impact < 0.6
    assert hurts(events) == [(blast.tick, "puffcap", int((impact**2 + impact) * 21 + 1))]
    assert world.players[0].position[2] < 0
    crater = of_kind(events, "break")
    assert (10 < len(crater) < 80) if griefing else crater == []
    assert world.block((1, 3, 3)) == "obsidian"
    assert "gunpowder" not in litter(world)


def test_running_away_defuses_a_puffcap():
    world, puffcap = meeting("puffcap", 2.5)
    world.step(ticks=25)
    world.players[0].teleport((0.5, GROUND, -12))
    assert (world.step(ticks=60), puffcap.exists) == ([], True)


def test_a_wall_shields_from_a_blast():
    world, _ = meeting("puffcap", 2.5, players=2)
    world.players[1].teleport((3.5, GROUND, 3))
    world.fill((2, GROUND, 1), (2, GROUND + 2, 5), "obsidian")
    assert [event.actor for event in of_kind(world.step(ticks=45), "hurt")] == [0]


@pytest.mark.parametrize("name", MONSTERS)
@pytest.mark.parametrize("cover", [None, "night", "rain", "roof", "water"])
def test_shamblers_and_slingers_burn_in_the_sun(name, cover):
    world, mob = meeting(name, 24, time=18000 if cover == "night" else NOON)
    world.weather = "rain" if cover == "rain" else "clear"
    mob.add_effect("slowness", level=9)
    if cover == "roof":
        world.fill((-9, 8, 15), (9, 8, 33), "stone")
    elif cover == "water":
        world.fill((-9, 2, 15), (9, 3, 33), "water")
    world.step(ticks=70)
    burns = cover is None and name in ("shambler", "slinger")
    assert (mob.burning, mob.max_health - mob.health) in ([(True, 3), (True, 4)] if burns else [(False, 0)])


def test_peaceful_removes_monsters_and_spawns_none():
    world = wilderness(18000)
    world.step(ticks=200)
    assert world.entities("#monsters")
    world.difficulty = "peaceful"
    world.step()
    assert {name for name, _ in new_mobs(world, 600)} <= SHEET.keys() - MONSTERS


@pytest.mark.parametrize("players", [1, 3])
def test_at_most_sixteen_mobs_a_player_and_those_left_behind_vanish(players):
    world = wilderness(18000, players=players)
    for player in world.players:
        player.teleport((200 * player.index, GROUND, 0))
    pet, counts = world.summon("cow", (0, GROUND, -60)), []  # out of reach of any blast
    for action in [{}] * 20 + [{"forward": 1}] * 60:
        world.step([action] * players, ticks=100)
        mobs = world.entities("#animals") + world.entities("#monsters")
        counts.append(len(mobs) - 1)
    assert 14 * players <= max(counts) <= 16 * players
    assert [mob for mob in mobs if mob.position[2] < world.players[0].position[2] - 49] == [pet]


def test_every_kind_appears_at_a_distance():
    found = [mob for seed in range(4) for mob in new_mobs(wilderness(18000, seed=seed), 160)]
    assert all(19 < math.dist(position, (0.5, GROUND, 0.5)) <= 32 for _, position in found)
    assert {name for name, _ in found} == SHEET.keys()


@pytest.mark.parametrize(
    ("time", "floor", "roof", "kinds"),
    [
        (NOON, "grass_block", None, {"animal"}),
        (NOON, "stone", None, set()),
        (18000, "stone", None, {"monster"}),
        (NOON, "grass_block", 8, {"monster"}),
        (NOON, "grass_block", 20, {"monster"}),
    ],
)
def test_animals_need_open_grass_and_monsters_the_dark(time, floor, roof, kinds):
    world = wilderness(time)
    if floor != "grass_block":
        world.fill((-40, 3, -40), (40, 3, 40), floor)
    if roof:
        world.fill((-60, roof, -60), (60, roof, 60), "stone")
    names = {name for name, (_, y, _) in new_mobs(world, 300) if y == GROUND}
    assert {"monster" if name in MONSTERS else "animal" for name in names} == kinds


def test_torches_keep_monsters_off():
    world = wilderness(18000)
    for x, z in itertools.product(range(-36, 1, 6), range(-36, 37, 6)):
        world.set_block((x, GROUND, z), "torch")
    places = []
    for _ in range(100):
        world.step(ticks=20)
        for mob in world.entities("#monsters"):
            places.append(mob.position)
            mob.kill()
    assert len(places) > 20
    assert all(x > 3 and world.light((x, y, z))[1] <= 7 for x, y, z in places)


@pytest.mark.parametrize(("time", "dark"), [(0, False), (12000, False), (13000, True), (23000, True)])
def test_night_is_from_13000_to_23000(time, dark):
    world = wilderness(time)
    world.step(ticks=200)
    assert bool(world.entities("#monsters")) == dark


def test_a_day_is_24000_ticks_unless_the_clock_is_stopped():
    world = quiet_world()
    world.time = 23000
    world.step(ticks=24000 + 1500)
    assert world.time == 500
    world.game_rules["doDaylightCycle"] = False
    world.step(ticks=100)
    assert world.time == 500


def test_rain_comes_and_goes_unless_the_cycle_is_stopped():
    world = quiet_world()
    world.set_weather("rain", ticks=100)
    assert [world.step(ticks=ticks) or world.weather for ticks in (99, 1)] == ["rain", "clear"]
    weathers = [world.step(ticks=2000) or world.weather for _ in range(250)]
    assert 6 <= weathers.count("rain") < weathers.count("clear")
    world.set_weather("rain", ticks=1)
    world.game_rules["doWeatherCycle"] = False
    world.step(ticks=30000)
    assert world.weather == "rain"

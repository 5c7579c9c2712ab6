import pytest
from scenes import GROUND, arena, hurts, of_kind, quiet_world

ATTACK = [{"attack": 1}, {}]
PIECES = {"feet": "boots", "legs": "leggings", "chest": "chestplate", "head": "helmet"}
MATERIALS = ("wooden", "stone", "iron", "diamond", "golden")
DAMAGES = {
    "sword": (4, 5, 6, 7, 4),
    "pickaxe": (2, 3, 4, 5, 2),
    "axe": (7, 9, 9, 9, 7),
    "shovel": (2.5, 3.5, 4.5, 5.5, 2.5),
}


def duel(weapon=None, distance=2, cornered=True):
    world = arena(players=2)
    attacker, victim = world.players
    victim.teleport((0.5, GROUND, 0.5 + distance))
    if cornered:  # so that knockback leaves the victim in reach
        world.fill((-1, GROUND, 3), (1, GROUND + 3, 3), "bedrock")
    if weapon:
        attacker.give(weapon)
    return world, attacker, victim


@pytest.mark.parametrize("tool", DAMAGES)
def test_damage_and_wear(tool):
    for material, damage in zip(MATERIALS, DAMAGES[tool], strict=True):
        world, attacker, victim = duel(f"{material}_{tool}")
        uses = attacker.inventory.uses_left(0)
        events = [event[:4] for event in world.step(ATTACK)]
        assert events == [("hurt", 1, "player", damage), ("hit", 0, "player", damage)]
        assert victim.health == 20 - damage
        assert uses - attacker.inventory.uses_left(0) == (1 if tool == "sword" else 2)


@pytest.mark.parametrize(("distance", "hits"), [(0, 0), (1, 1), (3.25, 1), (3.35, 0)])
def test_reach(distance, hits):
    world, _, _ = duel(distance=distance, cornered=False)
    assert len(hurts(world.step(ATTACK))) == hits


@pytest.mark.parametrize(("block", "hits"), [("glass", 0), ("cobweb", 1)])
def test_only_what_is_solid_shields(block, hits):
    world, _, _ = duel()
    world.set_block((0, 5, 1), block)
    assert len(hurts(world.step(ATTACK))) == hits


@pytest.mark.parametrize(
    ("weapon", "period", "damage"), [("wooden_sword", 12, 4), ("wooden_shovel", 20, 2.5)]
)
def test_a_held_button_strikes_whenever_it_is_charged(weapon, period, damage):
    world, _, _ = duel(weapon)
    expected = [(1 + period * blow, "player", damage) for blow in range(4)]
    assert hurts(world.step(ATTACK, ticks=4 * period)) == expected


@pytest.mark.parametrize("pause", [12, 15, 30])
def test_an_early_blow_is_weaker(pause):
    world, _, _ = duel("wooden_axe")
    world.step(ATTACK)
    world.step(ticks=pause - 1)
    charge = min((pause + 0.5) * 0.8 / 20, 1)
    assert hurts(world.step(ATTACK))[0][2] == pytest.approx(7 * (0.2 + 0.8 * charge**2))


@pytest.mark.parametrize(("airtime", "damage"), [(2, 6), (9, 9)])
def test_a_blow_is_critical_only_on_the_way_down(airtime, damage):
    world, attacker, _ = duel("iron_sword")
    world.step([{"jump": 1}, {}], ticks=airtime)
    attacker.look_at((0.5, 5, 2.5))
    assert hurts(world.step(ATTACK))[0][2] == damage


@pytest.mark.parametrize(("pause", "second", "damage"), [(4, "iron", 2), (4, "golden", 0), (10, "golden", 4)])
@pytest.mark.parametrize("delay", [1, 2, 3])
def test_for_ten_ticks_only_the_excess_of_a_harder_blow_counts(pause, second, damage, delay):
    world = arena(players=3)
    victim, *attackers = world.players
    world.step(ticks=delay)  # the players take turns to go first
    for index, material in enumerate(("wooden", second)):
        attackers[index].give(f"{material}_sword")
        attackers[index].teleport((9.5, GROUND, 7.5))
        victim.teleport((9.5, GROUND, 9.5))
        world.step([{}, {"attack": index == 0}, {"attack": index == 1}])
        attackers[index].teleport((0, GROUND, 0))
        world.step(ticks=pause - 1)
    assert victim.health == 20 - 4 - damage


@pytest.mark.parametrize("delay", [1, 2])
def test_immunity_lasts_exactly_ten_ticks_whoever_moves_first(delay):
    world, _, _ = duel()
    world.step(ticks=delay)
    assert [tick - delay for tick, _, _ in hurts(world.step(ATTACK, ticks=35))] == [1, 11, 21, 31]


@pytest.mark.parametrize(
    ("material", "points", "toughness"),
    [("leather", 7, 0), ("golden", 11, 0), ("iron", 15, 0), ("diamond", 20, 8)],
)
def test_armour_cuts_damage_and_wears(material, points, toughness):
    world, _, victim = duel("iron_axe")
    for slot, piece in PIECES.items():
        victim.inventory[slot] = f"{material}_{piece}"
    before = [victim.inventory.uses_left(slot) for slot in PIECES]
    world.step(ATTACK)
    cut = min(20, max(points / 5, points - 9 / (2 + toughness / 4))) / 25
    assert 20 - victim.health == pytest.approx(9 * (1 - cut))
    assert [victim.inventory.uses_left(slot) for slot in PIECES] == [uses - 9 // 4 for uses in before]


def test_armour_wears_out():
    world, _, victim = duel()
    victim.inventory["head"] = "leather_helmet"
    victim.add_effect("regeneration", ticks=1000, level=6)
    uses = victim.inventory.uses_left("head")
    (worn,) = of_kind(world.step(ATTACK, ticks=700), "wear_out")
    assert (worn.actor, worn.object, worn.tick) == (1, "leather_helmet", 10 * uses - 9)
    assert victim.inventory["head"] is None


@pytest.mark.parametrize(
    ("bearer", "effect", "damage"), [(0, "strength", 9), (0, "weakness", 2), (1, "resistance", 4.8)]
)
def test_effects_on_a_blow(bearer, effect, damage):
    world, _, victim = duel("iron_sword")
    world.players[bearer].add_effect(effect)
    world.step(ATTACK)
    assert 20 - victim.health == pytest.approx(damage)


def test_knockback_throws_a_mob_up_and_away():
    world = arena()
    cow = world.summon("cow", (0.5, GROUND, 2.5))
    world.players[0].look_at((0.5, 5, 2.5))
    assert [event[:4] for event in world.step({"attack": 1})] == [("hit", 0, "cow", 1)]
    assert cow.position == pytest.approx((0.5, GROUND + 0.4 - 0.0784 / 2, 2.5 + 0.4))


def test_a_player_is_killed_by_another():
    world, _, victim = duel("diamond_axe")
    (death,) = of_kind(world.step(ATTACK, ticks=45), "die")
    assert (death.actor, death.object, death.tick, victim.health) == (1, "player", 41, 20)


def test_equipping_a_tag_again_and_again_ends_in_the_best_armour():
    world = quiet_world()
    player = world.players[0]
    for item in "leather_helmet", "diamond_helmet", "iron_boots", "iron_helmet":
        player.give(item)
    for _ in range(5):
        world.step({"equip": "#armor"})
    assert (player.inventory["head"], player.inventory["feet"]) == (("diamond_helmet", 1), ("iron_boots", 1))
    world.step({"equip": "leather_helmet"})
    assert player.inventory["head"] == ("leather_helmet", 1)

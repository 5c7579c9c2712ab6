import itertools

import numpy as np
import pytest

from mattock.content import load_content
from mattock.content.rules import Attack, Motion

content = load_content()
rules = content.rules

# Width, height, health, speed, attack, damage, and the least and most of each drop.
FIGURES = {
    "cow": (0.9, 1.4, 10, 0.2, Attack.NONE, 0, {"beef": (1, 3), "leather": (0, 2)}),
    "pig": (0.9, 0.9, 10, 0.25, Attack.NONE, 0, {"porkchop": (1, 3)}),
    "sheep": (0.9, 1.3, 8, 0.23, Attack.NONE, 0, {"white_wool": (1, 1), "mutton": (1, 2)}),
    "chicken": (0.4, 0.7, 4, 0.25, Attack.NONE, 0, {"chicken": (1, 1), "feather": (0, 2)}),
    "zombie": (0.6, 1.95, 20, 0.23, Attack.MELEE, 3, {"rotten_flesh": (0, 2)}),
    "skeleton": (0.6, 1.99, 20, 0.25, Attack.ARROW, 3.5, {"bone": (0, 2), "arrow": (0, 2)}),
    "spider": (1.4, 0.9, 16, 0.3, Attack.MELEE, 2, {"string": (0, 2)}),
    "creeper": (0.6, 1.7, 20, 0.25, Attack.BLAST, 3, {"gunpowder": (0, 2)}),
    "enderman": (0.6, 2.9, 40, 0.3, Attack.MELEE, 7, {"ender_pearl": (0, 1)}),
    "iron_golem": (1.4, 2.7, 100, 0.25, Attack.NONE, 0, {"iron_ingot": (3, 5), "poppy": (0, 2)}),
}
ANIMALS, MONSTERS = ["cow", "pig", "sheep", "chicken"], ["shambler", "slinger", "skitter", "puffcap"]
HOVERING, OBJECTS = ["bat", "bee"], ["boat", "item_frame"]


def mob(name):
    return rules.mobs[content.mob_id(name)]


def parts_of(model):
    return rules.parts.array[model.start : model.stop]


def chosen(mask):
    return [name for name, matches in zip(content.mob_names, mask, strict=True) if matches]


@pytest.mark.parametrize("name", FIGURES)
def test_figures(name):
    rule = mob(name)
    rows = rules.loot.array[rule.loot.start : rule.loot.stop]
    drops = {content.item_names[row["item"]]: (row["least"], row["most"]) for row in rows}
    assert (rule.width, rule.height, rule.health, rule.speed, rule.attack, rule.damage, drops) == FIGURES[
        name
    ]


def test_habits():
    mobs = rules.mobs.array
    assert chosen(mobs["burns_in_daylight"]) == ["shambler", "slinger", "duskmoth", "brinehelm"]
    assert chosen(mobs["climbs"]) == ["skitter"]
    assert chosen(mobs["calm_in_light"]) == ["skitter", "stilter"]
    assert chosen(mobs["flutters"]) == ["chicken", *HOVERING, "duskmoth"]
    assert (mob("shambler").follow_range, mob("puffcap").follow_range) == (35, 16)
    assert chosen(mobs["spawn_weight"]) == ANIMALS + MONSTERS


def test_names_aliases_and_tags():
    assert chosen(content.mob_mask("#animals"))[:4] == ANIMALS
    assert chosen(content.mob_mask("#monsters"))[:4] == MONSTERS
    assert chosen(content.mob_mask("#animals") == content.mob_mask("#monsters")) == OBJECTS
    assert chosen(content.mob_mask(" Minecraft:Zombie ")) == ["shambler"]


@pytest.mark.parametrize("name", content.mob_names)
def test_a_model_is_small_and_fits_its_body(name):
    rule = mob(name)
    parts = parts_of(rule.model)
    assert len(parts) <= 13
    assert (parts["low"][:, 1].min() == 0) != (name in HOVERING)
    assert parts["high"][:, 1].max() == pytest.approx(rule.height, abs=0.15)
    assert np.abs([parts["low"][:, ::2], parts["high"][:, ::2]]).max() <= rule.width / 2 + 0.5


@pytest.mark.parametrize("name", [name for name in content.mob_names if name not in HOVERING + OBJECTS])
def test_a_mob_walks_on_legs_that_take_turns(name):
    parts = parts_of(mob(name).model)
    motions = set(parts["motion"][parts["low"][:, 1] == 0])
    assert motions in ({Motion.STRIDE, Motion.COUNTER_STRIDE}, {Motion.SCUTTLE, Motion.COUNTER_SCUTTLE})


@pytest.mark.parametrize("name", content.mob_names)
def test_no_two_faces_of_a_model_fight_for_the_same_pixels(name):
    for a, b in itertools.combinations(parts_of(mob(name).model), 2):
        overlap = np.minimum(a["high"], b["high"]) > np.maximum(a["low"], b["low"])
        level = (a["low"] == b["low"]) | (a["high"] == b["high"])
        assert not (overlap.all() and level.any()), (a, b)


def test_an_arrow_is_centred_and_lies_along_z():
    parts = parts_of(rules.arrow_model)
    low, high = parts["low"].min(axis=0), parts["high"].max(axis=0)
    assert np.allclose(low, -high) and high[2] > 3 * high[:2].max()
    assert set(parts["motion"]) == {Motion.HEAD}


def test_a_new_mob_needs_only_data(with_file):
    changed = with_file(
        """
        mobs.mite = { width = 0.3, height = 0.3, health = 2, speed = 0.3, attack = "melee", damage = 1 }
        [models.mite.leg]
        box = [0.125, 0, 0, 0.25, 0.5, 0.25]
        pivot = [0.25, 0.5, 0]
        motion = "stride"
        paired = true
        texture = "mud"
        """
    )
    assert changed.mob_mask("#monsters")[changed.mob_id("mite")]
    model = changed.rules.mobs[changed.mob_id("mite")].model
    legs = changed.rules.parts.array[model.start : model.stop]
    assert [(leg["low"][0], leg["high"][0], leg["pivot"][0], leg["motion"]) for leg in legs] == [
        (0.125, 0.25, 0.25, Motion.STRIDE),
        (-0.25, -0.125, -0.25, Motion.COUNTER_STRIDE),
    ]

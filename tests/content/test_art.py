import hashlib
import itertools

import numpy as np
import pytest

from mattock.content import load_content
from mattock.content.rules import CRACK_STAGES, MIP_LEVELS, Layer

content = load_content()
rules = content.rules
colours = rules.texels.array.reshape(-1, MIP_LEVELS, 16, 16, 1) >> np.array([0, 8, 16]) & 255
solid = (rules.cutouts.array.reshape(-1, 16, 1) >> np.arange(16) & 1).astype(bool)


def faces(text):
    return list(rules.blocks[content.block_state(text)].textures)


def mean_colour(texture):
    return colours[texture, 0][solid[texture]].mean(axis=0)


def test_no_texture_is_blank():
    assert [at for at in range(len(solid)) if len(np.unique(colours[at, 0][solid[at]], axis=0)) < 2] == []


def test_opaque_faces_have_no_holes():
    blocks = rules.blocks.array
    assert solid[blocks["textures"][blocks["layer"] == Layer.OPAQUE]].all()
    assert solid[rules.parts.array["textures"]].all()


def test_icons_are_distinct_and_have_holes():
    seen = {}
    for name, icon in zip(content.item_names, rules.items.array["icon"], strict=True):
        assert not solid[icon].all(), name
        assert seen.setdefault((colours[icon, 0] * solid[icon, ..., None]).tobytes(), name) == name


@pytest.mark.parametrize("level", range(1, MIP_LEVELS))
def test_a_mip_level_is_the_mean_of_what_is_not_a_hole(level):
    side = 2**level
    squares = (-1, 16 // side, side, 16 // side, side)
    weights = solid.reshape(*squares, 1)
    counts = weights.sum(axis=(2, 4), keepdims=True)
    means = (colours[:, 0].reshape(*squares, 3) * weights).sum(axis=(2, 4), keepdims=True) / counts.clip(1)
    assert (np.abs(colours[:, level].reshape(*squares, 3) - means) * (counts > 0)).max() < 1


def test_leaves_have_dark_holes_and_are_darker_than_grass():
    grass = mean_colour(faces("grass_block")[3]).sum()
    for texture in np.unique(rules.blocks.array["textures"][content.state_mask("#leaves")]):
        assert 0.2 <= 1 - solid[texture].mean() <= 0.25
        assert (
            colours[texture, 0][~solid[texture]].mean(axis=0).sum()
            < mean_colour(texture).sum()
            < 0.85 * grass
        )


def test_a_forest_reads_from_afar():
    seen = [
        faces("grass_block")[3],
        *(faces(name)[0] for name in ("oak_log", "birch_log", "dirt", "oak_leaves")),
    ]
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(map(mean_colour, seen), 2)) > 60


def test_bark_runs_along_a_log():
    upright = faces("oak_log")
    bark, end = upright[0], upright[3]
    lying = faces("oak_log[axis=x]")[5]
    assert np.array_equal(colours[lying, 0], np.rot90(colours[bark, 0], -1))
    assert faces("oak_log[axis=x]") == [end, end, lying, lying, lying, lying]
    assert faces("oak_log[axis=z]") == [lying, lying, bark, bark, end, end]


def test_a_pillow_turns_with_its_bed():
    south, west = (colours[faces(f"white_bed[facing={side}]")[3], 0] for side in ("south", "west"))
    assert np.array_equal(south[13], west[:, 2])


def test_cracks_grow_from_the_centre():
    cracks = solid[rules.first_crack : rules.first_crack + CRACK_STAGES]
    assert cracks[0].sum() == cracks[0, 4:12, 4:12].sum()
    assert (cracks[1:] >= cracks[:-1]).all()
    assert (np.diff(cracks.sum(axis=(1, 2))) > 0).all()


def test_the_player_stands_on_the_ground_and_is_the_height_of_a_player():
    parts = rules.parts.array[rules.player_model.start : rules.player_model.stop]
    assert (parts["low"][:, 1].min(), parts["high"][:, 1].max()) == pytest.approx((0, 1.8))


def test_patterns_are_the_same_on_every_machine():
    """A trained agent sees these pixels, so change the digest only along with the art."""
    names = (
        "grass_block",
        "oak_log",
        "oak_leaves",
        "oak_planks",
        "cobblestone",
        "bedrock",
        "bricks",
        "water",
    )
    shown = colours[[faces(name) for name in names]].astype(np.uint8)
    assert hashlib.sha256(shown.tobytes()).hexdigest()[:16] == "e13d1f5c583c200e"

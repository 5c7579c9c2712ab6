import time

import numpy as np
import pytest
from mmo_episodes import played

from mattock.errors import InputError
from mattock.mmo.diorama import Diorama
from mattock.mmo.engine.kinds import Material

SIZE = 160, 90


@pytest.fixture(scope="module")
def setting():
    return played()[0].replay.setting


@pytest.fixture
def alone(setting):
    """Agent 1 on a bare meadow, south of the centre, so that the camera looks north."""
    scene = played()[1][0]
    entities = scene.entities[scene.entities[:, 0] == 1]
    entities[:, 2:4] = 40, 32
    return scene._replace(tiles=np.where(scene.tiles, Material.GRASS, 0).astype(np.uint8), entities=entities)


def beside(scene, id, temper=0):
    other = scene.entities[0].copy()
    other[:4] = id, temper, 40, 35
    return scene._replace(entities=np.vstack([scene.entities, other]))


def changed(before, after):
    return np.abs(before.astype(int) - after).max(axis=2) > 8


def test_every_material_looks_like_no_other_and_changes_leave_no_trace(setting, alone):
    diorama, pictures = Diorama(setting), []
    for material in [Material.GRASS, *Material, Material.GRASS]:
        alone.tiles[39:42, 34:37] = material
        pictures.append(diorama.draw(alone, SIZE, follow=1))
    assert pictures[0].shape == (90, 160, 3) and pictures[0].dtype == np.uint8
    assert len({picture.tobytes() for picture in pictures}) == len(Material)
    np.testing.assert_array_equal(pictures[0], pictures[-1])
    assert (
        np.nonzero(changed(pictures[0], pictures[1 + Material.WATER]))[1].min() > 80
    )  # east is on the right


@pytest.mark.parametrize("follow", [None, 1])
def test_teams_tempers_and_styles_of_attack_can_be_told_apart(setting, alone, follow):
    def draw(scene):
        return Diorama(setting).draw(scene, (320, 180), follow).tobytes()

    assert setting.teams[0] == setting.teams[4] == setting.teams[8] != setting.teams[1]
    assert draw(beside(alone, 5)) == draw(beside(alone, 9))
    fights = [beside(alone, 2)._replace(attacks=np.array([[1, 2, style]], np.int16)) for style in (1, 2, 3)]
    scenes = [alone, beside(alone, 2), beside(alone, 5), *(beside(alone, -1, temper) for temper in (1, 2, 3))]
    assert len({draw(scene) for scene in scenes + fights}) == 9


def test_the_camera_keeps_up_with_an_agent_and_stays_where_they_died(setting, alone):
    diorama = Diorama(setting)
    alone.tiles[::3, ::3] = Material.HERB
    start = diorama.draw(alone, SIZE, follow=1)
    for tick in range(1, 20):
        alone.entities[0, 3] += tick < 12
        living = diorama.draw(alone._replace(tick=tick), SIZE, follow=1)
    dead = alone._replace(tick=20, entities=alone.entities[:0])
    rows, columns = np.nonzero(changed(living, diorama.draw(dead, SIZE, follow=1)))
    assert np.abs(rows - 45).max() < 12 and np.abs(columns - 80).max() < 12
    assert changed(start, living).mean() > 0.1
    never_seen = Diorama(setting).draw(dead, SIZE, follow=1)
    np.testing.assert_array_equal(never_seen, diorama.draw(dead, SIZE))


def test_fog_lies_on_the_tiles_that_it_harms(setting, alone):
    diorama = Diorama(setting)
    clear, depth = diorama.draw(alone, (320, 180)), np.minimum(np.arange(64), np.arange(64)[::-1])

    def pixels_of(tiles):
        marked = np.where(tiles & (alone.tiles > 0), Material.WATER, alone.tiles).astype(np.uint8)
        return changed(clear, diorama.draw(alone._replace(tiles=marked), (320, 180)))

    np.testing.assert_array_equal(clear, diorama.draw(alone._replace(fog=0 * alone.fog), (320, 180)))
    for rings in 21, 32:  # the second would cover all, but for the safe square
        foggy = changed(
            clear, diorama.draw(alone._replace(fog=np.float32(np.arange(32) < rings)), (320, 180))
        )
        lines = (depth < rings) & (np.abs(np.arange(64) - 32) > setting.safe_radius)
        harmed = lines | lines[:, None]
        assert foggy[pixels_of(harmed)].mean() > 0.95 and foggy[pixels_of(~harmed)].mean() < 0.15


def test_a_real_episode_is_drawn_and_a_large_map_costs_only_what_is_in_view(setting):
    scenes, diorama = played()[1], Diorama(setting)
    assert len({diorama.draw(scene, (65, 47)).tobytes() for scene in scenes[::5]}) == len(scenes[::5])
    entities = scenes[0].entities.copy()
    entities[:, 2:4] += 7000
    tiles = np.full((8192, 8192), Material.GRASS, np.uint8)  # all of it would take minutes, and gigabytes
    vast = scenes[0]._replace(tiles=tiles, fog=np.zeros(4096, np.float32), entities=entities)
    started, diorama = time.process_time(), Diorama(setting._replace(size=8192))
    crowded = diorama.draw(vast, SIZE)
    assert changed(crowded, diorama.draw(vast._replace(entities=entities[:0]), SIZE)).sum() > 50
    assert time.process_time() - started < 10


def test_what_the_renderer_could_not_survive_is_refused(setting, alone):
    diorama = Diorama(setting)
    mistakes = [
        ("follow must be from 1 to 24, not 25", alone, {"follow": 25}),
        ("width must be from 1", alone, {"size": (0, 90)}),
        ("expected a Scene", tuple(alone), {}),
        (r"tiles must be uint8 of shape \(64, 64\)", alone._replace(tiles=alone.tiles[1:]), {}),
        ("materials must be from 0 to 15, not 18", alone._replace(tiles=alone.tiles + 16), {}),
        ("rows and columns must be from 0 to 63", alone._replace(entities=2 * alone.entities), {}),
        ("ids must be from", beside(alone, 25), {}),
        ("styles of attack", alone._replace(attacks=np.array([[1, 1, 4]], np.int16)), {}),
        ("NaN", alone._replace(fog=alone.fog * np.nan), {}),
    ]
    for message, scene, options in mistakes:
        with pytest.raises(InputError, match=message):
            diorama.draw(scene, **options)
    with pytest.raises(InputError, match="expected a Setting"):
        Diorama(alone)

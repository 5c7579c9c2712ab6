"""The `randomize` option: a look for each world's seed, and the same game unless the trees are varied."""

import pickle

import numpy as np
import pytest

import mattock
from mattock.cli.common import parse_settings
from mattock.errors import InputError

NAMES = ("textures", "light", "fov", "trees")
LAYERS = ("image", "depth", "labels")


def start(randomize, seeds, **options):
    envs = mattock.make_vec("treechop", len(seeds), randomize=randomize, observe=LAYERS, **options)
    return envs, envs.reset(options={"world_seed": list(seeds)})[0]


def play(envs, steps=20):
    for action in np.random.default_rng(0).integers(7, size=steps):
        seen = envs.step([action] * envs.num_envs)[0]
    return seen


def blocks_around(world, centre):
    return world.blocks(np.subtract(centre, 16), np.add(centre, 16))


@pytest.mark.parametrize(
    ("text", "names"),
    [("true", NAMES), ("false", ()), ("fov", ("fov",)), ("light,textures,light", ("textures", "light"))],
)
def test_spellings(text, names):
    assert parse_settings([f"randomize={text}"]) == {"randomize": names}


@pytest.mark.parametrize(("value", "message"), [(["texture"], "'textures'"), (0.5, "True, False or some of")])
def test_mistakes(value, message):
    with pytest.raises(InputError, match=message):
        mattock.make("treechop", randomize=value)


@pytest.mark.parametrize("name", ["textures", "light", "fov"])
def test_a_look_changes_the_image_and_not_the_game(name):
    (plain, _), (varied, _) = start(False, [1, 2], frame_skip=4), start(name, [1, 2], frame_skip=4)
    usual, seen = play(plain), play(varied)
    assert (usual["image"] != seen["image"]).any(axis=3).mean(axis=(1, 2)).min() > 0.3
    for layer in "depth", "labels":
        assert np.array_equal(usual[layer], seen[layer]) == (name != "fov")
    for one, other in zip(plain.worlds, varied.worlds, strict=True):
        at = one.players[0].position
        assert other.players[0].position == at
        assert np.array_equal(blocks_around(one, at), blocks_around(other, at))


def test_bark_is_dark_in_some_worlds_and_pale_in_others_whatever_the_ground():
    envs, _ = start("textures", range(48), size=(8, 8))
    colours = []
    for world in envs.worlds:
        world.set_block((0, 200, 0), "oak_log")
        world.set_block((4, 200, 0), "grass_block")
        cameras = mattock.Camera((0.5, 200.5, -0.5)), mattock.Camera((4.5, 201.5, 0.5), pitch=90)
        colours.append([world.render((8, 8), camera=camera, view_distance=2).mean() for camera in cameras])
    bark, ground = np.transpose(colours)
    assert bark.min() < 40 and bark.max() > 110
    assert abs(np.corrcoef(bark, ground)[0, 1]) < 0.5


def test_woods_differ_from_world_to_world():
    (plain, _), (varied, _) = start(False, range(8), size=(8, 8)), start("trees", range(8), size=(8, 8))
    is_log = np.char.endswith(plain.worlds[0].label_names, "_log")
    logs = np.array(
        [
            [is_log[blocks_around(world, worlds[0].spawn_point)].sum() for world in worlds]
            for worlds in zip(plain.worlds, varied.worlds, strict=True)
        ]
    )
    shares = logs[:, 1] / logs[:, 0]
    assert 0 < shares.min() < shares.max() / 2


def test_the_seed_alone_fixes_the_look():
    alone, (batch, _) = start(True, [5], threads=1)[0], start(True, [1, 2, 3], threads=2)
    batch.reset(options={"world_seed": [3, 4, 5]})
    assert np.array_equal(play(alone)["image"][0], play(batch)["image"][2])


def test_snapshots_pickles_and_saved_worlds_keep_it(tmp_path):
    envs, _ = start(True, [1, 2])
    image, world = play(envs)["image"][0], envs.worlds[0]
    assert np.array_equal(envs.restore(envs.snapshot(0))["image"][1], image)
    world.save(tmp_path / "varied.world")
    copies = pickle.loads(pickle.dumps(envs)).worlds[0], mattock.World.load(tmp_path / "varied.world")
    for each in world, *copies:
        assert each.randomized == NAMES
        assert np.array_equal(each.render((64, 64), view_distance=32), image)


def test_players_of_one_world_share_its_look():
    game = mattock.parallel_env("duel", randomize=True, observe="image")
    seen, _ = game.reset(seed=0)
    for player, image in enumerate(seen.values()):
        assert np.array_equal(game.world.render((64, 64), player=player, view_distance=32), image)


@pytest.mark.parametrize("size", [(1, 1), (5, 9), (6, 1), (37, 23)])
def test_any_size_of_image(size):
    _, seen = start(True, [0], size=size, gray=True, frame_stack=2)
    assert seen["image"].shape == (1, size[1], size[0], 2)

"""Snapshots and saved files of worlds with mods."""

import pickle
import struct
import zlib

import msgspec
import pytest
from scenes import quiet_world

from mattock import FormatError, InputError, World

JADE = 'blocks.jade.texture = "stone"'
MARK = """
    import pathlib
    pathlib.Path(__file__).with_name("ran").touch()

    @on("start")
    def greet(game):
        game.memory["started"] = game.info["started"] = game.world.tick
"""


@pytest.fixture
def saved_with(tmp_path):
    def save(mods):
        world = quiet_world(mods=mods)
        world.set_block((0, 9, 0), world.label_names[-1] if "jade" in world.label_names else "stone")
        world.step(ticks=3)
        world.save(tmp_path / "a.world")
        return tmp_path / "a.world"

    return save


@pytest.mark.parametrize(
    "data",
    [
        JADE,
        "blocks.stone.hardness = 9",
        "items.stick.fuel = 1",
        "recipes.stick.count = 1",
        "mobs.cow.health = 1",
        "fluids.lava.delay = 1",
        "physics.reach = 5",
        "ores.coal_ore.veins = 1",
    ],
)
def test_a_snapshot_of_other_content_is_refused(make_mod, data):
    plain, modded = quiet_world(), quiet_world(mods=make_mod(data=data))
    for source, target in (plain, modded), (modded, plain):
        with pytest.raises(InputError, match="other content"):
            target.restore(source.snapshot())


def test_other_art_is_not_other_content(make_mod):
    plain, painted = quiet_world(seed=4), quiet_world(mods=make_mod(data='blocks.stone.top = "sand"'))
    painted.restore(plain.snapshot())
    assert painted.seed == 4


def test_a_pickle_outlives_a_change_of_folder_but_not_of_the_mod(make_mod, tmp_path, monkeypatch):
    make_mod(data=JADE)
    monkeypatch.chdir(tmp_path)
    pickled = pickle.dumps(quiet_world(mods="trial"))
    monkeypatch.chdir(tmp_path.parent)
    assert pickle.loads(pickled).label_names[-1] == "jade"
    make_mod(data="")
    with pytest.raises(InputError, match="edited since"):
        pickle.loads(pickled)


def test_a_mod_of_data_is_found_again_or_named(make_mod, saved_with, tmp_path):
    mod = make_mod("gems", JADE)
    path = saved_with(mod)
    assert World.load(path).block((0, 9, 0)) == "jade"
    (tmp_path / "moved").mkdir()
    moved = mod.rename(tmp_path / "moved" / "gems")
    with pytest.raises(InputError, match=r"a\.world: it needs the mod 'gems', which is missing"):
        World.load(path)
    assert World.load(path, mods=[moved]).mods[0].path == moved
    (make_mod("gems") / "mod.toml").write_text('name = "imposter"')
    with pytest.raises(InputError, match="now holds 'imposter'"):
        World.load(path)


def test_a_file_cannot_ask_for_code_to_be_run(make_mod, saved_with):
    path = saved_with(mod := make_mod(data=JADE))
    make_mod(script=MARK)
    with pytest.raises(InputError, match=r"'trial', which has Python.*mods="):
        World.load(path)
    assert not (mod / "ran").exists()
    World.load(path, mods=mod)
    assert (mod / "ran").exists()


def test_saved_mods_keep_their_order_and_only_added_ones_start(make_mod, saved_with):
    first, second, added = make_mod("z", JADE), make_mod("y", script=MARK), make_mod("x", script=MARK)
    path = saved_with([first, second])
    assert World.load(path, mods=[second]).outcome.info == {}
    world = World.load(path, mods=[added, second])
    assert [mod.name for mod in world.mods] == ["z", "y", "x"]
    assert world.outcome.info == {"started": 3}


@pytest.mark.parametrize(
    ("change", "error", "reason"),
    [
        (lambda mods: mods[0].update(memory=b"\xc1"), FormatError, "memory of the mod 'trial' is damaged"),
        (lambda mods: mods[0].update(memory=b"\x90"), FormatError, "not a dict"),
        (lambda mods: mods[0].update(memory=b"\x81\x00" * 10**5), FormatError, "damaged"),
        (lambda mods: mods.append(mods[0]), FormatError, "twice"),
        (lambda mods: mods[0].update(path="trial"), InputError, "which was at 'trial'"),
        (lambda mods: mods[0].update(path="/\0"), InputError, "missing"),
    ],
)
def test_a_wrong_list_of_mods_is_refused(make_mod, saved_with, change, error, reason):
    path = saved_with(make_mod(data=JADE))
    data = path.read_bytes()
    document = msgspec.msgpack.decode(data[22:])
    change(document["mods"])
    body = msgspec.msgpack.encode(document)
    path.write_bytes(data[:18] + struct.pack("<I", zlib.crc32(body)) + body)
    with pytest.raises(error, match=reason):
        World.load(path)

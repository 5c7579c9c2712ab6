"""`World.save` and `World.load`."""

import pickle
import random
import re
import struct
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import GROUND, quiet_world, seeded

import mattock
from mattock.content import load_content
from mattock.engine import state
from mattock.world.saving_fields import fields_of, meanings_for

SAMPLE = Path(__file__).parent / "format_1.world"
HEADER = struct.Struct("<14sII")


def busy_world():
    """Caught with something of every kind under way."""
    world = quiet_world(seed=-7, players=2, difficulty="hard", simulation_distance=40)
    for player in world.players:
        player.teleport((0.5, GROUND, 0.5 + 3 * player.index), yaw=0, pitch=60)
    for command in (
        "time set midnight",
        "weather rain 500",
        "gamerule keepInventory true",
        "give @s iron_shovel",
        "give @a bread 5",
        "replaceitem entity @s armor.head iron_helmet",
        "effect give @a resistance 100 1",
        "setblock 3 4 0 chest",
        "replaceitem block 3 4 0 container.20 diamond 7",
        "setblock 3 4 2 furnace",
        "replaceitem block 3 4 2 container.0 iron_ore 3",
        "replaceitem block 3 4 2 container.1 coal 2",
        "setblock 5000 200 -5000 oak_slab[type=top]",
        "setblock 9 9 9 water",
        "setblock -3 35 -3 sand",
        "summon cow -5 4 5",
        "summon skeleton -12 4 0",
        "summon creeper 0 4 -15",
    ):
        world.command(command)
    world.drop_item("stick", (-6, GROUND, -6), 9)
    world.step([{"attack": 1}, {}], ticks=5)
    while not world.entities("arrow") and world.tick < 100:
        world.step()
    assert {"item", "arrow", "falling_block"} < {entity.name for entity in world.entities()}
    return world


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "busy.world"
    busy_world().save(path)
    return path.read_bytes()


@pytest.fixture
def load(tmp_path):
    def load_bytes(data):
        (tmp_path / "a.world").write_bytes(data)
        return mattock.World.load(tmp_path / "a.world")

    return load_bytes


def sealed(body, version=1):
    return HEADER.pack(b"mattock world\n", version, zlib.crc32(body)) + body


class Edited:
    """A saved world, changed as docs/saving.md describes it, and given a correct checksum."""

    def __init__(self, data):
        self.document = msgspec.msgpack.decode(data[HEADER.size :])
        self.tables = self.document["tables"]

    def column(self, path):
        table, _, field = path.partition(".")
        return self.tables[table]["columns"][field]

    def values(self, path):
        column = self.column(path)
        return np.frombuffer(zlib.decompress(column["data"]), column["type"]).copy()

    def set(self, path, value, at=slice(None)):
        column, values = self.column(path), self.values(path)
        if isinstance(value, str):
            column["names"].append(value)
            value = len(column["names"]) - 1
        values[at] = value
        column["data"] = zlib.compress(values.tobytes())

    def __bytes__(self):
        return sealed(msgspec.msgpack.encode(self.document))


def play(world, seed, steps):
    rng, keys = random.Random(seed), ("forward", "left", "jump", "sneak", "attack", "use", "drop")

    def action():
        return {key: rng.random() < 0.3 for key in keys} | {"camera": (rng.uniform(-20, 20),) * 2}

    return [world.step([action() for _ in world.players], ticks=5) for _ in range(steps)]


def check_round_trip(world, path, seed):
    world.save(path)
    loaded = mattock.World.load(path)
    assert loaded.snapshot() == world.snapshot()
    assert play(loaded, seed, 60) == play(world, seed, 60)
    assert loaded.snapshot() == world.snapshot()


@seeded(12)
@given(seed=st.integers(0, 2**32), steps=st.integers(0, 80))
def test_loading_and_continuing_equals_never_stopping(tmp_path_factory, seed, steps):
    world = busy_world()
    play(world, seed, steps)
    check_round_trip(world, tmp_path_factory.mktemp("trip") / "a.world", seed)


def test_wild_terrain_at_night(tmp_path):
    world = mattock.World(seed=3)
    world.time = 15_000
    play(world, 0, 100)
    assert world.entities("#monsters")
    check_round_trip(world, tmp_path / "a.world", 1)


def test_the_extremes_of_play_can_be_saved(tmp_path):
    world = quiet_world(seed=2**63 - 1)
    player = world.players[0]
    player.teleport((30_000_000, GROUND, 30_000_000), yaw=-45)
    for effect in "speed", "jump_boost", "hunger", "resistance", "haste":
        player.add_effect(effect, 20_000_000, 256)
    for tick in range(40):
        world.step({"forward": 1, "sprint": 1, "jump": tick > 20})
        world.save(tmp_path / "a.world")
        assert mattock.World.load(tmp_path / "a.world").snapshot() == world.snapshot()
    assert player.position[0] > 30_000_100


def test_thousands_of_sections_make_a_small_file(tmp_path):
    world = quiet_world()
    world.fill((0, 10, 0), (319, 90, 319), "stone")
    world.save(str(tmp_path / "new" / "a.world"))
    (path,) = (tmp_path / "new").iterdir()
    assert path.stat().st_size < 2400 * 40
    assert mattock.World.load(path).snapshot() == world.snapshot()


def test_a_file_of_version_1_opens_whole():
    world = mattock.World.load(SAMPLE)
    first, second = world.players
    assert (world.seed, world.tick, world.time) == (-7, 8, 18_008)
    assert (world.weather, world.difficulty, world.game_rules["keepInventory"]) == ("rain", "hard", True)
    assert first.inventory.counts() == {"iron_shovel": 1, "bread": 5, "iron_helmet": 1}
    assert (first.inventory["head"], first.inventory.uses_left(0)) == (("iron_helmet", 1), 249)
    assert (second.position, second.effects) == ((0.5, GROUND, 3.5), {"resistance": (2, 1992)})
    assert [entity.name for entity in world.entities()] == [
        "cow",
        "slinger",
        "puffcap",
        "item",
        "falling_block",
        "item",
        "arrow",
    ]
    assert world.block((5000, 200, -5000), properties=True) == "oak_slab[type=top]"
    assert world.container((3, 4, 0))[20] == ("diamond", 7)
    world.game_rules["mobGriefing"] = False
    world.step(ticks=200)
    assert list(world.container((3, 4, 2))) == [("iron_ore", 2), ("coal", 1), ("iron_ingot", 1)]
    assert (world.block((-3, GROUND, -3)), world.block((12, GROUND, 9))) == ("sand", "water")


def test_ids_are_found_by_name(saved, load):
    edited = Edited(saved)
    for path, old, new in (
        ("edits.blocks", "oak_slab[type=top]", "oak_stairs[facing=east]"),
        ("players.inventory.item", "bread", "apple"),
        ("entities.species", "cow", "pig"),
        ("core.difficulty", "hard", "easy"),
    ):
        names = edited.column(path)["names"]
        names[names.index(old)] = new
    world = load(bytes(edited))
    assert world.block((5000, 200, -5000)) == "oak_stairs"
    assert world.players[1].inventory.counts() == {"apple": 5}
    assert (len(world.entities("pig")), world.difficulty) == (1, "easy")


def test_what_an_older_file_lacks_takes_its_default(saved, load):
    edited = Edited(saved)
    del edited.tables["updates"], edited.tables["core"]["columns"]["game_rules.fall_damage"]
    del edited.tables["entities"]["columns"]["mind.attacker"]
    for field in "ticks", "level":
        del edited.tables["players"]["columns"][f"vitals.effects.resistance.{field}"]
    world = load(bytes(edited))
    assert world.game_rules["fallDamage"] and world.players[0].effects == {}
    assert [event.actor for event in world.entities("cow")[0].kill()] == [None]


def test_a_new_field_cannot_be_saved_until_its_meaning_is_given():
    meanings = meanings_for(load_content(), 1)
    grown = np.dtype([("body", state.Body.dtype), ("pet", np.uint16)])
    with pytest.raises(NotImplementedError, match="pet"):
        list(fields_of(np.zeros(1, grown), meanings))


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ("edits.blocks", "ruby_ore", "unknown block 'ruby_ore'"),
        ("edits.blocks", 200, "edits.blocks"),
        ("players.inventory.item", "laser", "unknown item 'laser'"),
        ("entities.species", "dragon", "unknown mob 'dragon'"),
        ("players.vitals.last_cause", "mob:dragon", "unknown cause"),
        ("core.terrain", "amplified", "unknown terrain"),
        ("entities.kind", "gone", "gone"),
        ("entities.kind", "item", "empty"),
        ("containers.station", "table", "not a chest"),
        ("entities.mind.prey", 2, "from -1 to 1"),
        ("entities.mind.attacker", -2, "from -1 to 1"),
        ("containers.user", 2, "from -1 to 1"),
        ("players.selected", 9, "from 0 to 8"),
        ("players.sprinting", 2, "from 0 to 1"),
        ("players.body.position.x", np.nan, "nan"),
        ("entities.body.velocity.y", 1e9, "velocity"),
        ("entities.body.width", 1e6, "width"),
        ("core.spawn.y", -np.inf, "spawn"),
        ("core.tick", -1, "tick"),
        ("players.vitals.health", 21, "full health"),
        ("players.vitals.effects.poison.level", -1, "poison"),
        ("players.inventory.count", 1, "not both"),
        ("players.inventory.wear", 250, "worn"),
        ("entities.mind.fuse", 30, "fuse"),
        ("entities.id", 1, "ids"),
        ("core.entities_made", 1, "ids"),
        ("edits.key.y", 16, "above or below"),
    ],
)
def test_values_that_kernels_would_trust_are_checked(saved, load, path, value, reason):
    edited = Edited(saved)
    edited.set(path, value)
    with pytest.raises(mattock.FormatError, match=re.escape(reason)):
        load(bytes(edited))


def repeat_cell(edited):
    edited.set("containers.cell.z", 0)
    edited.set("containers.station", "chest")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda file: file.document.update(generator_version=99), "generator version 99"),
        (lambda file: file.tables.update(boats={"rows": 0, "columns": {}}), "no table 'boats'"),
        (lambda file: file.tables["core"]["columns"].update(moon=file.column("core.tick")), "'moon'"),
        (lambda file: file.tables["edits"].update(rows=10**9), "to 131,072 rows"),
        (lambda file: file.tables["players"].update(rows=0), "from 1 to 64 rows"),
        (lambda file: file.tables["players"].update(rows=3), "does not fit 3 rows"),
        (lambda file: file.tables["entities"]["columns"].pop("body.width"), "width"),
        (lambda file: file.column("core.tick").update(data=zlib.compress(bytes(10**7))), "does not fit"),
        (lambda file: file.column("core.tick").update(data=b"nonsense"), "damaged"),
        (lambda file: file.column("core.tick").update(type="f8"), "wrong type"),
        (lambda file: file.column("core.tick").update(type="O"), "damaged"),
        (lambda file: file.column("edits.blocks").update(width=10**12), "room for 4,096"),
        (lambda file: file.column("edits.blocks").pop("names"), "wrong type"),
        (lambda file: file.set("players.inventory.count", 2, at=0), "more than its item allows"),
        (lambda file: file.set("updates.due", 10**6, at=0), "out of order"),
        (lambda file: [file.set(f"edits.key.{axis}", 0) for axis in "xyz"], "section is there twice"),
        (repeat_cell, "container is there twice"),
    ],
)
def test_a_file_of_the_wrong_shape_is_refused(saved, load, change, reason):
    edited = Edited(saved)
    change(edited)
    with pytest.raises(mattock.FormatError, match=re.escape(reason)):
        load(bytes(edited))


def test_other_files_are_refused(saved, load):
    for data, reason in (
        (sealed(saved[HEADER.size :], version=2), "version 2.*upgrade"),
        (pickle.dumps(quiet_world()), "not a saved world"),
        (b"", "cut short"),
        (saved[:-1], "cut short"),
        (saved + b"\n", "damaged"),
    ):
        with pytest.raises(mattock.FormatError, match=rf"a\.world: .*{reason}"):
            load(data)


def test_bad_paths(tmp_path):
    for path in tmp_path / "missing", tmp_path, None:
        with pytest.raises(mattock.InputError):
            mattock.World.load(path)
    (tmp_path / "folder").mkdir()
    for path in tmp_path / "folder", "", 3:
        with pytest.raises(mattock.InputError):
            quiet_world().save(path)
    assert list(tmp_path.iterdir()) == [tmp_path / "folder"]


def test_a_world_that_would_not_load_leaves_the_old_file(tmp_path):
    world, path = quiet_world(), tmp_path / "a.world"
    world.save(path)
    world._state.players[0].selected = 50
    with pytest.raises(mattock.StateError, match="selected"):
        world.save(path)
    assert mattock.World.load(path).players[0].selected_slot == 0


def test_every_truncation_and_flipped_bit_is_noticed(saved, load):
    rng = random.Random(0)
    for at in [*range(HEADER.size), *rng.sample(range(len(saved)), 150)]:
        flipped = saved[:at] + bytes([saved[at] ^ 1 << rng.randrange(8)]) + saved[at + 1 :]
        for data in saved[:at], flipped:
            with pytest.raises(mattock.FormatError):
                load(data)


def survives(load, data):
    try:
        world = load(data)
    except mattock.FormatError:
        return False
    play(world, 0, 6)
    world.render((32, 32), view_distance=16)
    assert np.isfinite([actor.position for actor in (*world.players, *world.entities())]).all()
    return True


def test_damage_behind_a_correct_checksum_is_refused_or_harmless(saved, load):
    rng = random.Random(1)
    for _ in range(200):
        body = bytearray(saved[HEADER.size :])
        body[rng.randrange(len(body))] = rng.randrange(256)
        survives(load, sealed(bytes(body)))


def test_any_value_in_any_field_is_refused_or_harmless(saved, load):
    rng, outcomes = random.Random(2), []
    for name, table in Edited(saved).tables.items():
        for field, column in table["columns"].items():
            if column["type"] == "f8":
                extremes = [np.nan, -np.inf, 1e300, 1e15, -(2**25), 64, -64, 3, 0.1, 0, 1e-320]
            else:
                limits = np.iinfo(column["type"])
                extremes = [limits.min, limits.max, limits.max // 2, 0, 1, 2, 30]
            for value in rng.sample(extremes, 1 if "effects" in field else 3):
                edited = Edited(saved)
                edited.set(f"{name}.{field}", value, at=rng.choice([0, -1, slice(None)]))
                outcomes.append(survives(load, bytes(edited)))
    assert 0.2 < np.mean(outcomes) < 0.8

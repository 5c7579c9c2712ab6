import zlib
from pathlib import Path

import msgspec
import numpy as np
import pytest
from mmo_episodes import TICKS, Crowded, played

import mattock.mmo as nmmo
from mattock.errors import FormatError, InputError, StateError
from mattock.mmo.render.replay_helper import FileReplayHelper, ReplayHelper
from mattock.mmo.replay import Replay

VERSION_AT = len(b"mattock replay\n")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        for name, value in one._asdict().items():
            np.testing.assert_array_equal(value, getattr(other, name), name, strict=name != "tick")


def test_every_scene_comes_back_exactly_and_in_any_order():
    helper, scenes = played()
    assert all(any(len(getattr(scene, name)) for scene in scenes) for name in ("items", "attacks", "events"))
    assert (scenes[0].tiles != scenes[-1].tiles).any()
    path = helper.save("runs/first", compress=True)
    assert path == Path("runs/first.replay") and list(path.parent.iterdir()) == [path]
    loaded = FileReplayHelper.load(path)
    assert len(loaded) == len(helper) == TICKS + 1
    assert loaded.replay.setting == helper.replay.setting
    order = np.random.default_rng(0).permutation(np.arange(-1, TICKS))
    for replay in helper.replay, loaded.replay:
        assert_same([replay[index] for index in order], [scenes[index] for index in order])
    with pytest.raises(IndexError, match="no scene 71"):
        loaded.replay[TICKS + 1]
    assert 10 * path.stat().st_size < sum(array.nbytes for scene in scenes for array in scene[1:])


def test_tables_and_lives_span_the_episode():
    helper, scenes = played()
    rows = np.concatenate(list(helper.replay.tables("attacks", 25, 66)))
    assert rows.tolist() == [
        [*row, index] for index in range(25, 66) for row in scenes[index].attacks.tolist()
    ]
    for alive, scene in zip(helper.replay.alive(), scenes, strict=True):
        assert set(np.flatnonzero(alive) + 1) == {id for id in scene.entities[:, 0] if id > 0}
    with pytest.raises(InputError, match="did you mean 'events'"):
        next(helper.replay.tables("event"))


@pytest.mark.parametrize("length", [5, 32])
def test_a_replay_goes_on_after_a_save_or_a_load(length):
    helper, scenes = played()
    replay = Replay(helper.replay.setting)
    for scene in scenes[:length]:
        replay.append(scene)
    replay.save("part.replay")
    for each in replay, Replay.load("part.replay"):
        for scene in scenes[length:40]:
            each.append(scene)
            assert each[-1].tick == scene.tick
        assert_same(each, scenes[:40])


def test_a_helper_may_be_attached_or_reset_at_any_time():
    env, helper = nmmo.Env(Crowded(), seed=1), FileReplayHelper()
    with pytest.raises(StateError, match="record_replay"):
        helper.reset()
    with pytest.raises(StateError, match="nothing has been recorded"):
        helper.save("empty")
    env.reset()
    env.realm.record_replay(helper)
    env.step({})
    assert helper.replay.ticks == [1]
    env.reset()
    helper.reset()
    env.step({})
    env.step({})
    assert helper.replay.ticks == [0, 1, 2]
    assert all(helper.replay.setting.tasks)


def test_a_helper_of_ones_own_hears_of_each_step():
    class Clock(ReplayHelper):
        ticks = ()

        def update(self):
            self.ticks += (self._realm.tick,)

    env, clock = nmmo.Env(Crowded(), seed=1), Clock()
    env.realm.record_replay(clock)
    env.reset()
    env.step({})
    assert clock.ticks == (1,)


def test_a_file_of_version_1_loads():
    replay = Replay.load(Path(__file__).parent / "format_1.replay")
    assert replay.ticks == list(range(10, 43))
    assert (replay.setting.size, replay.setting.teams[:2]) == (64, ("Melee", "Range"))
    assert zlib.crc32(b"".join(array.tobytes() for scene in replay for array in scene[1:])) == 1803370296


def edited(data, change):
    """With a checksum that matches."""
    document = msgspec.msgpack.decode(data[VERSION_AT + 8 :])
    change(document)
    body = msgspec.msgpack.encode(document)
    return data[: VERSION_AT + 4] + zlib.crc32(body).to_bytes(4, "little") + body


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:VERSION_AT] + b"\2" + data[VERSION_AT + 1 :], "version 2.*upgrade mattock"),
        (lambda data: data[:-50], "damaged or cut short"),
        (lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], "damaged or cut short"),
        (lambda data: b"", "cut short"),
        (lambda data: b"PK\3\4" + data, "not a replay"),
        (lambda data: edited(data, lambda it: it["names"]["materials"].update(lava=1)), "does not know"),
        (lambda data: edited(data, lambda it: it["setting"].update(size=65)), "does not fit"),
        (lambda data: edited(data, lambda it: it["setting"].update(names=[7])), "damaged"),
        (lambda data: edited(data, lambda it: it["stretches"].reverse()), "scenes are missing"),
        (
            lambda data: edited(data, lambda it: it["stretches"][1]["tables"]["items"].update(rows=1)),
            "not fit",
        ),
    ],
)
def test_a_newer_or_damaged_file_is_refused(spoil, message):
    path = played()[0].save("spoilt")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(FormatError, match=f"cannot read spoilt.replay: .*{message}"):
        list(Replay.load(path))


def test_the_peers_file_and_a_missing_one_get_clear_messages():
    Path("old.replay.json").write_text('{"map": [], "packets": []}')
    with pytest.raises(FormatError, match="Neural MMO's own format"):
        FileReplayHelper.load("old.replay.json")
    with pytest.raises(InputError, match=r"cannot read gone\.replay"):
        Replay.load("gone.replay")
    with pytest.raises(InputError, match="cannot write"):
        played()[0].save("old.replay.json/inside")

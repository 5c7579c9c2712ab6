"""A mod's Python."""

import copy
import pickle
import traceback

import numpy as np
import pytest
from scenes import GROUND, quiet_world

import mattock
from mattock.content import load_content
from mattock.engine.batch import Batch, CacheSize
from mattock.mods import ModError
from mattock.world.beginning import Settings, begin
from mattock.world.handlers import Handlers
from mattock.world.world import worlds_of

DIARY = """
    @on("start")
    def begin(game):
        game.memory["diary"] = game.info["diary"] = ["start"]

    @every(4)
    def note_time(game):
        game.memory["diary"].append(int(game.rng.integers(10**9)))
        game.info["diary"] = list(game.memory["diary"])

    @on("drop")
    def note_drop(game, event):
        game.memory["diary"].append(event.object)
        game.reward(event.actor, 2)
"""


def diary_after(world, ticks):
    world.step(ticks=ticks)
    return world.outcome.info["diary"]


def test_handlers_run_in_order_of_time(make_mod):
    world = quiet_world(mods=make_mod(script=DIARY))
    assert world.outcome.info == {"diary": ["start"]}
    world.players[0].give("stick")
    world.step(ticks=3)
    assert world.outcome.info == {}
    world.step({"drop": 1}, ticks=9)
    diary = world.outcome.info["diary"]
    assert diary[:2] == ["start", "stick"] and len(set(diary[2:])) == 3
    assert world.outcome.rewards == (2,)


def test_chance_follows_the_seed_the_tick_and_the_mod(make_mod):
    mod, twin = make_mod(script=DIARY), make_mod("twin", script=DIARY)
    first, again, other_seed, other_mod = (
        quiet_world(seed=seed, mods=mods) for seed, mods in ((-1, mod), (-1, mod), (2, mod), (-1, twin))
    )
    draw = diary_after(first, 4)[-1]
    assert diary_after(again, 4)[-1] == draw
    assert draw not in [diary_after(world, 4)[-1] for world in (first, other_seed, other_mod)]


def test_rewards_add_up_and_termination_picks_players(make_mod):
    script = """
        @every(1)
        def judge(game):
            game.reward(game.world.players[2], 0.5)
            game.reward(2, 1)
            game.terminate(None)  # the actor of a blast
            game.terminate(1) if game.world.tick == 1 else game.terminate()
    """
    world = quiet_world(players=3, mods=[make_mod(script=script), make_mod("b", script=script)])
    world.step()
    assert world.outcome[:2] == ((0, 0, 3), (False, True, False))
    world.step()
    assert world.outcome.terminated == (True, True, True)


def test_a_handler_changes_its_own_world_alone(make_mod):
    script = """
        from . import shop

        @on("break", "dirt")
        def regrow(game, event):
            shop.sold.append(event)
            game.world.set_block(event.position, shop.BLOCK)
            game.info["sold"] = len(shop.sold)
    """
    mod, worlds = make_mod(script=script), []
    for block in "glass", "obsidian":
        (mod / "shop.py").write_text(f"BLOCK, sold = {block!r}, []")
        worlds.append(quiet_world(mods=mod))
    for world in [*worlds, plain := quiet_world()]:
        world.set_block((0, GROUND + 1, 2), "dirt")
        world.step({"attack": 1}, ticks=20)
    assert [world.block((0, GROUND + 1, 2)) for world in [*worlds, plain]] == ["glass", "obsidian", "air"]
    assert [world.outcome.info for world in worlds] == [{"sold": 1}] * 2


def test_memory_is_held_by_snapshots_pickles_and_files(make_mod, tmp_path):
    mod = make_mod(data="physics.gravity = 0.5", script=DIARY)
    world = quiet_world(mods=mod)
    world.step(ticks=4)
    saved, copies = world.snapshot(), [pickle.loads(pickle.dumps(world)), copy.deepcopy(world)]
    world.save(tmp_path / "a.world")
    copies.append(mattock.World.load(tmp_path / "a.world", mods=mod))
    expected = diary_after(world, 4)
    world.restore(saved)
    assert len(expected) == 3 and world.outcome.info == {}
    for each in world, *copies:
        assert each.mods == world.mods and each.snapshot() == saved
        assert diary_after(each, 4) == expected


def test_info_that_was_reported_does_not_change_with_the_memory(make_mod):
    script = """
        @every(1)
        def count(game):
            game.memory.setdefault("ticks", []).append(game.world.tick)
            game.info["all"] = game.memory
    """
    world = quiet_world(mods=make_mod(script=script))
    world.step()
    first = world.outcome.info
    world.step()
    assert (first, world.outcome.info) == ({"all": {"ticks": [1]}}, {"all": {"ticks": [1, 2]}})


def test_memory_comes_back_as_it_was(make_mod):
    script = """
        import numpy as np
        KEPT = {0: [(1.5, (None,)), True], (1, 2): {"a": float("inf")}, "n": np.int64(7)}

        @on("start")
        def keep(game):
            game.memory.update(KEPT)

        @every(1)
        def compare(game):
            game.info["same"] = game.memory == KEPT
            game.memory["seen"] = {1}
    """
    world = copy.deepcopy(quiet_world(mods=make_mod(script=script)))
    world.step()
    assert world.outcome.info == {"same": True}
    with pytest.raises(mattock.StateError, match="mod 'trial': it holds a set"):
        world.snapshot()


@pytest.mark.parametrize(
    ("kind", "line", "cause"),
    [
        ("every(1)", "1 / 0", "ZeroDivisionError"),
        ("every(1)", "game.reward(1, 1)", "player must be from 0 to 0"),
        ("every(1)", "game.reward(0, float('nan'))", "finite"),
        ("every(1)", "game.world.step()", "cannot step its own world"),
        ("on('start')", "game.terminate()", "cannot terminate at the start"),
    ],
)
def test_an_error_names_the_mod_and_keeps_its_traceback(make_mod, kind, line, cause):
    mod = make_mod(script=f"@{kind}\ndef fail(game):\n    {line}")
    with pytest.raises(ModError, match=rf"'trial' failed in fail .*mod\.py, line 4.*{cause}") as caught:
        quiet_world(mods=mod).step()
    assert line in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("script", "error", "message"),
    [
        ("def (", ModError, "while loading.*SyntaxError"),
        ("import no_such_module", ModError, "line 2.*ModuleNotFoundError"),
        ("on('brake')", mattock.InputError, "line 2: .*did you mean 'break'"),
        ("on(print)", mattock.InputError, "needs the kind of event"),
        ("on('start', 'stone')", mattock.InputError, "has no object"),
        ("on('break', '#log')(print)", mattock.InputError, "did you mean '#logs'"),
        ("every(0)", mattock.InputError, "ticks must be from 1"),
        ("on('eat')(lambda game: 0)", mattock.InputError, r"line 2: .*must take \(game, event\)"),
        ("every(9)(lambda game, event: 0)", mattock.InputError, r"must take \(game\)"),
        ("@every(9)\nasync def wait(game): pass", mattock.InputError, "plain function"),
        ("@every(9)\ndef wait(game): yield", mattock.InputError, "plain function"),
        ("on('kill', 'player')(print)", mattock.InputError, "never 'player'"),
        ("on('start')(lambda game: game.info.update(active=0))", mattock.InputError, "'active'.*another"),
    ],
)
def test_a_wrong_script_is_refused(make_mod, script, error, message):
    with pytest.raises(error, match=f"the mod 'trial'.*{message}"):
        quiet_world(mods=make_mod(script=script))


def test_a_batch_keeps_its_worlds_apart(make_mod):
    mods = quiet_world(mods=make_mod(script=DIARY)).mods
    batch = Batch(load_content(mods), 3, 2, CacheSize.for_players(2))
    assert not Handlers((), batch)
    handlers = Handlers(mods, batch)
    worlds, ticks = worlds_of(batch, handlers), np.array([8, 0, 3])
    for state, world in zip(batch.worlds, worlds, strict=True):
        begin(batch.content, state, 0, Settings("flat"))
        assert handlers.start(world) == {"diary": ["start"]}
    worlds[2].players[1].give("stick")
    batch.controls["drop"] = True
    for state, count in zip(batch.worlds, ticks.tolist(), strict=True):
        batch.run(state, count)
    rewards, _, infos = handlers.run(batch.events(), worlds, ticks)
    assert rewards.tolist() == [[0, 0], [0, 0], [0, 2]]
    assert list(infos) == [0] and len(infos[0]["diary"]) == 3
    assert diary_after(worlds[2], 1)[:2] == ["start", "stick"]
    batch.memories[0]["trial"]["stale"] = 1
    handlers.start(worlds[0])
    assert worlds[0].snapshot().memories == worlds[1].snapshot().memories

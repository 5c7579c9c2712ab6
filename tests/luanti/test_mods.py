"""Users' own mods, games and worlds."""

import codecs
import shutil
import subprocess

import gymnasium
import pytest
from luanti_engine import BLIND, CHOPPING_MOD, hold

import mattock
from mattock.luanti import LuaError, LuantiScenario, installation, settings, staging


class AlwaysDig(gymnasium.Wrapper):
    def step(self, action):
        action["DIG"] = True
        return self.env.step(action)


def test_an_agent_walks_to_a_tree_and_is_paid_by_minetesters_mod(make, write):
    as_notepad_saves_it = codecs.BOM_UTF8 + CHOPPING_MOD.replace("\n", "\r\n").encode()
    env = AlwaysDig(make(**BLIND, mods=write("Chop Trees.LUA", as_notepad_saves_it), restart=False))
    for _ in range(2):
        env.reset(seed=0)
        env.unwrapped.world.fill((0, 9, 8), (0, 12, 8), "default:tree")
        rewards = hold(env, 120, FORWARD=1)
        assert sum(rewards) == max(rewards) == 1


SIGNALS = """
REWARD, TERMINAL, INFO = {}, {}, {}
minetest.register_on_joinplayer(function(player)
    INFO[player:get_player_name()] = "hello"
    player:get_inventory():add_item("main", "default:torch")
    minetest.after(0.5, function() REWARD = REWARD + 100 end)
    if player:get_player_name() == "player_1" then player:set_pos({x = 3, y = 8.5, z = 0}) end
end)
minetest.register_globalstep(function(dtime)
    for _, player in ipairs(minetest.get_connected_players()) do
        local name, z = player:get_player_name(), player:get_pos().z
        REWARD[name] = REWARD[name] + (player:get_player_control().up and dtime or 0)
        TERMINAL[name], INFO[name] = z > 2, {north = z > 0}
    end
end)
minetest.register_on_punchnode(function() REWARD = REWARD - 7 end)
"""


def test_two_agents_share_a_world_and_are_paid_apart(make, write):
    game = make(mattock.parallel_env, players=2, **BLIND, mods=write("signals.lua", SIGNALS))
    for _ in range(2):
        _, infos = game.reset(seed=0)
        assert infos["player_1"]["minetest_info"] == "hello"
        game.world.set_block((3, 10, 2), "default:glass")
        observations, rewards, _, _, infos = game.step({"player_0": {"FORWARD": 1}, "player_1": {"DIG": 1}})
        assert rewards == {"player_0": 0.05, "player_1": -7}
        assert [info["north"] for info in infos.values()] == [True, False]
        assert observations["player_0"]["blocks"][7, 6, 11] == game.world.node_names.index("default:glass")
        steps = [game.step({"player_0": {"FORWARD": 1}, "player_1": {}}) for _ in range(10)]
        assert [step[1]["player_1"] for step in steps] == [0] * 8 + [200, 0]
        assert steps[-1][2] == {"player_0": True, "player_1": False} and game.agents == ["player_1"]
        assert game.world.players[1].inventory == {"default:torch": 1}


IDIOMS = """
assert(default.node_sound_stone_defaults, "a lone file is loaded after the game")
minetest.register_on_joinplayer(function() INFO = "hello" end)
minetest.register_globalstep(function()
    local keys = minetest.get_connected_players()[1]:get_player_control()
    TERMINAL = TERMINAL or keys.jump
    if not TERMINAL and REWARD < 1 then REWARD = REWARD + 2 end
    if keys.dig then
        INFO = {}
        INFO.logs = 3
    end
end)
"""


def test_the_globals_are_ordinary_values_in_each_world_of_a_batch(make, write):
    envs = make(mattock.make_vec, num_envs=2, **BLIND, mods=write("idioms.lua", IDIOMS))
    assert envs.reset(seed=0)[1]["minetest_info"].tolist() == ["hello"] * 2
    _, rewards, terminated, _, info = envs.step({"JUMP": [1, 0], "DIG": [0, 1]})
    assert (rewards.tolist(), terminated.tolist()) == ([0, 2], [True, False])
    assert (info["logs"][1], info["_logs"].tolist()) == (3, [False, True])


def test_agents_can_hit_each_other(make):
    game = make(mattock.parallel_env, players=2, **BLIND)
    game.reset(seed=0)
    game.world.players[0].give("default:sword_steel")
    game.world.players[1].teleport((0, 8.5, 2))
    game.step({"player_0": {"DIG": 1}, "player_1": {}})
    assert [player.health for player in game.world.players] == [20, 14]


COUNTER = """
local ticks = 0
minetest.register_globalstep(function()
    ticks = ticks + 1
    TERMINAL = ticks == 3
end)
"""


@pytest.mark.parametrize("own_reset", ["", "mattock.register_on_reset(function() ticks = 0 end)"])
def test_a_mods_variables_start_afresh_in_each_episode(make, write, own_reset):
    env, ports = make(**BLIND, mods=[write("counter/init.lua", COUNTER + own_reset).parent]), set()
    for _ in range(2):
        env.reset(seed=0)
        assert [env.step({})[2] for _ in range(3)] == [False, False, True]
        ports.add(env.world.address)
    assert len(ports) == (1 if own_reset else 2)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("local x = nil + 1", "arithmetic on a nil value"),
        ("REWARD = 0 / 0", "REWARD must be a finite number"),
        ("REWARD['singleplayer'] = 1", "the agents are player_0"),
    ],
)
def test_an_error_in_a_step_names_its_file_and_line(make, write, fault, message):
    write(
        "a_mod_with_a_rather_long_name/init.lua",
        'dofile(minetest.get_modpath(minetest.get_current_modname()) .. "/rules.lua")',
    )
    rules = write(
        "a_mod_with_a_rather_long_name/rules.lua",
        f"\nminetest.register_on_punchnode(function()\n{fault}\nend)",
    )
    env = make(**BLIND, mods=[rules.parent])
    env.reset(seed=0)
    env.world.set_block((0, 10, 2), "default:stone")
    with pytest.raises(LuaError, match=message) as caught:
        env.step({"DIG": 1})
    assert (caught.value.file, caught.value.line) == (str(rules), 3)
    assert str(caught.value).startswith(f"{rules}:3: ")
    assert "listening on" in env.world.log
    env.reset(seed=0)
    assert hold(env, 1, DIG=1) == [0]


def test_an_error_while_loading_names_its_file_and_line(make, write):
    mod = write("typo.lua", "local a = 1\nif a then end end")
    with pytest.raises(LuaError) as caught:
        make(**BLIND, mods=mod)
    assert str(caught.value).startswith(f"{mod}:2: ")


def test_a_missing_dependency_is_named(make, write):
    write("needy/mod.conf", codecs.BOM_UTF8 + b"depends = unheard_of\r\n")
    with pytest.raises(mattock.MattockError, match="unheard_of"):
        make(**BLIND, mods=write("needy/init.lua", "").parent)


GAME = """
minetest.register_node("islet:rock", {groups = {soft = 1}})
minetest.register_alias("mapgen_stone", "islet:rock")
minetest.override_item("", {tool_capabilities = {groupcaps = {soft = {times = {0.1}}}}})
minetest.register_on_generated(function(low, high)
    if low.x <= 5 and high.x >= 5 and low.y <= 0 and high.y >= 0 and low.z <= 0 and high.z >= 0 then
        minetest.set_node({x = 5, y = 0, z = 0}, {name = "islet:rock"})
    end
end)
minetest.register_on_dignode(function() REWARD = 3 end)
"""


def test_a_game_of_ones_own_through_a_scenario(make, write):
    write("islet/mods/islet/init.lua", GAME)

    class Islet(LuantiScenario):
        game = str(write("islet/game.conf", "title = Islet").parent)
        server_settings, radius, observe = {"mg_name": "singlenode"}, 16, ("state",)

        def build(self, world, rng):
            world.players[0].teleport(world.players[0].position, pitch=90)

    env = make(name=Islet)
    env.reset(seed=0)
    assert env.world.players[0].position == (5, 0.5, 0)  # the only ground there is
    assert hold(env, 3, DIG=1) == [0, 3, 0]


def test_a_world_loads_with_its_mods_and_is_never_changed(make, write, tmp_path):
    """The world is made by the engine alone, which places a block of gold and stops."""
    world = write("worlds/mine/world.mt", "gameid = minetest\r\nbackend = sqlite3\r\n").parent
    write(
        "worlds/mine/worldmods/builder/init.lua",
        """minetest.after(0, minetest.emerge_area, vector.new(0, 10, 2), vector.new(0, 10, 2), function()
            minetest.set_node(vector.new(0, 10, 2), {name = "default:goldblock"})
            minetest.request_shutdown()
        end)""",
    )
    (world / "game").symlink_to(installation.find_game("minetest"))
    conf = settings.write_offline_conf(tmp_path / "conf", BLIND["server_settings"] | {"port": 39_417})
    arguments = "--world", world, "--config", conf, "--logfile", ""
    subprocess.run(
        [*installation.server_command(), *arguments], env={"HOME": str(tmp_path)}, check=True, timeout=60
    )
    shutil.rmtree(world / "worldmods")
    (world / "game").unlink()
    write("mods/pack/modpack.conf", "")
    write("mods/pack/paying/init.lua", "minetest.register_on_dignode(function() REWARD = 5 end)")
    write(
        "worlds/mine/world.mt",
        codecs.BOM_UTF8 + (world / "world.mt").read_bytes() + b"load_mod_paying = true\r\n",
    )
    before = {path: path.read_bytes() for path in world.rglob("*") if path.is_file()}

    env = make(world_folder=world, spawn=(0, 8.5, 0), radius=15, observe="state")
    for _ in range(2):
        env.reset(seed=0)
        env.world.players[0].give("default:pick_mese")
        assert env.world.block((0, 10, 2)) == "default:goldblock"
        assert sum(hold(env, 60, DIG=1)) == 5
    env.close()
    assert {path: path.read_bytes() for path in world.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mods": "nowhere.lua"}, "does not exist"),
        ({"mods": "farming.lua"}, "as is another mod"),
        ({"mods": "."}, "is not a Lua mod"),
        ({"world_folder": "."}, "has no world.mt"),
        ({"world_folder": "remote"}, "keeps its data in postgresql"),
        ({"world_folder": "needy"}, "needs the mod 'gone'"),
        ({"game": "minetest_gaem"}, "did you mean 'minetest_game'"),
        ({"server_settings": {"bind_address": "localhost"}}, "cannot change bind_address"),
        ({"server_settings": {"motd": "a\nb = c"}}, "one line of text"),
        ({"client_settings": {"a = b": 1}}, "not the name of a setting"),
        ({"radius": 10_000}, "radius must be from 8 to 256"),
        ({"observe": "depth"}, "unknown observation"),
        ({"randomize": True}, "mattock's own engine"),
    ],
)
def test_a_wrong_option_is_named(make, write, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    write("farming.lua", "")
    write("remote/world.mt", "backend = postgresql")
    write("needy/world.mt", "gameid = minetest\nload_mod_gone = mods/gone")
    with pytest.raises(mattock.InputError, match=message):
        make(**options)


def test_a_scenario_cannot_use_the_other_engines_rules():
    with pytest.raises(mattock.InputError, match="a Lua mod sets the rules"):
        type("Paid", (LuantiScenario,), {"reward": mattock.tasks.Ticks()})


def test_a_mods_history_does_not_count_towards_its_size(write, tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "MAX_COPIED_BYTES", 100)
    mod = write("mine/init.lua", "-- small").parent
    write("mine/.git/pack", "x" * 200)
    staging._copy(mod, tmp_path / "copy")
    assert [path.name for path in (tmp_path / "copy").iterdir()] == ["init.lua"]
    write("mine/large.png", "x" * 200)
    with pytest.raises(mattock.InputError, match="too big to copy"):
        staging._copy(mod, tmp_path / "another")

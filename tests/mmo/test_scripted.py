"""The scripted players, judged by what happens in their episodes."""

import numpy as np
import pytest

import mattock.mmo as nmmo
from mattock.errors import InputError, StateError
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.lib.team_helper import make_teams
from mattock.mmo.scripted import baselines
from mattock.mmo.systems import item

Terrain = nmmo.Terrain
GATHERERS = [
    getattr(baselines, name) for name in ("Fisher", "Herbalist", "Prospector", "Carver", "Alchemist")
]
FIGHTERS = [baselines.Melee, baselines.Range, baselines.Mage]
EVERYONE = [getattr(baselines, name) for name in baselines.__all__]
SYSTEMS = (
    *("Terrain", "Resource", "Combat", "NPC", "Progression"),
    *("Item", "Equipment", "Profession", "Exchange", "Communication"),
)


def make_config(players, size="Medium", systems=SYSTEMS, **keys):
    bases = tuple(getattr(nmmo.config, name) for name in (size, *systems))
    return type("Config", bases, {})(**{"PLAYERS": players, "PLAYER_N": len(players), **keys})


def play(config, seed=0):
    env = nmmo.Env(config, seed)
    env.reset()
    while env.agents:
        env.step({})
    return env


def events(env, code, column="ent_id", agents=None):
    log = env.realm.event_log
    return log.get_data(code, agents)[:, log.attr_to_col[column]].tolist()


def staged(players, places, paint=None, systems=("Terrain",), **keys):
    """On a Small map of grass, which `paint` may change."""

    class Generator(nmmo.MapGenerator):
        def generate_map(self, idx, np_random=None):
            tiles = np.full((64, 64), Terrain.GRASS)
            if paint:
                paint(tiles)
            return np.zeros(tiles.shape), tiles

    class Loader(nmmo.spawn.SequentialLoader):
        def get_spawn_position(self, agent_id):
            return places[agent_id - 1]

    stage = {"MAP_GENERATOR": Generator, "MAP_RESET_FROM_FRACTAL": False, "PLAYER_LOADER": Loader}
    return make_config(players, "Small", systems, **stage, **keys)


@pytest.fixture(scope="module")
def society():
    return play(make_config((GATHERERS + FIGHTERS) * 6, HORIZON=400))


def test_a_society_sets_every_system_to_work(society):
    seen = set(events(society, None, "event"))
    unused = {EventCode.SEIZE_TILE, EventCode.GIVE_ITEM, EventCode.GIVE_GOLD}
    assert set(EventCode) - unused - seen == set()
    assert {player.message for player in society.realm.players.values()} == {1, 2, 3, 4}
    worn = set(events(society, EventCode.EQUIP_ITEM, "type"))
    for kinds in item.ARMOR, item.TOOL, item.AMMUNITION, item.WEAPON:
        assert worn & {kind.ITEM_TYPE_ID for kind in kinds}
    assert len(society.realm.players) > 30


@pytest.mark.parametrize(("place", "skill"), list(enumerate((4, 5, 6, 7, 8, 1, 2, 3))))
def test_each_calling_trains_its_own_skill_most(society, place, skill):
    gains = events(society, EventCode.LEVEL_UP, "type", agents=range(place + 1, 49, 8))
    is_fighter = skill <= 3
    assert np.bincount([each for each in gains if (each <= 3) == is_fighter]).argmax() == skill


def test_items_are_asked_for_only_when_the_masks_allow():
    env = nmmo.Env(make_config((GATHERERS + FIGHTERS) * 2, HORIZON=150), 1)
    asked = set()
    for_player = {agent: kind(env.config, agent) for agent, kind in enumerate(env.config.PLAYERS, 1)}
    env.config.PLAYERS = [nmmo.Agent]
    observations, _ = env.reset()
    for bot in for_player.values():
        bot.set_rng(np.random.default_rng(bot.iden))
    while env.agents:
        actions = {agent: for_player[agent](env.obs[agent]) for agent in env.agents}
        for agent, action in actions.items():
            for verb in action.keys() - {"Attack"}:
                for argument, index in action[verb].items():
                    assert type(index) is int
                    assert observations[agent]["ActionTargets"][verb][argument][index], (verb, argument)
            asked |= action.keys()
        observations, *_ = env.step(actions)
    assert asked == {"Move", "Attack", "Use", "Sell", "Buy", "Destroy", "Comm"}


def test_a_seed_fixes_the_episode():
    logs = [play(make_config(EVERYONE, HORIZON=60), seed).realm.event_log.get_data() for seed in (3, 3, 4)]
    assert np.array_equal(logs[0], logs[1])
    assert not np.array_equal(logs[0], logs[2])


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"PLAYER_VISION_RADIUS": 3},
        {"PLAYER_VISION_RADIUS": 20, "MAP_SIZE": 176, "PROVIDE_DEATH_FOG_OBS": True},
        {"ALLOW_MOVE_INTO_OCCUPIED_TILE": False},
        {"RESOURCE_BASE": 40, "RESOURCE_DEPLETION_RATE": 2},
    ],
    ids=str,
)
def test_foragers_live_where_walkers_starve(keys):
    walkers = [baselines.Sleeper, baselines.Random]
    env = play(make_config([baselines.Forage, baselines.Explore] * 4 + walkers, HORIZON=200, **keys))
    assert list(env.realm.players) == list(range(1, 9))


@pytest.mark.parametrize(
    "without",
    [
        SYSTEMS,
        ("Terrain", "Resource", "Profession"),
        ("Resource",),
        ("Combat", "NPC"),
        ("NPC",),
        ("Progression",),
        ("Item", "Equipment", "Profession", "Exchange"),
        ("Equipment",),
        ("Profession",),
        ("Exchange", "Communication"),
    ],
    ids="-".join,
)
def test_any_systems_may_be_off(without):
    systems = [name for name in SYSTEMS if name not in without]
    env = play(make_config(GATHERERS + FIGHTERS, systems=systems, HORIZON=80))
    assert len(env.realm.players) >= 7
    assert len(set(events(env, EventCode.GO_FARTHEST))) >= 7
    assert bool(events(env, EventCode.SCORE_HIT)) or "NPC" in without
    assert bool(events(env, EventCode.HARVEST_ITEM)) == ("Profession" not in without)


@pytest.mark.parametrize("damage", [0, 40])
def test_fighters_hunt_only_if_the_damage_formula_lets_them_kill(damage):
    env = play(make_config(FIGHTERS * 2, HORIZON=60, COMBAT_DAMAGE_FORMULA=lambda *_: damage))
    assert bool(events(env, EventCode.SCORE_HIT)) == bool(damage)


@pytest.mark.parametrize("has_teams", [False, True])
def test_fighters_spare_their_teammates(has_teams):
    config = make_config([*FIGHTERS, baselines.Forage] * 8, "Small", HORIZON=100)
    config.TEAMS = make_teams(config, 2) if has_teams else None
    env = play(config)
    blows = zip(events(env, EventCode.SCORE_HIT), events(env, EventCode.SCORE_HIT, "target_ent"), strict=True)
    is_within = {(one <= 16) == (other <= 16) for one, other in blows if other > 0}
    assert is_within == ({False} if has_teams else {False, True})


def test_a_bot_hits_back_in_the_style_that_beats_its_attacker():
    class Bully(nmmo.Scripted):
        def __call__(self, obs):
            return {"Attack": {"Style": nmmo.action.Melee, "Target": obs.entities.index(2)}}

    systems = ("Terrain", "Combat", "Progression")
    config = staged(
        [Bully, baselines.Range], [(30, 30)] * 2, None, systems, COMBAT_SPAWN_IMMUNITY=0, HORIZON=3
    )
    assert set(events(play(config), EventCode.SCORE_HIT, "type", agents=[2])) == {3}


def test_a_meanderer_turns_back_only_at_a_dead_end():
    def corridor(tiles):
        tiles[29:32, 29:35] = Terrain.STONE
        tiles[30, 30:34] = Terrain.GRASS

    env = nmmo.Env(staged([baselines.Meander], [(30, 30)], corridor), 0)
    env.reset()
    columns = []
    for _ in range(7):
        env.step({})
        columns.append(env.realm.players[1].col)
    assert columns == [31, 32, 33, 32, 31, 30, 31]


def test_a_forager_flees_one_who_would_kill_it():
    class Hunter(baselines.Scripted):
        def __call__(self, obs):
            super().__call__(obs)
            self.scan_agents()
            self.target = self.closest
            self.chase()
            self.attack()
            return self.actions

    def place_after_a_chase(prey):
        keys = {"COMBAT_SPAWN_IMMUNITY": 0}
        env = nmmo.Env(staged([Hunter, prey], [(32, 20), (32, 23)], None, ("Terrain", "Combat"), **keys), 0)
        env.reset()
        for _ in range(8):
            env.step({})
        return env.realm.players[2].pos

    assert place_after_a_chase(baselines.Sleeper) == (32, 23)
    assert np.abs(np.subtract(place_after_a_chase(baselines.Forage), (32, 23))).sum() >= 6


def test_the_way_in_is_found_from_a_dead_end_deeper_than_sight():
    def cul_de_sac(tiles):
        tiles[18:28, [23, 41]] = tiles[28, 23:42] = Terrain.STONE

    class Pilgrim(baselines.Scripted):
        def __call__(self, obs):
            super().__call__(obs)
            self.explore(depth=1)
            return self.actions

    config = staged([Pilgrim], [(20, 32)], cul_de_sac, PLAYER_VISION_RADIUS=3, HORIZON=128)
    assert max(events(play(config), EventCode.GO_FARTHEST, "distance")) >= 13


@pytest.mark.parametrize(("onset", "speed"), [(10, 1 / 8), (300, 1)])
def test_bots_keep_ahead_of_the_fog(onset, speed):
    keys = {"DEATH_FOG_ONSET": onset, "DEATH_FOG_SPEED": speed, "DEATH_FOG_FINAL_SIZE": 16, "HORIZON": 400}
    players = [baselines.Forage, baselines.Explore, baselines.Carver, baselines.Mage] * 2
    env = play(make_config(players, systems=("Terrain", "Resource", "Item", "Profession"), **keys))
    assert len(env.realm.players) == 8
    # A meal may take one a step or two in. At the edge it is 48 or more by now.
    assert max(env.realm.fog_map[player.pos] for player in env.realm.players.values()) < 4


def test_the_helpers_make_a_bot_of_ones_own():
    class Angler(baselines.Scripted):
        tool = item.Rod

        def __call__(self, obs):
            super().__call__(obs)
            assert self.me.id == self.iden and self.ob is obs and self.actions == {}
            assert not (self.downtime and self.forage_criterion)
            if not (self.downtime and self.gather(nmmo.material.Fish)):
                self.adaptive_control_and_targeting()
            return self.actions

    env = play(make_config([Angler] * 4, HORIZON=150))
    assert [player.policy for player in env.realm.players.values()] == ["Angler"] * 4
    assert events(env, EventCode.HARVEST_ITEM, "type").count(item.Ration.ITEM_TYPE_ID) > 10


def test_mistakes_are_named():
    env = nmmo.Env(make_config([nmmo.Agent] * 2, "Small"), 0)
    observations, _ = env.reset()

    def bot(**attributes):
        made = type("Bot", (baselines.Scripted,), attributes)(env.config, 1)
        made.set_rng(np.random.default_rng(0))
        return made

    with pytest.raises(StateError, match="super"):
        bot().forage()
    for wrong in observations[1], env.obs[2]:
        with pytest.raises(InputError, match=r"env\.obs\[1\]"):
            bot()(wrong)
    with pytest.raises(InputError, match="style"):
        bot(style="Melee")(env.obs[1])
    with pytest.raises(InputError, match="tool"):
        bot(tool=item.Bow)(env.obs[1])
    awake = bot()
    awake(env.obs[1])
    with pytest.raises(InputError, match="harvestable"):
        awake.gather(nmmo.material.Stone)
    with pytest.raises(InputError, match="depth"):
        awake.explore(2)

"""Episodes that Neural MMO 2.1.2 and mattock must play alike. This file runs under either, so Python 3.10.

Both get the same map, spawns and actions. Chance is taken out by handing Neural MMO the engine's dice, so
that even NPCs, lucky drops and regrowth can be compared tick by tick.
"""

import importlib
import random
import sys
import zlib
from types import SimpleNamespace

import numpy as np

TABLES = ("Tile", "Entity", "Inventory", "Market", "Communication", "ActionTargets")
SYSTEMS = "Terrain Resource Combat NPC Progression Item Equipment Profession Exchange Communication".split()  # noqa: SIM905
WITHOUT_NPCS = [name for name in SYSTEMS if name != "NPC"]
NO_CHANCE = {"WEAPON_DROP_PROB": 0, "RESOURCE_FOILAGE_RESPAWN": 1}
NO_CHANCE |= {f"PROFESSION_{name}_RESPAWN": 1 for name in ("TREE", "ORE", "CRYSTAL", "HERB", "FISH")}
GENTLE = {"RESOURCE_DEPLETION_RATE": 1, "EXCHANGE_BASE_GOLD": 12}
QUICK_LEVELS = {"PROGRESSION_EXP_THRESHOLD": [0, 20, 50, 90, 140, 200, 270, 350, 440, 540]}
WEAK_NPCS = {"NPC_N": 24, "NPC_LEVEL_MAX": 4, "NPC_LEVEL_DAMAGE": 3, "NPC_LEVEL_DEFENSE": 2}

# For each: its systems, its config, and how often a player attacks when it can.
TRIALS = {
    "survival": (["Terrain", "Resource"], {**NO_CHANCE, "RESOURCE_RESILIENT_POPULATION": 0.25}, 0),
    "trade": (WITHOUT_NPCS, {**NO_CHANCE, **GENTLE, "ITEM_INVENTORY_CAPACITY": 6}, 0),
    "combat": (WITHOUT_NPCS, {**NO_CHANCE, **GENTLE, **QUICK_LEVELS}, 0.15),
    "everything": (SYSTEMS, {**GENTLE, **QUICK_LEVELS, **WEAK_NPCS, "WEAPON_DROP_PROB": 0.3}, 0.12),
    "defaults": (SYSTEMS, {}, 1),
    "immortal": (SYSTEMS, {**WEAK_NPCS, "IMMORTAL": True, "WEAPON_DROP_PROB": 0.3}, 0.2),
    "fog": (
        ["Terrain", "Combat", "NPC", "Communication"],
        {
            **{"DEATH_FOG_ONSET": 10, "DEATH_FOG_SPEED": 0.1, "DEATH_FOG_FINAL_SIZE": 3, "NPC_N": 4},
            **{"PROVIDE_DEATH_FOG_OBS": True, "ALLOW_MOVE_INTO_OCCUPIED_TILE": False},
            **{"PLAYER_HEALTH_INCREMENT": 2, "PROVIDE_NOOP_ACTION_TARGET": False},
        },
        0.05,
    ),
    "old_damage": (SYSTEMS, {**GENTLE, **WEAK_NPCS, "COMBAT_DAMAGE_FORMULA": "original"}, 0.2),
}


def modules(package):
    names = "core.config core.game_api lib.material systems.item systems.skill"
    names += " task.base_predicates task.task_api task.task_spec"
    found = {name.partition(".")[2]: importlib.import_module(f"{package}.{name}") for name in names.split()}
    return SimpleNamespace(nmmo=importlib.import_module(package), **found)


def _scramble(value):
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
    return value ^ value >> 31


class Dice:
    """The engine's SplitMix64, with the methods of NumPy's generator that Neural MMO calls."""

    def __init__(self, seed):
        self.seed = self.state = seed

    def _bits(self):
        self.state = (self.state + 0x9E3779B97F4A7C15) % 2**64
        return _scramble(self.state)

    def integers(self, low, high=None, size=None):
        if high is None:  # mattock asks for the seeds of its dice
            return np.array([self.seed] * size)
        draws = [int(low) + ((self._bits() >> 32) * int(high - low) >> 32) for _ in range(size or 1)]
        return np.array(draws) if size else draws[0]

    def get_direction(self):
        return self.integers(0, 4)

    def choice(self, options):
        return options[self.integers(0, len(options))]

    def permutation(self, count):
        return np.arange(count)

    def shuffle(self, values):
        if values and isinstance(values[0], bool):  # who is resilient
            return
        for last in range(len(values) - 1, 0, -1):
            other = self.integers(0, last + 1)
            values[last], values[other] = values[other], values[last]

    def random(self):
        asker = sys._getframe(1).f_locals.get("self")
        if getattr(asker, "prob", None) == 1:  # a certain drop, for which the engine does not roll
            return 0.0
        if not hasattr(asker, "depleted"):
            return (self._bits() >> 11) / 2**53
        tile = asker.row.val * asker.config.MAP_SIZE + asker.col.val
        place = tile * 0x2545F4914F6CDD1D ^ asker.realm.tick * 0x5851F42D4C957F2D ^ 1
        return (_scramble((self.seed ^ place) % 2**64) >> 11) / 2**53


class Forgetful(dict):
    """In place of Neural MMO's cache of paths, which answers with parts of paths that others found."""

    def __setitem__(self, key, value):
        pass


def _specs(use):
    """Every built-in predicate, under each way of paying."""
    item, skill, task, of = use.item, use.skill, use.task_api, use.base_predicates
    plain = [
        (of.TickGE, {"num_tick": 90}),
        (of.StayAlive, {}),
        (of.AllDead, {"target": "left_team"}),
        (of.CheckAgentStatus, {"target": "all_foes", "status": "dead"}),
        (of.CanSeeAgent, {"target": "right_team_leader"}),
        (of.CanSeeGroup, {"target": "left_team"}),
        (of.CanSeeTile, {"tile_type": use.material.Stump}),
        (of.OccupyTile, {"row": 20, "col": 20}),
        (of.DistanceTraveled, {"dist": 40}),
        (of.AllMembersWithinRange, {"dist": 2}),
        (of.SeizeCenter, {"num_ticks": 200}),
        (of.SeizeQuadCenter, {"num_ticks": 200, "quadrant": "second"}),
        (of.ProtectLeader, {"target_protect": "my_team_leader", "target_destroy": "all_foe_leaders"}),
        (of.CountEvent, {"event": "DRINK_WATER", "N": 300}),
        (of.AttainSkill, {"skill": skill.Carving, "level": 9, "num_agent": 3}),
        (of.GainExperience, {"skill": skill.Melee, "experience": 200, "num_agent": 2}),
        (of.ScoreHit, {"combat_style": skill.Mage, "N": 30}),
        *[(of.DefeatEntity, {"agent_type": kind, "level": 2, "num_agent": 4}) for kind in ("npc", "player")],
        *[(each, {"amount": 90}) for each in (of.HoardGold, of.EarnGold, of.SpendGold, of.MakeProfit)],
    ]
    goods = [
        (of.InventorySpaceGE, {"space": 3}),
        (of.EquipItem, {"item": item.Arrow, "level": 1, "num_agent": 3}),
        (of.FullyArmed, {"combat_style": skill.Range, "level": 1, "num_agent": 1}),
        (of.ConsumeItem, {"item": item.Ration, "level": 1, "quantity": 40}),
        *[
            (each, {"item": item.Whetstone, "level": 1, "quantity": 60})
            for each in (of.OwnItem, of.HarvestItem, of.FireAmmo, of.ListItem, of.BuyItem)
        ],
    ]
    ways = [(task.Task, {}), (task.OngoingTask, {"reward_multiplier": 0.5})]
    make = use.task_spec.TaskSpec
    specs = [
        [make(*each, *way, reward_to="team") for each in some for way in ways] for some in (plain, goods)
    ]
    return [make(of.ProgressTowardCenter, {}), *specs[0]], specs[1]


def make_env(use, name, players, center, seed, folder):
    systems, values, _ = TRIALS[name]
    size, layout = center + 16, random.Random(seed)
    weights, marks = [0, 5, 36, 0, 16, 5, 0, 8, 0, 8, 0, 8, 0, 6, 0, 3], ["center", "second"]
    if values.get("PROVIDE_DEATH_FOG_OBS"):  # then Neural MMO shows the tiles of tick 0, so none may change
        weights, marks = weights[:6] + [0] * 10, []
    tiles = np.array(layout.choices(range(16), weights, k=size * size)).reshape(size, size)
    ring = [(row, col) for row in range(8, size - 7) for col in range(8, size - 7)]
    ring = [place for place in ring if max(abs(each - size // 2) for each in place) == center // 2]
    spawns = layout.choices(ring, k=players)
    teams = {team: list(range(4 * team + 1, 4 * team + 5)) for team in range(players // 4)}

    class Fixed(use.nmmo.MapGenerator):
        def generate_map(self, idx, np_random=None):
            return np.zeros((size, size)), tiles.copy()

    class Staged(use.game_api.DefaultGame):
        def _set_realm(self, map_dict):
            dice = Dice(seed)
            self.realm.reset(dice, map_dict, custom_spawn=True, seize_targets=marks)
            self.realm.map.pathfinding_cache = Forgetful()
            self.realm.npcs.default_spawn()
            self.realm.players.spawn(use.nmmo.spawn.SequentialLoader(self.config, dice, list(spawns)))

        def _define_tasks(self):
            (alone, *plain), goods = _specs(use)
            specs = [*plain, alone, *goods * ("Item" in systems)]
            tasks = [use.task_spec.make_task_from_spec(teams, [spec] * len(teams)) for spec in specs]
            for task in tasks[0]:
                for agent in task.assignee:
                    self.realm.players[agent].my_task = task  # Neural MMO sets this only for single tasks
            return [task for some in tasks for task in some]

        def _post_setup(self):
            self.first_tasks = {agent: player.my_task for agent, player in self.realm.players.items()}

    keys = {"PLAYER_N": players, "MAP_SIZE": size, "MAP_CENTER": center, "HORIZON": 5000, "TASK_EMBED_DIM": 4}
    keys |= {"MAP_GENERATOR": Fixed, "MAP_RESET_FROM_FRACTAL": False, "PATH_MAPS": str(folder)}
    keys |= {"ALLOW_MULTI_TASKS_PER_AGENT": True, "COMBAT_SPAWN_IMMUNITY": 10, **values}
    if "COMBAT_DAMAGE_FORMULA" in keys:
        keys["COMBAT_DAMAGE_FORMULA"] = use.config.original_combat_damage_formula
    config = type("Trial", (use.config.Small, *(getattr(use.config, each) for each in systems)), keys)()
    env = use.nmmo.Env(config, seed=seed)
    game = Staged(env)
    observations, _ = env.reset(game=game)
    for agent, task in game.first_tasks.items():
        env.realm.players[agent].my_task = task
    return env, observations


def heads_of(env):
    return [(verb, name) for verb, parts in sorted(env.action_space(1).items()) for name in sorted(parts)]


def choose(observation, heads, temper, chooser):
    """Mostly what the masks allow, with cheap prices and a pull to the centre. -1 leaves a verb out."""
    odds = {"Attack": temper, "Destroy": 0.03, "Give": 0.1, "GiveGold": 0.05, "Sell": 0.3, "Use": 0.4}
    wanted = {verb: chooser.random() < odds.get(verb, 0.9) for verb, _ in heads}
    row = []
    for verb, name in heads:
        mask = observation["ActionTargets"][verb][name]
        allowed = np.flatnonzero(mask).tolist()[: 6 if name == "Price" else None]
        if len(allowed) > 1 and name.endswith(("Item", "Target")) and allowed[-1] == len(mask) - 1:
            allowed.pop()
        if name == "Direction":
            here = observation["Tile"][len(observation["Tile"]) // 2]
            allowed += [int(here[0] < 20), 3 - int(here[1] < 20)] * (chooser.random() < 0.5)
        if not allowed or chooser.random() < 0.08:
            allowed = range(min(len(mask) + 2, 14))
        row.append(chooser.choice(allowed) if wanted[verb] else -1)
    return row


def as_action(row, heads):
    action = {}
    for (verb, name), index in zip(heads, row, strict=True):
        if index >= 0:
            action.setdefault(verb, {})[name] = int(index)
    return action


def _digest(observations, key):
    crc = 0
    for _, observation in sorted(observations.items()):
        table = observation.get(key, np.zeros(0))
        if isinstance(table, dict):
            table = np.concatenate(
                [table[verb][name] for verb in sorted(table) for name in sorted(table[verb])]
            )
        crc = zlib.crc32(np.ascontiguousarray(table).tobytes(), crc)
    return crc


def play(package, name, folder, players, center, ticks, seed, actions=None):
    """What happened. Without `actions`, it chooses them."""
    env, observations = make_env(modules(package), name, players, center, seed, folder)
    heads, chooser = heads_of(env), random.Random(seed)
    taken = np.full((ticks, players, len(heads)), -1, np.int16) if actions is None else actions
    digests, rewards = (
        [[_digest(observations, key) for key in TABLES]],
        np.zeros((ticks, players), np.float32),
    )
    for tick in range(ticks):
        order = sorted(env.agents, reverse=tick % 2 == 1)
        for agent in order if actions is None else ():
            taken[tick, agent - 1] = choose(observations[agent], heads, TRIALS[name][2], chooser)
        observations, paid, *_ = env.step(
            {agent: as_action(taken[tick, agent - 1], heads) for agent in order}
        )
        digests.append([_digest(observations, key) for key in TABLES])
        for agent, reward in paid.items():
            rewards[tick, agent - 1] = reward
    return {
        "shape": np.array([players, center, ticks, seed]),
        "actions": taken,
        "digests": np.array(digests, np.uint32),
        "rewards": rewards,
        "events": env.realm.event_log.get_data().astype(np.int16),
        "max_progress": np.array([task.progress_info["max_progress"] for task in env.tasks], np.float32),
    }


def first_difference(name, recorded, folder):
    """Play a recorded trial in mattock, and say where it first departs; None if it never does."""
    ours = play("mattock.mmo", name, folder, *recorded["shape"].tolist(), recorded["actions"])
    for tick, (mine, theirs) in enumerate(zip(ours["digests"], recorded["digests"], strict=True)):
        events = [each["events"][each["events"][:, 2] == tick].tolist() for each in (ours, recorded)]
        if events[0] != events[1]:
            return f"tick {tick}: the events are {events[0]}, not {events[1]}"
        if (mine != theirs).any():
            return (
                f"tick {tick}: {[key for key, same in zip(TABLES, mine == theirs, strict=True) if not same]}"
            )
        if tick and not np.allclose(ours["rewards"][tick - 1], recorded["rewards"][tick - 1], atol=1e-5):
            return f"tick {tick}: the rewards are off by {(ours['rewards'] - recorded['rewards'])[tick - 1]}"
    if wrong := np.flatnonzero(
        ~np.isclose(ours["max_progress"], recorded["max_progress"], atol=1e-6)
    ).tolist():
        return f"the best progress of tasks {wrong}"
    return None

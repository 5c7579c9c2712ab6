"""The rules of Navigate, Hunt, Combat, ObtainDiamond and Survival."""

import json
import math

import numpy as np
import pytest

import mattock
from mattock.cli import main
from mattock.envs.scenarios.trails import end_of_trail
from mattock.experiments.evaluation import EpisodeResult, Evaluation, evaluate


class Game:
    """Plays by the names of the actions."""

    def __init__(self, name, seed=0, observe="state", frame_skip=4):
        self.env = mattock.make(name, observe=observe, frame_skip=frame_skip)
        self.seen, self.info = self.env.reset(seed=seed)
        self.world, self.player, self.over = self.env.world, self.env.world.players[0], False

    def do(self, action, steps=1):
        total = 0
        for _ in range(steps):
            self.seen, reward, self.over, _, self.info = self.env.step(
                list(self.env.scenario.actions).index(action)
            )
            total += reward
        return total

    def level_the_ground(self):
        self.world.game_rules["doMobSpawning"] = False
        self.x, self.y, self.z = x, y, z = [math.floor(each) for each in self.player.position]
        self.world.fill((x - 6, y - 3, z - 6), (x + 6, y - 1, z + 6), "bedrock")
        self.world.fill((x - 6, y, z - 6), (x + 6, y + 12, z + 6), "air")
        self.player.teleport((x + 0.5, y, z + 0.5), yaw=0, pitch=0)

    def mine(self, block):
        self.player.teleport((self.x + 0.5, self.y, self.z + 0.7), yaw=0, pitch=0)
        self.world.set_block(ahead := (self.x, self.y + 1, self.z + 1), block)
        total = 0
        for _ in range(40):
            total += self.do("attack" if self.world.block(ahead) == block else "nothing")
            for drop in self.world.entities("item"):
                drop.teleport(self.player.position)
            if self.over:
                break
        return total

    def place(self, block, yaw):
        self.player.teleport(self.player.position, yaw=yaw, pitch=30)
        return self.do(f"place {block}")

    def slay(self, mob):
        self.player.teleport((self.x + 0.5, self.y, self.z + 0.5), yaw=0, pitch=20)
        victim = self.world.summon(mob, (self.x + 0.5, self.y, self.z + 2.5))
        victim.health = 0.5
        self.do("nothing", 1)
        self.do("attack", 1)
        assert not victim.exists


def climb_to_a_diamond(game):
    """The rewards on the way."""
    game.level_the_ground()
    rewards = [sum(game.mine("oak_log") for _ in range(9))]
    for item, times in ("planks", 9), ("stick", 4), ("crafting_table", 1):
        rewards.append(game.do(f"craft {item}", times))
    game.place("crafting_table", yaw=90)
    rewards.append(game.do("craft wooden_pickaxe") + game.do("equip pickaxe"))
    rewards.append(sum(game.mine("stone") for _ in range(14)))
    rewards.append(game.do("craft furnace") + game.place("furnace", yaw=-90))
    rewards.append(game.do("craft stone_pickaxe") + game.do("equip pickaxe"))
    rewards.append(sum(game.mine("iron_ore") for _ in range(5)))
    rewards.append(game.do("smelt iron_ingot", 260))
    rewards.append(game.do("craft iron_pickaxe") + game.do("equip pickaxe"))
    return [*rewards, game.mine("diamond_ore")]


def test_obtain_diamond_pays_each_rung_once_and_ends_on_the_diamond():
    game = Game("ObtainDiamond")
    assert climb_to_a_diamond(game) == [1, 2, 4, 4, 8, 16, 32, 32, 64, 128, 256, 1024]
    assert game.over and game.info["score"] == 1571 and all(game.info["achievements"].values())


def test_every_achievement_of_survival_can_be_had_with_its_actions():
    game = Game("Survival")
    game.world.game_rules["doDaylightCycle"] = False
    climb_to_a_diamond(game)
    game.mine("coal_ore")
    for item in "torch", "wooden_sword", "stone_sword", "iron_sword":
        game.do(f"craft {item}")
    game.place("cobblestone", yaw=180)
    game.do("equip sword")
    for mob in "cow", "shambler", "slinger":
        game.slay(mob)
    game.player.give("porkchop")
    game.do("cook", 55)
    game.player.food = 10
    game.do("eat", 10)
    assert [name for name, met in game.info["achievements"].items() if not met] == ["survive_night"]
    game.world.difficulty = "peaceful"
    long_steps = mattock.make("Survival", observe="state", frame_skip=1000)
    long_steps.restore(game.env.snapshot())
    while long_steps.world.tick < 21_000:
        assert long_steps.step(0)[4]["score"] == 21
    assert long_steps.step(0)[4]["score"] == 22


def test_survival_charges_for_lost_health_and_not_for_the_respawn():
    game = Game("Survival", frame_skip=1)
    game.player.health = 15
    assert game.do("nothing") == pytest.approx(-0.5)
    game.player.health = 0
    assert game.do("nothing") == pytest.approx(-1.5)
    assert game.over and game.info["score"] == 0


@pytest.mark.parametrize("name", ["Navigate", "Hunt", "Combat", "ObtainDiamond"])
def test_death_ends_the_episode_and_does_not_pay(name):
    game = Game(name)
    game.player.teleport(np.add(game.player.position, (0, 50, 0)))
    game.do("nothing")
    game.player.health = 0
    assert game.do("nothing") <= 0 and game.over


def test_the_compass_leads_to_the_pillar_and_only_arrival_scores():
    game = Game("Navigate", observe="task")
    goal = game.world.memory["goal"].copy()
    assert game.world.block(goal) == "diamond_block"
    game.player.look_at(goal)
    game.do("turn left", 6)
    assert game.seen["task"] == pytest.approx([0, 1, 1], abs=0.02)
    game.player.teleport(np.add(goal, (0, 8, 6)))
    assert game.do("nothing") == pytest.approx(5.4, abs=0.3) and game.info["score"] == 0
    game.player.teleport(np.add(goal, (0, 1, 1)))
    game.do("nothing")
    assert game.over and game.info["score"] == 1


@pytest.mark.parametrize(("block", "height"), [("stone", 5), ("oak_leaves[placed=true]", 5), ("lava", 3)])
def test_a_trail_leaves_a_yard_only_by_its_gate(block, height):
    world = mattock.World(terrain="flat")
    world.fill((-5, min(height, 4), -5), (5, height, 5), block)
    world.fill((-4, 4, -4), (4, 5, 4), "air")
    world.fill((-4, 3, -4), (4, 3, 4), "stone")
    assert max(np.abs(end_of_trail(world, 0, 20)[::2])) == 4
    world.fill((-5, 4, 0), (-5, 5, 0), "air")
    world.set_block((-5, 3, 0), "stone")
    assert end_of_trail(world, 0, 20)[0] >= 19


def test_hunt_scores_the_kill_and_shapes_the_wounds():
    game = Game("Hunt")
    game.level_the_ground()
    assert len(game.world.entities("#animals")) == 24
    for animal in game.world.entities("#animals"):
        animal.kill()
    game.do("look down")
    cow = game.world.summon("cow", (game.x + 0.5, game.y, game.z + 2.5))
    game.do("nothing")
    assert (cow.health, game.info["score"]) == (4, 0)
    game.player.teleport(game.player.position, pitch=0)
    cow.teleport((game.x + 5.5, game.y, game.z + 0.5))
    game.do("nothing", 4)
    game.player.teleport(game.player.position, pitch=15)
    cow.teleport((game.x + 0.5, game.y, game.z + 2.5))
    assert game.do("nothing") == pytest.approx(1.4) and game.info["score"] == 1


def test_combat_replaces_every_monster_that_falls():
    game = Game("Combat")
    first = game.world.entities("#monsters")
    for monster in first[:2]:
        monster.health = 0
    game.do("nothing")
    now = game.world.entities("#monsters")
    assert len(first) == len(now) == 3 and set(first) & set(now) == {first[2]}
    assert game.info["score"] == 0


def test_the_achievement_score_is_crafters_geometric_mean():
    met = [{"easy": True, "rare": episode == 0, "never": False} for episode in range(4)]
    summary = Evaluation("p", "e", [EpisodeResult(0, 0, 0, 1, each) for each in met]).summary()
    assert summary["success_rates"] == {"easy": 100, "rare": 25, "never": 0}
    assert summary["achievement_score"] == pytest.approx((101 * 26 * 1) ** (1 / 3) - 1)


def test_an_evaluation_keeps_each_episodes_achievements(tmp_path, capsys):
    (tmp_path / "lottery.py").write_text(
        "import mattock\n"
        "from mattock.tasks import Achievements, Has, Ticks, Total\n"
        "class Lottery(mattock.Scenario):\n"
        "    terrain, observe, max_ticks = 'flat', ('state',), 4\n"
        "    reward = achievements = Achievements({'win': Has('diamond'), 'last': Total(Ticks()) > 3})\n"
        "    terminated = Has('diamond')\n"
        "    def build(self, world, rng):\n"
        "        world.players[0].give('diamond' if rng.random() < 0.5 else 'dirt')\n"
    )
    env = f"{tmp_path}/lottery.py:Lottery"
    result = evaluate("random", env, episodes=10, worlds=4)
    assert 0 < result.success_rates["win"] < 100
    for episode in result.episodes:
        assert episode.achievements == {"win": episode.steps == 1, "last": episode.steps == 4}
    assert main(["eval", "random", "--env", env, "--episodes", "10"]) == 0
    printed = capsys.readouterr().out
    assert f"{result.success_rates['win']:.1f}%" in printed and f"{result.achievement_score:.2f}%" in printed


@pytest.mark.parametrize("name", ["Navigate", "Hunt", "Combat", "ObtainDiamond", "Survival"])
@pytest.mark.parametrize("setting", ["size=16,16", "observe=blocks,state,mobs,inventory"])
def test_each_trains_with_and_without_pixels(name, setting, tmp_path, capsys):
    small = "--steps 16 --worlds 2 --ppo.rollout-steps 8 --network.hidden 8 --threads 1 --json"
    assert main(["train", name, "--set", setting, "--out", str(tmp_path / "run"), *small.split()]) == 0
    assert json.loads(capsys.readouterr().out)["steps"] == 16

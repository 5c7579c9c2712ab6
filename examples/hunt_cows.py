"""MineStudio's interface: callbacks summon ten cows and pay for the first five kills.

The hunter is a script that reads only `info`. It goes on after the fifth kill, unpaid.
"""

import math

from mattock.simulator import MinecraftSim
from mattock.simulator.callbacks import CommandsCallback, RewardsCallback, SummonMobsCallback

SIGHT = [-40, 40, -10, 10, -40, 40]  # the box that info["mobs"] covers
EYE_HEIGHT, COW_MIDDLE, REACH = 1.62, 0.7, 2.5


def hunter(info: dict) -> dict:
    """Face the nearest cow, run at it, and hold the attack button when it is near."""
    me, cows = info["player_pos"], [mob for mob in info["mobs"] if mob["name"] == "cow"]
    if not cows:
        return {"mobs": SIGHT}
    ways = [[cow[axis] - me[axis] for axis in "xyz"] for cow in cows]
    east, up, south = min(ways, key=lambda way: math.hypot(*way))
    distance = math.hypot(east, south)
    pitch = math.degrees(math.atan2(EYE_HEIGHT - COW_MIDDLE - up, distance))
    yaw = math.degrees(math.atan2(-east, south))
    far = int(distance > REACH)
    turn = pitch - me["pitch"], math.remainder(yaw - me["yaw"], 360)
    swerve = far * int(info["custom"]["play_one_minute"] % 40 < 10)  # gets it round a tree
    run = {"forward": far - swerve, "left": swerve, "sprint": far, "jump": far}
    return {"camera": turn, "attack": 1 - far, "mobs": SIGHT, **run}


def hunt(kills: int = 8, max_steps: int = 3000, **options) -> tuple[list[float], dict]:
    """Each step's reward, and the last info."""
    bounty = {"event": "kill_entity", "objects": ["cow"], "reward": 1.0, "max_reward_times": 5}
    callbacks = [
        SummonMobsCallback([{"name": "cow", "number": 10, "range_x": [-5, 5], "range_z": [-5, 5]}]),
        CommandsCallback(["/give @p iron_sword"]),
        RewardsCallback([bounty | {"identity": "beef"}]),
    ]
    with MinecraftSim("env", preferred_spawn_biome="plains", callbacks=callbacks, **options) as sim:
        _, info = sim.reset()
        rewards = []
        while info["kill_entity"]["cow"] < kills and len(rewards) < max_steps:
            _, reward, _, _, info = sim.step(hunter(info))
            rewards.append(reward)
    return rewards, info


if __name__ == "__main__":
    rewards, info = hunt()
    print(f"{info['kill_entity']['cow']:.0f} cows in {len(rewards)} steps earned {sum(rewards):g}")

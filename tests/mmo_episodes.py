"""One short, eventful episode of the tile game, for the tests of what one sees of it."""

import functools

import mattock.mmo as nmmo
from mattock.mmo.render.replay_helper import FileReplayHelper
from mattock.mmo.scripted import baselines

TICKS = 70


class Crowded(nmmo.config.Small, nmmo.config.AllGameSystems):
    PLAYERS = [baselines.Melee, baselines.Range, baselines.Mage, baselines.Prospector]
    PLAYER_N = 24
    DEATH_FOG_ONSET = 40
    DEATH_FOG_SPEED = 0.25
    DEATH_FOG_FINAL_SIZE = 4


@functools.cache
def played():
    """The helper that recorded it, and the scenes as the env gave them."""
    env, helper = nmmo.Env(Crowded(), seed=3), FileReplayHelper()
    env.realm.record_replay(helper)
    env.reset(seed=3)
    scenes = [env.realm.scene()]
    for _ in range(TICKS):
        env.step({})
        scenes.append(env.realm.scene())
    return helper, scenes

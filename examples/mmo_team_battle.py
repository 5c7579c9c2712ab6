"""Eight teams of scripted agents fight as fog closes in. Then: mattock replay team_battle.replay"""

import mattock.mmo as nmmo
from mattock.mmo.core.game_api import TeamBattle
from mattock.mmo.lib.team_helper import make_teams
from mattock.mmo.render.replay_helper import FileReplayHelper
from mattock.mmo.scripted import baselines

config = nmmo.config.Default(PLAYER_N=32, DEATH_FOG_ONSET=64, DEATH_FOG_SPEED=0.25)
config.override(
    PLAYERS=[baselines.Melee, baselines.Range, baselines.Mage, baselines.Herbalist],
    TEAMS=make_teams(config, 8),
    GAME_PACKS=[(TeamBattle, 1)],
)
env = nmmo.Env(config)
replay = env.realm.record_replay(FileReplayHelper())
env.reset(seed=0)
while not env.game.is_over:
    env.step({})  # scripted agents act by themselves

print(f"Agents {env.game.winners} won at tick {env.realm.tick}. The replay is {replay.save('team_battle')}")

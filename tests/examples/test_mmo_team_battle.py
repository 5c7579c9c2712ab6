import runpy
from pathlib import Path

from mattock.mmo.replay import Replay


def test_one_team_is_left_in_the_replay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    winners = runpy.run_path(f"{Path(__file__).parents[2]}/examples/mmo_team_battle.py")["env"].game.winners
    replay = Replay.load("team_battle.replay")
    survivors = {agent for agent in replay[-1].entities[:, 0].tolist() if agent > 0}
    assert len(winners) == 4 and survivors and survivors <= set(winners)

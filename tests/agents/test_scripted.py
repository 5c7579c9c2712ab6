import pytest

from mattock.experiments.evaluation import evaluate


@pytest.mark.parametrize(("env", "least"), [("Treechop", 20), ("Navigate", 1), ("Hunt", 17), ("Combat", 12)])
def test_the_scripted_players_play_well(env, least):
    assert evaluate("scripted", env, episodes=8).score >= least

import pytest

from mattock.experiments.evaluation import evaluate


@pytest.mark.parametrize(
    ("env", "mean", "worst"), [("Treechop", 22, 12), ("Navigate", 1, 1), ("Hunt", 17, 12), ("Combat", 13, 5)]
)
def test_the_scripted_players_play_well_on_every_world(env, mean, worst):
    result = evaluate("scripted", env, episodes=8)
    assert result.score >= mean and min(episode.score for episode in result.episodes) >= worst

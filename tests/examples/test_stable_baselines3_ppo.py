import re
import runpy
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "stable_baselines3_ppo.py"


def test_stable_baselines3_trains_on_treechop(capsys):
    runpy.run_path(str(EXAMPLE))["main"](steps=256, worlds=2, episodes=1)
    assert re.fullmatch(
        r"\d+\.\d logs an episode on unseen worlds, after 256 steps\n", capsys.readouterr().out
    )

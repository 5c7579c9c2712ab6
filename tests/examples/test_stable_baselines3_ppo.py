import json
import runpy
from pathlib import Path

from mattock.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "stable_baselines3_ppo.py"


def test_stable_baselines3_trains_and_mattock_scores_its_model(tmp_path, capsys):
    model = tmp_path / "runs" / "model.zip"
    runpy.run_path(str(EXAMPLE))["main"](steps=64, worlds=2, episodes=2, out=model)
    last_line = capsys.readouterr().out.splitlines()[-1]

    assert main(["eval", str(model), "--episodes", "2", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["env"], result["steps"]) == ("mattock/Treechop-v0", 250)
    assert last_line == f"{result['score']:.2f} logs an episode on unseen worlds, after 64 steps"

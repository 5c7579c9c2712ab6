import json
import subprocess
import sys
from pathlib import Path

import av

POLICY = f"{Path(__file__).parents[2]}/examples/jax_policy.py:ConvPolicy"


def ask(verb, *options):
    """In a process of its own: once JAX has started its threads, a process cannot safely fork."""
    command = [sys.executable, "-m", "mattock.cli", verb, POLICY, *options, "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def test_eval_plays_the_same_episodes_in_any_batch():
    options = ["--env", "TreechopShaped-v0", "--episodes", "3", "--set", "max_ticks=80"]
    together = ask("eval", *options)
    assert together["steps"] == 20
    assert together["reward"] > 0
    assert ask("eval", *options, "--worlds", "1") == together


def test_video_films_it(tmp_path):
    options = ["--env", "treechop", "--seconds", "0.5", "--size", "96", "64"]
    with av.open(ask("video", *options, "--out", tmp_path / "jax.mp4")["video"]) as video:
        assert len(list(video.decode(video=0))) == 10

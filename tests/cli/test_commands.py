import os
import signal
import subprocess
import sys
from pathlib import Path

import av
import gymnasium
import numpy as np
import pytest
from PIL import Image

import mattock
from mattock.cli import main
from mattock.cli.common import parse_settings
from mattock.envs.registry import make_vec
from mattock.learn.runs import Run

TINY = "--worlds 2 --ppo.rollout-steps 4 --network.hidden 16 --set size=16,16 --set max_ticks=40"


def read_video(path):
    with av.open(path) as container:
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], int)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_envs_lists_the_scenarios(ask, capsys):
    listing = ask("envs")
    assert listing["envs"]["mattock/Treechop-v0"]["max_ticks"] == 1000
    assert listing["options"]["size"] == [64, 64]
    assert main(["envs"]) == 0
    printed = capsys.readouterr().out
    assert all(name in printed for name in gymnasium.registry if name.startswith("mattock/"))


def test_help_ends_quietly_when_its_reader_has_gone():
    read_end, write_end = os.pipe()
    os.close(read_end)
    with os.fdopen(write_end, "w") as pipe:
        command = [sys.executable, "-m", "mattock.cli", "train", "--help"]
        result = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_train_then_eval_then_video(ask):
    trained = ask(f"train Treechop-v0 --steps 4.8e1 {TINY}")
    assert (trained["run"], trained["steps"], trained["length"]) == ("runs/treechop", 48, 10)

    result = ask("eval runs/treechop --episodes 3")
    assert (result["env"], result["episodes"], result["steps"]) == ("mattock/Treechop-v0", 3, 10)
    assert result["score"] == pytest.approx(np.mean(result["scores"]))

    policy = mattock.load_policy("runs/treechop")
    envs = make_vec(policy.env, 2, **policy.env_options)
    actions, _ = policy.act(envs.reset(seed=0)[0], policy.initial_state(2), np.ones(2, bool))
    assert envs.action_space.contains(actions)

    frames = read_video(ask("video runs/treechop --size 160 100")["video"])
    assert frames.shape == (40, 100, 324, 3)  # A frame for every tick, though an action lasts four.
    assert np.abs(frames[-1] - frames[0]).mean() > 1


def test_a_checkpoint_tells_the_other_panels_its_env(ask):
    ask(f"train treechop --steps 8 {TINY}")
    film = ask("video runs/treechop/checkpoints/000000000000.safetensors scripted --size 96 64 --seconds 0.1")
    assert read_video(film["video"]).shape == (2, 64, 196, 3)


def test_a_rollout_too_big_for_memory_is_refused(capsys):
    assert main(["train", "treechop", "--worlds", "2", "--ppo.rollout-steps", "100000000000"]) == 2
    assert "lower rollout_steps" in capsys.readouterr().err


def test_the_scripted_policy_beats_the_random_one(ask):
    options = "--env treechop --episodes 4 --set max_ticks=400"
    assert ask(f"eval scripted {options}")["score"] > 2 + ask(f"eval random {options}")["score"]


def test_video_films_any_policies_to_a_gif(ask):
    ask("video random scripted --env treechop --out a.gif --seconds 0.5 --size 96 64")
    with Image.open("a.gif") as image:
        assert (image.size, image.n_frames) == ((196, 64), 10)


def test_bench_counts_the_steps_of_every_world(ask):
    speed = ask("bench treechop --worlds 3 --size 16 16 --seconds 0.2 --set max_ticks=1")
    assert speed["steps"] % 3 == 0
    assert speed["episodes"] > 0
    assert speed["steps_per_second"] == pytest.approx(speed["steps"] / speed["seconds"])


def test_the_demo_leaves_a_run_a_curve_and_a_video(ask):
    Path("runs/demo-1").mkdir(parents=True)
    demo = ask("demo --minutes 0.001 --episodes 2 --video-seconds 0.2")
    assert demo["run"] == "runs/demo-2"
    assert [demo[name]["episodes"] for name in ("trained", "random", "scripted")] == [2, 2, 2]
    assert read_video(demo["video"]).shape == (4, 400, 1284, 3)
    with Image.open(demo["curve"]) as curve:
        assert curve.format == "PNG"


def test_a_killed_run_resumes(ask):
    command = [sys.executable, "-m", "mattock.cli", "train", "treechop", "--steps", "400", *TINY.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Training"))
        process.send_signal(signal.SIGKILL)
    assert ask("train treechop --resume")["steps"] == 400
    assert [row["steps"] for row in Run.open("runs/treechop").metrics()] == list(range(8, 401, 8))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("trian", "did you mean 'train'"),
        ("train", "ENV"),
        ("train Treechopp-v0", "Treechop-v0"),
        ("train treechop --stpes 5", "unknown option '--stpes'; did you mean '--steps'?"),
        ("train treechop --steps many", "many"),
        ("train treechop --steps 1.5", "whole number"),
        ("train treechop --network.hidden 1000000000", "hidden must be from 1"),
        ("train treechop --minutes -1", "minutes must be above 0"),
        ("train treechop --ppo.discount 2", "discount must be from 0 to 1"),
        ("train treechop --device tpu", "unknown device"),
        ("train treechop --set frameskip=2", "did you mean 'frame_skip'"),
        ("train treechop --set gray", "OPTION=VALUE"),
        ("train treechop --set size=0,64", "size"),
        ("eval runs/nothing", "at runs/nothing; `mattock train` makes one"),
        ("eval . --env treechop", "not a run folder"),
        ("eval missing.py:Agent --env treechop", "no file missing.py"),
        ("video random --env treechop --out film.avi", ".mp4"),
        ("video random --env treechop --size 101 100", "even"),
        ("bench --seconds 0", "seconds"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_files(command, message, capsys):
    assert main(command.split()) == 2
    out, error = capsys.readouterr()
    assert (out, len(error.splitlines())) == ("", 1)
    assert message in error
    assert list(Path().iterdir()) == []


def test_settings_are_json_or_bare_words():
    words = ["size=84,48", "observe=state", "gray=true", "split=eval", 'locked={"attack":1}', "frame-skip=2"]
    assert parse_settings(words) == {
        "size": (84, 48),
        "observe": ("state",),
        "gray": True,
        "split": "eval",
        "locked": {"attack": 1},
        "frame_skip": 2,
    }


def test_help_imports_neither_numba_nor_torch():
    result = run_python("""
import contextlib, sys
from mattock.cli import main
main(["--help"])
for verb in ("demo", "envs", "train", "eval", "video", "compare", "sweep", "bench"):
    with contextlib.suppress(SystemExit):
        main([verb, "--help"])
sys.exit(", ".join({"numba", "torch"} & set(sys.modules)) or 0)
""")
    assert (result.returncode, result.stderr) == (0, "")
    assert "--ppo.learning-rate" in result.stdout


def test_without_torch_eval_works_and_train_names_the_extra():
    result = run_python("""
import sys
class NoTorch:
    def find_spec(name, path, target):
        if name == "torch":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, NoTorch)
from mattock.cli import main
assert main("eval random --env treechop --episodes 1 --set max_ticks=4".split()) == 0
sys.exit(main(["train", "treechop"]))
""")
    assert result.returncode == 2
    assert result.stderr.endswith('pip install "mattock[train]"\n')

import json
import shutil
import threading
from pathlib import Path

import pytest
import torch
from raw_page import RawPage

import mattock
from mattock.cli import main
from mattock.experiments.hosting import host
from mattock.learn.checkpoints import Checkpoint
from mattock.learn.config import CloningConfig, NetworkConfig, PPOConfig, TrainConfig
from mattock.learn.recorded import RecordedSteps
from mattock.learn.runs import Run
from mattock.recording import Recording

CLONE = "train treechop --algo bc --steps 8 --worlds 1 --threads 1 --bc.batch-size 8 --bc.play-steps 3"
FINE_TUNE = "train treechop --worlds 2 --threads 1 --ppo.rollout-steps 4"
SHORT = {"size": (32, 32), "max_ticks": 24, "frame_skip": 4}


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shown")
    mattock.record_episodes("scripted", folder, "treechop", env_options=SHORT, episodes=3, view_size=None)
    return folder


@pytest.fixture(scope="module")
def cloned(shown, tmp_path_factory):
    bc, network = CloningConfig(batch_size=8, sequence_length=4), NetworkConfig(hidden=16, recurrent=True)
    config, budget = TrainConfig(worlds=1, bc=bc, network=network), mattock.Budget(steps=16)
    return mattock.train("treechop", tmp_path_factory.mktemp("cloned"), budget, config, algo="bc", data=shown)


def weights(path, role="network"):
    return Checkpoint.read(path).tensors[f"{role}/actor.linear.weight"]


def test_a_clone_sees_the_recorded_pixels_and_not_the_demonstrators_secrets(shown, cloned):
    assert set(Recording(shown / "episode_000000").observation_space) == {"image", "state", "blocks"}
    options = cloned.config.env_options
    assert (options["size"], options["observe"]) == ([32, 32], ["image"])
    assert "held_out_loss" in cloned.metrics()[-1]
    assert mattock.load_policy(cloned.folder).network.observation_space.shape == (32, 32, 3)


def test_fine_tuning_starts_from_the_clone_and_outlives_it(cloned, ask):
    shutil.copytree(cloned.folder, "clone")
    assert ask(f"{FINE_TUNE} --init clone --steps 8")["init_kl_weight"] == pytest.approx(0.2)
    shutil.rmtree("clone")
    assert ask("train treechop --resume --steps 16 --threads 1")["init_kl"] > 0
    run, origin = Run.open("runs/treechop"), weights(cloned.checkpoints()[-1])
    assert run.config.training.network == cloned.config.training.network
    assert run.config.env_options == cloned.config.env_options
    first, *_, last = run.checkpoints()
    assert torch.equal(weights(first), origin) and torch.equal(weights(last, "anchor"), origin)
    assert not torch.equal(weights(last), origin)


def test_a_damaged_episode_gets_one_line_and_a_clone_resumes(shown, capsys, ask):
    shutil.copytree(shown, "data")
    Path("data/episode_000001/player_0/image.h264").write_bytes(b"")
    assert main(f"{CLONE} --data data".split()) == 0
    [warning] = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("Training")]
    assert warning.startswith("mattock: warning: skipping") and "episode_000001" in warning
    assert ask("train treechop --resume --steps 30 --threads 1")["steps"] >= 30
    assert main(["train", "treechop", "--resume", "--algo", "dreamer"]) == 2


@pytest.mark.parametrize("algo", ["ppo", "bc"])
def test_a_nan_loss_keeps_the_last_good_checkpoint(shown, monkeypatch, algo):
    def spoil_the_loss(stage, fraction, detail):
        monkeypatch.setattr(torch.Tensor, "square", lambda tensor: tensor * torch.nan)

    own = {
        "ppo": {"ppo": PPOConfig(rollout_steps=4)},
        "bc": {"bc": CloningConfig(batch_size=1), "data": shown},
    }
    config, common = (
        TrainConfig(worlds=1, algo=algo, **own[algo]),
        {"env_options": SHORT, "checkpoint_seconds": 0},
    )
    with pytest.raises(mattock.StateError, match="not finite"):
        mattock.train("treechop", "run", mattock.Budget(steps=99), config, report=spoil_the_loss, **common)
    [row], policy = Run.open("run").metrics(), mattock.load_policy("run")
    assert policy.steps == row["steps"] and all(each.isfinite().all() for each in policy.network.parameters())


def test_a_persons_play_is_cloned_without_the_steps_in_screens(ask):
    with host("treechop", port=0, size=(64, 64), view_distance=16, announce=str) as (url, session):
        thread = threading.Thread(target=session.run)
        thread.start()
        try:
            with RawPage(url) as page:
                page.send("keys", held=["forward"])
                page.send("control", what="record")
                page.until(lambda status: (status["recording"] or 0) > 4)
                page.send("keys", held=["inventory"])
                page.until(lambda status: session.game.interfaces[0].screen and status["recording"] > 12)
        finally:
            session.stop()
            thread.join()
    ask(f"{CLONE} --data recordings --bc.controller human")
    options = Run.open("runs/treechop").config.env_options
    assert (options["actions"], options["frame_skip"]) == ("keyboard", 1)
    env, recording = mattock.make("treechop", **options), Recording("recordings/episode_000000")
    [passage] = RecordedSteps("recordings", env.observation_space, env.action_space).training.passages
    assert passage.stop == [bool(info["screen"]) for info in recording.infos].index(True) < len(recording)


def test_the_planner_is_cloned(ask):
    ask("record plan:oak_log --env treechop --no-view --set max_ticks=10")
    ask(f"{CLONE} --data recordings")
    assert Run.open("runs/treechop").config.env_options["actions"] == "full"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("treechop --algo bc", "name their folder with --data"),
        ("treechop --data SHOWN", "--data is for --algo bc"),
        ("treechop --algo bc --data empty", "no recording in"),
        ("treechop --algo bc --data gone", "no folder"),
        ("treechop --algo bc --data SHOWN --workers 2", "only PPO"),
        ("mmo --algo bc --data SHOWN", "only with --algo ppo"),
        ("treechop --bc.balance 1", "--bc.balance is for --algo bc; ppo would ignore it"),
        ("treechop --algo dreamer --ppo.clip 0.1", "--ppo.clip is for --algo ppo"),
        ("treechop --algo dreamer --network.hidden 9", "--network.hidden is for --algo ppo or bc"),
        ("treechop --algo bc --data SHOWN --dreamer.horizon 3", "--dreamer.horizon is for"),
        ("treechop --algo bc --data SHOWN --bc.sequence-length 3", "add --recurrent"),
        ("treechop --algo bc --data SHOWN --bc.balance 2", "balance must be from 0 to 1"),
        ("treechop --algo bc --data SHOWN --bc.controller human", "unknown controller 'human'"),
        ("treechop --algo bc --data SHOWN --set frame_skip=2", "recorded with frame_skip=4"),
        ("treechop --algo bc --data SHOWN --set observe=depth", "has no observation['depth']"),
        ("navigate --algo bc --data SHOWN", "has no observation['task']"),
        ("treechop --algo bc --data SHOWN slower", "frame_skip=8, and those before it with 4"),
        ("treechop --algo bc --data renamed", "has the actions ('dance',"),
        ("treechop --ppo.init-kl-weight 1", "name its run with --init"),
        ("treechop --init empty", "not a run folder"),
        ("treechop --init CLONED --algo dreamer", "another network"),
        ("treechop --init CLONED --network.hidden 32", "has network.hidden=16"),
        ("treechop --init CLONED --worlds 1 --set gray=true", "was trained on the observations"),
    ],
)
def test_mistakes_are_named_and_leave_no_run(shown, cloned, capsys, flags, message):
    Path("empty").mkdir()
    for name in "slower", "renamed":
        path = Path(shutil.copytree(shown / "episode_000000", name), "recording.json")
        header = json.loads(path.read_text())
        if name == "slower":
            header["options"]["frame_skip"] = 8
        else:
            header["action_names"][0] = "dance"
        path.write_text(json.dumps(header))
    paths = {"SHOWN": str(shown), "CLONED": str(cloned.folder)}
    assert main(["train", *(paths.get(word, word) for word in flags.split()), "--steps", "1"]) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().rglob("config.json"))

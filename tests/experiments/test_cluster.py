"""On a real Ray cluster of two nodes, on the loopback address."""

import socket
import time
from collections import Counter

import pytest

import mattock
from mattock.cli import main
from mattock.cluster import CONNECT_SECONDS
from mattock.experiments.seeds import train_seeds
from mattock.experiments.sweeps import sweep
from mattock.learn.config import PPOConfig, TrainConfig

TINY = TrainConfig(worlds=2, ppo=PPOConfig(rollout_steps=4))
MORTAL = """
import os, signal, sys, time
from pathlib import Path
from mattock.envs.scenarios.treechop import Treechop

HERE = Path(__file__).parent

class Mortal(Treechop):
    max_ticks = 16
    observe = ("state",)
    built = 0

    def build(self, world, rng):
        super().build(world, rng)
        if (ray := sys.modules.get("ray")) and ray.is_initialized():
            (HERE / f"node-{ray.get_runtime_context().get_node_id()}").touch()
            while (HERE / "meet").exists() and len(list(HERE.glob("node-*"))) < 2:
                time.sleep(0.05)
        self.built += 1
        if self.built == 4 and (HERE / "poison").exists():
            try:
                (HERE / "poison").rename(HERE / "died")
            except FileNotFoundError:
                return
            os.kill(os.getpid(), signal.SIGKILL)

    def reward(self, step):
        return step.position.sum(axis=1)
"""


@pytest.fixture(scope="module")
def address():
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    for _ in range(2):
        cluster.add_node(num_cpus=1, include_dashboard=False, object_store_memory=10**8)
    yield cluster.address
    cluster.shutdown()


@pytest.fixture
def mortal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mortal.py").write_text(MORTAL)
    return "mortal.py:Mortal"


def test_rows_are_the_same_on_one_core_on_two_and_on_the_cluster(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mattock.train("TreechopShaped", "run", mattock.Budget(steps=8), TINY, env_options={"max_ticks": 200})
    for name, flags in ("one", "--threads 1"), ("two", "--threads 2"), ("cluster", f"--ray {address}"):
        assert main(f"eval run --episodes 11 --worlds 4 --out {name}.csv {flags}".split()) == 0
    one, two, cluster = ((tmp_path / f"{name}.csv").read_text() for name in ("one", "two", "cluster"))
    assert one == two == cluster
    assert len({line.split(",")[2] for line in one.splitlines()[1:]}) > 8


def test_a_killed_worker_loses_no_episode_and_counts_none_twice(address, mortal, tmp_path):
    expected = mattock.evaluate("random", mortal, episodes=16, worlds=4)
    (tmp_path / "poison").touch()
    (tmp_path / "meet").touch()
    result = mattock.evaluate("random", mortal, episodes=16, worlds=4, ray=address)
    assert (tmp_path / "died").exists()
    assert len(list(tmp_path.glob("node-*"))) == 2
    assert Counter(episode.seed for episode in result.episodes) == Counter(range(16))
    assert result.episodes == expected.episodes


def test_a_killed_seed_resumes_from_its_checkpoint(address, mortal, tmp_path):
    (tmp_path / "mortal.py").write_text(MORTAL.replace("built == 4", "built == 8"))  # in the third rollout
    (tmp_path / "poison").touch()
    result = train_seeds(
        mortal, "runs", [0], mattock.Budget(steps=32), TINY, ray=address, checkpoint_seconds=0
    )
    run, died = result.runs[0], (tmp_path / "died").stat().st_ctime
    assert [row["steps"] for row in run.metrics()] == [8, 16, 24, 32]
    assert run.checkpoint_path(16).stat().st_mtime <= died < run.checkpoint_path(24).stat().st_mtime


def test_a_sweep_spreads(address, tmp_path):
    result = sweep(lambda settings, folder: settings["x"], tmp_path, {"x": "1:100"}, trials=4, ray=address)
    assert [trial.score for trial in result.trials] == [trial.settings["x"] for trial in result.trials]
    assert len(result.trials) == 4


def test_more_threads_than_any_node_has(address):
    with pytest.raises(mattock.InputError, match="no node of the cluster has 2 CPUs"):
        mattock.evaluate("random", "treechop", ray=address, threads=2)


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_cluster_fails_in_time(listening, capsys):
    with socket.socket() as stranger:
        stranger.bind(("127.0.0.1", 0))
        if listening:
            stranger.listen()
        started = time.monotonic()
        assert main(f"eval random --env treechop --ray 127.0.0.1:{stranger.getsockname()[1]}".split()) == 2
    assert time.monotonic() - started < CONNECT_SECONDS + 5
    assert "cannot reach a Ray cluster" in capsys.readouterr().err

import dataclasses
import json

import gymnasium
import pytest
import torch

from mattock.cluster import ray_cluster
from mattock.errors import InputError
from mattock.learn.config import Budget, NetworkConfig, PPOConfig, TrainConfig
from mattock.learn.ppo import PPO
from mattock.learn.runs import Run
from mattock.learn.team import Team
from mattock.learn.trained import TrainedPolicy
from mattock.learn.training import train

TINY = TrainConfig(worlds=2, ppo=PPOConfig(rollout_steps=4))  # 8 steps and one minibatch a worker a round
OPTIONS = {"size": (16, 16), "max_ticks": 12}

# Leaves what each worker saw and learned beside itself. The second worker dies once, in its third update.
WITNESS = """
import os, signal
from pathlib import Path
import torch
from torch import nn
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

HERE, RANK = Path(__file__).parent, os.environ.get("RANK")

class Net(nn.Sequential):
    def __init__(self, space):
        super().__init__(nn.Flatten(), nn.LazyLinear(8), nn.BatchNorm1d(8))
        if RANK is not None:
            register_optimizer_step_pre_hook(self.die_once)
            register_optimizer_step_post_hook(self.testify)

    def forward(self, images):
        self.seen, self.statistics = images, self[2].running_mean.clone()
        return super().forward(images / 255)

    def die_once(self, *_):
        if RANK == "1" and self[2].num_batches_tracked == 3 and not (HERE / "died").exists():
            (HERE / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    def testify(self, optimizer, *_):
        weights = [weight.detach() for weight in optimizer.param_groups[0]["params"]]
        evidence = {"weights": weights, "seen": self.seen, "statistics": self.statistics}
        torch.save(evidence, HERE / f"{RANK}.pt")
"""


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster("local"):
        yield


@pytest.fixture(scope="module")
def survivor(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survivor")
    (folder / "witness.py").write_text(WITNESS)
    config = dataclasses.replace(TINY, network=NetworkConfig(source=f"{folder}/witness.py:Net"))
    return train("treechop", folder / "run", Budget(steps=80), config, env_options=OPTIONS, workers=2)


def test_workers_see_their_own_worlds_and_end_with_identical_weights(survivor):
    first, second = (torch.load(survivor.folder.parent / f"{rank}.pt") for rank in (0, 1))
    assert not any(torch.equal(one, other) for one in first.pop("seen") for other in second["seen"])
    del second["seen"]
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    untrained, trained = (
        TrainedPolicy(path).network for path in (survivor.checkpoints()[0], survivor.folder)
    )
    torch.testing.assert_close(list(trained.parameters()), first["weights"], rtol=0, atol=0)
    assert not torch.equal(untrained.critic.weight, trained.critic.weight)


def test_training_resumes_from_the_last_checkpoint_when_a_worker_is_killed(survivor):
    starts = [json.loads(line) for line in survivor._system_path.read_text().splitlines()]
    assert [(start["steps"], start["worker"]) for start in starts] == [(0, 0), (0, 1), (32, 0), (32, 1)]
    assert [row["steps"] for row in survivor.metrics()] == [16, 32, 48, 64, 80]
    assert TrainedPolicy(survivor.folder).network.own.module[2].num_batches_tracked == 5


def test_ctrl_c_stops_the_workers_and_saves(cluster, tmp_path):
    interrupts = [KeyboardInterrupt]

    def interrupt(stage, fraction, detail):
        if stage == "Training" and interrupts:
            raise interrupts.pop()

    with pytest.raises(KeyboardInterrupt, match="--resume"):
        train(
            "treechop", tmp_path, Budget(minutes=60), TINY, env_options=OPTIONS, workers=2, report=interrupt
        )
    run = Run.open(tmp_path)
    assert int(run.checkpoints()[-1].stem) == run.metrics()[-1]["steps"]


def test_a_mistake_in_a_worker_is_raised_and_not_retried(cluster, tmp_path):
    source = """
import mattock
class Typo(mattock.Scenario):
    def build(self, world, rng):
        world.set_block((0, 9, 0), "stoen")
"""
    (tmp_path / "typo.py").write_text(source)
    with pytest.raises(InputError, match="stoen"):
        train(f"{tmp_path}/typo.py:Typo", tmp_path / "run", config=TINY, env_options=OPTIONS, ray="local")
    assert not (tmp_path / "run" / "config.json").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "workers must be from 1"),
        ({"workers": 2, "device": "mps"}, "device for Ray workers"),
        ({"workers": 999, "device": "cuda"}, "need a GPU each"),
    ],
)
def test_impossible_teams_are_refused(cluster, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        train("treechop", tmp_path, config=TINY, env_options=OPTIONS, **options)


class WithSlowTeammate(Team):
    """The other worker has rows for only two minibatches, and takes 40 seconds a round."""

    exchanges = 0

    def gather(self, value):
        return [value, 2 if isinstance(value, int) else (value[0], 40.0, [], value[3])]

    def average_gradients(self, network):
        self.exchanges += 1


def test_a_worker_follows_the_fewest_minibatches_and_the_slowest_clock():
    ppo = PPO(gymnasium.make_vec("CartPole-v1", 2), PPOConfig(minibatch_size=8), _team=WithSlowTeammate())
    rows = list(ppo.learn(Budget(minutes=1)))
    assert [(row["steps"], row["seconds"]) for row in rows] == [(128, 40), (256, 80)]
    assert ppo.team.exchanges == 4

import pytest

from mattock.errors import InputError
from mattock.learn.config import Budget, NetworkConfig, PPOConfig, TrainConfig
from mattock.learn.training import train

TINY = TrainConfig(worlds=2, ppo=PPOConfig(rollout_steps=4), network=NetworkConfig(hidden=16))
OPTIONS = {"size": (16, 16), "max_ticks": 12}


@pytest.fixture
def mirrors(monkeypatch, tmp_path):
    """What each real, offline W&B run held as it finished."""
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    for kind in "CACHE", "CONFIG", "DATA":
        monkeypatch.setenv(f"WANDB_{kind}_DIR", str(tmp_path / "wandb_home"))
    import wandb

    finish, seen = wandb.Run.finish, []

    def note(run, *arguments):
        assert run.offline
        held = {"id": run.id, "project": run.project, "group": run.group, "config": dict(run.config)}
        seen.append(held | {"steps": run.summary["steps"], "rows": run.step})
        finish(run, *arguments)

    monkeypatch.setattr(wandb.Run, "finish", note)
    yield seen
    wandb.teardown()


def test_a_resumed_run_is_the_same_run_and_seeds_share_a_group(mirrors, tmp_path):
    first, second = tmp_path / "study" / "seed_0", tmp_path / "study" / "seed_1"
    train("treechop", first, Budget(steps=16), TINY, env_options=OPTIONS, wandb="trees")
    train("treechop", first, Budget(steps=24), resume=True, wandb="trees")
    train("treechop", second, Budget(steps=8), TINY, env_options=OPTIONS)
    train("treechop", second, Budget(steps=16), resume=True, wandb="trees")

    assert mirrors[0]["id"] == mirrors[1]["id"] != mirrors[2]["id"]
    assert {(mirror["project"], mirror["group"]) for mirror in mirrors} == {("trees", "study")}
    assert [(mirror["steps"], mirror["rows"]) for mirror in mirrors] == [(16, 2), (24, 1), (16, 2)]
    assert mirrors[0]["config"]["training"]["ppo"]["rollout_steps"] == 4
    assert len(list(first.glob(f"wandb/offline-run-*/run-{mirrors[0]['id']}.wandb"))) >= 1


def test_a_project_that_wandb_refuses_leaves_no_run(mirrors, tmp_path):
    with pytest.raises(InputError, match="Weights & Biases"):
        train("treechop", tmp_path / "run", Budget(steps=8), TINY, env_options=OPTIONS, wandb="a/b")
    assert not list((tmp_path / "run").glob("[!.]*"))

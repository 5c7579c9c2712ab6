from pathlib import Path

import pytest
import torch

import mattock
from mattock.cli import main
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError, StateError
from mattock.learn.checkpoints import Checkpoint
from mattock.learn.config import Budget, TrainConfig
from mattock.learn.dreamer.config import DreamerConfig
from mattock.learn.runs import Run

NODDING = f"{Path(__file__).parents[1]}/nodding.py:Nodding"
SMALL = DreamerConfig(size="tiny", sequences=8, sequence_length=4, train_ratio=2, warmup_steps=32, dreams=8)
CONFIG = TrainConfig(algo="dreamer", worlds=4, dreamer=SMALL)


def weights(path, part):
    tensors = Checkpoint.read(path).tensors
    return torch.cat([each.flatten() for name, each in tensors.items() if name.startswith(f"network/{part}")])


def test_a_model_from_recordings_seeds_an_agent_that_resumes_and_plays(tmp_path):
    data = tmp_path / "data"
    mattock.record_episodes("random", data, NODDING, episodes=4, view_size=None)
    model = mattock.train(
        NODDING, tmp_path / "model", Budget(steps=2560), CONFIG, algo="world-model", data=data
    )
    first, *_, last = model.metrics()
    assert last["held_out_observation_loss"] < 0.8 * first["held_out_observation_loss"]
    assert not any("score" in row for row in model.metrics())  # Nothing was played.

    out, start = tmp_path / "agent", {"init": model.folder, "data": data}
    agent = mattock.train(NODDING, out, Budget(steps=96), CONFIG, **start)
    assert torch.equal(weights(agent.checkpoints()[0], "model"), weights(model.checkpoints()[-1], "model"))
    before = agent.checkpoints()[-1]
    agent = mattock.train(NODDING, out, Budget(steps=200), CONFIG, resume=True, **start)
    assert agent.metrics()[-1]["steps"] == 200
    assert not torch.equal(weights(before, "actor"), weights(agent.checkpoints()[-1], "actor"))

    alone, together = (mattock.evaluate(out, episodes=3, worlds=worlds) for worlds in (1, 3))
    assert alone.rows() == together.rows()


def test_a_budget_that_ends_in_the_warm_up_gets_a_warning(tmp_path, recwarn):
    mattock.train(NODDING, tmp_path, Budget(steps=64), CONFIG)
    mattock.train(NODDING, tmp_path, Budget(steps=64), CONFIG, resume=True)  # It has nothing left to do.
    assert not [each for each in recwarn if "nothing was learned" in str(each.message)]
    with pytest.warns(UserWarning, match="nothing was learned: the budget ended after 16 steps"):
        mattock.train(NODDING, tmp_path, Budget(steps=80), CONFIG, resume=True)


def test_a_model_without_an_actor_is_not_sent_to_eval(tmp_path, capsys):
    flags = "--algo world-model --dreamer.size tiny --worlds 1 --steps 1"
    assert main(["train", NODDING, *flags.split(), "--out", str(tmp_path)]) == 0
    assert f"Next: mattock video {tmp_path} --dream" in capsys.readouterr().out


def test_recordings_of_another_env_are_refused(tmp_path):
    mattock.record_episodes("random", tmp_path / "data", NODDING, view_size=None)
    with pytest.raises(InputError, match="look down"):
        mattock.train(
            "treechop", tmp_path / "run", Budget(steps=1), algo="world-model", data=tmp_path / "data"
        )


def test_a_nan_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    saved = mattock.train(NODDING, tmp_path, Budget(steps=64), CONFIG).checkpoints()
    real_step = VoxelVectorEnv.step

    def spoiled_step(envs, actions):
        observations, rewards, *others = real_step(envs, actions)
        return observations, rewards * float("nan"), *others

    monkeypatch.setattr(VoxelVectorEnv, "step", spoiled_step)
    with pytest.raises(StateError, match="not finite"):
        mattock.train(NODDING, tmp_path, Budget(steps=640), CONFIG, resume=True)
    assert Run.open(tmp_path).checkpoints() == saved
    assert weights(saved[-1], "").isfinite().all()

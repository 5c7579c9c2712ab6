"""Runs a learner on a scenario, and keeps the result in a run folder that survives a kill."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from mattock import checks
from mattock.cluster import LOCAL, ray_cluster
from mattock.envs.registry import canonical_name, make_training_vec, training_options
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError
from mattock.learn.algorithms import new_network
from mattock.learn.config import Algorithm, Budget, TrainConfig, default_config
from mattock.learn.devices import find_device
from mattock.learn.inheritance import inherit, require_same_action_names
from mattock.learn.journal import Journal
from mattock.learn.presets import find_preset, require_env, usual_folder
from mattock.learn.runs import Run, RunConfig, require_unused, sole_writer
from mattock.learn.settings import as_json, flat_settings, require_same_settings
from mattock.learn.trained import require_same_spaces
from mattock.learn.worker import work
from mattock.progress import Report, silent
from mattock.recording.clips import Paths
from mattock.stored_spaces import describe_space

_DEFAULT_BUDGET = Budget(minutes=3)
_MAX_WORKERS = 4096


def train(
    env: str | None = None,
    out: str | Path | None = None,
    budget: Budget | None = None,
    config: TrainConfig | None = None,
    *,
    algo: Algorithm | None = None,
    data: Paths | None = None,
    init: str | Path | Run | None = None,
    preset: str | None = None,
    env_options: Mapping[str, Any] | None = None,
    resume: bool = False,
    device: str = "cpu",
    threads: int | None = None,
    workers: int = 1,
    ray: str | None = None,
    wandb: str | None = None,
    checkpoint_seconds: float = 30,
    report: Report = silent,
) -> Run:
    """Train on `env` until the budget (3 minutes by default) is spent.

    `algo`, `data` and `init` replace those of the config. Env options that are not given are those of the
    run `init`, or else of the recordings in `data`.

    A `preset`, such as "minetester", supplies the env, the budget, the config and each env option that is
    not given. `out` is by default in runs/, under the name of the env or else of the preset.

    With `resume`, a run that `out` already holds continues from its newest checkpoint with its own
    settings. A budget then counts from the start of the run, and replaces the stored one.
    `threads` applies to the envs and to PyTorch alike.

    Several `workers`, each with `config.worlds` worlds and `threads` threads, train one network on the
    Ray cluster at the address `ray`, or on this computer. `wandb` names a Weights & Biases project.
    """
    if isinstance(env, type):
        raise InputError(f"a run must find its scenario again, so name it as 'my_file.py:{env.__name__}'")
    out, env_options = Path(out or usual_folder(env, preset)), dict(env_options or {})
    if preset is not None:
        chosen = find_preset(preset)
        env, config, env_options = (
            env or chosen.env,
            config or chosen.config_for(algo or "ppo"),
            chosen.env_options | env_options,
        )
        budget = budget or chosen._budget_in(out, resume)
    env = canonical_name(require_env(env))
    given: dict[str, Any] = {"algo": algo, "data": data, "init": init}
    config = replace(
        config or default_config(env, algo or "ppo"),
        **{name: value for name, value in given.items() if value is not None},
    )
    # Fail before compiling anything.
    on_ray = checks.integer("workers", workers, 1, _MAX_WORKERS) > 1 or ray is not None
    if wandb is not None:
        from mattock.learn.wandb_log import wandb_log

    previous = Run.open(out) if resume and (out / "config.json").exists() else None
    if previous:
        stored = flat_settings(previous.config.env, previous.config.env_options, previous.config.training)
        require_same_settings(out, stored, env, env_options, config)
        config, env_options = previous.config.training, previous.config.env_options
        budget = budget or previous.config.budget
    else:
        require_unused(out)
        config, env_options = inherit(env, config, env_options)
        env_options = {**training_options(env), **env_options}
    if not on_ray:
        find_device(device)
    elif config.algo == "ppo":
        checks.choice("device for Ray workers", device, ("cpu", "cuda"))
        from mattock.learn.data_parallel import train_on_ray
    else:
        raise InputError(f"--workers shares out only PPO; --algo {config.algo} trains in one process")

    envs = make_training_vec(
        env, 1 if on_ray else config.worlds, threads, **env_options
    )  # workers have their own
    with closing(envs), sole_writer(out), ExitStack() as stack:
        if previous:
            require_same_spaces(previous, envs)
        else:
            require_unused(out)  # Again: another run may have begun while the envs compiled.
            require_same_action_names(config.data, envs)
            if config.init is not None:
                require_same_spaces(Run.around(Path(config.init)), envs)
        run = Run(out, _describe_run(env, envs, budget or _DEFAULT_BUDGET, config))
        stack.enter_context(_ending_tidily(run, is_new=not previous))
        run._write_config()
        also_log = None if wandb is None else stack.enter_context(wandb_log(run, wandb))
        journal = stack.enter_context(closing(Journal(run, report, also_log)))
        if on_ray:
            new_network(run.config)  # A faulty network should fail here, with its own traceback.
            with ray_cluster(ray or LOCAL):
                train_on_ray(
                    journal,
                    workers=workers,
                    device=device,
                    threads=threads,
                    checkpoint_seconds=checkpoint_seconds,
                )
        else:
            if threads is not None:
                torch.set_num_threads(threads)
            checkpoint = journal.newest_checkpoint()
            work(
                run.config,
                envs,
                checkpoint,
                journal.keep,
                device=device,
                checkpoint_seconds=checkpoint_seconds,
            )
    return run


@contextmanager
def _ending_tidily(run: Run, is_new: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if saved := run.checkpoints():
            steps = int(saved[-1].stem)
            interrupt.add_note(f"{run.folder} is saved at {steps:,} steps; continue it with --resume")
        elif is_new:
            run._discard()
        raise
    except Exception:
        # Nothing is lost, and the same command must work once a faulty scenario is mended.
        if is_new and not run.metrics():
            run._discard()
        raise


def _describe_run(env: str, envs: VoxelVectorEnv, budget: Budget, config: TrainConfig) -> RunConfig:
    return RunConfig(
        env=env,
        # Every option is stored, so that a later change of a default cannot alter what the network sees.
        env_options=as_json(envs.options),
        budget=budget,
        training=config,
        observation_space=describe_space(envs.single_observation_space),
        action_space=describe_space(envs.single_action_space),
    )

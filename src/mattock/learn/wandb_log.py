"""Mirrors a run's settings and metrics to Weights & Biases."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
import wandb

from mattock.errors import InputError
from mattock.files import write_atomically
from mattock.learn.runs import Run


@contextmanager
def wandb_log(run: Run, project: str) -> Iterator[Callable[[dict[str, float]], None]]:
    """A function that logs one row. A run folder is one W&B run, and its parent folder is the group."""
    folder = run.folder.resolve()
    id_path = folder / "wandb" / "id"
    is_new = not id_path.exists()
    try:
        mirror = wandb.init(
            project=project,
            id=secrets.token_hex(6) if is_new else id_path.read_text().strip(),
            resume=None if is_new else "allow",
            name=f"{folder.parent.name}/{folder.name}",
            group=folder.parent.name,
            dir=folder,
            config=msgspec.to_builtins(run.config),
            allow_val_change=True,  # A resumed run may have a new budget.
            reinit="create_new",  # The caller may have a W&B run of their own.
            settings=wandb.Settings(console="off", quiet=True),  # Leave the terminal to the progress bar.
        )
    except wandb.Error as error:
        raise InputError(f"cannot log to Weights & Biases: {error}") from None

    exit_code = 1
    try:
        write_atomically(id_path, mirror.id.encode())
        # W&B's own step never goes back, but ours does when a kill loses work.
        mirror.define_metric("*", step_metric="steps")
        for row in run.metrics() if is_new else []:
            mirror.log(row)
        yield mirror.log
        exit_code = 0
    finally:
        mirror.finish(exit_code)

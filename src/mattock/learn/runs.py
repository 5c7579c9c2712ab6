"""A run folder: `config.json`, `system.jsonl`, `metrics.jsonl`, `tensorboard/` and `checkpoints/`."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec

from mattock.errors import FormatError, InputError
from mattock.files import write_atomically
from mattock.learn.config import Budget, TrainConfig
from mattock.learn.spaces import Description

__all__ = ["Run", "RunConfig"]

FORMAT = 1
_RECENT_CHECKPOINTS = 3


class RunConfig(msgspec.Struct, frozen=True, kw_only=True):
    """All that is needed to rebuild the env, the observation pipeline and the network."""

    format: int = FORMAT
    env: str
    env_options: dict[str, Any]
    budget: Budget
    training: TrainConfig
    observation_space: Description
    action_space: Description


class _Header(msgspec.Struct):
    format: int


@dataclass(frozen=True)
class Run:
    folder: Path
    config: RunConfig

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        path = Path(folder, "config.json")
        if not path.is_file():
            raise InputError(f"{folder} is not a run folder: it has no config.json")
        try:
            version = msgspec.json.decode(path.read_bytes(), type=_Header).format
            if version > FORMAT:
                raise FormatError(f"{path} has format {version}, and this mattock reads {FORMAT}; upgrade it")
            return cls(Path(folder), msgspec.json.decode(path.read_bytes(), type=RunConfig))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise FormatError(f"{path} is damaged: {error}") from None

    @classmethod
    def around(cls, path: Path) -> Self:
        """The run that `path` is the folder of, or a checkpoint of."""
        is_checkpoint = path.suffix == ".safetensors" and path.is_file()
        return cls.open(path.resolve().parent.parent if is_checkpoint else path)

    def write_config(self) -> None:
        text = msgspec.json.format(msgspec.json.encode(self.config), indent=2)
        write_atomically(self.folder / "config.json", text + b"\n")

    @property
    def metrics_path(self) -> Path:
        return self.folder / "metrics.jsonl"

    @property
    def system_path(self) -> Path:
        return self.folder / "system.jsonl"

    def metrics(self) -> list[dict[str, float]]:
        """A row for each update."""
        text = self.metrics_path.read_bytes() if self.metrics_path.exists() else b""
        whole_lines = text.split(b"\n")[:-1]  # A kill may leave half a line at the end.
        try:
            return [msgspec.json.decode(line, type=dict[str, int | float]) for line in whole_lines]
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise FormatError(f"{self.metrics_path} is damaged: {error}") from None

    def checkpoint_path(self, steps: int) -> Path:
        return self.folder / "checkpoints" / f"{steps:012d}.safetensors"

    def checkpoints(self) -> list[Path]:
        """Oldest first. The first is the untrained network."""
        return sorted(self.folder.glob("checkpoints/" + "[0-9]" * 12 + ".safetensors"))

    def prune_checkpoints(self) -> None:
        """Keep the first in each tenth of the budget, and the newest few."""
        budget, tenths_kept = self.config.budget, set()
        for path in self.checkpoints()[:-_RECENT_CHECKPOINTS]:
            tenth = budget.tenths_spent(int(path.stem), _seconds_of(path) if budget.minutes else 0)
            if tenth in tenths_kept:
                path.unlink()
            tenths_kept.add(tenth)

    def discard(self) -> None:
        """Remove what training wrote, and nothing else."""
        for name in "checkpoints", "tensorboard", "wandb":
            shutil.rmtree(self.folder / name, ignore_errors=True)
        for path in self.metrics_path, self.system_path, self.folder / "config.json":
            path.unlink(missing_ok=True)


def _seconds_of(checkpoint: Path) -> float:
    from safetensors import SafetensorError, safe_open  # Reading a run needs no extras.

    try:
        with safe_open(checkpoint, "np") as file:
            return float(file.get_tensor("seconds"))
    except SafetensorError:
        return 0  # Damage to an old checkpoint must not stop training.


def require_unused(folder: Path) -> None:
    """Refuse a folder that holds anything, so that no result is ever overwritten."""
    if (folder / "config.json").exists():
        raise InputError(f"{folder} already holds a run; choose another --out, or continue it with --resume")
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} is in use; choose a new or empty folder with --out")

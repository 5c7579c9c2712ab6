"""A run folder: `config.json`, `system.jsonl`, `metrics.jsonl`, `tensorboard/` and `checkpoints/`."""

import shutil
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
from gymnasium import Space

from mattock.errors import FormatError, InputError, StateError
from mattock.files import write_atomically
from mattock.learn.config import Budget, TrainConfig
from mattock.stored_spaces import build_space

T = TypeVar("T")

FORMAT = 1
SEEDS_FILE = "seeds.json"
_RECENT_CHECKPOINTS = 3


class RunConfig(msgspec.Struct, frozen=True, kw_only=True):
    """All that is needed to rebuild the env, the observation pipeline and the network."""

    format: int = FORMAT
    env: str
    env_options: dict[str, Any]
    budget: Budget
    training: TrainConfig
    observation_space: dict[str, Any]
    action_space: dict[str, Any]

    def __post_init__(self) -> None:
        try:
            self.spaces()
        except (LookupError, OverflowError, AssertionError) as error:  # msgspec reports only a ValueError
            raise ValueError(f"a space is malformed: {error!r}") from None

    def spaces(self) -> tuple[Space[Any], Space[Any]]:
        """Of observations and of actions."""
        return build_space(self.observation_space), build_space(self.action_space)


class _Header(msgspec.Struct):
    format: int


def read_versioned(path: Path, kind: type[T], text: str | None = None) -> T:
    """From the file, or from a `text` that is part of it."""
    try:
        data = path.read_bytes() if text is None else text
        version = msgspec.json.decode(data, type=_Header).format
        if version > FORMAT:
            raise FormatError(f"{path} has format {version}, and this mattock reads {FORMAT}; upgrade it")
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FormatError(f"{path} is damaged: {error}") from None


def write_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n")


@dataclass(frozen=True)
class Run:
    folder: Path
    config: RunConfig

    def __fspath__(self) -> str:
        """So that what `train` returns goes wherever its folder does."""
        return str(self.folder)

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        path = Path(folder, "config.json")
        if Path(folder, SEEDS_FILE).exists():
            raise InputError(f"{folder} holds several seeds; name one folder in it, or use `mattock compare`")
        if not path.is_file():
            raise InputError(f"{folder} is not a run folder: it has no config.json")
        return cls(Path(folder), read_versioned(path, RunConfig))

    @classmethod
    def around(cls, path: Path) -> Self:
        """The run that `path` is the folder of, or a checkpoint of."""
        if path.suffix != ".safetensors" or not path.is_file():
            return cls.open(path)
        home = path.resolve().parent
        if home.name == "checkpoints" and (home.parent / "config.json").is_file():
            return cls.open(home.parent)
        return cls(path, read_versioned(path, RunConfig, _config_in(path)))  # copied out of its run

    def _write_config(self) -> None:
        write_json(self.folder / "config.json", self.config)

    @property
    def _metrics_path(self) -> Path:
        return self.folder / "metrics.jsonl"

    @property
    def _system_path(self) -> Path:
        return self.folder / "system.jsonl"

    @property
    def _tasks_path(self) -> Path:
        return self.folder / "tasks.csv"

    def metrics(self) -> list[dict[str, float]]:
        """A row for each update."""
        text = self._metrics_path.read_bytes() if self._metrics_path.exists() else b""
        whole_lines = text.split(b"\n")[:-1]  # A kill may leave half a line at the end.
        try:
            return [msgspec.json.decode(line, type=dict[str, int | float]) for line in whole_lines]
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise FormatError(f"{self._metrics_path} is damaged: {error}") from None

    def checkpoint_path(self, steps: int) -> Path:
        return self.folder / "checkpoints" / f"{steps:012d}.safetensors"

    def checkpoints(self) -> list[Path]:
        """Oldest first. The first is the untrained network."""
        return sorted(self.folder.glob("checkpoints/" + "[0-9]" * 12 + ".safetensors"))

    def _prune_checkpoints(self) -> None:
        """Keep the first in each tenth of the budget, and the newest few."""
        budget, tenths_kept = self.config.budget, set()
        for path in self.checkpoints()[:-_RECENT_CHECKPOINTS]:
            tenth = budget._tenths_spent(int(path.stem), _seconds_of(path) if budget.minutes else 0)
            if tenth in tenths_kept:
                path.unlink()
            tenths_kept.add(tenth)

    def _discard(self) -> None:
        """Remove what training wrote, and nothing else."""
        for name in "checkpoints", "tensorboard", "wandb":
            shutil.rmtree(self.folder / name, ignore_errors=True)
        for path in self._metrics_path, self._system_path, self._tasks_path, self.folder / "config.json":
            path.unlink(missing_ok=True)


def _config_in(checkpoint: Path) -> str:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(checkpoint, "np") as file:
            return str((file.metadata() or {})["config"])
    except (SafetensorError, KeyError):
        raise FormatError(f"{checkpoint} is damaged, or is not a checkpoint of mattock's") from None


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
    if (folder / SEEDS_FILE).exists():
        raise InputError(
            f"{folder} holds several seeds; choose another --out, or go on with --seeds --resume"
        )
    if folder.exists() and (not folder.is_dir() or any(path.is_file() for path in folder.rglob("[!.]*"))):
        raise InputError(f"{folder} is in use; choose a new or empty folder with --out")


def sole_writer(folder: Path) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout  # Reading a run needs no extras.

    folder.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise StateError(f"another process is training in {folder}; stop it first") from None

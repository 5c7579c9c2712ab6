"""The options of the tile game's training env."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from mattock import checks
from mattock.errors import InputError
from mattock.loading import absolute_reference
from mattock.mmo.curricula.sources import absolute_source


class CompetitionOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    curriculum: str = "baseline"  # or a curriculum file, a pickle, or my_file.py:tasks
    sampler: str = "weights"  # or "uniform", "progress", or my_file.py:Sampler
    reward: str = "shaped"  # or "task", or my_file.py:measure
    features: str = "default"  # or my_file.py:Features
    team_size: int = 1
    survivors: int = 8  # an episode is cut when no more are left
    config: dict[str, Any] = {}  # keys of the game's config, such as {"HORIZON": 256}
    encoder: str | None = None  # a model that embeds the tasks; by default, the curriculum's own

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            name: portable(name, getattr(self, name))
            for name in ("curriculum", "sampler", "reward", "features")
        }
        checked["team_size"] = checks.integer("team_size", self.team_size, 1, 8192)
        checked["survivors"] = checks.integer("survivors", self.survivors, 0, 8192)
        for name, value in (checked | {"config": checked_changes(self.config)}).items():
            msgspec.structs.force_setattr(self, name, value)


def portable(option: str, source: Any) -> str:
    """In a form that works from any folder, so that a run finds it again."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a run must find its {option} again, so give a name or a file, not {source!r:.80}")
    text = os.fspath(source)
    if option == "curriculum":
        return absolute_source(text) if re.search(r"[./:]", text) or Path(text).is_file() else text.lower()
    return absolute_reference(text) if ":" in text or text.endswith(".py") else text.lower()


def checked_changes(config: Any) -> dict[str, Any]:
    if not isinstance(config, Mapping):
        raise InputError(f'config must be a dict such as {{"HORIZON": 256}}, not {config!r}')
    return dict(config)

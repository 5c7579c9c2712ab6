"""Who is entered in a tournament: what is in its folder, and whoever else is named."""

import os
from collections.abc import Sequence
from pathlib import Path

from mattock.errors import InputError
from mattock.experiments.mmo.contestants import Contestant, is_script
from mattock.learn.runs import Run
from mattock.loading import load_module

_FACTORY = "policy"


def find_entries(folder: Path, others: Sequence[str]) -> dict[str, Contestant]:
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; put runs, checkpoints or .py files of agents in one")
    if (folder / "config.json").is_file():
        sources = {f"step {int(path.stem):,}": str(path) for path in Run.open(folder).checkpoints()}
    else:
        sources = {name: source for path in sorted(folder.iterdir()) for name, source in _entries_at(path)}
    for source in others:
        name = source if source.partition(":")[0] in ("random", "scripted") else Path(source).name
        if sources.setdefault(name, source) != source:
            raise InputError(f"two entries are called {name!r}: {sources[name]} and {source}")
    if len(sources) < 2:
        raise InputError(f"a tournament needs two entries, and {folder} and --add give {len(sources)}")
    return {name: Contestant.find(source) for name, source in sources.items()}


def _entries_at(path: Path) -> list[tuple[str, str]]:
    """A file of code enters each scripted agent that it defines, and its `policy` factory."""
    if path.name.startswith((".", "_")):
        return []
    if path.suffix.lower() == ".safetensors" or (path / "config.json").is_file():
        return [(path.name, os.fspath(path))]
    if path.is_dir():
        return [
            (f"{path.name}/{seed.name}", str(seed))
            for seed in sorted(path.glob("seed-*/"))
            if (seed / "config.json").is_file()
        ]
    if path.suffix != ".py":
        return []
    module = load_module(path)
    defined = {
        name: each
        for name, each in vars(module).items()
        if getattr(each, "__module__", None) == module.__name__
    }
    names = [
        name for name, each in defined.items() if name == _FACTORY or (is_script(each) and name[0] != "_")
    ]
    return [(f"{path.stem}:{name}", f"{path}:{name}") for name in names]

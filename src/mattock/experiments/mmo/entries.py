"""Who is entered in a tournament: what is in its folder, and whoever else is named."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mattock.errors import InputError
from mattock.experiments.mmo.contestants import Contestant, is_script
from mattock.experiments.policies import bot_at
from mattock.learn.runs import Run
from mattock.loading import load_module

_FACTORY = "policy"
_USUAL_OTHERS = ("scripted", "random")
_WHAT_ENTERS = (
    "runs, checkpoints, .bot files, "
    f"or .py files with subclasses of nmmo.Scripted or a factory named {_FACTORY}"
)


def find_entries(folder: Path, others: Sequence[str] | None) -> dict[str, Contestant]:
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; it should hold {_WHAT_ENTERS}")
    if (folder / "config.json").is_file():
        sources = {f"{int(path.stem):,} steps": str(path) for path in Run.open(folder).checkpoints()}
    else:
        sources = {name: source for path in sorted(folder.iterdir()) for name, source in _entries_at(path)}
    if not sources and others is None:
        raise InputError(f"{folder} has no entry; it should hold {_WHAT_ENTERS}")
    for source in _USUAL_OTHERS if others is None else others:
        name = Path(source).name
        if sources.setdefault(name, source) != source:
            raise InputError(f"two entries are called {name!r}: {sources[name]} and {source}")
    if len(sources) < 2:
        raise InputError(f"a tournament needs two entries, and {folder} and --add give {len(sources)}")
    return {name: _loaded(name, Contestant.find, source) for name, source in sources.items()}


def _loaded(name: str, load: Callable[[Any], Any], source: Any) -> Any:
    """Among many entries, an error must say whose it is."""
    try:
        return load(source)
    except InputError as error:
        raise InputError(f"cannot enter {name}: {error}") from None
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot enter {name}: {type(error).__name__}: {error}") from error


def _entries_at(path: Path) -> list[tuple[str, str]]:
    """A file of code enters each scripted agent that it defines, and its `policy` factory."""
    if path.name.startswith((".", "_")):
        return []
    if path.suffix == ".safetensors":
        return [(path.name if path.with_suffix("").exists() else path.stem, str(path))]
    if (path / "config.json").is_file() or bot_at(path):
        return [(path.name, str(path))]
    if path.is_dir():
        return [
            (f"{path.name}/{each.parent.name}", str(each.parent))
            for each in sorted(path.glob("seed-*/config.json"))
        ]
    if path.suffix != ".py":
        return []
    module = _loaded(path.name, load_module, path)
    names = [
        name
        for name, each in vars(module).items()
        if (name == _FACTORY and callable(each))
        or (is_script(each) and each.__module__ == module.__name__ and name[0] != "_")
    ]
    return [(f"{path.stem}:{name}", f"{path}:{name}") for name in names]

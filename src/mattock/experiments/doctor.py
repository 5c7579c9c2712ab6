"""Says which optional parts are installed, and what each missing one needs."""

import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib import metadata

from mattock.envs.registry import make
from mattock.errors import MattockError
from mattock.extras import EXTRAS, how_to_add
from mattock.jit.compiler import available_cores
from mattock.jit.functions import cache_folder
from mattock.luanti import installation
from mattock.progress import Report, silent


@dataclass(frozen=True)
class Finding:
    part: str
    works: bool
    detail: str  # what was found, or what to do


def examine(report: Report = silent) -> list[Finding]:
    """Luanti is started for real, since a client can be installed and yet unable to draw."""
    versions = f"{_version('mattock')}, Python {platform.python_version()}, Numba {_version('numba')}"
    return [
        Finding("mattock", True, versions),
        Finding("Computer", True, f"{sys.platform}, {platform.machine()}, {available_cores()} cores"),
        Finding("Compiled code", True, str(cache_folder())),
        *(_extra(name, *described) for name, described in EXTRAS.items()),
        *_luanti(report),
    ]


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _extra(name: str, part: str, packages: tuple[str, ...]) -> Finding:
    if missing := [package for package in packages if not _version(package)]:
        return Finding(part, False, f"needs {', '.join(missing)}; {how_to_add(name)}")
    return Finding(part, True, f"{packages[0]} {_version(packages[0])}")


def _luanti(report: Report) -> Iterator[Finding]:
    parts: dict[str, Callable[[], str]] = {
        "Luanti server": lambda: " ".join(installation.server_command()),
        "Luanti client": installation.CLIENT.require,
        "Virtual display": installation.XVFB.require,
        "Minetest Game": lambda: str(installation.find_game("minetest_game")),
    }
    findings = [_attempt(part, find) for part, find in parts.items()]
    yield from findings
    if all(finding.works for finding in findings):
        report("Starting Luanti", 0.0, "")
        yield _attempt("Luanti at work", _try_luanti)
        report("Starting Luanti", 1.0, "")


def _attempt(part: str, find: Callable[[], str]) -> Finding:
    try:
        return Finding(part, True, find())
    except MattockError as error:
        return Finding(part, False, str(error))


def _try_luanti() -> str:
    with closing(make("mattock/Luanti-v0", radius=8)) as env:
        env.reset(seed=0)
        return f"version {env.world.version} served a world and drew a frame"

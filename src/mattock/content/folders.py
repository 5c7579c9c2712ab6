"""Finds and reads the files that users supply, whatever the letter case of their names."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mattock.content.pictures import MAX_TOTAL_BYTES
from mattock.errors import InputError


def user_path(what: str, path: object) -> Path:
    """Absolute, so that it outlasts a change of folder."""
    if not isinstance(path, str | os.PathLike) or not str(path) or "\0" in str(path):
        raise InputError(f"expected the path of {what}, not {path!r}")
    with reading(path):
        return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 - a link keeps its name


@contextmanager
def reading(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror or error}") from None


def children(folder: Path | None) -> dict[str, Path]:
    """By lower-case name and in that order, without what editors and file managers hide there."""
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()) if folder and folder.is_dir() else ():
        if path.name[0] != "." and found.setdefault(path.name.lower(), path) != path:
            raise InputError(f"{path} and {found[path.name.lower()].name} differ only in case; remove one")
    return dict(sorted(found.items()))


def files_in(folder: Path | None, suffix: str) -> dict[str, Path]:
    """By lower-case name, less the suffix."""
    paths = children(folder).items()
    return {
        name.removesuffix(suffix): path for name, path in paths if name.endswith(suffix) and path.is_file()
    }


def read_files(paths: Iterable[Path], most_bytes: int) -> dict[Path, bytes]:
    sizes = {path: path.stat().st_size for path in paths}
    check_sizes(((str(path), size) for path, size in sizes.items()), most_bytes)
    return {path: path.read_bytes() for path in sizes}


def check_sizes(sizes: Iterable[tuple[str, int]], most_bytes: int) -> None:
    total = 0
    for name, size in sizes:
        if size > most_bytes:
            raise InputError(f"{name}: it has {size:,} bytes, and the limit is {most_bytes:,}")
        if (total := total + size) > MAX_TOTAL_BYTES:
            raise InputError(f"{name}: with it, the files pass the limit of {MAX_TOTAL_BYTES:,} bytes")

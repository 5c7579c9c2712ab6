"""A .bot file: a line that names the format, and then Python. Its suffix keeps it from being imported."""

import re
from pathlib import Path

from mattock.errors import FormatError, InputError
from mattock.files import write_atomically

FORMAT = 1
_HEAD = "# mattock bot, format "
_MOST_BYTES = 2**20


def write_bot(path: Path, code: str) -> None:
    write_atomically(path, f"{_HEAD}{FORMAT}\n{code}".encode(errors="replace"))


def read_bot(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if path.stat().st_size > _MOST_BYTES:
        raise FormatError(f"{path} is too large for a bot")
    head, _, code = path.read_text(encoding="utf-8-sig", errors="replace").partition("\n")
    if not (found := re.fullmatch(rf"{_HEAD}([1-9]\d{{0,8}})", head.strip(), re.IGNORECASE)):
        raise FormatError(f"{path} is not a bot, whose first line is `{_HEAD}{FORMAT}`")
    if int(found[1]) > FORMAT:
        raise FormatError(f"{path} has format {found[1]}, and this mattock reads {FORMAT}; upgrade mattock")
    return code

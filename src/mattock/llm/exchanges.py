"""The log of a run's exchanges with its model: a line of JSON for each."""

from pathlib import Path
from typing import TypedDict

import msgspec

from mattock.errors import FormatError, InputError

FORMAT = 1
LOG_NAME = "exchanges.jsonl"


class Message(TypedDict):
    role: str
    content: str


class Exchange(msgspec.Struct, tag="exchange", kw_only=True):
    format: int = FORMAT
    purpose: str
    model: str
    messages: list[Message]
    reply: str
    is_cut_off: bool
    prompt_tokens: int
    reply_tokens: int
    is_estimate: bool  # the server gave no counts
    seconds: float


class Resumption(msgspec.Struct, tag="resumption", kw_only=True):
    """The run went on from a checkpoint, at which it had made only so many exchanges."""

    format: int = FORMAT
    kept: int


class _Header(msgspec.Struct):
    format: int


def read_log(path: Path) -> list[Exchange | Resumption]:
    path = path / LOG_NAME if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"there is no log of exchanges at {path}")
    lines, entries = path.read_text(encoding="utf-8-sig", errors="replace").split("\n"), []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and (version := msgspec.json.decode(line, type=_Header).format) > FORMAT:
                raise FormatError(f"{path} has format {version}, and this mattock reads {FORMAT}; upgrade it")
            entries += [msgspec.json.decode(line, type=Exchange | Resumption)] if line.strip() else []
        except msgspec.DecodeError as error:
            is_followed_by_resumption = '"resumption"' in "".join(lines[number : number + 1])
            if number < len(lines) and not is_followed_by_resumption:  # a kill may leave half a line
                raise FormatError(f"line {number} of {path} is damaged: {error}") from None
    return entries


def append(path: Path, entry: Exchange | Resumption) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(b"\n" * isinstance(entry, Resumption) + msgspec.json.encode(entry) + b"\n")

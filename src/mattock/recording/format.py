"""What is on disk in format 1. docs/recordings.md describes it."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import av
import msgspec
import numpy as np
from msgspec import Meta, Struct

from mattock.errors import FormatError, InputError

FORMAT, VERSION = "mattock-recording", 1
HEADER, LOG, ARRAYS = "recording.json", "steps.log", "arrays.zlib"
MOST_ROWS = 16  # in a block, and so from one key frame to the next

_PREFIX = struct.Struct("<III")  # the body's length, the CRC of that length, the CRC of the body
# Gymnasium asserts that a space's arguments are sound.
_PARSING_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    OverflowError,
    AssertionError,
    msgspec.DecodeError,
    zlib.error,
    av.FFmpegError,
)

Count = Annotated[int, Meta(ge=0)]
Key = tuple[str | int, ...]  # the way to one array of a nested observation or action
Column = bytes | list[str]
Stream = Literal["image", "view", "arrays"]


class Video(Struct, frozen=True):
    """How an array of pixels becomes one picture: the images of a stack stand one above another."""

    shape: tuple[Count, ...]
    channels: Literal[1, 3]
    stack_first: bool  # the array is (stack, height, width, channels), not (height, width, stack × channels)


class Player(Struct, frozen=True):
    name: str
    first_step: Count
    observation_space: dict[str, Any]
    action_space: dict[str, Any]
    image: Key | None  # the part of the observation that is pixels
    videos: dict[Literal["image", "view"], Video]


class Header(Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    created: str
    env: str | None
    options: dict[str, Any]
    seed: int | None
    fps: Annotated[float, Meta(gt=0)]
    lossless: bool
    action_names: tuple[str, ...] | None
    metadata: dict[str, Any]
    players: tuple[Player, ...]


class Span(Struct, frozen=True):
    """A block's bytes in another file: a packet for each row of a video, or one piece for all the arrays."""

    offset: Count
    sizes: tuple[Count, ...]
    crc: int


class StoredEvent(Struct, frozen=True):
    kind: str
    actor: int | None = None
    object: str = ""
    count: int | float = 1
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    tick: int = 0


class Block(Struct, frozen=True):
    """Some observations and the steps that led to them. No step leads to the one row of the first block."""

    rows: Annotated[int, Meta(ge=1)]
    spans: dict[Stream, Span]
    actions: list[Column]
    rewards: list[float]
    terminated: list[bool]
    truncated: list[bool]
    controllers: list[str]
    events: list[msgspec.Raw]  # both are decoded only when they are asked for
    infos: list[msgspec.Raw]


class _Stamp(Struct):
    format: str
    version: int


def player_folder(path: Path, index: int) -> Path:
    return path / f"player_{index}"


def stream_file(folder: Path, stream: Stream) -> Path:
    return folder / (ARRAYS if stream == "arrays" else f"{stream}.h264")


def plain(value: Any) -> Any:
    """An `enc_hook` for what msgspec does not know. Objects are described, never pickled."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def log_record(block: Block | None) -> bytes:
    """None marks a recording that was closed."""
    body = msgspec.msgpack.encode(block)
    return _PREFIX.pack(len(body), zlib.crc32(struct.pack("<I", len(body))), zlib.crc32(body)) + body


def read_log(path: Path) -> tuple[list[Block], bool]:
    """The whole blocks, and whether the log was closed. A last record that was cut short is left out."""
    blocks: list[Block] = []
    with reading(path):
        data, at = memoryview(path.read_bytes()), 0
        while at + _PREFIX.size <= len(data):
            length, length_crc, crc = _PREFIX.unpack_from(data, at)
            body = data[at + _PREFIX.size :][:length]
            if zlib.crc32(data[at : at + 4]) != length_crc or (
                len(body) == length and zlib.crc32(body) != crc
            ):
                raise damaged(path, f"the checksum of the record at byte {at:,} is wrong")
            if len(body) < length:
                break
            if (block := _BLOCKS.decode(body)) is None:
                return blocks, True
            blocks.append(block)
            at += _PREFIX.size + length
    return blocks, False


_BLOCKS: msgspec.msgpack.Decoder[Block | None] = msgspec.msgpack.Decoder(Block | None)


def read_header(folder: Path) -> Header:
    path = folder / HEADER
    with reading(path):
        if not path.is_file():
            raise InputError(
                f"{folder} is not a recording: it has no {HEADER}; find_recordings lists those in a folder"
                if folder.exists()
                else f"there is no recording at {folder}"
            )
        text = path.read_text(encoding="utf-8-sig")
        stamp = msgspec.json.decode(text, type=_Stamp)
        if stamp.format != FORMAT or stamp.version < 1:
            raise damaged(path, f"it claims to be {stamp.format!r}, version {stamp.version}")
        if stamp.version > VERSION:
            raise FormatError(
                f"{folder} is in recording format {stamp.version}, and this release reads up to {VERSION}; "
                "upgrade mattock"
            )
        header = msgspec.json.decode(text, type=Header)
    if not header.players:
        raise damaged(path, "it lists no player")
    return header


def damaged(path: Path, reason: object) -> FormatError:
    return FormatError(f"{path} is damaged: {reason}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blames `path` for what goes wrong while it is parsed."""
    try:
        yield
    except (FormatError, InputError):
        raise
    except FileNotFoundError:
        raise damaged(path.parent, f"{path.name} is missing") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except _PARSING_ERRORS as error:
        raise damaged(path, error) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise InputError(f"cannot write {path}: {error.filename} exists, and is never overwritten") from error
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error

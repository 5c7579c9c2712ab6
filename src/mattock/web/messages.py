"""What pages and programs may send, as JSON. Anything else closes their connection."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from mattock import checks
from mattock.web.wire import MAX_NAME
from mattock.world.actions import BUTTONS, HOTBAR_KEYS

KEYS = frozenset((*BUTTONS, *HOTBAR_KEYS, "inventory", "swapHands"))
MAX_LINE = 1000

_Name = Annotated[str, Meta(max_length=MAX_NAME)]
_Seat = Annotated[int, Meta(ge=0)]
_Degrees = Annotated[float, Meta(ge=-3600, le=3600)]
_Fraction = Annotated[float, Meta(ge=0, le=1)]  # of the frame's width or height


class _Message(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag=str.lower):
    pass


class Hello(_Message, frozen=True):
    """The first message. One who returns with the same `identity` gets their seat back."""

    identity: Annotated[str, Meta(min_length=1, max_length=64)]
    role: Literal["player", "spectator", "program"]
    name: _Name = ""
    seat: _Seat | None = None


class Keys(_Message, frozen=True):
    """Sent at every change."""

    held: frozenset[str] = frozenset()
    turn: tuple[_Degrees, _Degrees] = (0.0, 0.0)  # since the last of these
    cursor: tuple[_Fraction, _Fraction] | None = None  # while a screen is open

    def __post_init__(self) -> None:
        if not self.held <= KEYS:
            raise ValueError("unknown key")


class Seen(_Message, frozen=True):
    """One more frame has been drawn."""


class Say(_Message, frozen=True):
    text: Annotated[str, Meta(max_length=MAX_LINE)]


class Rename(_Message, frozen=True):
    name: _Name


class Follow(_Message, frozen=True):
    seat: _Seat
    from_behind: bool = False


class Control(_Message, frozen=True):
    what: Literal[
        "sit", "stand", "hand_over", "record", "pause", "step", "slower", "faster",
        "save", "return", "rewind", "restart", "command_mode", "stop",
    ]  # fmt: skip


class Answer(_Message, frozen=True):
    """To a script that has asked for a key or a point. With neither, it is cancelled."""

    key: Annotated[str, Meta(max_length=32)] | None = None
    point: tuple[_Fraction, _Fraction] | None = None


class Reset(_Message, frozen=True):
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.seed is not None:
            checks.env_seed(self.seed)


class Act(_Message, frozen=True):
    action: Any


FromPage = Keys | Seen | Say | Rename | Follow | Control | Answer
FromProgram = Reset | Act
Message = Hello | FromPage | FromProgram

decode_hello = msgspec.json.Decoder(Hello).decode
decode_from_page = msgspec.json.Decoder(FromPage).decode
decode_from_program = msgspec.json.Decoder(FromProgram).decode

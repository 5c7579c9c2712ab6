"""What the server sends to a program, as MessagePack."""

from typing import Any

import msgspec
from gymnasium import Space

from mattock.recording import layout
from mattock.recording.format import Column, plain

MAX_NAME = 24  # characters in a player's name


class Welcome(msgspec.Struct, tag=True):
    seat: int
    env: str
    observation_space: dict[str, Any]
    action_space: dict[str, Any]
    action_names: list[str] | None


class Outcome(msgspec.Struct, tag=True):
    columns: list[Column]  # of the observation
    info: dict[str, Any]
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False


class Mistake(msgspec.Struct, tag=True):
    text: str


Reply = Welcome | Outcome | Mistake
encode = msgspec.msgpack.Encoder(enc_hook=plain).encode
decode = msgspec.msgpack.Decoder(Reply).decode


def to_columns(space: Space[Any], observation: Any) -> list[Column]:
    return [layout.to_column([leaf]) for leaf in layout.flatten(space, observation, "the observation")]


def from_columns(space: Space[Any], columns: list[Column]) -> Any:
    pairs = zip(layout.leaves(space).values(), columns, strict=True)
    return layout.nest(space, (layout.from_columns(leaf, [column], 1)[0] for leaf, column in pairs))

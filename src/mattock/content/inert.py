"""The features of Minecraft that commands may name, and that do nothing here."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

Kind = Literal["things", "nbt", "commands", "effects", "rules", "options"]


class Feature(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """See data/inert.toml."""

    about: str
    things: tuple[str, ...] = ()
    nbt: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


@functools.cache
def inert_features() -> Mapping[str, Feature]:
    path = Path(__file__).parent / "data" / "inert.toml"
    return msgspec.toml.decode(path.read_bytes(), type=dict[str, Feature])


@functools.cache
def inert_names(kind: Kind) -> Mapping[str, str]:
    """The feature that each belongs to."""
    return {name: title for title, feature in inert_features().items() for name in getattr(feature, kind)}


def feature_of(kind: Kind, name: str) -> str | None:
    features = {each.lower(): title for each, title in inert_names(kind).items()}
    return features.get(name.lower(), features.get("*"))

"""The option that the tile game's commands share."""

from collections.abc import Iterable
from typing import Annotated, Any

import tyro

from mattock.cli.common import split_settings
from mattock.errors import InputError

GameSettings = Annotated[
    tyro.conf.UseAppendAction[list[str]],
    tyro.conf.arg(name="set", metavar="config=JSON", help='Keys of the game, as in config={"HORIZON":256}.'),
]


def game_changes(settings: Iterable[str], whose: str) -> Any:
    if unknown := (options := split_settings(settings)).keys() - {"config"}:
        raise InputError(f"""{whose} one option is config, as in --set 'config={{"{min(unknown)}": ...}}'""")
    return options.get("config")

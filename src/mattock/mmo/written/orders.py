"""Turns a bot's actions into the game's verbs. The bot names things by id, and the game by row."""

from collections.abc import Mapping
from typing import Any

from mattock.errors import InputError, unknown_name
from mattock.mmo.core.action import Price
from mattock.mmo.core.observation import BasicObs, Observation
from mattock.mmo.written.interface import DIRECTIONS, STYLES, Action

_WORDS = {"move": DIRECTIONS, "style": STYLES}
_KEYS = Action.__annotations__.keys()


def checked_action(returned: Any) -> Mapping[str, Any]:
    """The complaints are for the bot's author, who may be a model."""
    if returned is None:
        return {}
    if not isinstance(returned, dict):
        raise InputError(f'act must return a dict such as {{"move": "north"}}, not {returned!r:.60}')
    if unknown := returned.keys() - _KEYS:
        raise unknown_name("key of an action", min(unknown)[:40], _KEYS)
    for key, value in returned.items():
        if value is not None and (value not in _WORDS[key] if key in _WORDS else type(value) is not int):
            wanted = f"one of {', '.join(_WORDS[key])}" if key in _WORDS else "an int"
            raise InputError(f"an action's {key!r} must be {wanted}, not {value!r:.60}")
    return returned


def as_verbs(action: Mapping[str, Any], seen: Observation) -> dict[str, dict[str, int]]:
    """What is out of sight is passed over, as the game passes over whatever is not allowed."""

    def row_of(key: str, table: BasicObs | None) -> int | None:
        return None if table is None else table.index(action[key])

    verbs = {}
    for key in (key for key, value in action.items() if value is not None):
        if key == "move":
            verbs["Move"] = {"Direction": DIRECTIONS.index(action[key])}
        elif key == "attack" and (row := row_of(key, seen.entities)) is not None:
            verbs["Attack"] = {"Style": STYLES.index(action.get("style") or STYLES[0]), "Target": row}
        elif key in ("use", "destroy") and (row := row_of(key, seen.inventory)) is not None:
            verbs[key.capitalize()] = {"InventoryItem": row}
        elif key == "sell" and (row := row_of(key, seen.inventory)) is not None:
            price = min(action.get("price") or 1, seen.config.PRICE_N_OBS)
            verbs["Sell"] = {"InventoryItem": row, "Price": Price.index(price)}
        elif key == "buy" and (row := row_of(key, seen.market)) is not None:
            verbs["Buy"] = {"MarketItem": row}
    return verbs

"""What a policy sees of the game, and what its choices mean. Subclass `Features`, or write the like."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.jit import Pool
from mattock.mmo.competition.describing import (
    NEIGHBORS,
    PRICES,
    SLOTS,
    TYPES,
    Allowed,
    Description,
    Meanings,
    Seen,
    describe,
)
from mattock.mmo.competition.routes import VISION
from mattock.mmo.core.config import Config
from mattock.mmo.engine.state import NOTHING, Label, Profile
from mattock.mmo.spaces import Layout

POINTS_AT = {
    "move": "moves",
    "attack": "neighbors",
    "recipient": "neighbors",
    "style": "styles",
    "buy": "market",
}
POINTS_AT |= dict.fromkeys(("use", "destroy", "sell", "give"), "items")
"""For each head that chooses a row, the feature that has those rows."""

_NEEDS = {"PLAYER_VISION_RADIUS": VISION, "ITEM_INVENTORY_CAPACITY": SLOTS, "PROVIDE_ACTION_TARGETS": True}
_NEEDS |= dict.fromkeys(("COMBAT_SYSTEM_ENABLED", "EXCHANGE_SYSTEM_ENABLED"), True)


class Features:
    """Seats count through the agents of the first world, then of the second, and so on."""

    def __init__(self, config: Config, worlds: int) -> None:
        for key, needed in _NEEDS.items():
            if getattr(config, key) != needed:
                raise InputError(
                    f"the default features need {key}={needed}; for anything else, write your own"
                )
        layout = Layout(config)
        seats = worlds * layout.players
        self._descriptions = np.zeros(seats, Description.dtype)
        self._meanings = np.zeros(seats, Meanings.dtype)
        self._arrays, raw = {}, self._descriptions.view(np.uint8).reshape(seats, -1)
        for name, (kind, start, *_) in (Description.dtype.fields or {}).items():
            shape = (*kind.shape, -1) if kind.shape and kind.base.names else (-1,)
            self._arrays[name] = raw[:, start : start + kind.itemsize].reshape(seats, *shape)
        self.observation_space = spaces.Dict(
            {
                name: spaces.Box(0, 1 if name == "action_mask" else 255, array.shape[1:], np.uint8)
                for name, array in self._arrays.items()
            }
        )
        heads = (Allowed.dtype.fields or {}).items()
        self.action_space = spaces.Dict([(name, spaces.Discrete(field[0].itemsize)) for name, field in heads])

        self._seen = seen = Seen(
            players=layout.players, mask_size=layout.mask_size, mask_at=layout.format.mask_at
        )
        seen.tile_columns = layout.format.tile_columns
        seen.being_rows = layout.format.beings
        seen.listing_rows = layout.format.listings
        seen.middle, seen.radius = config.MAP_SIZE // 2, config.MAP_CENTER // 2
        seen.immunity, seen.horizon = config.COMBAT_SPAWN_IMMUNITY, config.HORIZON
        teams = -np.arange(layout.players + 1)
        for team, members in enumerate((config.TEAMS or {}).values(), start=1):
            teams[list(members)] = team
        seen.teams.point_at(teams)
        self._shapes: dict[str, tuple[int, ...]] = {
            key: (seats, *layout.tables[key]) for key in ("Tile", "Entity", "Inventory")
        }
        self._shapes |= {"Market": (worlds, *layout.tables["Market"]), "Masks": (seats, layout.mask_size)}

    def observe(self, observations: Mapping[str, Any], seats: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
        """From a batch's observations, arrays with a row for each seat. Only those of `seats` are filled."""
        seen = self._seen
        tables = {key: observations[key].reshape(shape) for key, shape in self._shapes.items()}
        seen.tiles.point_at(tables["Tile"])
        seen.beings.point_at(tables["Entity"].view(Profile.dtype))
        seen.items.point_at(tables["Inventory"].view(Label.dtype))
        seen.market.point_at(tables["Market"].view(Label.dtype))
        seen.masks.point_at(tables["Masks"].view(np.uint8))
        seen.ticks.point_at(np.array(observations["CurrentTick"], np.int64).reshape(len(tables["Market"])))
        self._arrays["action_mask"][:] = 0
        wanted = Pool.over(np.arange(len(self._meanings))[seats], int)
        describe(
            seen, wanted, Pool.over(self._descriptions, Description), Pool.over(self._meanings, Meanings)
        )
        return dict(self._arrays)

    def act(self, choices: Mapping[str, NDArray[Any]]) -> dict[str, dict[str, NDArray[Any]]]:
        """The game's verbs for the choices of each seat, after the last `observe`. -1 leaves a verb out."""
        seats, meanings = np.arange(len(self._meanings)), self._meanings

        def row(head: str, table: str, count: int) -> NDArray[Any]:
            return np.where(choices[head] < count, meanings[table][seats, choices[head] % count], NOTHING)

        def item(head: str) -> dict[str, NDArray[Any]]:
            return {"InventoryItem": np.where(choices[head] < SLOTS, choices[head], NOTHING)}

        recipient = row("recipient", "neighbors", NEIGHBORS)
        return {
            "Move": {"Direction": choices["move"]},
            "Attack": {"Style": choices["style"], "Target": row("attack", "neighbors", NEIGHBORS)},
            "Use": item("use"),
            "Destroy": item("destroy"),
            "Sell": item("sell") | {"Price": np.take(PRICES, choices["price"], mode="clip") - 1},
            "Buy": {"MarketItem": row("buy", "listings", TYPES)},
            "Give": item("give") | {"Target": recipient},
            "GiveGold": {"Price": np.where(choices["give"] == SLOTS, 0, NOTHING), "Target": recipient},
        }

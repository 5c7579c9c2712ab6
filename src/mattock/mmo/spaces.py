"""The shapes of observations and actions."""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock.errors import StateError
from mattock.jit import as_numpy
from mattock.mmo.core import action
from mattock.mmo.core.config import Config
from mattock.mmo.engine import state
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, ITEM_COLUMNS, TILE_COLUMNS
from mattock.mmo.rules import Reader, fill_rules
from mattock.mmo.settings import GAME_SYSTEMS, SHAPING

# As the fields of the engine's `Request`.
ALL_HEADS = [(verb, argument) for verb in action.VERBS for argument in verb.edges]
_MOST_EMBEDDING = 65_536


class Head(NamedTuple):
    """One argument of one verb."""

    verb: str
    argument: str
    size: int
    start: int  # of its mask, among all the masks

    @property
    def mask(self) -> slice:
        return slice(self.start, self.start + self.size)


class Layout:
    """Systems that are off when an env is made have no place in it."""

    def __init__(self, config: Config) -> None:
        read, rules = Reader(config), state.Rules()
        fill_rules(rules, config)
        self.players, self.max_horizon = rules.players, read.whole("MAX_HORIZON")
        self.embedding_size = read.whole("TASK_EMBED_DIM", 1, _MOST_EMBEDDING)
        self.has_masks = read.flag("PROVIDE_ACTION_TARGETS")
        self.format = shape = state.Format()
        shape.tile_columns = len(TILE_COLUMNS) + read.flag("PROVIDE_DEATH_FOG_OBS")
        shape.beings, shape.no_op = read.whole("PLAYER_N_OBS", 1), read.flag("PROVIDE_NOOP_ACTION_TARGET")
        self.tables = {
            "Tile": ((2 * rules.vision + 1) ** 2, shape.tile_columns),
            "Entity": (shape.beings, len(ENTITY_COLUMNS)),
        }
        if rules.systems.item:
            self.tables["Inventory"] = (rules.capacity, len(ITEM_COLUMNS))
        if rules.systems.exchange:
            shape.listings = read.whole("MARKET_N_OBS", 1)
            self.tables["Market"] = (shape.listings, len(ITEM_COLUMNS))
        if rules.systems.communication:
            shape.voices = read.whole("COMMUNICATION_N_OBS", 1)
            self.tables["Communication"] = (shape.voices, len(state.Voice.dtype.names or ()))
        self._systems, self._shaping = config.system_states, {key: getattr(config, key) for key in SHAPING}
        self._lay_out_heads(config)

    def require_fit(self, config: Config) -> None:
        """The arrays keep their sizes, whatever has become of the config or its class."""
        for key, value in self._shaping.items():
            if getattr(config, key) != value:
                raise StateError(f"{key} shapes the spaces, so it must stay {value} for this env")
        for name, is_on, was_on in zip(GAME_SYSTEMS, config.system_states, self._systems, strict=True):
            if is_on and not was_on:
                raise StateError(
                    f"the {name} system was off when the env was made, so it cannot be turned on"
                )

    def _lay_out_heads(self, config: Config) -> None:
        self.heads: list[Head] = []
        self.request_columns = [place for place, (verb, _) in enumerate(ALL_HEADS) if verb.enabled(config)]
        starts, blank = np.full(len(ALL_HEADS), state.NOTHING, np.int32), list[int]()
        for place in self.request_columns:
            verb, argument = ALL_HEADS[place]
            size, starts[place] = argument.N(config), len(blank)
            self.heads.append(Head(verb.__name__, argument.__name__, size, len(blank)))
            can_idle = argument.has_no_op or argument is action.Direction
            blank += [0] * (size - 1) + [self.format.no_op] if can_idle else [1] * size
        as_numpy(self.format.mask_at)[...] = starts.view(state.Request.dtype)[0]
        self.format.blank_mask.point_at(np.array(blank, np.uint8))
        self.mask_size = self.format.mask_size = len(blank) if self.has_masks else 0

    @functools.cached_property
    def verbs(self) -> dict[str, list[Head]]:
        return {verb: list(heads) for verb, heads in itertools.groupby(self.heads, lambda head: head.verb)}

    def by_verb(self, make: Any) -> dict[str, dict[str, Any]]:
        """Something for each head, nested as an action is."""
        return {verb: {head.argument: make(head) for head in heads} for verb, heads in self.verbs.items()}

    def _nested_space(self, make: Any) -> spaces.Dict:
        return spaces.Dict({verb: spaces.Dict(parts) for verb, parts in self.by_verb(make).items()})

    @functools.cached_property
    def action_space(self) -> spaces.Dict:
        return self._nested_space(lambda head: spaces.Discrete(head.size))

    @functools.cached_property
    def observation_space(self) -> spaces.Dict:
        low, high = -(2**15), 2**15 - 1
        parts: dict[str, Any] = {
            key: spaces.Box(low, high, shape, np.int16) for key, shape in self.tables.items()
        }
        parts["CurrentTick"] = spaces.Discrete(self.max_horizon)
        parts["AgentId"] = spaces.Discrete(self.players + 1)
        parts["Task"] = spaces.Box(low, high, (self.embedding_size,), np.float16)
        if self.has_masks:
            parts["ActionTargets"] = self._nested_space(lambda head: spaces.Box(0, 1, (head.size,), np.int8))
        return spaces.Dict(parts)

    def new_tables(self, *worlds: int) -> dict[str, NDArray[Any]]:
        """Zeroed observations for each player, with the masks side by side. The market is there once."""
        tables: dict[str, NDArray[Any]] = {
            key: np.zeros((*worlds, *shape) if key == "Market" else (*worlds, self.players, *shape), np.int16)
            for key, shape in self.tables.items()
        }
        return tables | {"Masks": np.zeros((*worlds, self.players, self.mask_size), np.int8)}

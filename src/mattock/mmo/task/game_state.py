"""What a predicate sees: `gs`, and the views of its subject. Each part is gathered when first asked for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import unknown_name
from mattock.jit import Pool, i32
from mattock.mmo.core.observation import Observation
from mattock.mmo.core.realm import Realm
from mattock.mmo.core.tile import TileState
from mattock.mmo.engine.basics import find_events_of
from mattock.mmo.engine.goals import Op, measure
from mattock.mmo.engine.state import Term
from mattock.mmo.entity.entity import EntityState
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.lib.event_log import COLUMN_OF as EventAttr
from mattock.mmo.lib.event_log import as_rows
from mattock.mmo.systems.item import ItemState

if TYPE_CHECKING:
    from mattock.mmo.task.group import Group

__all__ = ["GameState"]

EntityAttr, ItemAttr = EntityState.State.attr_name_to_col, ItemState.State.attr_name_to_col
TileAttr = TileState.State.attr_name_to_col
Rows = NDArray[np.int16]


def _index(ids: Rows) -> dict[int, list[int]]:
    places = defaultdict(list)
    for place, each in enumerate(ids.tolist()):
        places[each].append(place)
    return dict(places)


class GameState:
    """It is for one tick."""

    def __init__(self, realm: Realm, env_obs: Mapping[int, Observation]) -> None:
        self._realm, self.env_obs = realm, env_obs
        self.current_tick, self.config = realm.tick, realm.config
        self.cache_result: dict[Any, Any] = {}

    def quantity(self, op: Op, members: Sequence[int], *arguments: int, others: Sequence[int] = ()) -> Any:
        """What the built-in predicates are made from."""
        first, second, third, *_ = *((len(members), len(others)) if others else arguments), 0, 0, 0
        ids = Pool.over(np.array([*members, *others], np.int32), i32)
        return measure(self._realm._state, Term(op, first, second, third, 0, len(members)), ids)

    @cached_property
    def spawn_pos(self) -> dict[int, tuple[int, int]]:
        return {key: player.spawn_pos for key, player in self._realm.players._everyone.items()}

    @cached_property
    def alive_agents(self) -> set[int]:
        return set(self._realm.players)

    @cached_property
    def seize_status(self) -> dict[tuple[int, int], tuple[int, int]]:
        return self._realm.seize_status

    @cached_property
    def entity_data(self) -> Rows:
        return self._realm.entity_data()

    @cached_property
    def item_data(self) -> Rows:
        return self._realm.item_data()

    @cached_property
    def event_data(self) -> Rows:
        return self._realm.event_log.get_data()

    @cached_property
    def entity_index(self) -> dict[int, list[int]]:
        return _index(self.entity_data[:, EntityAttr["id"]])

    @cached_property
    def item_index(self) -> dict[int, list[int]]:
        return _index(self.item_data[:, ItemAttr["owner_id"]])

    @cached_property
    def event_index(self) -> dict[int, list[int]]:
        return _index(self.event_data[:, EventAttr["ent_id"]])

    def entity_or_none(self, ent_id: int) -> Any:
        places = self.entity_index.get(ent_id)
        return EntityState.parse_array(self.entity_data[places[0]]) if places else None

    def where_in_id(self, data_type: str, subject: Iterable[int]) -> Rows:
        """The rows of the "entity", "item" or "event" table that belong to these ids."""
        if data_type not in ("entity", "item", "event"):
            raise unknown_name("table", data_type, ("entity", "item", "event"))
        index = getattr(self, f"{data_type}_index")
        return getattr(self, f"{data_type}_data")[[row for each in subject for row in index.get(each, ())]]  # type: ignore[no-any-return]

    def _events_of(self, members: Sequence[int], kind: int) -> Rows:
        """Found through each member's own chain of events, so the length of the whole log does not matter."""
        realm, found = self._realm._state, [np.zeros(0, np.int64)]
        for member in members:
            if 0 < member <= realm.rules.players:
                found.append(np.empty(int(self.quantity(Op.EVENTS, [member], kind)), np.int64))
                find_events_of(realm, realm.beings[member], kind, Pool.over(found[-1], int))
        return as_rows(realm.events.array[np.concatenate(found)])

    def get_subject_view(self, subject: "Group") -> "GroupView":
        return GroupView(self, subject.agents)


class Columns:
    """Rows of a table, with an array for each column as an attribute."""

    def __init__(
        self, columns: Mapping[str, int], fetch: Callable[[], Rows], count: Callable[[], Any] | None = None
    ) -> None:
        self._columns, self._fetch, self._count = columns, fetch, count

    @cached_property
    def _rows(self) -> NDArray[np.int64]:
        return self._fetch().astype(np.int64)  # so that arithmetic on a column does not overflow

    def __len__(self) -> int:
        return int(self._count()) if self._count else len(self._rows)

    def __getattr__(self, name: str) -> NDArray[np.int64]:
        if name.startswith("_") or name not in self._columns:
            raise AttributeError(str(unknown_name("column", name, [] if name[0] == "_" else self._columns)))
        return self._rows[:, self._columns[name]]


class _Events:
    def __init__(self, gs: GameState, members: Sequence[int]) -> None:
        self._gs, self._members = gs, members

    def __len__(self) -> int:
        return sum(len(getattr(self, code.name)) for code in EventCode)

    def __getattr__(self, name: str) -> Columns:
        if name not in EventCode.__members__:
            raise AttributeError(str(unknown_name("event", name, EventCode.__members__)))
        gs, members, kind = self._gs, self._members, EventCode[name]
        events = Columns(
            EventAttr, lambda: gs._events_of(members, kind), lambda: gs.quantity(Op.EVENTS, members, kind)
        )
        setattr(self, name, events)
        return events


class _Tiles:
    def __init__(self, observations: list[Observation]) -> None:
        self._observations = observations

    def __getattr__(self, name: str) -> list[Rows]:
        if name not in TileAttr:
            raise AttributeError(str(unknown_name("column", name, TileAttr)))
        return [each.tiles[:, TileAttr[name]] for each in self._observations]


class _Observations:
    """Each attribute is a list, with an entry for each living member."""

    def __init__(self, observations: list[Observation]) -> None:
        self._observations, self.tile = observations, _Tiles(observations)

    def __getattr__(self, name: str) -> list[Any]:
        return [getattr(each, name) for each in object.__getattribute__(self, "_observations")]


class GroupView:
    def __init__(self, gs: GameState, members: Sequence[int]) -> None:
        self.gs, self._members = gs, members

    @cached_property
    def entity(self) -> Columns:
        return Columns(EntityAttr, lambda: self.gs.where_in_id("entity", self._members))

    @cached_property
    def item(self) -> Columns:
        return Columns(ItemAttr, lambda: self.gs.where_in_id("item", self._members))

    @cached_property
    def event(self) -> _Events:
        return _Events(self.gs, self._members)

    @cached_property
    def obs(self) -> _Observations:
        return _Observations(
            [self.gs.env_obs[each] for each in self._members if each in self.gs.alive_agents]
        )

    def __getattr__(self, name: str) -> Any:
        if name in EntityAttr:
            return getattr(self.entity, name)
        if name.startswith("_") or not hasattr(self.gs, name):
            raise AttributeError(
                str(unknown_name("part of a subject", name, [*EntityAttr, "entity", "item", "event", "obs"]))
            )
        return getattr(self.gs, name)

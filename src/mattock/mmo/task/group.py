"""`Group`: the subject of a predicate."""

import operator
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from mattock.errors import InputError

if TYPE_CHECKING:
    from mattock.mmo.task.game_state import GameState, GroupView

__all__ = ["Group", "complement", "union"]


def as_ids(agents: Any, what: str) -> tuple[int, ...]:
    """Of one id, several, or a group."""
    if isinstance(agents, Group):
        return agents.agents
    try:
        ids = (
            (agents,)
            if type(agents) is int
            else tuple(map(operator.index, agents if isinstance(agents, Iterable) else [agents]))
        )
    except TypeError:
        ids = ()
    if not ids or not -(2**15) <= min(ids) <= max(ids) < 2**15:
        raise InputError(f"{what} must be an agent's id, or several, not {agents!r}")
    return ids


class Group:
    """Ids, sorted and each once. In a predicate it also has their `health`, `item`, `event` and so on."""

    _view: "GroupView | None" = None

    def __init__(self, agents: Iterable[int] | int, name: str | None = None) -> None:
        self.agents, self._name = tuple(sorted(set(as_ids(agents, "a group")))), name

    @property
    def name(self) -> str:
        return self._name or f"Agent({','.join(map(str, self.agents))})"

    def union(self, o: "Group") -> "Group":
        return union(self, o)

    def intersection(self, o: "Group") -> "Group":
        return Group(set(self.agents) & set(o.agents))

    def __eq__(self, other: object) -> bool:
        return self.agents == getattr(other, "agents", other)

    def __hash__(self) -> int:
        return hash(self.agents)

    def __len__(self) -> int:
        return len(self.agents)

    def __getitem__(self, key: int) -> "Group":
        """A group of that one member."""
        if len(self) == 1 and key == 0:
            return self
        member = Group(self.agents[key], f"{self.name}.{key}")
        if self._view is not None:
            member.update(self._view.gs)
        return member

    def __iter__(self) -> Iterator["Group"]:
        return (self[place] for place in range(len(self)))

    def __contains__(self, key: object) -> bool:
        return set(key.agents) <= set(self.agents) if isinstance(key, Group) else key in self.agents

    def __int__(self) -> int:
        if len(self) != 1:
            raise InputError(f"the group {self} is not one agent")
        return self.agents[0]

    def __repr__(self) -> str:
        return str(self.agents)

    def __reduce__(self) -> tuple[Any, ...]:
        return Group, (self.agents, self._name)

    def description(self) -> dict[str, Any]:
        return {"type": "Group", "name": self.name, "agents": self.agents}

    def update(self, gs: "GameState") -> None:
        self._view = gs.get_subject_view(self)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self._view is None:
            raise AttributeError(f"a group has no {name!r} outside a predicate that it was given to")
        return getattr(self._view, name)


def union(*groups: Group) -> Group:
    return Group([agent for group in groups for agent in group.agents])


def complement(group: Group, universe: Group) -> Group:
    return Group(set(universe.agents) - set(group.agents))

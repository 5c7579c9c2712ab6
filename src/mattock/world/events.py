"""Events with names instead of ids."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.content import Content
from mattock.engine import state
from mattock.engine.state import NOBODY, Cause, EventKind
from mattock.errors import InputError

EVENT_KINDS = tuple(kind.name.lower() for kind in EventKind)
CAUSES = tuple(cause.name.lower() for cause in Cause)
_OTHER_CAUSES: dict[int, tuple[str, ...]] = {
    EventKind.BLOCK: ("player", "explosion"),
    EventKind.HIT: ("player",),
    EventKind.EXPLODE: ("explosion",),
}


class Event(NamedTuple):
    """Something that happened."""

    kind: str
    actor: int | None  # a player's index
    object: str
    count: float  # type: ignore[assignment]
    position: tuple[float, float, float]
    tick: int


def object_names(content: Content, kind: int) -> Sequence[str]:
    """What the ids in events of this kind stand for."""
    if kind >= EventKind.HURT:
        return CAUSES + content.mob_names
    return content.item_names if kind >= EventKind.PICK_UP else content.state_names


@functools.lru_cache(maxsize=1024)
def object_mask(content: Content, kind: int, pattern: str) -> NDArray[np.bool_]:
    """Which of the `object_names` match a name or a tag. Do not write to it."""
    if kind < EventKind.HURT:
        return content.item_mask(pattern) if kind >= EventKind.PICK_UP else content.state_mask(pattern)
    if pattern in CAUSES:
        if kind not in (EventKind.HURT, EventKind.DIE) and pattern not in _OTHER_CAUSES.get(kind, ()):
            raise InputError(
                f"the object of {EVENT_KINDS[kind]!r} is never {pattern!r}; "
                "what harms a player is the object of their own 'hurt' and 'die'"
            )
        return np.array([name == pattern for name in object_names(content, kind)])
    return np.concatenate([np.zeros(len(CAUSES), np.bool_), content.mob_mask(pattern)])


def describe_event(content: Content, event: state.Event) -> Event:
    name, at = object_names(content, event.kind)[event.object].partition("[")[0], event.position
    actor = None if event.actor == NOBODY else event.actor
    count = int(event.count) if event.count.is_integer() else event.count
    return Event(EVENT_KINDS[event.kind], actor, name, count, (at.x, at.y, at.z), event.tick)


def events_since(content: Content, world: state.WorldState, first: int) -> list[Event]:
    return [describe_event(content, world.events[row]) for row in range(first, world.event_count)]

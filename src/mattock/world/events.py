"""Events with names instead of ids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.content import Content
from mattock.engine import state
from mattock.engine.state import NOBODY, EventKind

EVENT_KINDS = tuple(kind.name.lower() for kind in EventKind)
_BLOCK_EVENTS = (EventKind.BREAK, EventKind.PLACE)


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
    return content.state_names if kind in _BLOCK_EVENTS else content.item_names


def object_mask(content: Content, kind: int, pattern: str) -> NDArray[np.bool_]:
    """Which of the `object_names` match a name or a tag."""
    return content.state_mask(pattern) if kind in _BLOCK_EVENTS else content.item_mask(pattern)


def describe_event(content: Content, event: state.Event) -> Event:
    name, at = object_names(content, event.kind)[event.object].partition("[")[0], event.position
    actor = None if event.actor == NOBODY else event.actor
    count = int(event.count) if event.count.is_integer() else event.count
    return Event(EVENT_KINDS[event.kind], actor, name, count, (at.x, at.y, at.z), event.tick)

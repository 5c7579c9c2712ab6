"""Measures of the voxel game. A block or item is a name or a tag: "stone" or "#logs[placed=false]"."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content import Content
from mattock.engine.senses import count_in_line, distance_to_nearest
from mattock.engine.state import NOBODY
from mattock.errors import unknown_name
from mattock.jit import Pool
from mattock.tasks.measures import Measure, Stateful, Values
from mattock.tasks.step import Step
from mattock.world.actions import BUTTONS
from mattock.world.events import EVENT_KINDS, object_mask, object_names

_DEATHS = 1 << EVENT_KINDS.index("die")


class Happened(Measure):
    """The summed counts of the player's events of one kind in this step, for one object or for any."""

    _momentary = True

    def __init__(self, kind: str, thing: str | None = None) -> None:
        self.kind, self._thing = EVENT_KINDS.index(checks.choice("event kind", kind, EVENT_KINDS)), thing

    def _objects(self, content: Content) -> NDArray[np.bool_]:
        """Which objects of this kind of event count."""
        if self._thing is None:
            return np.ones(len(object_names(content, self.kind)), np.bool_)
        return object_mask(content, self.kind, self._thing)

    def measure(self, step: Step) -> Values:
        wanted = None if self._thing is None else self._objects(step.batch.content)
        if not step._has_events(1 << self.kind):
            return np.zeros(step.size)
        events = step.events
        rows = np.flatnonzero((events["kind"] == self.kind) & (step.event_seats != NOBODY))
        if wanted is not None:
            rows = rows[wanted[events["object"][rows]]]
        return np.bincount(step.event_seats[rows], events["count"][rows], step.size)


class Broke(Happened):
    """Blocks that the player broke in this step."""

    def __init__(self, block: str | None = None) -> None:
        super().__init__("break", block)


class Placed(Happened):
    """Blocks that the player placed in this step."""

    def __init__(self, block: str | None = None) -> None:
        super().__init__("place", block)


class PickedUp(Happened):
    """Items that the player picked up in this step."""

    def __init__(self, item: str | None = None) -> None:
        super().__init__("pick_up", item)


class Crafted(Happened):
    """Items that the player crafted in this step."""

    def __init__(self, item: str | None = None) -> None:
        super().__init__("craft", item)


class Killed(Happened):
    """Mobs that the player killed in this step."""

    def __init__(self, mob: str | None = None) -> None:
        super().__init__("kill", mob)


class Died(Happened):
    """1 in a step in which the player died. They are back at the spawn point by its end."""

    def __init__(self, cause: str | None = None) -> None:
        super().__init__("die", cause)


class Punched(Stateful):
    """1 in a step at whose end the player is digging a block of a kind that they were not digging before."""

    _blank = np.zeros(4, np.int64)  # the block's position, and 1 if it is of the kind

    def __init__(self, block: str) -> None:
        self._block = block

    def _inner(self, step: Step) -> Values:
        digging = step.seats["digging"]
        is_wanted = step.batch.content.state_mask(self._block)[digging["state"]]
        return np.column_stack([*(digging["cell"][axis] for axis in "xyz"), is_wanted])

    def _advance(self, kept: Values, value: Values) -> tuple[Values, Values]:
        return value[:, 3] * (value != kept).any(axis=1), value


class Pressed(Measure):
    """1 in a step in which the player held a key, such as "jump", whatever came of it."""

    def __init__(self, key: str) -> None:
        self._key = checks.choice("key", key, BUTTONS)

    def measure(self, step: Step) -> Values:
        return np.logical_and(step.batch.controls.reshape(-1)[self._key], step.ticks)  # type: ignore[no-any-return]


class Has(Measure):
    """How many of an item the player carries."""

    _steady = True

    def __init__(self, item: str) -> None:
        self._item = item

    def measure(self, step: Step) -> Values:
        slots = step.seats["inventory"]
        return np.sum(slots["count"], axis=1, where=step.batch.content.item_mask(self._item)[slots["item"]])  # type: ignore[no-any-return]


class Health(Measure):
    """From 0 to 20. It is 0 in a step in which the player died, although they are back by its end."""

    parts = (Died(),)

    def measure(self, step: Step) -> Values:
        return np.where(self.parts[0](step), 0, step.health) if step._has_events(_DEATHS) else step.health


class Ticks(Measure):
    """The ticks that this step ran. Multiply by it to pay by the tick, whatever the frame skip."""

    def measure(self, step: Step) -> Values:
        return step.ticks


class Elapsed(Measure):
    """The ticks since the episode began."""

    def measure(self, step: Step) -> Values:
        return step.elapsed


class InView(Measure):
    """Blocks of a kind on the player's line of sight, up to `reach` or to another opaque block."""

    def __init__(self, block: str, reach: float = 30) -> None:
        self._block, self._reach = block, checks.number("reach", reach, 0, checks.MAX_VIEW_DISTANCE)

    def measure(self, step: Step) -> Values:
        wanted, counts = step.batch.content.state_mask(self._block), np.empty(step.size)
        count_in_line(step.batch.pool, Pool.over(wanted, bool), self._reach, Pool.over(counts, float))
        return counts


class Nearest(Measure):
    """The distance from the player's eyes to the nearest block of a kind; `reach` if none is nearer."""

    def __init__(self, block: str, reach: float = 8) -> None:
        self._block, self._reach = block, checks.number("reach", reach, 0, 32)

    def measure(self, step: Step) -> Values:
        wanted, distances = step.batch.content.state_mask(self._block), np.empty(step.size)
        distance_to_nearest(
            step.batch.pool, Pool.over(wanted, bool), self._reach, Pool.over(distances, float)
        )
        return distances


class NearestMob(Measure):
    """From the player's feet to those of a mob, of the 8 in `Step.mobs`; `reach` if none is nearer."""

    def __init__(self, mob: str | None = None, reach: float = 32) -> None:
        self._mob, self._reach = mob, checks.number("reach", reach, 0, checks.MAX_VIEW_DISTANCE)

    def measure(self, step: Step) -> Values:
        species = step.mobs[:, :, 0].astype(int) - 1
        wanted = species >= 0
        if self._mob is not None:
            wanted &= step.batch.content.mob_mask(self._mob)[species]
        distances = np.linalg.norm(step.mobs[:, :, 1:4], axis=2)
        return np.min(distances, axis=1, where=wanted, initial=self._reach)  # type: ignore[no-any-return]


class DistanceTo(Measure):
    """From the player's feet to a point, or to the point that the scenario's memory holds under a name."""

    def __init__(self, point: Sequence[float] | str) -> None:
        self._point = point if isinstance(point, str) else checks.point("point", point)

    def measure(self, step: Step) -> Values:
        if isinstance(self._point, str) and self._point not in (names := step.memory.dtype.names or ()):
            raise unknown_name("name in the scenario's memory", self._point, names)
        point = step.memory[self._point][step.world] if isinstance(self._point, str) else self._point
        return np.linalg.norm(step.position - point, axis=1)  # type: ignore[no-any-return]

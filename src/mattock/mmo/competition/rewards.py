"""The rewards that training can use."""

from mattock.errors import InputError, unknown_name
from mattock.loading import load_object, require_arguments
from mattock.mmo.measures import Column, Happened, TaskReward
from mattock.tasks import Change, Measure, Once

_FIRSTS = ("SCORE_HIT", "PLAYER_KILL", "HARVEST_ITEM", "EQUIP_ITEM", "CONSUME_ITEM", "EARN_GOLD", "BUY_ITEM")


def shaped() -> Measure:
    """The task's reward, and small ones for keeping fed, for exploring and for growing stronger."""
    vitals = Change(Column("health") + Column("food") + Column("water"))
    growth = 0.01 * Happened("GO_FARTHEST") + 0.03 * Happened("LEVEL_UP") + 0.03 * Happened("PLAYER_KILL")
    return sum((0.02 * Once(Happened(event)) for event in _FIRSTS), TaskReward() + 0.001 * vitals + growth)


def load_reward(source: str) -> Measure | None:
    """None is the task's own. A user's is a measure, or a function that makes one."""
    if source in ("task", "shaped"):
        return shaped() if source == "shaped" else None
    if ":" not in source:
        raise unknown_name("reward", source, ("shaped", "task", "my_file.py:measure"))
    found = load_object(source)
    if callable(found) and not isinstance(found, Measure):
        require_arguments(
            source, found, "must be a measure such as TaskReward() + Happened('EAT_FOOD'), or make one"
        )
        found = found()
    if not isinstance(found, Measure):
        raise InputError(
            f"{source} must be a measure such as TaskReward() + Happened('EAT_FOOD'), not {found!r:.80}"
        )
    return found

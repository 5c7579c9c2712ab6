"""How a skill ends badly."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec

from mattock import checks
from mattock.errors import MattockError

P = ParamSpec("P")


class SkillFailed(MattockError):
    """Its text says why."""


def within(ticks: int, actions: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for tick, action in enumerate(actions):
        if tick == ticks:
            raise SkillFailed(f"ran out of its {ticks:,} ticks")
        yield action


def budgeted(skill: Callable[P, Iterator[dict[str, Any]]]) -> Callable[P, Iterator[dict[str, Any]]]:
    """Holds a skill to its keyword argument `ticks`."""

    @functools.wraps(skill)
    def run(*arguments: P.args, **options: P.kwargs) -> Iterator[dict[str, Any]]:
        ticks = options.get("ticks", (skill.__kwdefaults__ or {})["ticks"])
        actions = _once_sensed(arguments[0], skill(*arguments, **options))
        return within(checks.integer("ticks", ticks, 0, 2**62), actions)

    return run


def _once_sensed(skills: Any, actions: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Checks at the first action, since a skill may be made before the first `sense`."""
    skills.memory.require_sensed()
    yield from actions

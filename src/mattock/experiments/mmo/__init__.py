"""Scores, tournaments, evolved tasks and written bots in the tile game."""

from typing import TYPE_CHECKING, Any

from mattock.loading import load_lazily

if TYPE_CHECKING:
    from mattock.experiments.mmo.bot_writing import develop_bot
    from mattock.experiments.mmo.evolution.loop import evolve
    from mattock.experiments.mmo.tournaments import tournament

__all__ = ["develop_bot", "evolve", "tournament"]

_HOMES = {"develop_bot": "bot_writing", "evolve": "evolution.loop", "tournament": "tournaments"}


def __getattr__(name: str) -> Any:
    """Each loads on first use, since each needs other extras."""
    return load_lazily(__name__, _HOMES, name)

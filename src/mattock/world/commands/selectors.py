"""@p, @a, @r, @s and @e, with their options."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content.inert import inert_names
from mattock.errors import InputError, unknown_name
from mattock.world.actor import Actor
from mattock.world.commands.context import Context, Run, census_of
from mattock.world.commands.words import Word, Words
from mattock.world.entities import THINGS
from mattock.world.player import Player

MAX_MATCHES = 8192  # of one selector, over all the runs of an `execute`
GAME_MODES = ("survival", "creative", "adventure", "spectator")
_DEFAULTS = {  # the sort and the limit
    "@p": ("nearest", 1),
    "@a": ("arbitrary", None),
    "@r": ("random", 1),
    "@s": ("arbitrary", None),
    "@e": ("arbitrary", None),
}
_OPTIONS = ("type", "distance", "limit", "sort", "x", "y", "z", "dx", "dy", "dz", "gamemode")
_SORTS = ("nearest", "furthest", "random", "arbitrary")
_NOT_MOBS = ("player", *THINGS)


class Selector:
    def __init__(self, context: Context, word: Word, is_implied: bool = False) -> None:
        self._context, self.word = context, word
        base, options = word.partition("[")
        self._kind = "@s" if is_implied else base.choice("selector", _DEFAULTS)
        self._sort, self._limit = _DEFAULTS[self._kind]
        self._types = {*_NOT_MOBS, *context.content.mob_names}
        self._distances, self._origin = (0.0, math.inf), dict[int, float]()
        self._extent: dict[int, float] = {}
        self._candidates: NDArray[np.intp] | None = None
        seen = set()
        for key, value in _pairs(options) if options else ():
            inert = () if key.name in _OPTIONS else inert_names("options")
            option = key.choice("selector option", (*_OPTIONS, *inert))
            if option in seen and option not in ("type", "gamemode", *inert):
                raise key.error(f"{option} is given twice")
            seen.add(option)
            self._set(option, value)

    def _set(self, option: str, value: Word) -> None:
        if option == "type":
            if self._kind not in ("@e", "@s"):
                raise value.error(f"{self._kind} selects only players; use @e to choose a type")
            if value.text.startswith("!"):
                self._types -= self._names_of(value.part(1))
            else:
                self._types &= self._names_of(value)
        elif option == "distance":
            self._distances = _range(value)
        elif option == "limit":
            self._limit = value.integer("limit", 1, 2**31)
        elif option == "sort":
            self._sort = value.choice("sort", _SORTS)
        elif option == "gamemode":
            is_excluded = value.text.startswith("!")
            is_survival = value.part(is_excluded).choice("game mode", GAME_MODES) == "survival"
            self._types &= {"player"} if is_survival != is_excluded else set()
        elif option in _OPTIONS:
            values = self._extent if option.startswith("d") else self._origin
            values["xyz".index(option[-1])] = value.number(option, -checks.WORLD_RADIUS, checks.WORLD_RADIUS)
        else:  # nothing has one, and an empty value asks for just that
            self._context.uses.append(("options", option))
            if value.text.startswith("!") == (value.text in ("", "!")):
                self._types = set()

    def _names_of(self, word: Word) -> set[str]:
        if word.name in _NOT_MOBS:
            return {word.name}
        mobs = self._context.content.mob_names
        try:
            return {mobs[at] for at in np.flatnonzero(self._context.content.mob_mask(word.text))}
        except InputError as error:
            is_tag = word.text.startswith("#")
            raise word.error(
                error if is_tag else unknown_name("type", word.name, (*mobs, *_NOT_MOBS))
            ) from None

    def select(self, run: Run) -> list[Actor]:
        if self._kind == "@s":
            census = census_of([run.executor])
            self._candidates = None
        else:
            census = self._context.everyone if self._kind == "@e" else self._context.players
        if self._candidates is None:
            self._candidates = np.flatnonzero([name in self._types for name in census.names])
        origin = [self._origin.get(axis, value) for axis, value in enumerate(run.position)]
        distances = np.linalg.norm(census.positions[self._candidates] - origin, axis=1)
        in_range = (self._distances[0] <= distances) & (distances <= self._distances[1])
        if self._extent:
            extent = np.array([self._extent.get(axis, 0.0) for axis in range(3)])
            offsets = census.positions[self._candidates] - origin
            in_range &= ((np.minimum(extent, 0) <= offsets) & (offsets < np.maximum(extent, 0) + 1)).all(
                axis=1
            )
        rows, distances = self._candidates[in_range], distances[in_range]
        if self._sort == "random":
            rows = rows[self._context.random_keys(len(rows)).argsort(kind="stable")]
        elif self._sort != "arbitrary":
            rows = rows[(distances if self._sort == "nearest" else -distances).argsort(kind="stable")]
        return [census.actors[row] for row in rows[: self._limit].tolist()]

    def matches(self) -> list[tuple[Run, Actor]]:
        """In every run."""
        runs, matches = self._context.runs, list[tuple[Run, Actor]]()
        for run in runs:
            matches += [(run, actor) for actor in self.select(run)]
            if len(matches) > MAX_MATCHES and len(runs) > 1:
                raise self.word.error(f"this matches too often within execute; the limit is {MAX_MATCHES:,}")
        return matches

    def actors(self) -> list[Actor]:
        return [actor for _, actor in self.matches()]

    def players(self) -> list[Player]:
        players = []
        for actor in self.actors():
            if not isinstance(actor, Player):
                raise self.word.error(f"only players have an inventory, and this matches {actor!r}")
            players.append(actor)
        return players

    def one(self, run: Run) -> Actor:
        if len(actors := self.select(run)) != 1:
            advice = "; add limit=1" if actors else ""
            raise self.word.error(f"this must match one entity, and it matches {len(actors):,}{advice}")
        return actors[0]


def read_selector(context: Context, words: Words) -> Selector:
    return Selector(context, words.take("a selector, such as @p"))


def read_optional_selector(context: Context, words: Words) -> Selector:
    return read_selector(context, words) if words else executor(context, words)


def executor(context: Context, words: Words) -> Selector:
    """The @s that a command implies."""
    return Selector(context, words.peek().part(0, 0), is_implied=True)


def _pairs(options: Word) -> Iterator[tuple[Word, Word]]:
    if not options.text.endswith("]"):
        raise options.error("a selector's options must be like [type=cow,limit=1]")
    for pair in options.part(0, -1).split(",".__eq__):
        key, value = pair.partition("=")
        if value is None:
            raise pair.error("expected option=value, such as limit=1")
        yield key, value


def _range(word: Word) -> tuple[float, float]:
    low, high = word.partition("..")
    high = high or low
    least = low.number("a distance", 0, 10**9) if low.text or not high.text else 0.0
    most = high.number("a distance", 0, 10**9) if high.text else math.inf
    if least > most:
        raise word.error("the lower distance comes first")
    return least, most

"""time, weather, gamerule, gamemode, difficulty, spawnpoint and setworldspawn."""

import math

from mattock import checks
from mattock.content.inert import feature_of, inert_names
from mattock.engine.daylight import DAY_LENGTH
from mattock.errors import unknown_name
from mattock.world.beginning import DIFFICULTIES
from mattock.world.commands.actors import TICKS_PER_SECOND
from mattock.world.commands.context import Change, Context
from mattock.world.commands.coordinates import read_angle, read_optional_place
from mattock.world.commands.selectors import GAME_MODES, read_optional_selector
from mattock.world.commands.words import Word, Words

_TIMES = {"day": 1000, "noon": 6000, "night": 13_000, "midnight": 18_000}
_TICKS_PER_UNIT = {"t": 1, "s": TICKS_PER_SECOND, "d": DAY_LENGTH}
_WEATHERS = {"clear": "clear", "rain": "rain", "thunder": "rain"}


def time(context: Context, words: Words) -> Change:
    if (action := words.choice("action", ("set", "add", "query"))) == "query":
        words.choice("query", ("daytime", "gametime", "day"))
        return context.ignore("commands", "any query")
    word = words.take("a time")
    if action == "add":
        ticks = context.world.time + _ticks(word) * len(context.runs)
    else:
        ticks = _TIMES[word.choice("time", _TIMES)] if word.text[0].isalpha() else _ticks(word)
    return lambda: setattr(context.world, "time", ticks % DAY_LENGTH)


def _ticks(word: Word) -> int:
    unit = _TICKS_PER_UNIT.get(word.text[-1])
    return round((word.part(0, -1) if unit else word).number("the time", 0, 2**31) * (unit or 1))


def weather(context: Context, words: Words) -> Change:
    name = _WEATHERS[words.choice("weather", _WEATHERS)]
    seconds = words.integer("the seconds", 0, 1_000_000, default=0)
    return lambda: context.world.set_weather(name, seconds * TICKS_PER_SECOND or None)


def game_rule(context: Context, words: Words) -> Change:
    rules, word = context.world.game_rules, words.take("a game rule")
    if word.name not in rules and not feature_of("rules", word.name):
        raise word.error(unknown_name("game rule", word.as_written, (*rules, *inert_names("rules"))))
    if not words:
        return context.ignore("commands", "any query")
    if word.name not in rules:
        words.take("a value")
        return context.ignore("rules", word.as_written)
    value = words.take("true or false").flag()
    return lambda: rules.__setitem__(word.name, value)


def game_mode(context: Context, words: Words) -> Change:
    mode = words.choice("game mode", GAME_MODES)
    read_optional_selector(context, words).players()
    return context.ignore("commands", f"gamemode {mode}")  # which is not inert for survival


def difficulty(context: Context, words: Words) -> Change:
    if not words:
        return context.ignore("commands", "any query")
    name = words.choice("difficulty", DIFFICULTIES)
    return lambda: setattr(context.world, "difficulty", name)


def spawn_point(context: Context, words: Words) -> Change:
    """A player returns to a bed or to the world's point, and has none of their own."""
    players, move_spawn = read_optional_selector(context, words).players(), set_world_spawn(context, words)
    if len(set(players)) < len(context.world.players):
        return context.ignore("commands", "spawnpoint of some players")

    def change() -> None:
        move_spawn()
        for player in players:
            player._state.rest.has_bed = False

    return change


def set_world_spawn(context: Context, words: Words) -> Change:
    place, points = read_optional_place(words), []
    for run in context.runs:
        x, y, z = map(math.floor, place.point(run))
        with place.word.blamed():
            points.append(checks.point("the position's", (x + 0.5, y, z + 0.5)))
    if words:
        read_angle(words, "the yaw")
    return lambda: setattr(context.world, "spawn_point", points[-1])

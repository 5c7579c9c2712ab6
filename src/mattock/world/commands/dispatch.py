"""Reads the `execute` clauses, hands the rest to its command, and makes the change."""

from collections.abc import Callable

from mattock import checks
from mattock.world.commands import actors, blocks, items, settings
from mattock.world.commands.context import Change, Context, Run
from mattock.world.commands.coordinates import read_place
from mattock.world.commands.selectors import read_selector
from mattock.world.commands.words import Words
from mattock.world.events import Event
from mattock.world.world import World

MAX_CLAUSES = 16  # of `execute`, nested or not
_COMMANDS: dict[str, Callable[[Context, Words], Change]] = {
    "clear": items.clear,
    "difficulty": settings.difficulty,
    "effect": actors.effect,
    "fill": blocks.fill,
    "gamerule": settings.game_rule,
    "give": items.give,
    "kill": actors.kill,
    "replaceitem": items.replace_item,
    "setblock": blocks.set_block,
    "setworldspawn": settings.set_world_spawn,
    "summon": actors.summon,
    "teleport": actors.teleport,
    "time": settings.time,
    "tp": actors.teleport,
    "weather": settings.weather,
}


def run_command(world: World, text: str, player: int) -> list[Event]:
    words, player = Words(text), checks.integer("player", player, 0, len(world.players) - 1)
    with world._batch.lock:
        context = Context(world, player)
        change = _COMMANDS[_read_name(context, words)](context, words)
        words.finish()
        context.spend_randomness()
        return (change() or []) if context.runs else []


def _read_name(context: Context, words: Words) -> str:
    """Of the command that follows any `execute`."""
    clauses = 0
    while (name := words.take("a command").choice("command", (*_COMMANDS, "execute"))) == "execute":
        clause = ""
        while clause != "run":
            if (clauses := clauses + 1) > MAX_CLAUSES:
                raise words.peek().error(f"too many clauses of execute; the limit is {MAX_CLAUSES}")
            clause = words.choice("clause", ("as", "at", "positioned", "run"))
            context.runs = _runs_after(clause, context, words)
    return name


def _runs_after(clause: str, context: Context, words: Words) -> list[Run]:
    if clause == "run":
        return context.runs
    if clause == "positioned" and not words.skip("as"):
        place = read_place(words, centred=True)
        return [run._replace(position=place.point(run)) for run in context.runs]
    matches = read_selector(context, words).matches()
    if clause == "as":
        return [run._replace(executor=actor) for run, actor in matches]
    if clause == "at":
        return [Run(run.executor, actor.position, actor.yaw, actor.pitch) for run, actor in matches]
    return [run._replace(position=actor.position) for run, actor in matches]

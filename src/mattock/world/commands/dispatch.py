"""Reads the `execute` clauses, hands the rest to its command, and makes the change."""

from collections.abc import Callable

from mattock import checks
from mattock.content.inert import inert_names
from mattock.world.commands import actors, biomes, blocks, items, settings
from mattock.world.commands.context import Change, Context, Use
from mattock.world.commands.execute import CLAUSES, InertClause
from mattock.world.commands.words import Words
from mattock.world.events import Event
from mattock.world.world import World

MAX_CLAUSES = 16  # of `execute`, nested or not
_COMMANDS: dict[str, Callable[[Context, Words], Change]] = {
    "clear": items.clear,
    "difficulty": settings.difficulty,
    "effect": actors.effect,
    "fill": blocks.fill,
    "gamemode": settings.game_mode,
    "gamerule": settings.game_rule,
    "give": items.give,
    "kill": actors.kill,
    "replaceitem": items.replace_item,
    "setblock": blocks.set_block,
    "setworldspawn": settings.set_world_spawn,
    "spawnpoint": settings.spawn_point,
    "summon": actors.summon,
    "teleport": actors.teleport,
    "teleportbiome": biomes.teleport_to_biome,
    "time": settings.time,
    "tp": actors.teleport,
    "weather": settings.weather,
}


def run_command(world: World, text: str, player: int) -> tuple[list[Event], list[Use]]:
    """The events, and what the command named that may be inert."""
    words, player = Words(text), checks.integer("player", player, 0, len(world.players) - 1)
    with world._batch.lock:
        context = Context(world, player)
        try:
            change = _read_command(context, words)
        except InertClause as clause:
            return [], [("commands", str(clause))]
        words.finish()
        context.spend_randomness()
        return (change() or []) if context.runs else [], context.uses


def _read_command(context: Context, words: Words) -> Change:
    clauses = 0
    while (word := words.take("a command")).name == "execute":
        while True:
            if (clauses := clauses + 1) > MAX_CLAUSES:
                raise words.peek().error(f"too many clauses of execute; the limit is {MAX_CLAUSES}")
            if (clause := words.choice("clause", (*CLAUSES, "run"))) == "run":
                break
            context.runs = CLAUSES[clause](context, words)
            if not words and clause in ("if", "unless"):
                return context.ignore("commands", "any query")
    if word.name in _COMMANDS:
        return _COMMANDS[word.name](context, words)
    inert = [name for name in inert_names("commands") if " " not in name]
    words.skip_rest()
    return context.ignore("commands", word.choice("command", (*_COMMANDS, "execute", *inert)))

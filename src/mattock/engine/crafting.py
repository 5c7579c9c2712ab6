"""Crafting straight from the inventory. A recipe too big for the hands needs a table within reach."""

from mattock.content.rules import Range, Recipe, Station
from mattock.engine.drops import give_items
from mattock.engine.events import log_event
from mattock.engine.inventory import bag_of, count_among, is_among, take_from
from mattock.engine.state import Cell, EventKind, Player, WorldState
from mattock.engine.stations import find_station
from mattock.jit import kernel

MAX_CRAFTS = 64  # in one request


@kernel
def _times_possible(world: WorldState, player: Player, recipe: Recipe) -> int:
    rules, times = world.rules, MAX_CRAFTS
    for ingredient in rules.ingredients[recipe.ingredients.start : recipe.ingredients.stop]:
        times = min(times, count_among(rules, bag_of(player), ingredient.options) // ingredient.count)
    if times and recipe.needs_table and not find_station(world, player, Station.TABLE, Station.TABLE, Cell()):
        return 0
    return times


@kernel
def _spend(world: WorldState, player: Player, items: Range, count: int) -> None:
    for stack in bag_of(player):
        if count and stack.count and is_among(world.rules, items, stack.item):
            spent, leftover = min(count, stack.count), world.rules.items[stack.item].leftover
            take_from(stack, spent)
            count -= spent
            if leftover:
                give_items(world, player, leftover, spent)


@kernel
def craft(world: WorldState, player: Player, wanted: Range, times: int) -> None:
    """Up to `times` batches of any of the wanted items."""
    rules = world.rules
    for item in rules.item_lists[wanted.start : wanted.stop]:
        rows = rules.items[item].recipes
        for recipe in rules.recipes[rows.start : rows.stop]:
            batches = min(times, _times_possible(world, player, recipe))
            if batches == 0:
                continue
            for ingredient in rules.ingredients[recipe.ingredients.start : recipe.ingredients.stop]:
                _spend(world, player, ingredient.options, batches * ingredient.count)
            made = batches * recipe.count
            give_items(world, player, item, made)
            log_event(world, EventKind.CRAFT, player.index, item, made, player.body.position)
            times -= batches

"""Reads recipes, and compiles them along with the lists of items that their ingredients name."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from mattock.content.rules import MAX_INGREDIENTS, STACKS_BY_BATCH, Ingredient, Range, Recipe
from mattock.content.schema import Item, RecipeEntry
from mattock.content.sources import blaming, named
from mattock.errors import InputError

_INGREDIENT = re.compile(r"\s*(?:(\d{1,9})\s+)?(#?\w+)\s*")


class NamedRecipe(NamedTuple):
    """One way to craft an item."""

    result: str
    count: int  # type: ignore[assignment]  # hides `tuple.count`
    ingredients: Mapping[str, int]  # by item or "#tag"; the items of a tag may be mixed
    needs_table: bool


def read_recipes(
    entries: Mapping[str, RecipeEntry], items: Mapping[str, Item], selections: Mapping[str, list[int]]
) -> dict[str, list[NamedRecipe]]:
    """For every item, in the order of their ids."""
    recipes: dict[str, list[NamedRecipe]] = {name: [] for name in items}
    leaves_something = [bool(item.leftover) for item in items.values()]
    for name, entry in entries.items():
        with blaming(f"recipes.{name}"):
            result, ingredients = entry.result or name, _ingredients(entry.needs, selections)
            if result == "air" or "air" in ingredients:
                raise InputError("air is the empty hand, and has no place in a recipe")
            if entry.count > STACKS_BY_BATCH * named("item", result, items).stack:
                with blaming(f"items.{result}"):
                    raise InputError(
                        f"{entry.count} of it are more than the {STACKS_BY_BATCH} stacks allowed"
                    )
            leftovers = sum(
                count
                for name, count in ingredients.items()
                if any(leaves_something[item] for item in selections[name])
            )
            if max(len(ingredients), leftovers) > MAX_INGREDIENTS:
                raise InputError(
                    f"it may need up to {MAX_INGREDIENTS} ingredients, and as many items that have a leftover"
                )
            recipes[result].append(NamedRecipe(result, entry.count, ingredients, entry.table))
    return recipes


def _ingredients(text: str, selections: Mapping[str, list[int]]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for part in text.split(","):
        if not (match := _INGREDIENT.fullmatch(part)) or not 1 <= (count := int(match[1] or 1)) <= 64:
            raise InputError(f"expected 1 to 64 of an item or a tag, such as '3 #planks', but got {part!r}")
        name = match[2]
        options = set(named("item or tag", name, selections))
        for other in counts:
            if options.intersection(selections[other]):
                raise InputError(f"{other} and {name} share an item, which no two ingredients may")
        counts[name] = count
    return counts


class RecipeTables:
    """The rows of `Rules.recipes`, and the ingredients, selections and lists of items behind them."""

    def __init__(self, selections: Mapping[str, list[int]]) -> None:
        self.rows: list[Recipe] = []
        self.ingredients: list[Ingredient] = []
        self.item_lists: list[int] = []
        self.selections: dict[str, Range] = {}
        for name, members in selections.items():
            self.selections[name] = Range(len(self.item_lists), len(self.item_lists) + len(members))
            self.item_lists += members

    def add(self, item_id: int, recipes: list[NamedRecipe]) -> Range:
        for recipe in recipes:
            first = len(self.ingredients)
            for name, count in recipe.ingredients.items():
                self.ingredients.append(Ingredient(self.selections[name], count))
            self.rows.append(
                Recipe(item_id, recipe.count, recipe.needs_table, (first, len(self.ingredients)))
            )
        return Range(len(self.rows) - len(recipes), len(self.rows))

"""Reads recipes, and compiles them along with the lists of items that their ingredients name."""

import re
import string
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mattock.content.mistakes import blaming, named
from mattock.content.rules import MAX_INGREDIENTS, STACKS_BY_BATCH, Ingredient, Range, Recipe
from mattock.content.schema import Item, RecipeEntry
from mattock.errors import InputError

_INGREDIENT = re.compile(r"\s*(?:(\d{1,9})\s+)?(#?\w+)\s*")
_SHAPE = re.compile(r"[A-Z.]{1,3}(/[A-Z.]{1,3}){0,2}")

Shape = tuple[tuple[str | None, ...], ...]


class NamedRecipe(NamedTuple):
    """One way to craft an item."""

    result: str
    count: int  # type: ignore[assignment]  # hides `tuple.count`
    ingredients: Mapping[str, int]  # by item or "#tag"; the items of a tag may be mixed
    needs_table: bool
    shape: Shape = ()  # rows of ingredients from the top, with None for a gap; empty if any layout will do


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
            shape = _shape(entry.shape, ingredients, entry.table) if entry.shape else ()
            recipes[result].append(NamedRecipe(result, entry.count, ingredients, entry.table, shape))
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


def _shape(text: str, ingredients: Mapping[str, int], needs_table: bool) -> Shape:
    cells = "".join(text.upper().split())
    rows, names = cells.split("/"), dict(zip(string.ascii_uppercase, ingredients, strict=False))
    if not _SHAPE.fullmatch(cells) or len(set(map(len, rows))) > 1:
        raise InputError(f"a shape is up to 3 equal rows of up to 3 cells, as 'AAA/.B./.B.', not {text!r}")
    if strange := set(cells) - {*names, ".", "/"}:
        known = ", ".join(f"{letter} is {name}" for letter, name in names.items())
        raise InputError(f"the shape {text!r} has {min(strange)}, which stands for nothing: {known}")
    for letter, name in names.items():
        if cells.count(letter) != ingredients[name]:
            raise InputError(
                f"it needs {ingredients[name]} {name}, but the shape {text!r} has {cells.count(letter)} of "
                f'{letter}; change the shape, or allow any with shape = ""'
            )
    shape = trimmed([[names.get(letter) for letter in row] for row in rows])
    if max(len(shape), len(shape[0])) > 2 and not needs_table:
        raise InputError(f"the shape {text!r} is larger than 2×2, so it needs table = true")
    return shape


def trimmed(rows: Sequence[Sequence[str | None]]) -> Shape:
    """Without the empty rows and columns around it."""
    filled = [(y, x) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell]
    if not filled:
        return ()
    ys, xs = zip(*filled, strict=True)
    return tuple(tuple(row[min(xs) : max(xs) + 1]) for row in rows[min(ys) : max(ys) + 1])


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

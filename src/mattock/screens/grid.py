"""Finds the recipe that lies in a crafting grid."""

import functools
from collections.abc import Sequence

from mattock.content import Content, NamedRecipe
from mattock.content.recipes import Shape, trimmed


@functools.lru_cache(maxsize=1024)
def recipe_in(content: Content, items: tuple[int, ...], side: int) -> NamedRecipe | None:
    """`items` are the ids in a square grid, row by row."""
    names = [content.item_names[item] if item else None for item in items]
    laid = trimmed([names[start : start + side] for start in range(0, len(names), side)])
    filled = [item for item in items if item]
    for recipe in _recipes_by_size(content).get(len(filled), ()):
        if (side > 2 or not recipe.needs_table) and _has_ingredients(content, recipe, filled):
            mirrored = tuple(row[::-1] for row in laid)
            if not recipe.shape or any(_has_shape(content, recipe.shape, way) for way in (laid, mirrored)):
                return recipe
    return None


@functools.lru_cache(maxsize=16)
def _recipes_by_size(content: Content) -> dict[int, list[NamedRecipe]]:
    by_size: dict[int, list[NamedRecipe]] = {}
    for item in content.item_names:
        for recipe in content.recipes(item):
            by_size.setdefault(sum(recipe.ingredients.values()), []).append(recipe)
    return by_size


def _has_ingredients(content: Content, recipe: NamedRecipe, items: Sequence[int]) -> bool:
    """Counting is enough, since no two ingredients share an item."""
    return all(
        sum(map(content.item_mask(name).item, items)) == count for name, count in recipe.ingredients.items()
    )


def _has_shape(content: Content, shape: Shape, laid: Shape) -> bool:
    return (len(shape), len(shape[0])) == (len(laid), len(laid[0])) and all(
        content.item_mask(wanted)[content.item_id(found)] if wanted and found else wanted == found
        for rows in zip(shape, laid, strict=True)
        for wanted, found in zip(*rows, strict=True)
    )

"""Blocks, items, recipes, mobs and their art as data, compiled to the tables that kernels read."""

from mattock.content.catalog import Content
from mattock.content.compiled import load_content
from mattock.content.recipes import NamedRecipe

__all__ = ["Content", "NamedRecipe", "load_content"]

"""Blocks, items, models and textures as data, compiled to the tables that kernels read."""

from mattock.content.catalog import Content, load_content

__all__ = ["Content", "load_content"]

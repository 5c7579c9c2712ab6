"""Helpers that MineStudio has under this name."""

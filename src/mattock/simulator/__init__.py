"""MineStudio's simulator interface."""

"""Evolves tasks of the tile game: a language model mutates them, and MAP-Elites keeps the most learnable."""

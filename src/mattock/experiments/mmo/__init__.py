"""Scores and tournaments in the tile game."""

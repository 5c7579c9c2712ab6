"""The tile game's state, and one file for each system of its tick."""

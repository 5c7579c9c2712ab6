"""What is drawn over a player's view: the HUD, and the screens that are worked with a cursor."""

from mattock.screens.interface import Interface

__all__ = ["Interface"]

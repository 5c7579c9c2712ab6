"""Checked, friendly Python over the engine."""

from mattock.engine.batch import Snapshot
from mattock.world.camera import Camera, Frame
from mattock.world.events import Event
from mattock.world.player import Inventory, Player
from mattock.world.world import World

__all__ = ["Camera", "Event", "Frame", "Inventory", "Player", "Snapshot", "World"]

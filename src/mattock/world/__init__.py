"""Checked, friendly Python over the engine."""

from mattock.engine.batch import Snapshot
from mattock.world.camera import Camera, Frame
from mattock.world.entities import Entity
from mattock.world.events import Event
from mattock.world.inventory import Inventory
from mattock.world.player import Player
from mattock.world.world import World

__all__ = ["Camera", "Entity", "Event", "Frame", "Inventory", "Player", "Snapshot", "World"]

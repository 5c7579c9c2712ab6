"""Neural MMO's names for players and NPCs."""

from mattock.mmo.entity.entity import Entity, EntityState, Player

__all__ = ["Entity", "EntityState", "Player"]

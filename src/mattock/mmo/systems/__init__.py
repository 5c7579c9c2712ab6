"""Neural MMO's names for items and skills."""

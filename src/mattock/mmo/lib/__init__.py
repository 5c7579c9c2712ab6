"""Neural MMO's names for materials, events, spawning and teams."""

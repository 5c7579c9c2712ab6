"""Neural MMO's names for recording an episode."""

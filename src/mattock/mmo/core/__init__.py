"""Neural MMO's names for the env, its config, its games and its actions."""

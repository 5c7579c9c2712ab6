"""An agent that plans from the game's tables, and senses and acts as a player does."""

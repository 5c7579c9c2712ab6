"""An agent that plans from the game's tables, senses only what a player could, and acts with player actions."""

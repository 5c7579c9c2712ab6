"""State to pixels, by a 16-lane rasteriser with deferred shading. It never changes the game."""

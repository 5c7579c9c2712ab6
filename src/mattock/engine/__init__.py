"""The game itself: state, terrain, and one module for each system of the tick."""

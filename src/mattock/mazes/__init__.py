"""Mazes as plain data: drawing, generating and solving them. `LavaMaze-v0` builds one in a world."""

from mattock.mazes.generator import MazeDesign
from mattock.mazes.maze import Maze
from mattock.mazes.puzzle import Puzzle, State
from mattock.mazes.solver import Solver

__all__ = ["Maze", "MazeDesign", "Puzzle", "Solver", "State"]

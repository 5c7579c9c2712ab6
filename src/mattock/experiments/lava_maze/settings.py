"""How a maze is learned. The defaults are the winners of `mattock sweep maze`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class MazeLearning:
    method: Literal["q_learning", "sarsa"] = "q_learning"
    n: int = 1
    """The rewards in each return."""
    step_size: float = 1.0
    """How far a value moves towards its target, from 0 to 1."""
    epsilon: float = 0.01
    """The chance of a random action."""
    discount: float = 0.999
    optimism: float = 1.0
    """Each value starts at this share of all the reward in the maze."""
    worlds: int = 24
    """Copies of the maze, which share one table."""
    max_steps: float = 1e7
    """It gives up after so many actions."""

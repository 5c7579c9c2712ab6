"""The mazes' scripted player, who has the map and the solver."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mattock.envs.vector import VoxelVectorEnv
from mattock.mazes import Puzzle, Solver


class MazeRunner:
    env_options: ClassVar[dict[str, Any]] = {"observe": ("index",)}

    def __init__(self, envs: VoxelVectorEnv) -> None:
        self._puzzle: Puzzle = vars(envs.scenario)["puzzle"]
        self._solver = Solver(self._puzzle)

    def initial_state(self, batch_size: int) -> None:
        return None

    def act(self, observations: Any, state: None, reset: NDArray[np.bool_]) -> tuple[NDArray[np.int64], None]:
        indices = observations["index"] if isinstance(observations, dict) else observations
        return np.array([self._solver.best_step(self._puzzle.state_of(each))[0] for each in indices]), None

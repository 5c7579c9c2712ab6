"""n-step Q-learning and Sarsa, as in chapters 6 and 7 of Sutton and Barto."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

from mattock import checks
from mattock.agents.tabular.table import QTable
from mattock.errors import InputError

METHODS = ("q_learning", "sarsa")


class Move(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    is_last: bool  # of its episode


class Episode(NamedTuple):
    total_reward: float
    length: int
    last_reward: float


@dataclass(slots=True)
class _Walk:
    """One env's episode so far."""

    state: int
    began_at: int  # a count of steps
    action: int = 0
    pending: deque[Move] = field(default_factory=deque)  # not yet learned from
    total_reward: float = 0
    length: int = 0
    has_explored: bool = False
    is_over: bool = False


class TabularLearner:
    """Learns in one Gymnasium env, or in a vector of them that share the table.

    A surprise is a value that is more than `tolerance` from its target, met before an episode has explored.
    It has converged once `patience` whole episodes have followed the table's policy since the last surprise.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any],
        method: str = "q_learning",
        *,
        n: int = 1,
        step_size: float = 0.5,
        epsilon: float = 0.1,
        discount: float = 1.0,
        initial_value: float = 0.0,
        patience: int = 10,
        tolerance: float = 0.01,
        seed: int = 0,
    ) -> None:
        self._is_sarsa = checks.choice("method", method, METHODS) == "sarsa"
        self._n, self._patience = (
            checks.integer("n", n, 1, 1000),
            checks.integer("patience", patience, 1, 10**9),
        )
        self._step_size = checks.number("step_size", step_size, 0, 1)
        self._epsilon = checks.number("epsilon", epsilon, 0, 1)
        self._discount = checks.number("discount", discount, 0, 1)
        self._tolerance = checks.number("tolerance", tolerance, 0)
        self.envs = envs = _as_vector(env)
        initial_value = checks.number("initial_value", initial_value)
        self.table = QTable(envs.single_observation_space, envs.single_action_space, initial_value)
        self.episodes: list[Episode] = []
        self.steps = 0
        self._on_move: Callable[[int, Move], object] | None = None  # also given the env's number
        self._random = random.Random(checks.env_seed(seed))
        self._surprised_at = self._calm_episodes = 0
        self._walks: list[_Walk] = [self._begin(state) for state in self._states(envs.reset(seed=seed)[0])]

    @property
    def converged(self) -> bool:
        return self._calm_episodes >= self._patience

    def learn(self, episodes: int | None = None, *, max_steps: int = 10_000_000) -> QTable:
        """Until that many episodes have ended in all, or else until it converges."""
        wanted = None if episodes is None else checks.integer("episodes", episodes, 0, 2**62)
        max_steps = checks.integer("max_steps", max_steps, 0, 2**62)
        while self.steps < max_steps and (
            not self.converged if wanted is None else len(self.episodes) < wanted
        ):
            self.step()
        return self.table

    def step(self) -> None:
        """One action in each env."""
        actions = np.array([walk.action for walk in self._walks]) + self.table._first_action
        observations, rewards, terminated, truncated, _ = self.envs.step(actions)
        outcomes = self._states(observations), rewards.tolist(), terminated.tolist(), truncated.tolist()
        for env, (walk, state, reward, has_ended, is_cut) in enumerate(
            zip(self._walks, *outcomes, strict=True)
        ):
            if walk.is_over:  # the env has spent this step on its reset
                self._walks[env] = self._begin(state)
                continue
            move = Move(walk.state, walk.action, reward, state, has_ended or is_cut)
            self._learn_from(walk, move, has_ended)
            if self._on_move:
                self._on_move(env, move)
            if move.is_last:
                self._finish(walk, reward)

    def _where(self, env: int) -> tuple[int, float]:
        """One env's state, and the reward of its episode so far."""
        return self._walks[env].state, self._walks[env].total_reward

    def _states(self, observations: Any) -> list[int]:
        return list(self.table.rows_for(observations).tolist())

    def _begin(self, state: int) -> _Walk:
        walk = _Walk(state, self.steps)
        self._choose(walk)
        return walk

    def _choose(self, walk: _Walk) -> None:
        values = self.table.values[walk.state].tolist()
        best = max(values)
        if self._random.random() < self._epsilon:
            walk.action = self._random.randrange(len(values))
        elif (
            walk.began_at >= self._surprised_at
        ):  # this episode may yet count, so it does as the policy would
            walk.action = values.index(best)
        else:
            walk.action = self._random.choice(
                [action for action, value in enumerate(values) if value == best]
            )
        walk.has_explored |= values[walk.action] < best

    def _learn_from(self, walk: _Walk, move: Move, has_ended: bool) -> None:
        self.steps += 1
        walk.pending.append(move)
        walk.state, walk.length, walk.total_reward = (
            move.next_state,
            walk.length + 1,
            walk.total_reward + move.reward,
        )
        if self._is_sarsa and not has_ended:  # its target needs the next action
            self._choose(walk)
        while len(walk.pending) >= (1 if move.is_last else self._n):
            target = self._n_step_return(walk, has_ended)
            state, action, *_ = walk.pending.popleft()
            error = target - self.table.values.item(state, action)
            self.table.values[state, action] += self._step_size * error
            if abs(error) > self._tolerance and not walk.has_explored:
                self._surprised_at, self._calm_episodes = self.steps, 0
        if not self._is_sarsa:
            self._choose(walk)

    def _n_step_return(self, walk: _Walk, has_ended: bool) -> float:
        """The pending rewards, discounted, and then the value of where they led, also at a time limit.

        Q-learning follows the moves only as far as they are greedy, which is the book's tree backup.
        """
        values, total, weight = self.table.values, 0.0, 1.0
        for age, (state, action, reward, _, _) in enumerate(walk.pending):
            if (
                age
                and not self._is_sarsa
                and values.item(state, action) < (best := max(values[state].tolist()))
            ):
                return float(total + weight * best)
            total, weight = total + weight * reward, weight * self._discount
        if has_ended:
            return total
        following = values[walk.state].tolist()
        return float(total + weight * (following[walk.action] if self._is_sarsa else max(following)))

    def _finish(self, walk: _Walk, last_reward: float) -> None:
        walk.is_over = True
        self.episodes.append(Episode(walk.total_reward, walk.length, last_reward))
        self._calm_episodes += walk.began_at >= self._surprised_at and not walk.has_explored


def _as_vector(env: gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any]) -> VectorEnv[Any, Any, Any]:
    if isinstance(env, gymnasium.Env):
        return SyncVectorEnv([lambda: env])
    if not isinstance(env, VectorEnv):
        raise InputError(f"expected a Gymnasium env or vector env, not {env!r}")
    if getattr(env.unwrapped, "players", 1) > 1:
        raise InputError("a tabular learner needs envs of one player")
    if env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP) is not AutoresetMode.NEXT_STEP:
        raise InputError("a tabular learner needs the usual autoreset_mode, 'next_step'")
    return env

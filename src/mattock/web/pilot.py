"""A policy that keeps deciding for every seat, whoever is in control."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from mattock.envs.observations import narrowed
from mattock.policy import Appraisal, AppraisingPolicy, starting_state
from mattock.recording.layout import rows_of
from mattock.web.game import Game
from mattock.web.pictures import show_observation

_MOST_LINES = 60


class Pilot:
    def __init__(self, name: str, policy: AppraisingPolicy, observed: Sequence[str], game: Game) -> None:
        self.name, self._policy, self._observed, self._game = name, policy, observed, game
        self._state: Any = None
        self._actions: list[Any] = []
        self._appraisal = Appraisal(None, None)
        self._panels: dict[int, dict[str, Any]] = {}
        self.keys: list[dict[str, Any]] = []  # for each seat

    @property
    def _observations(self) -> Any:
        return narrowed(self._game.observations, self._observed)

    def begin(self, seed: int) -> None:
        """With no memory, as at the start of an evaluation's episode of this seed."""
        self._state = starting_state(self._policy, [seed], self._game.seats)
        self.decide(is_first=True)

    def decide(self, is_first: bool = False) -> None:
        game, reset = self._game, np.full(self._game.seats, is_first)
        observations = deepcopy(self._observations)  # the policy may write to them
        self._appraisal = self._policy.appraise(observations, self._state, reset)
        actions, self._state = self._policy.act(observations, self._state, reset)
        self._actions = [_row(actions, seat) for seat in range(game.seats)]
        self.keys, self._panels = [game.keys_of(action) for action in self._actions], {}

    def panel(self, seat: int) -> dict[str, Any]:
        if seat not in self._panels:
            _, values, thoughts = self._appraisal
            self._panels[seat] = {
                "name": self.name,
                "inputs": show_observation(rows_of(self._observations, seat), self._game.options.gray),
                "actions": self._choices(seat),
                "thoughts": [] if thoughts is None else [str(line) for line in thoughts[seat][:_MOST_LINES]],
                "value": None if values is None else float(values[seat]),
            }
        return self._panels[seat]

    def _choices(self, seat: int) -> list[tuple[str, float | None, bool]]:
        """Each action or key, its probability if the policy tells it, and whether it was chosen."""
        action, chances = self._actions[seat], self._appraisal.probabilities
        if (names := self._game.action_names) is not None:
            return [
                (name, None if chances is None else float(chances[seat][index]), bool(index == action))
                for index, name in enumerate(names)
            ]
        return [
            (key, None if (chances or {}).get(key) is None else 1 - float(chances[key][seat][0]), bool(value))
            for key, value in action.items()
            if key != "camera" and not self._appraisal.thoughts
        ]


def _row(actions: Any, seat: int) -> Any:
    if hasattr(actions, "items"):
        return {key: _row(part, seat) for key, part in actions.items()}
    return np.asarray(actions)[seat].tolist()

"""The default network for the tile game: a trunk that is told its task, and heads that point at rows."""

import math

import torch
from gymnasium import spaces
from torch import Tensor, nn

from mattock.learn.actions import count_options
from mattock.learn.networks import MASK
from mattock.mmo.competition.describing import UNIT
from mattock.mmo.competition.features import POINTS_AT

_TASK = "task"


class TileNetwork(nn.Module):
    """A head that chooses among rows, such as items, scores each row's features against a query.

    So what it learns about one row holds for all. Any other feature only feeds the trunk.
    """

    def __init__(
        self, observation_space: spaces.Dict, action_space: spaces.Dict, widths: tuple[int, int] = (192, 128)
    ) -> None:
        super().__init__()
        shapes = {key: space.shape or () for key, space in observation_space.items()}
        self._seen = [key for key in shapes if key not in (MASK, _TASK)]
        self._options = {head: count_options(space) for head, space in action_space.items()}
        self._pointers = {
            head: rows
            for head, rows in POINTS_AT.items()
            if len(shapes.get(rows, ())) == 2 and shapes[rows][0] <= self._options.get(head, 0)
        }
        wide, narrow = widths
        self.first = nn.Linear(sum(math.prod(shapes[key]) for key in self._seen), wide)
        self.second = nn.Linear(wide, narrow)
        self.task = nn.Linear(shapes[_TASK][0], narrow // 2)
        self.conditions = nn.Linear(
            narrow // 2, wide + narrow
        )  # a shift for the first, a gain for the second
        self._query_sizes = [shapes[rows][1] for rows in self._pointers.values()]
        self.queries = nn.Linear(narrow + narrow // 2, max(sum(self._query_sizes), 1))
        for layer, gain in (self.first, 1.4), (self.second, 1.4), (self.task, 1.4), (self.conditions, 0.3):
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)
        nn.init.zeros_(self.queries.weight)
        nn.init.zeros_(self.queries.bias)

    def forward(self, observations: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        seen = {key: _as_floats(observations[key]) for key in self._seen}
        task = self.task(observations[_TASK]).relu()
        shift, gain = self.conditions(task).split([self.first.out_features, self.second.out_features], dim=1)
        hidden = (self.first(torch.cat([each.flatten(1) for each in seen.values()], dim=1)) + shift).relu()
        features = torch.cat([(self.second(hidden) * (1 + gain)).relu(), task], dim=1)

        queries = self.queries(features).float().split(self._query_sizes or 1, dim=1)
        pointed = dict(zip(self._pointers, queries, strict=False))
        scores = []
        for head, options in self._options.items():
            if head in pointed:
                scores.append((seen[self._pointers[head]] * pointed[head].unsqueeze(1)).sum(-1))
                options -= scores[-1].shape[1]
            scores.append(task.new_zeros(len(task), options, dtype=torch.float32))  # such as doing nothing
        return features, torch.cat(scores, dim=1)


def _as_floats(values: Tensor) -> Tensor:
    values = values if values.ndim > 1 else values.unsqueeze(1)
    return values.float().mul_(1 / UNIT) if values.dtype == torch.uint8 else values.float()

"""Whether one policy, trained from pixels on several tasks, does what it is told."""

from pathlib import Path
from typing import Any

import numpy as np
import tyro
from numpy.typing import NDArray

from mattock.cli.common import format_score, print_table
from mattock.envs.scenarios.suite import Tasks
from mattock.experiments.evaluation import evaluate
from mattock.experiments.policies import load_policy
from mattock.learn.config import Budget, PPOConfig, TrainConfig
from mattock.learn.training import train
from mattock.policy import starting_state
from mattock.progress import progress_bars
from mattock.tasks import SUITE

ENV = "Tasks-v0"
TASKS = (
    "break_melon",
    "break_pumpkin",
    "break_bookshelf",
)  # one scene, so only the instruction tells them apart
ACTIONS = ("forward", "turn left", "turn right", "attack")
OPTIONS = {
    "observe": ("image", "task"),
    "scenario_options": {"tasks": TASKS, "actions": {name: Tasks.actions[name] for name in ACTIONS}},
}


class Misinformed:
    """Passes a policy the next of the tasks in place of the one that is judged."""

    def __init__(self, policy: Any) -> None:
        self._policy, self._columns = policy, [list(SUITE).index(name) for name in TASKS]

    def initial_state(self, batch_size: int) -> Any:
        return self._policy.initial_state(batch_size)

    def seeded_state(self, seeds: list[int]) -> Any:
        return starting_state(self._policy, seeds)

    def act(self, observations: Any, state: Any, reset: NDArray[np.bool_]) -> Any:
        told = observations["task"].copy()
        told[:, self._columns] = np.roll(told[:, self._columns], 1, axis=1)
        return self._policy.act(observations | {"task": told}, state, reset)


def main(
    steps: int = 200_000,
    episodes: int = 300,
    seed: int = 0,
    out: Path = Path("runs/task_conditioning"),
    threads: int = 1,
) -> None:
    """Train once, then play the same unseen worlds when told the right task and when told a wrong one.

    Args:
        steps: Of training.
        out: The run folder.
    """
    config = TrainConfig(seed=seed, ppo=PPOConfig(rollout_steps=16, epochs=2, discount=0.95))
    with progress_bars() as report:
        common = {"env_options": OPTIONS, "threads": threads, "report": report}
        train(ENV, out, Budget(steps=steps), config, **common)
        trained = load_policy(out)
        players = {
            "Told the right task": trained,
            "Told a wrong task": Misinformed(trained),
            "Random": "random",
        }
        results = {who: evaluate(policy, ENV, episodes=episodes, **common) for who, policy in players.items()}
    rows = [
        (
            who,
            *(
                format_score(each.score, each.standard_error)
                for each in (result, *result.by("task").values())
            ),
        )
        for who, result in results.items()
    ]
    print_table(("Success rate", "All", *TASKS), rows)


if __name__ == "__main__":
    tyro.cli(main)

import numpy as np
import pytest

from mattock.errors import InputError
from mattock.experiments.evaluation import evaluate
from mattock.experiments.video import record_video

BRIEF = {"max_ticks": 8, "observe": ["state"]}


class Agent:
    def __init__(self, choose):
        self.choose = choose

    def initial_state(self, batch_size):
        return None

    def act(self, observations, state, reset):
        return self.choose(len(reset)), state


@pytest.mark.parametrize("command", ["eval", "video"])
@pytest.mark.parametrize(
    ("actions", "choose", "message"),
    [
        ("discrete", lambda n: np.zeros((n, 7)), "actions of shape (N,) for a batch of N, not shape (N, 7)"),
        ("discrete", lambda n: 0, "actions of shape (N,) for a batch of N, not shape ()"),
        ("discrete", lambda n: None, "actions of shape (N,) for a batch of N, not None"),
        ("discrete", lambda n: [0, [0]], "actions of shape (N,) for a batch of N, not a ragged sequence"),
        ("discrete", lambda n: {"forward": [1] * n}, "actions of shape (N,) for a batch of N, not a dict"),
        (
            "keyboard",
            lambda n: {"camera": [0] * n},
            "actions['camera'] of shape (N, 2) for a batch of N, not",
        ),
        ("keyboard", lambda n: {"jump": [[1]] * n}, "actions['jump'] of shape (N,) for a batch of N, not"),
        (
            "keyboard",
            lambda n: [0] * n,
            "a dict of keys, each of shape (N,) but for 'camera' of shape (N, 2)",
        ),
    ],
)
def test_a_wrong_shape_is_told_the_right_one(command, actions, choose, message, tmp_path):
    options = BRIEF | {"actions": actions}
    with pytest.raises(InputError) as error:
        if command == "eval":
            evaluate(Agent(choose), "treechop", episodes=3, env_options=options)
        else:
            record_video([Agent(choose)], tmp_path / "video.mp4", "treechop", env_options=options)
    batch = "3" if command == "eval" else "1"
    assert str(error.value).startswith(f"Agent must return {message.replace('N,', batch + ',')}")


def test_a_keyboard_policy_may_leave_keys_out():
    policy = Agent(lambda n: {"forward": [1] * n, "camera": np.zeros((n, 2))})
    result = evaluate(policy, "treechop", episodes=1, env_options=BRIEF | {"actions": "keyboard"})
    assert result.episodes[0].steps == 2

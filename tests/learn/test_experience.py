import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mattock.errors import StateError
from mattock.learn.experience import Replay, Steps


def rows(numbers):
    numbers = np.asarray(numbers, np.float32)
    return Steps([numbers[:, None] * 2], numbers[:, None], numbers, numbers % 3 == 0, numbers % 5 == 0)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 14)), min_size=1), st.integers(1, 6))
def test_a_replay_gives_exactly_the_runs_of_each_lanes_newest_rows(writes, length):
    replay, lanes = Replay(capacity=30, lanes=3), [[], [], []]
    for lane, count in writes:
        numbers = [1000 * lane + len(lanes[lane]) + row for row in range(count)]
        lanes[lane] += numbers
        if count == 1:
            replay.append_across(rows(numbers), np.array([lane]))
        else:
            replay.append(rows(numbers), lane)
    kept = [lane[-10:] for lane in lanes]
    expected = {tuple(lane[at : at + length]) for lane in kept for at in range(len(lane) - length + 1)}
    assert (len(replay), replay.count_runs(length)) == (sum(map(len, kept)), len(expected))
    if not expected:
        with pytest.raises(StateError, match="no run"):
            replay.sample(1, length, np.random.default_rng(0))
        return
    drawn = replay.sample(600, length, np.random.default_rng(0))
    assert set(map(tuple, drawn.rewards.T.tolist())) == expected
    assert (drawn.observations[0][..., 0] == 2 * drawn.rewards).all()
    assert (drawn.starts == (drawn.rewards % 3 == 0)).all()

from pathlib import Path

import pytest

from mattock.loading import load_object


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_hunter_is_paid_exactly_five_times(seed):
    hunt = load_object(f"{Path(__file__).parents[2]}/examples/hunt_cows.py:hunt")
    rewards, info = hunt(seed=seed, render_size=(64, 36), obs_size=(32, 32), view_distance=16)
    assert info["kill_entity"]["cow"] == 8
    assert [reward for reward in rewards if reward] == [1.0] * 5

"""No env id changes unnoticed. `trajectories.py` says what is pinned, and how to write it anew."""

import numpy as np
import pytest
import trajectories
from luanti_engine import require_luanti
from PIL import Image

from mattock.envs.registry import IN_LUANTI, SCENARIOS
from mattock.envs.scenarios.treechop import Treechop


@pytest.mark.parametrize("name", trajectories.IDS)
def test_the_id_does_what_its_golden_says(name):
    if name in IN_LUANTI:
        require_luanti()
    trajectories.check(name)


def test_no_golden_has_lost_its_id():
    assert sorted(f"mattock/{file.stem}" for file in trajectories.FOLDER.glob("*.json")) == trajectories.IDS


@pytest.mark.parametrize("name", SCENARIOS)
def test_something_happens_in_each(name):
    assert trajectories.scores(trajectories.read_golden(name)[0])


def test_a_reward_that_is_a_little_off_is_noticed(monkeypatch):
    monkeypatch.setattr(Treechop, "reward", 1.0001 * Treechop.reward)
    with pytest.raises(AssertionError, match=r"differs in \['rewards'"):
        trajectories.check("mattock/Treechop-v0")


def test_the_tolerance_for_pictures_is_small():
    picture = np.asarray(Image.open(trajectories.FOLDER / "Treechop-v0.png"), int)[:, :64]
    patched = picture.copy()
    patched[:7, :7] += 20
    assert trajectories.looks_alike(picture, picture + 1)
    for changed in picture + 2, patched, np.roll(picture, 1, axis=1):
        assert not trajectories.looks_alike(picture, changed)

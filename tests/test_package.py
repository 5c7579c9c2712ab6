import tomllib
from pathlib import Path

import pytest

import mattock
from mattock.loading import load_object


@pytest.mark.parametrize("name", mattock.__all__)
def test_every_public_name_loads(name):
    assert getattr(mattock, name).__name__.endswith(name)


def test_version():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert mattock.__version__ == project["version"]


def test_a_users_file_imports_its_sibling(tmp_path):
    (tmp_path / "room_sizes.py").write_text("SIDE = 7")
    (tmp_path / "room.py").write_text("from room_sizes import SIDE")
    assert load_object(f"{tmp_path}/room.py:SIDE") == 7

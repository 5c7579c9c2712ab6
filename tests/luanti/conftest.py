from contextlib import ExitStack, closing

import pytest
from luanti_engine import BLIND, require_luanti

import mattock


@pytest.fixture(scope="module", autouse=True)
def luanti_is_installed():
    require_luanti()


@pytest.fixture(scope="module")
def blind_env():
    with closing(mattock.make("Luanti-v0", **BLIND)) as env:
        yield env


@pytest.fixture
def env(blind_env):
    """On a plain of stone, facing north, with no client."""
    blind_env.reset(seed=0)
    return blind_env


@pytest.fixture
def make():
    with ExitStack() as stack:
        yield lambda maker=mattock.make, name="Luanti-v0", **options: stack.enter_context(
            closing(maker(name, **options))
        )


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write_file

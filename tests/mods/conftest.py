from textwrap import dedent

import pytest


@pytest.fixture
def make_mod(tmp_path):
    def make(name="trial", data=None, script=None):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        if data is not None:
            (folder / "data.toml").write_text(dedent(data))
        if script is not None:
            (folder / "mod.py").write_text("from mattock.mods import every, on\n" + dedent(script))
        return folder

    return make

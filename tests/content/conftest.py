import pytest

from mattock.content import Content
from mattock.content.sources import BUILT_IN, read_definitions


@pytest.fixture
def with_file(tmp_path):
    def load(text):
        (path := tmp_path / "extra.toml").write_text(text)
        return Content(read_definitions([*BUILT_IN, path]))

    return load

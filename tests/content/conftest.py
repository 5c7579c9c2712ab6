import pytest

from mattock.content import load_content


@pytest.fixture
def with_file(tmp_path):
    def load(text):
        (tmp_path / "extra.toml").write_text(text)
        return load_content(tmp_path)

    return load

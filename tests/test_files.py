import pytest

from mattock.files import replacing, write_atomically


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "new folder" / "notes.txt"
    write_atomically(path, b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_bytes(b"half of the n")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]

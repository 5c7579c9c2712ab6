"""Each start is a new process, with a cache folder and a copy of the package of its own."""

import os
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import mattock
from mattock.content import load_content

SCRIPT = """
import zlib
from mattock.content import load_content
content = load_content()
print(content.fingerprint, zlib.crc32(content.rules.texels.array), content.rules.first_crack)
"""


def test_the_cache_never_changes_what_is_loaded(tmp_path, with_file):
    package = shutil.copytree(Path(mattock.__file__).parent, tmp_path / "copy" / "mattock")

    def start(cache=tmp_path / "cache"):
        environment = {**os.environ, "MATTOCK_CACHE_DIR": str(cache), "PYTHONPATH": str(package.parent)}
        return subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True).split()

    def stored():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache" / "content").iterdir()}

    first, files = start(), stored()
    assert start() == first and stored() == files != {}

    compiled = with_file("blocks.stone.tier = 1")  # as it is already; a mod's tables are never stored
    assert compiled is not load_content()
    assert first == [
        compiled.fingerprint,
        str(zlib.crc32(compiled.rules.texels.array)),
        str(compiled.rules.first_crack),
    ]

    for path in files:
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)
    assert start() == first
    assert start(cache=package / "py.typed") == first  # where no folder can be made

    with (package / "content" / "data" / "blocks.toml").open("a") as file:
        file.write('\n[blocks.marble]\ntexture = "stone"\n')
    assert start()[0] != first[0]

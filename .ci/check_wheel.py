"""Builds the wheel from the tracked files, and uses it as a stranger with no rights and an old CPU would.

It is installed with no extras in a fresh venv, which is then read-only, as the home is. Two processes start
at once on an empty cache, and compile for generic x86-64. Each must run the README's first snippet, and play
golden episodes exactly as this checkout does with the CPU's own instructions.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
GENERIC = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
EPISODES = """
import trajectories
for name in "mattock/Treechop-v0", "mattock/Combat-v0":
    print(name, trajectories.check(name).exact.hexdigest())
"""
READ_ONLY = """
import os, sys, mattock
assert mattock.__file__.startswith(sys.prefix), f"{mattock.__file__} is not the wheel's"
for folder in mattock.__path__[0], os.environ["HOME"]:
    assert not os.access(folder, os.W_OK, effective_ids=True), f"{folder} can be written"
"""
# Root ignores modes unless it gives up its capabilities. Another user might not reach this Python.
UNPRIVILEGED = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if os.geteuid() == 0 else ()


def run(*command: object, **options: object) -> str:
    return subprocess.check_output([*map(str, command)], text=True, **options)


def build(folder: Path) -> Path:
    """From a copy, so that nothing untracked or left from an earlier build gets in."""
    tracked = [name for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0") if (ROOT / name).is_file()]
    for name in tracked:
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "source" / name)
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
    (wheel,) = folder.glob("*.whl")
    sources = {name.removeprefix("src/") for name in tracked if name.startswith("src/")}
    with zipfile.ZipFile(wheel) as archive:
        if missing := sources - set(archive.namelist()):
            sys.exit(f"The wheel lacks {sorted(missing)}; see package-data in pyproject.toml")
    print(f"{wheel.name} holds all {len(sources)} source files, in {wheel.stat().st_size / 1e6:.1f} MB")
    return wheel


def install(wheel: Path, venv: Path, python: str) -> None:
    run(python, "-m", "venv", "--without-pip", venv)
    constraints = ROOT / "constraints.txt"
    run(*PIP, "--python", venv / "bin/python", "install", "--no-compile", "--constraint", constraints, wheel)
    # These also leave bytecode for what is used, which is quicker than having pip compile everything.
    run(venv / "bin/mattock", "--help", cwd=venv)
    run(venv / "bin/python", "-c", "import mattock.envs.native_episodes, rich.progress", cwd=venv)


def use(folder: Path, venv: Path) -> None:
    (home := folder / "home").mkdir()
    run("chmod", "-R", "a-w", venv, home)
    snippet = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0]
    command = [*UNPRIVILEGED, venv / "bin/python", "-c", READ_ONLY + snippet + EPISODES]
    places = {"HOME": home, "MATTOCK_CACHE_DIR": folder / "cache", "PYTHONPATH": folder / "source/tests"}
    environment = {"PATH": os.environ["PATH"], **GENERIC, **places}
    jobs = [
        subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.PIPE, text=True) for _ in "ab"
    ]
    outputs = [job.communicate()[0] for job in jobs]
    if any(job.returncode for job in jobs):
        sys.exit("The installed wheel failed")
    expected = run(sys.executable, "-c", EPISODES, cwd=ROOT / "tests")
    if not all(output.endswith(expected) for output in outputs):
        sys.exit(f"Generic code from the wheel gave {outputs}, and this checkout {expected!r}")
    print("Two processes shared an empty cache, and generic code gave the same episodes and pictures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="the Python to install into")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, and leave behind")
    arguments, start = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        install(build(folder), folder / "venv", arguments.python)
        use(folder, folder / "venv")
    print(f"The wheel works ({time.monotonic() - start:.0f} s)")


if __name__ == "__main__":
    main()

"""The other simulators, and which Python has each."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mattock.errors import InputError
from mattock.experiments.speed import peer_script


class Peer(NamedTuple):
    name: str
    package: str  # also its game's name in `peer_script`
    to_install: str


class Installation(NamedTuple):
    python: str
    version: str


VIZDOOM = Peer("ViZDoom", "vizdoom", "pip install vizdoom")
CRAFTAX = Peer("Craftax-Classic", "craftax", "pip install craftax")
CRAFTER = Peer("Crafter", "crafter", "pip install crafter")
NMMO = Peer("Neural MMO", "nmmo", "pip install nmmo==2.1.2 in a Python 3.10, and give that as --peer-python")
_PEERS = (VIZDOOM, CRAFTAX, CRAFTER, NMMO)


def find_peers(pythons: Sequence[str] = ()) -> dict[Peer, Installation]:
    """Each from the first of `pythons` that has it, or else from this one."""
    found: dict[Peer, Installation] = {}
    for given in *pythons, sys.executable:
        python, versions = _examine(given)
        for peer in _PEERS:
            if peer.package in versions:
                found.setdefault(peer, Installation(python, versions[peer.package]))
    return found


def _examine(given: str) -> tuple[str, dict[str, str]]:
    located = shutil.which(str(Path(given).expanduser()) if given.startswith("~") else given)
    if located is None:
        raise InputError(f"--peer-python takes a Python program, like VENV/bin/python, and {given!r} is none")
    python = str(Path(located).absolute())  # not resolved: a venv's Python is a link out of it
    command = [python, peer_script.__file__, "versions", *(peer.package for peer in _PEERS)]
    try:
        answer = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60
        ).stdout
        return python, dict(json.loads(answer.splitlines()[-1]))
    except (OSError, subprocess.SubprocessError, IndexError, TypeError, ValueError):
        raise InputError(
            f"--peer-python takes Python 3.10 or later, and {given} did not run as one"
        ) from None

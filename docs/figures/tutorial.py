"""Follows docs/tutorial.md in a new folder, and keeps its pictures: python docs/figures/tutorial.py FOLDER

It prints the scores that the page quotes.
"""

import contextlib
import sys
from pathlib import Path

import av
import numpy as np
from PIL import Image

from mattock.cli import main

sys.path.insert(0, str(Path(__file__).absolute().parents[2] / "tests"))
from manual import ROOT, follow


def command(words):
    if words[0] != "doctor":
        assert main([*words, "--resume"] if words[0] == "train" else words) == 0


def keep(name, pictures, enlarged=1):
    row = np.hstack([np.pad(each, ((0, 0), (0, 2), (0, 0)), constant_values=255) for each in pictures])
    row = row[:, :-2].repeat(enlarged, 0).repeat(enlarged, 1)
    Image.fromarray(row).save(ROOT / "docs" / "images" / f"tutorial_{name}.webp", quality=82)


def last_frame(video):
    with av.open(video) as film:
        for frame in film.decode(video=0):
            last = frame
    return last.to_ndarray(format="rgb24")


Path(sys.argv[1]).mkdir(exist_ok=True)
with contextlib.chdir(sys.argv[1]):
    names = follow(ROOT / "docs" / "tutorial.md", command)
    keep("world", [np.array(Image.open(name)) for name in ("first_look.png", "wall.png")])
    keep("views", names["images"], enlarged=2)
    for run in "treechop", "harvest":
        keep(run, [last_frame(f"runs/{run}/video.mp4")])

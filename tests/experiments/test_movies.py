import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from mattock.errors import InputError
from mattock.experiments.movies import write_movie
from mattock.experiments.panels import Shot, compose

COLOURS = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]


@pytest.mark.parametrize("suffix", [".mp4", ".gif", ".webp"])
def test_frames_come_back_in_order(tmp_path, suffix):
    path = tmp_path / f"film{suffix}"
    write_movie((Image.new("RGB", (48, 32), colour) for colour in COLOURS), path, fps=20)
    if suffix == ".mp4":
        with av.open(path) as container:
            assert container.streams.video[0].average_rate == 20
            frames = [frame.to_image() for frame in container.decode(video=0)]
    else:
        with Image.open(path) as image:
            frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(image)]
    np.testing.assert_allclose([frame.getpixel((24, 16)) for frame in frames], COLOURS, atol=6)


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.mp4"):
        write_movie([Image.new("RGB", (2, 2))], tmp_path / "film.avi", fps=20)


def test_panels_stand_side_by_side_with_the_inset_at_the_lower_left():
    left, right = (Image.new("RGB", (320, 200), colour) for colour in COLOURS[:2])
    shots = [Shot(left, Image.new("RGB", (64, 64), COLOURS[2]), 0), Shot(right, None, 12)]
    frame = compose(["Before", "After"], shots, elapsed=0.5)
    assert frame.size == (644, 200)
    assert [frame.getpixel(point) for point in [(160, 100), (364, 160), (40, 160)]] == COLOURS


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_a_still_background_is_stored_once(tmp_path, suffix):
    rng = np.random.default_rng(0)
    frames = np.repeat(rng.integers(0, 256, (1, 400, 400, 3), np.uint8), 30, axis=0)
    # Two far corners change, so that the box around the changes is the whole picture.
    frames[:, :4, :4], frames[:, -4:, -4:] = rng.integers(0, 256, (2, 30, 4, 4, 3))
    one, all_of_them = tmp_path / f"one{suffix}", tmp_path / f"all{suffix}"
    write_movie([Image.fromarray(frames[0])], one, fps=20)
    write_movie(map(Image.fromarray, frames), all_of_them, fps=20)
    assert all_of_them.stat().st_size < 4 * one.stat().st_size

import cv2
import numpy as np
import pytest

from mattock import InputError
from mattock.render.resizing import resize

RANDOM_SIDES = np.random.default_rng(0).integers(1, 70, (60, 4)).tolist()
USUAL_SIDES = [(640, 360, 224, 224), (640, 360, 128, 128), (640, 360, 320, 180), (64, 36, 224, 224)]
THIN_SIDES = [(1, 1, 5, 3), (1, 9, 4, 4), (9, 1, 17, 2), (9, 7, 1, 1), (16, 16, 16, 16)]


def test_it_is_within_one_level_of_opencv():
    rng = np.random.default_rng(1)
    for old_width, old_height, *size in USUAL_SIDES + THIN_SIDES + RANDOM_SIDES:
        noise = rng.integers(0, 256, (old_height, old_width, 3), np.uint8)
        for image in noise, (noise > 127) * np.uint8(255), noise[::-1, ::-1]:
            expected, found = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR), resize(image, size)
            assert (found.shape, found.dtype) == (expected.shape, np.uint8)
            assert np.abs(found.astype(int) - expected).max() <= 1
            assert found.flags.c_contiguous
            assert not np.shares_memory(found, image)


@pytest.mark.parametrize(
    "image", [np.zeros((4, 4), np.uint8), np.zeros((4, 4, 3)), np.zeros((0, 4, 3), np.uint8), None]
)
def test_what_is_no_image_is_refused(image):
    with pytest.raises(InputError):
        resize(image, (2, 2))

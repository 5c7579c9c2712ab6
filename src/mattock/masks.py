"""`any` and `all` for the small boolean arrays of a step, on which NumPy's own take ten times as long."""

import numpy as np
from numpy.typing import NDArray


def any_of(mask: NDArray[np.bool_]) -> bool:
    return 1 in mask.tobytes()


def all_of(mask: NDArray[np.bool_]) -> bool:
    return 0 not in mask.tobytes()

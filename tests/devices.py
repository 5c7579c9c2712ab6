"""The CPU, and each GPU, which skips where there is none."""

import pytest
import torch

DEVICES = [
    "cpu",
    *(
        pytest.param(name, marks=[pytest.mark.gpu, pytest.mark.skipif(not found, reason=f"no {name} device")])
        for name, found in [("cuda", torch.cuda.is_available()), ("mps", torch.backends.mps.is_available())]
    ),
]

"""Learned agents: PPO, its networks, and the run folders that keep them.

Import from the modules. This file imports none of them, so settings can be read without PyTorch.
"""

import os

# PyTorch's idle OpenMP threads spin for milliseconds, on the cores that the envs need next.
# OpenMP reads this once, when PyTorch is first imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")

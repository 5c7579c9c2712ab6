"""A world model after DreamerV3 (Hafner et al., 2023), and an agent that learns inside it.

Import from the modules. This file imports none of them, so settings can be read without PyTorch.
"""

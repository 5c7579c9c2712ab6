"""Learned agents: PPO, its networks, and the run folders that keep them.

Import from the modules. This file imports none of them, so settings can be read without PyTorch.
"""

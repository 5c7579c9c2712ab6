"""Evaluation, videos, learning curves, speed measurements and the demo.

Import from the modules. This file imports none of them, so each needs only its own dependencies.
"""

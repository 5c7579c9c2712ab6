"""The optional parts of an install, and how to add one."""

import shlex
import sys
from typing import NamedTuple


class Extra(NamedTuple):
    purpose: str
    packages: tuple[str, ...]  # as they are imported


EXTRAS = {
    "plots": Extra("Plots", ("matplotlib",)),
    "train": Extra(
        "Training", ("torch", "safetensors", "tensorboard", "matplotlib", "filelock", "loky", "openskill")
    ),
    "web": Extra("Playing in a browser", ("starlette", "uvicorn", "websockets")),
    "interpret": Extra("Inspecting policies", ("captum", "jinja2")),
    "llm": Extra("Language models", ("openai", "pydantic_monty", "ribs", "transformers", "huggingface_hub")),
    "sweep": Extra("Sweeps", ("optuna",)),
    "ray": Extra("Clusters", ("ray",)),
    "minari": Extra("Export to Minari", ("minari",)),
    "wandb": Extra("Weights & Biases", ("wandb",)),
}


def extra_with(package: str) -> str | None:
    """The smallest extra that brings a package."""
    return next((name for name, extra in EXTRAS.items() if package in extra.packages), None)


def how_to_add(extra: str) -> str:
    """With this very Python, pip finds mattock installed, from a clone or a wheel, and adds only the rest."""
    return f'run: {shlex.quote(sys.executable)} -m pip install "mattock[{extra}]"'

"""Asks the model for a changed task."""

import inspect

import numpy as np

from mattock.experiments.mmo.evolution.themes import THEMES
from mattock.experiments.mmo.model_runs import defines
from mattock.llm import Model
from mattock.mmo.curricula.combined import TERMS, signature_of
from mattock.mmo.curricula.stored_arguments import words_for
from mattock.mmo.lib import material


def briefing() -> str:
    offered = [name for names in THEMES.values() for name in names]
    predicates = ["CountEvent", *(name for name in offered if name in TERMS)]
    words = {
        "event": [name for name in offered if name not in TERMS],
        "item": words_for("item"),
        "skill": words_for("skill"),
        "combat_style": words_for("combat_style")[:3],
        "tile_type": [each.__name__ for each in material.Harvestable],
    }
    return "\n".join(
        [
            "You invent training tasks for one agent in a survival game. A task is a Python function that "
            "returns progress from 0 to 1. It calls these, which each give such progress:",
            *(f"{signature_of(name)}: {inspect.getdoc(TERMS[name])}" for name in predicates),
            *(f"{parameter} is one of {', '.join(names)}" for parameter, names in words.items()),
            "Join them with min (both), max (either), +, -, * and numbers. Use no if and no comparison. "
            "Reply with one code block and nothing else, such as:",
            _as_code("min(CountEvent(event='DRINK_WATER', N=5), DistanceTraveled(dist=12))"),
        ]
    )


def _as_code(formula: str) -> str:
    return f"```python\ndef task():\n    return {formula}\n```"


def mutate(model: Model, parent: str, progress: float, mate: str, random: np.random.Generator) -> str:
    """Code that defines `task`. `mate` is another task, to cross it with."""
    names = [name for names in THEMES.values() for name in names if name in TERMS]
    change = random.choice(
        [
            f"Change its numbers to make it {'harder' if progress > 0.5 else 'easier'}.",
            f"Add a second goal that uses {signature_of(random.choice(names))}.",
            f"Make a task as hard as this one that uses {signature_of(random.choice(names))}.",
            f"Combine it with {mate}." if mate != parent else "Add a second goal.",
        ]
    )
    state = f"{_as_code(parent)}\nAgents get {progress:.0%} of the way in this task."
    request = f"{state} {change} Write the new task()."
    return model.ask_for_code("mutation", briefing(), request, defines("task()"))

"""Agents that need no neural network."""

from mattock.agents.declarative.agent import DeclarativeAgent
from mattock.agents.declarative.failures import SkillFailed
from mattock.agents.declarative.goals import Hints
from mattock.agents.declarative.policy import Planning
from mattock.agents.declarative.senses import Bag, Percept, PlayerSenses, Senses, Sighting
from mattock.agents.declarative.skills import Skills
from mattock.agents.harvesters import GreedyHarvester
from mattock.agents.tabular.learner import TabularLearner
from mattock.agents.tabular.table import QTable

__all__ = [
    "Bag",
    "DeclarativeAgent",
    "GreedyHarvester",
    "Hints",
    "Percept",
    "Planning",
    "PlayerSenses",
    "QTable",
    "Senses",
    "Sighting",
    "SkillFailed",
    "Skills",
    "TabularLearner",
]

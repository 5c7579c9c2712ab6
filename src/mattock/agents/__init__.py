"""Agents that reason instead of learning."""

from mattock.agents.declarative.agent import DeclarativeAgent
from mattock.agents.declarative.failures import SkillFailed
from mattock.agents.declarative.memory import Memory
from mattock.agents.declarative.policy import Planning
from mattock.agents.declarative.senses import Bag, Percept, PlayerSenses, Senses, Sighting
from mattock.agents.declarative.skills import Skills

__all__ = [
    "Bag",
    "DeclarativeAgent",
    "Memory",
    "Percept",
    "Planning",
    "PlayerSenses",
    "Senses",
    "Sighting",
    "SkillFailed",
    "Skills",
]

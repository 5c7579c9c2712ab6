"""Curricula of the tile game: the built-in ones, their embeddings and their files."""

from mattock.mmo.curricula.baseline import baseline_specs
from mattock.mmo.curricula.combined import Combined
from mattock.mmo.curricula.embeddings import embed
from mattock.mmo.curricula.heldout import heldout_specs
from mattock.mmo.curricula.sources import load_curriculum, save_curriculum
from mattock.mmo.curricula.task_encoder import TaskEncoder

__all__ = [
    "Combined",
    "TaskEncoder",
    "baseline_specs",
    "embed",
    "heldout_specs",
    "load_curriculum",
    "save_curriculum",
]

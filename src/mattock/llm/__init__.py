"""A client for any OpenAI-compatible server, and a sandbox for the code that it writes."""

from typing import TYPE_CHECKING, Any

from mattock.llm.config import ModelConfig
from mattock.llm.errors import BadReply, BudgetSpent, CodeError, ModelError
from mattock.loading import load_lazily

if TYPE_CHECKING:
    from mattock.llm.model import Model
    from mattock.llm.sandbox import Sandbox

__all__ = ["BadReply", "BudgetSpent", "CodeError", "Model", "ModelConfig", "ModelError", "Sandbox"]


def __getattr__(name: str) -> Any:
    """These two need the `llm` extra, and `--help` needs the config without it."""
    return load_lazily(__name__, {"Model": "model", "Sandbox": "sandbox"}, name)

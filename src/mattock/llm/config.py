"""Which model to ask, and how much."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from mattock import checks
from mattock.errors import InputError

HOW_TO_CONFIGURE = (
    "no language model is configured. For a hosted one, set OPENAI_API_KEY and pass --model NAME. For a "
    "local server, also pass --base-url, such as http://localhost:11434/v1 for Ollama. MATTOCK_MODEL and "
    "OPENAI_BASE_URL can stand for the two options"
)


@dataclass(frozen=True)
class ModelConfig:
    """The language model. Its key is read from OPENAI_API_KEY alone, so that no file or command holds it."""

    model: str | None = None
    """Its name on the server; by default $MATTOCK_MODEL."""
    base_url: str | None = None
    """Of an OpenAI-compatible server, such as http://localhost:8080/v1; by default $OPENAI_BASE_URL."""
    token_budget: int = 1_000_000
    """Stop once prompts and replies have used this many."""
    reply_tokens: int = 2048
    """The longest reply. Raise it for a model that thinks aloud."""
    temperature: float = 0.3
    """Of the sampling."""
    request_timeout: float = 600
    """Seconds to wait for one reply."""
    replay: Path | None = None
    """An earlier run's exchanges.jsonl, or its folder, to answer from in place of a server."""

    def __post_init__(self) -> None:
        checks.integer("token_budget", self.token_budget, 1, 2**53)
        checks.integer("reply_tokens", self.reply_tokens, 1, 10**6)
        checks.number("temperature", self.temperature, 0, 2)
        checks.number("request_timeout", self.request_timeout, 0.01, 86_400)

    def _require_server(self) -> tuple[str, str | None, str | None]:
        """The model's name, the address and the key."""
        name, address, key = (
            (given or os.environ.get(variable) or "").strip() or None
            for given, variable in (
                (self.model, "MATTOCK_MODEL"),
                (self.base_url, "OPENAI_BASE_URL"),
                (None, "OPENAI_API_KEY"),
            )
        )
        if not name or not (address or key):
            raise InputError(HOW_TO_CONFIGURE)
        if key and not (key.isascii() and key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that no key has")
        try:
            parts = urlsplit(address or "http://unused")
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound:
            raise InputError("the base URL must look like http://localhost:8080/v1")
        return name, address, key

"""`Model`: asks for text, checked JSON or code, within a budget, and logs every exchange."""

import ast
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from mattock.errors import InputError
from mattock.llm.config import ModelConfig
from mattock.llm.errors import BadReply, BudgetSpent, ModelError
from mattock.llm.exchanges import Exchange, Message, Resumption, append, read_log
from mattock.llm.replies import code_in, has_whole_block, object_in, parse_code, schema_of, without_thoughts
from mattock.llm.server import Server

T = TypeVar("T")
Examples = Sequence[tuple[str, str]]  # requests with their replies

_TRIES = 3


class Model:
    """`log` is a file to add each exchange to. `seed` is passed on to servers that take one."""

    def __init__(
        self, config: ModelConfig = ModelConfig(), log: str | Path | None = None, seed: int = 0
    ) -> None:
        if not isinstance(config, ModelConfig):
            raise InputError(f'expected a ModelConfig, such as ModelConfig(model="NAME"), not {config!r:.80}')
        self.config, self._log, self._seed = config, log and Path(log), seed
        self.tokens = 0  # of prompts and replies
        self.exchanges = 0  # that the run has built on
        self._script: list[Exchange] = []
        self._breaks: set[int] = set()
        self._server = None if config.replay else Server(config)
        for entry in read_log(Path(config.replay)) if config.replay else ():
            if isinstance(entry, Resumption):
                del self._script[entry.kept :]
                self._breaks.add(entry.kept)
            else:
                self._script.append(entry)
        self.name = (
            self._server.name if self._server else next((each.model for each in self._script), "replay")
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._server:
            self._server.close()

    def _resume(self, exchanges: int) -> None:
        """Go on from a checkpoint that was made after so many.

        Any later ones in the log still count as spent.
        """
        self.exchanges = exchanges
        if self._log and self._log.exists():
            logged = [each for each in read_log(self._log) if isinstance(each, Exchange)]
            self.tokens = sum(each.prompt_tokens + each.reply_tokens for each in logged)
            append(self._log, Resumption(kept=exchanges))

    @property
    def _was_resumed_here(self) -> bool:
        """In a replay: whether the logged run was loaded from a checkpoint at this point."""
        return self.exchanges in self._breaks

    def ask(
        self,
        purpose: str,
        system: str,
        user: str,
        read: Callable[[str], T],
        schema: Any = None,
        examples: Examples = (),
    ) -> T:
        """`read` turns a reply into a result.

        If it raises `InputError`, the model is told why and tries again.
        """
        turns = [system, *itertools.chain(*examples), user]
        roles = itertools.chain(["system"], itertools.cycle(("user", "assistant")))
        first = [Message(role=role, content=text) for role, text in zip(roles, turns, strict=False)]
        messages = first
        for _ in range(_TRIES):
            exchange = self._exchange(purpose, messages, schema)
            reply = without_thoughts(exchange.reply)
            try:
                if exchange.is_cut_off and not has_whole_block(
                    reply
                ):  # what follows a whole block is chatter
                    self._require_budget()
                    reply = reply[:100]  # shown its own rambling, a small model rambles again
                    raise InputError("it was cut off, so it must be shorter")
                return read(reply)
            except InputError as error:
                complaint = str(error)
            correction = Message(role="user", content=f"That reply cannot be used: {complaint}. Try again.")
            messages = [*first, Message(role="assistant", content=reply[:2000] or "(nothing)"), correction]
        raise BadReply(f"no usable reply in {_TRIES} tries: {complaint}")

    def ask_for(
        self,
        purpose: str,
        system: str,
        user: str,
        kind: type[T],
        check: Callable[[T], object] = id,
        schema: Any = None,
    ) -> T:
        """JSON of a type that msgspec knows.

        A server that can is held to its schema, or to a stricter `schema`.
        """

        def read(reply: str) -> T:
            try:
                value = msgspec.convert(object_in(reply), kind, strict=False)
            except msgspec.ValidationError as error:
                raise InputError(str(error)) from None
            check(value)
            return value

        return self.ask(purpose, system, user, read, schema or schema_of(kind))

    def ask_for_code(
        self,
        purpose: str,
        system: str,
        user: str,
        check: Callable[[ast.Module], object] = id,
        examples: Examples = (),
        *,
        join_blocks: bool = False,
    ) -> str:
        """Python that parses, from the reply's first fenced block or all of them, or else all its text."""

        def read(reply: str) -> str:
            code = code_in(reply, join_blocks)
            check(parse_code(code))
            return code

        return self.ask(purpose, system, user, read, examples=examples)

    def _require_budget(self) -> int:
        if (left := self.config.token_budget - self.tokens) <= 0:
            raise BudgetSpent(f"the budget of {self.config.token_budget:,} tokens is spent")
        return left

    def _exchange(self, purpose: str, messages: list[Message], schema: Any) -> Exchange:
        left = self._require_budget()
        if self._server:
            most = min(self.config.reply_tokens, left)
            seed = (1_000_003 * self._seed + self.exchanges) % 2**31
            exchange = self._server.ask(purpose, messages, most, schema, seed)
        elif self.exchanges >= len(self._script):
            raise BudgetSpent(f"the {len(self._script):,} exchanges of {self.config.replay} are used up")
        elif (exchange := self._script[self.exchanges]).messages != messages:
            raise ModelError(
                f"exchange {self.exchanges + 1} differs from that in {self.config.replay}; "
                "a replay needs the same command, seed, skills and release"
            )
        self.tokens = self.tokens + exchange.prompt_tokens + exchange.reply_tokens
        self.exchanges = self.exchanges + 1
        if self._log:
            append(self._log, exchange)
        return exchange

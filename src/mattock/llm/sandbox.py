"""`Sandbox`: runs generated Python in Monty, a separate interpreter with no files, network or processes."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from datetime import datetime
from typing import Any, Self

import pydantic_monty as monty

from mattock import checks
from mattock.errors import MattockError, StateError
from mattock.llm.errors import CodeError

_MOST_OUTPUT = 2000  # characters that are kept, from the end
_MOST_MESSAGE = 600


class Sandbox:
    """Code can call `functions`, and reach nothing else. What it defines lasts until the sandbox closes.

    Each `run` may take `seconds` of its own, apart from the functions' time. `memory` is in bytes, and
    `calls` counts the functions' over the sandbox's life. A `MattockError` from a function is raised in the
    code as a RuntimeError.
    """

    def __init__(
        self,
        functions: Mapping[str, Callable[..., Any]] = {},
        *,
        seconds: float = 5,
        memory: int = 2**26,
        calls: int = 10_000,
        seed: int = 0,
    ) -> None:
        self.output = ""  # the end of what was printed
        self._functions = {name: self._guarded(name, function) for name, function in functions.items()}
        self._ours: BaseException | None = None
        self._is_spoilt = False
        limits: monty.ResourceLimits = {
            "max_feed_duration_secs": checks.number("seconds", seconds, 0.001, 3600),
            "max_memory": checks.integer("memory", memory, 2**20, 2**34),
            "max_suspensions": checks.integer("calls", calls, 1, 2**40),
            "max_recursion_depth": 200,
        }
        # So that a replay gives the same result.
        policy: monty.OSPolicy = {
            "datetime": datetime(2000, 1, 1),
            "sleep": "zero",
            "random_start": {"seed": seed},
        }
        with ExitStack() as stack:
            pool = stack.enter_context(monty.Monty(max_processes=1))
            self._session = stack.enter_context(pool.checkout(limits=limits, os_policy=policy))
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_spoilt = True
        self._stack.close()

    def _guarded(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(function)

        def call(*arguments: Any, **options: Any) -> Any:
            try:
                signature.bind(*arguments, **options)
            except TypeError as error:
                raise TypeError(f"{name}(): {error}") from None
            try:
                if self._ours is None:
                    return function(*arguments, **options)
            except MattockError as error:
                raise RuntimeError(str(error)) from None
            except BaseException as error:  # Ctrl-C or a fault of ours, which the code must not swallow
                self._ours = error
            raise RuntimeError("stopped")

        return call

    def _print(self, stream: str, text: str) -> None:
        self.output = (self.output + text[-_MOST_OUTPUT:])[-_MOST_OUTPUT:]

    def run(self, code: str, **inputs: Any) -> Any:
        """Returns the value of its last expression. `inputs` are plain data, and become globals."""
        if self._is_spoilt:
            raise StateError("this sandbox is closed, or its code has passed a limit; make another")
        try:
            return self._session.feed_run(
                code, inputs=inputs, external_lookup=self._functions, print_callback=self._print
            )
        except monty.MontyCrashedError:
            self._is_spoilt = True
            raise CodeError("the code took too much time or memory, and was stopped") from None
        except monty.MontyError as error:
            self._is_spoilt = isinstance(error.exception(), TimeoutError | MemoryError)
            raise CodeError(_describe(error)) from None
        finally:
            if self._ours is not None:
                self._is_spoilt = True
                raise self._ours


def _describe(error: monty.MontyError) -> str:
    """The same at every try: where the time runs out, and by how much, is a matter of chance."""
    cause = error.exception()
    if isinstance(cause, TimeoutError):
        return "TimeoutError: the code ran for too long"
    if isinstance(cause, MemoryError):
        return "MemoryError: the code used too much memory"
    if "suspension limit" in str(cause):
        return "RuntimeError: the code called functions too many times"
    frames = error.traceback() if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) else []
    where = f" (at `{frames[-1].source_line.strip()[:120]}`)" if frames and frames[-1].source_line else ""
    return f"{type(cause).__name__}: {str(cause)[:_MOST_MESSAGE]}{where}"

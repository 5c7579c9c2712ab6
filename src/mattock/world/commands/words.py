"""Splits a command into words that remember their place, so that an error can point at one."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from mattock import checks
from mattock.errors import InputError, unknown_name

T = TypeVar("T")

MAX_LENGTH = 2048
_PREFIX = re.compile(r"[\s\ufeff]*/?\s*")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}


@dataclass(frozen=True)
class Word:
    """A stretch of a command."""

    command: str
    start: int
    end: int
    is_unclosed: bool = False

    @property
    def as_written(self) -> str:
        return self.command[self.start : self.end]

    @property
    def text(self) -> str:
        return self.as_written.lower()

    @property
    def name(self) -> str:
        return self.text.removeprefix("minecraft:")

    def part(self, start: int, end: int | None = None) -> "Word":
        """As a slice, without the spaces around it."""
        raw = self.as_written[start:end]
        first = self.start + start + len(raw) - len(raw.lstrip())
        return Word(self.command, first, first + len(raw.strip()))

    def partition(self, separator: str) -> tuple["Word", "Word | None"]:
        at = self.command.find(separator, self.start, self.end) - self.start
        return (self, None) if at < 0 else (self.part(0, at), self.part(at + len(separator)))

    def error(self, cause: object) -> InputError:
        command, start, end = self.command, self.start, self.end
        marked = f"{command[:start]}>>{command[start:end]}<<{command[end:]}".replace("\ufeff", "")
        return InputError(f"{' '.join(marked.split())}: {cause}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Points the errors of other code at this word."""
        try:
            yield
        except InputError as error:
            raise self.error(error) from None

    def look_up(self, find: Callable[[str], T]) -> T:
        with self.blamed():
            return find(self.text)

    def choice(self, kind: str, valid: Collection[str]) -> str:
        if self.name not in valid:
            raise self.error(unknown_name(kind, self.name, valid))
        return self.name

    def flag(self) -> bool:
        return self.choice("value", ("true", "false")) == "true"

    def number(self, what: str, least: float = -1e9, most: float = 1e9) -> float:
        if not _NUMBER.fullmatch(self.text):
            raise self.error(f"{what} must be a number")
        with self.blamed():
            return checks.number(what, float(self.text), least, most)

    def integer(self, what: str, least: int, most: int) -> int:
        if not _NUMBER.fullmatch(self.text) or "." in self.text:
            raise self.error(f"{what} must be a whole number")
        with self.blamed():
            return checks.integer(what, int(self.text), least, most)

    def split(self, is_separator: Callable[[str], bool]) -> Iterator["Word"]:
        """Except inside brackets, braces and quotes within them. Empty parts are left out."""
        start, depth, quote, escaped = 0, 0, "", False
        for at, character in enumerate(self.as_written):
            if quote:
                quote = "" if character == quote and not escaped else quote
                escaped = character == "\\" and not escaped
            elif depth and character in "\"'":
                quote = character
            elif depth or not is_separator(character):
                depth = max(depth + _DEPTH_CHANGE.get(character, 0), 0)
            else:
                if (part := self.part(start, at)).text:
                    yield part
                start = at + 1
        if (last := self.part(start)).text:
            yield replace(last, is_unclosed=depth > 0)


class Words:
    """The words that are still to be read."""

    def __init__(self, command: object) -> None:
        if not isinstance(command, str):
            raise InputError(f"a command must be text, such as '/give @p stone', not {command!r}")
        if len(command) > MAX_LENGTH:
            raise InputError(f"the command has {len(command):,} characters, and the limit is {MAX_LENGTH:,}")
        prefix = _PREFIX.match(command)
        whole = Word(command, prefix.end() if prefix else 0, len(command))
        self._words, self._read = list(whole.split(str.isspace)), 0
        self._end = Word(command + " ", len(command) + 1, len(command) + 1)

    def __len__(self) -> int:
        return len(self._words) - self._read

    def peek(self) -> Word:
        """An empty word at the end."""
        return self._words[self._read] if self else self._end

    def take(self, expected: str) -> Word:
        if not self:
            raise self._end.error(f"expected {expected}")
        if self.peek().is_unclosed:
            raise self.peek().error("a bracket, brace or quote is not closed")
        self._read += 1
        return self._words[self._read - 1]

    def skip(self, keyword: str) -> bool:
        found = self.peek().text == keyword
        self._read += found
        return found

    def skip_rest(self) -> None:
        self._read = len(self._words)

    def choice(self, kind: str, valid: Collection[str]) -> str:
        return self.take(f"one of {', '.join(valid)}").choice(kind, valid)

    def integer(self, what: str, least: int, most: int, default: int) -> int:
        return self.take(what).integer(what, least, most) if self else default

    def since(self, first: Word) -> Word:
        """From a word to the last that was read."""
        return Word(first.command, first.start, self._words[self._read - 1].end)

    def finish(self) -> None:
        if self:
            raise self.peek().error("the command should end before this")

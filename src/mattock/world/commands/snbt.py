"""Reads NBT data as commands write it, such as {id:"minecraft:stick",Count:3b}."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from mattock.errors import InputError

Value: TypeAlias = "int | float | str | list[Value] | dict[str, Value]"

MAX_DEPTH = 32
MAX_LENGTH = 2048
_SPACE = re.compile(r"\s*")
_BARE = re.compile(r"[0-9A-Za-z_.+-]+")
_QUOTED = re.compile(r""""(?:[^"\\]|\\["\\])*"|'(?:[^'\\]|\\['\\])*'""")
_ARRAY_TYPE = re.compile(r"[BIL];", re.IGNORECASE)
_WHOLE = re.compile(r"([+-]?(?:0|[1-9][0-9]*))[bsl]?")
_DECIMAL = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?)([fd]?)")
_FLAGS = {"false": 0, "true": 1}


def parse_snbt(text: str) -> dict[str, Value]:
    """Numbers lose their widths, `true` is 1, and typed arrays are lists."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the NBT data has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    reader = _Reader(text)
    reader.expect("{")
    compound = reader.compound(1)
    if reader.rest().strip():
        raise reader.error("the end")
    return compound


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    def rest(self) -> str:
        return self._text[self._at :]

    def error(self, expected: str) -> InputError:
        found = repr(self.rest()[:20]) if self.rest() else "the end"
        return InputError(f"expected {expected} in the NBT data, but found {found}")

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._text, self._at)
        self._at = match.end() if match else self._at
        return match[0] if match else ""

    def _skip(self, symbol: str) -> bool:
        self._take(_SPACE)
        found = self._text.startswith(symbol, self._at)
        self._at += found
        return found

    def expect(self, symbol: str) -> None:
        if not self._skip(symbol):
            raise self.error(repr(symbol))

    def _entries(self, closer: str, depth: int) -> Iterator[None]:
        """Pauses before each. The last may have a comma too."""
        if depth > MAX_DEPTH:
            raise InputError(f"the NBT data is nested more than {MAX_DEPTH} deep")
        while not self._skip(closer):
            yield
            if not self._skip(","):
                self.expect(closer)
                return

    def compound(self, depth: int) -> dict[str, Value]:
        return {self._key(): self._value(depth) for _ in self._entries("}", depth)}

    def _key(self) -> str:
        if not (key := self._take(_BARE) or _unquoted(self._take(_QUOTED))):
            raise self.error("a key")
        self.expect(":")
        return key

    def _value(self, depth: int) -> Value:
        if self._skip("{"):
            return self.compound(depth + 1)
        if self._skip("["):
            self._take(_ARRAY_TYPE)
            return [self._value(depth + 1) for _ in self._entries("]", depth + 1)]
        if quoted := self._take(_QUOTED):
            return _unquoted(quoted)
        if bare := self._take(_BARE):
            return _scalar(bare)
        raise self.error("a value")


def _unquoted(quoted: str) -> str:
    return re.sub(r"\\(.)", r"\1", quoted[1:-1])


def _scalar(bare: str) -> Value:
    if whole := _WHOLE.fullmatch(bare.lower()):
        return int(whole[1])
    if (decimal := _DECIMAL.fullmatch(bare.lower())) and (decimal[2] or "." in bare):
        return float(decimal[1])
    return _FLAGS.get(bare.lower(), bare)

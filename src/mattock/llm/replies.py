"""The forms of a reply: finds the JSON or the code in one, and describes the JSON that is wanted."""

import ast
import json
import re
import textwrap
import warnings
from contextlib import suppress
from typing import Any

import msgspec

from mattock.errors import InputError

MAX_CODE = 50_000  # characters
_THOUGHTS = re.compile(r"(?s)^.*</think>")
_FENCED = re.compile(r"(?ims)^[ \t]*```[ \t]*(\w*)[^\n]*\n(.*?)```")


def without_thoughts(reply: str) -> str:
    return _THOUGHTS.sub("", reply).strip()


def has_whole_block(reply: str) -> bool:
    return bool(_FENCED.search(reply))


def object_in(reply: str) -> dict[str, Any]:
    """The first in the reply. A null stands for a key that is left out."""
    if brace := re.search(r'\{\s*"', reply):
        with suppress(ValueError, RecursionError):
            found, _ = json.JSONDecoder(strict=False).raw_decode(reply, brace.start())
            return {key: value for key, value in found.items() if value is not None}
    raise InputError("it must be one JSON object")


def code_in(reply: str, join_blocks: bool) -> str:
    blocks = [
        code
        for language, code in _FENCED.findall(reply)
        if language.lower() in ("", "py", "python", "python3")
    ]
    defining = [code for code in blocks if "def " in code]
    chosen = blocks if join_blocks and defining else (defining or blocks or [reply])[:1]
    return "\n\n".join(textwrap.dedent(each).strip() for each in chosen) + "\n"


def parse_code(code: str) -> ast.Module:
    if len(code) > MAX_CODE:
        raise InputError(f"the code has over {MAX_CODE:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"it is not Python: {error or 'it is nested too deeply'}") from None
    if not tree.body:
        raise InputError("it has no code")
    return tree


def schema_of(kind: Any) -> dict[str, Any]:
    """With no references, which not every server follows."""
    whole = msgspec.json.schema(kind)
    parts = whole.pop("$defs", {})

    def inlined(node: Any) -> Any:
        if isinstance(node, dict):
            node = parts[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
            closed = (
                {"additionalProperties": False}
                if "properties" in node and node.get("type") == "object"
                else {}
            )
            return {key: inlined(value) for key, value in node.items()} | closed
        return list(map(inlined, node)) if isinstance(node, list) else node

    schema: dict[str, Any] = inlined(whole)
    return schema

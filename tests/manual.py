"""Reads the code on the manual's pages, and runs it."""

import re
import runpy
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).absolute().parent.parent
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    code: str
    lines_before: int


def blocks_of(page):
    """Of a diff, which shows a script before and after its move to mattock, the Python that results."""
    text = page.read_text(encoding="utf-8")
    for found in FENCE.finditer(text):
        language, code = found.groups()
        if language == "diff":
            language, code = "python", re.sub(r"^-.*|^[+ ]", "", code, flags=re.MULTILINE)
        yield Block(language, code, text.count("\n", 0, found.start(2)))


def shell_lines(code):
    """The words of each line, with its continuations joined and the block's own variables filled in."""
    code = code.replace("\\\n", " ")
    for name, value in re.findall(r'^(\w+)="(.*)"$', code, re.MULTILINE):
        code = code.replace(f"${name}", value)
    return [words for line in code.splitlines() if (words := shlex.split(line, comments=True))]


def commands_in(code):
    """What follows `mattock` on each line, also where that is run through ssh."""
    lines = [words for words in shell_lines(code) if words[0] in ("mattock", "ssh") and "mattock" in words]
    return [words[words.index("mattock") + 1 :] for words in lines]


def python_of(page, with_commands=False):
    """A page's Python blocks as one script, each line at the number that it has on the page."""
    script = ""
    for language, code, lines_before in blocks_of(page):
        if language == "sh" and with_commands:
            language, code = "python", "".join(f"command({words!r})\n" for words in commands_in(code))
        if language == "python":
            script += "\n" * (lines_before - script.count("\n")) + code
    return script


def follow(page, command=None, edit=str):
    """Do as a reader would, in the current folder. A block that starts with a file's name is saved as that.

    `command` is called for each `mattock` line in its turn, and `edit` may change the script first.
    """
    for block in blocks_of(page):
        if named := re.match(r"(?:#|--) (\w+\.(?:py|lua))\n", block.code):
            Path(named[1]).write_text(block.code, encoding="utf-8")
    script = Path(f"{page.stem}_md.py").absolute()
    script.write_text(edit(python_of(page, with_commands=command is not None)), encoding="utf-8")
    return runpy.run_path(str(script), {"command": command}, run_name="__main__")

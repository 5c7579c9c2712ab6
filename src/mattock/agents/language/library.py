"""The skill library: a folder of Python files that are read as text, and run only in the sandbox."""

import ast
import itertools
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mattock.agents.language.programs import Program
from mattock.errors import FormatError, InputError
from mattock.files import write_atomically
from mattock.llm.replies import MAX_CODE

FORMAT = 1
MAX_SKILLS = 10_000
_HEADER = "library.json"


class _Header(msgspec.Struct):
    format: int = FORMAT


@dataclass(frozen=True)
class Skill:
    name: str
    source: str
    outside: frozenset[str]  # the names that it uses and does not define
    parameters: str


class Library:
    """A skill is NAME.py, which defines the function NAME. One that is replaced moves to `earlier/`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.skills = folder, dict[str, Skill]()
        if (header := folder / _HEADER).is_file():
            try:
                version = msgspec.json.decode(header.read_text(encoding="utf-8-sig"), type=_Header).format
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise FormatError(f"{header} is damaged: {error}") from None
            if version > FORMAT:
                raise FormatError(
                    f"{folder} has format {version}, and this mattock reads {FORMAT}; upgrade it"
                )
        paths = sorted(folder.glob("[!.]*.[pP][yY]"))
        if len(paths) > MAX_SKILLS:
            raise InputError(f"{folder} has over {MAX_SKILLS:,} skills")
        for path in paths:
            try:
                with path.open(encoding="utf-8-sig") as file:
                    self._learn(path.stem, file.read(MAX_CODE + 1))
            except (InputError, UnicodeDecodeError) as error:
                raise FormatError(f"{path} is not a skill: {error}") from None

    def _learn(self, stem: str, source: str) -> None:
        program = Program(source)
        program.check()
        name = next((each for each in program.functions if each.lower() == stem.lower()), None)
        if name is None or program.steps:
            raise InputError(f"it must define a function called {stem}, and act only inside functions")
        self.skills[name] = Skill(name, source, frozenset(program.outside), _parameters(source, name))

    def put(self, name: str, source: str) -> None:
        path = self.folder / f"{name}.py"
        if name in self.skills and self.skills[name].source == source:
            return
        if name in self.skills:
            shelf = (self.folder / "earlier" / f"{name}.{number}.py" for number in itertools.count(1))
            write_atomically(
                next(each for each in shelf if not each.exists()), self.skills[name].source.encode()
            )
        self._learn(name, source)
        write_atomically(self.folder / _HEADER, msgspec.json.encode(_Header()) + b"\n")
        write_atomically(path, source.encode())

    def add(self, code: str, task: str) -> list[str]:
        """Keeps the functions of a program that worked. One that others call keeps its parameters."""
        names = []
        for name, source in Program(code, self.skills).skills(task).items():
            is_called = any(name in each.outside for each in self.skills.values())
            if (
                is_called
                and name in self.skills
                and self.skills[name].parameters != _parameters(source, name)
            ):
                other = next(
                    each for number in itertools.count(2) if (each := f"{name}_{number}") not in self.skills
                )
                name, source = other, re.sub(rf"\b{name}(?=\()", other, source)
            self.put(name, source)
            names.append(name)
        return names

    def needed_by(self, code: str) -> list[Skill]:
        """The skills that it uses, each after those that it uses in turn."""
        found: dict[str, Skill] = {}
        wanted = sorted(Program(code).outside)
        while wanted:
            if (name := wanted.pop()) in self.skills and name not in found:
                found[name] = self.skills[name]
                wanted += sorted(found[name].outside)
        return list(reversed(found.values()))

    def search(self, query: str, most: int = 3) -> list[Skill]:
        """By BM25 over the words of each skill's name and source, with SQLite's full-text index."""
        if not (words := _words(query)):
            return []
        with closing(sqlite3.connect(":memory:")) as index:
            index.execute("CREATE VIRTUAL TABLE skills USING fts5(name, source, tokenize=porter)")
            index.executemany(
                "INSERT INTO skills VALUES (?, ?)",
                [(name, each.source) for name, each in self.skills.items()],
            )
            ranked = "SELECT name FROM skills WHERE skills MATCH ? ORDER BY bm25(skills, 4, 1), name LIMIT ?"
            rows = index.execute(ranked, (" OR ".join(f'"{word}"' for word in words), most))
            return [self.skills[name] for (name,) in rows]


def _parameters(source: str, name: str) -> str:
    return ast.unparse(Program(source).functions[name].args)


def _words(text: str) -> Iterable[str]:
    return dict.fromkeys(re.findall(r"[a-z]{3,}", text.lower()))

"""The skill library: a folder of Python files that are read as text, and run only in the sandbox."""

import ast
import copy
import itertools
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mattock.agents.language.controls import NAMES
from mattock.errors import FormatError, InputError
from mattock.files import write_atomically
from mattock.llm.model import MAX_CODE, parse_code

FORMAT = 1
MAX_SKILLS = 10_000
_HEADER = "library.json"
_LONGEST_NAME = 80


class _Header(msgspec.Struct):
    format: int = FORMAT


@dataclass(frozen=True)
class Skill:
    name: str
    source: str
    names: frozenset[str]  # that it mentions


def _is_definition(statement: ast.stmt) -> bool:
    """Running it does nothing in the world."""
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, ast.FunctionDef | ast.Import | ast.ImportFrom)


def _mentioned(tree: ast.AST) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _functions(tree: ast.Module) -> list[ast.FunctionDef]:
    return [statement for statement in tree.body if isinstance(statement, ast.FunctionDef)]


def check_program(tree: ast.Module) -> None:
    functions = _functions(tree)
    for function in functions:
        if function.name in NAMES:
            raise InputError(f"{function.name} already exists, so call it and do not define it")
        if len(function.name) > _LONGEST_NAME:
            raise InputError(f"a function's name may have {_LONGEST_NAME} characters")
    if all(map(_is_definition, tree.body)) and (not functions or _needs_arguments(functions[-1])):
        raise InputError("the last line must call the function")


def _needs_arguments(function: ast.FunctionDef) -> bool:
    return len(function.args.posonlyargs + function.args.args) > len(function.args.defaults)


def with_call(code: str) -> str:
    """A program that only defines functions means the last of them to be run."""
    tree = parse_code(code)
    return f"{code}\n{_functions(tree)[-1].name}()\n" if all(map(_is_definition, tree.body)) else code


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
        tree = parse_code(source)
        name = next((each.name for each in _functions(tree) if each.name.lower() == stem.lower()), None)
        if name is None or not all(map(_is_definition, tree.body)):
            raise InputError(f"it must define a function called {stem}, and call nothing outside a function")
        if taken := {each.name for each in _functions(tree)}.intersection(NAMES):
            raise InputError(f"{min(taken)} is built in, so it needs another name")
        self.skills[name] = Skill(name, source, _mentioned(tree))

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
        """Keeps each function of a program that worked.

        One with none becomes a function, named for the task.
        """
        tree = parse_code(code)
        functions = _functions(tree)
        shared = [
            each
            for each in tree.body
            if _is_definition(each) and not isinstance(each, ast.FunctionDef | ast.Expr)
        ]
        steps = [each for each in tree.body if not _is_definition(each)]
        if not functions and len(steps) == 1 and _mentioned(steps[0]) & self.skills.keys():
            return []  # it only called a skill
        if not functions:
            name = "task_" + "_".join(re.findall(r"[a-z0-9]+", task.lower()))[:60]
            functions, shared = _functions(ast.parse(f"def {name}(): pass")), []
            functions[0].body = tree.body
        for function in map(copy.deepcopy, functions):
            if not ast.get_docstring(function):
                function.body.insert(0, ast.Expr(ast.Constant(f"Written for the task: {task}")))
            self.put(function.name, "\n\n\n".join(map(ast.unparse, [*shared, function])) + "\n")
        return [function.name for function in functions]

    def needed_by(self, code: str) -> list[Skill]:
        """The skills that it mentions, and those that they do."""
        found: dict[str, Skill] = {}
        wanted = sorted(_mentioned(parse_code(code)))
        while wanted:
            if (name := wanted.pop()) in self.skills and name not in found:
                found[name] = self.skills[name]
                wanted += sorted(found[name].names)
        return list(found.values())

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


def _words(text: str) -> Iterable[str]:
    return dict.fromkeys(re.findall(r"[a-z]{3,}", text.lower()))

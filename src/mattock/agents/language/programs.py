"""Takes a model's program apart, unrun: what it defines, what it does, and what is worth keeping."""

import ast
import copy
import re
from collections.abc import Collection, Iterable

from mattock.agents.language.controls import NAMES
from mattock.errors import InputError
from mattock.llm.replies import parse_code

_LONGEST_NAME = 80
_DEFINING = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom


def _names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> set[str]:
    walked = (each for node in nodes for each in ast.walk(node))
    return {each.id for each in walked if isinstance(each, ast.Name) and isinstance(each.ctx, context)}


def _bound_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    return _names([statement], ast.Store)


def _free_in(statement: ast.stmt) -> set[str]:
    """The names that it reads from outside itself."""
    if not isinstance(statement, ast.FunctionDef):
        return _names([statement], ast.Load)
    parameters = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    return _names([statement], ast.Load) - _names([statement], ast.Store) - parameters


class Program:
    """Its `definitions` do nothing in the world, and its `steps` are the rest.

    `skills` are names that act.
    """

    def __init__(self, code: str, skills: Collection[str] = ()) -> None:
        body = parse_code(code).body
        self.code, self.definitions, self.steps = code, list[ast.stmt](), list[ast.stmt]()
        self.functions = {each.name: each for each in body if isinstance(each, ast.FunctionDef)}
        self._acting = {*NAMES, *skills}
        live = self._acting | self.functions.keys()
        for statement in body:
            is_constant = isinstance(statement, ast.Assign | ast.AnnAssign) and not _free_in(statement) & live
            if is_constant or isinstance(statement, _DEFINING):
                self.definitions.append(statement)
            elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
                self.steps.append(statement)
                live |= _bound_by(statement)
        self.outside = set().union(*map(_free_in, body)) - set().union(*map(_bound_by, body))

    def check(self) -> None:
        if any(isinstance(node, ast.AsyncFunctionDef) for each in self.steps for node in ast.walk(each)):
            raise InputError("use plain def, without async")
        for name in self.functions:
            if name in NAMES:
                raise InputError(f"{name} already exists, so call it and do not define it")
            if len(name) > _LONGEST_NAME:
                raise InputError(f"a function's name may have {_LONGEST_NAME} characters")

    def with_call(self) -> str:
        """One that only defines functions means the one that no other calls, if that needs no arguments."""
        self.check()
        if self.steps:
            return self.code
        called = set().union(*map(_free_in, self.definitions))
        roots = [each for name, each in self.functions.items() if name not in called]
        if len(roots) != 1 or len(roots[0].args.posonlyargs + roots[0].args.args) > len(
            roots[0].args.defaults
        ):
            raise InputError("the last line must call the function")
        return f"{self.code}\n{roots[0].name}()\n"

    def _needed_by(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """The definitions that these reach, in their order."""
        wanted, reached = set().union(*map(_free_in, statements)), list[ast.stmt]()
        while more := [each for each in self.definitions if each not in reached and _bound_by(each) & wanted]:
            reached += more
            wanted = wanted.union(*map(_free_in, more))
        return [each for each in self.definitions if each in reached]

    def skills(self, task: str) -> dict[str, str]:
        """Each function that the steps reach, with all that it needs, as the source of a file.

        Steps that act by themselves, or through `main`, become a function that is named for the task.
        """
        reached, from_steps = self._needed_by(self.steps), set().union(*map(_bound_by, self.steps))
        kept = [
            each
            for name, each in self.functions.items()
            if each in reached and name != "main" and name[0] != "_"
        ]
        in_steps = set().union(*map(_free_in, self.steps))
        only_calls_a_skill = len(self.steps) == 1 and not in_steps & {*NAMES, *self.functions}
        if in_steps & {*self._acting - self.functions.keys(), "main"} and not only_calls_a_skill:
            name = "task_" + "_".join(re.findall(r"[a-z0-9]+", task.lower()))[:60]
            [whole] = Program(f"def {name}(): pass").functions.values()
            whole.body = self.steps
            kept.append(whole)
        sources = {}
        for function in kept:
            parts = [each for each in self._needed_by([function]) if each is not function]
            if not set().union(*map(_free_in, [*parts, function])) & from_steps - set().union(
                *map(_bound_by, parts)
            ):
                function = copy.deepcopy(function)
                if not ast.get_docstring(function):
                    function.body.insert(0, ast.Expr(ast.Constant(f"Written for the task: {task}")))
                sources[function.name] = "\n\n\n".join(map(ast.unparse, [*parts, function])) + "\n"
        return sources


def in_its_own_scope(name: str, source: str) -> str:
    """So that a skill's constants and helpers clash with no other's."""
    tree = ast.parse(f"def _define_skill():\n    return {name}\n{name} = _define_skill()")
    assert isinstance(tree.body[0], ast.FunctionDef)
    tree.body[0].body[:0] = parse_code(source).body
    return ast.unparse(tree)

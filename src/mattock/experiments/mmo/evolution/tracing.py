"""Runs a model's function once, in the sandbox, on stand-ins that write down what it does with them.

Only that formula comes out, so the code is never needed again.
"""

import ast

from mattock.errors import InputError
from mattock.experiments.mmo.evolution.candidates import Dropped, Fate
from mattock.llm import CodeError, Sandbox
from mattock.llm.replies import parse_code
from mattock.mmo.curricula.combined import PARAMETERS, TERMS, Expression, parse, spec_of, text_of
from mattock.mmo.curricula.stored_arguments import words_for
from mattock.mmo.task.task_spec import check_task_spec

_STAND_INS = """
class _Formula:
    def __init__(self, text): self.text = text
    def __add__(self, other): return _join(self, "+", other)
    def __radd__(self, other): return _join(other, "+", self)
    def __sub__(self, other): return _join(self, "-", other)
    def __rsub__(self, other): return _join(other, "-", self)
    def __mul__(self, other): return _join(self, "*", other)
    def __rmul__(self, other): return _join(other, "*", self)
    def __truediv__(self, other): return _join(self, "/", other)
    def __rtruediv__(self, other): return _join(other, "/", self)
    def __and__(self, other): return min(self, other)
    def __or__(self, other): return max(self, other)
    def __invert__(self): return 1 - self
    def __neg__(self): return 0 - self

def _is_formula(value): return isinstance(value, _Formula)
def _text(value): return value.text if _is_formula(value) else repr(value)
def _join(left, symbol, right): return _Formula(f"({_text(left)} {symbol} {_text(right)})")

def _call(name, given, named):
    arguments = [_text(each) for each in given] + [f"{key}={_text(named[key])}" for key in named]
    return _Formula(f"{name}({', '.join(arguments)})")

def _extreme(name, values):
    values = list(values[0]) if len(values) == 1 and not _is_formula(values[0]) else values
    if len(values) > 1 and any([_is_formula(each) for each in values]):
        return _call(name, values, {})
    return sorted(values)[0 if name == "min" else -1]

def min(*values): return _extreme("min", values)
def max(*values): return _extreme("max", values)
def _And(a, b): return min(a, b) if _is_formula(a) or _is_formula(b) else a and b
def _Or(a, b): return max(a, b) if _is_formula(a) or _is_formula(b) else a or b
def _Not(a): return 1 - a if _is_formula(a) else not a

def _known(value):
    if _is_formula(value):
        raise TypeError("a task cannot branch on progress, or compare it; use min and max")
    return value
"""
_WORDS = {word for parameters in PARAMETERS.values() for each in parameters for word in words_for(each.name)}
_PRELUDE = "\n".join(
    [
        _STAND_INS,
        *(f"def {name}(*given, **named): return _call({name!r}, given, named)" for name in TERMS),
        *(f"{word} = {word!r}" for word in sorted(_WORDS)),  # models often leave out the quotes
    ]
)


def _called(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _ExplicitLogic(ast.NodeTransformer):
    """The sandbox takes any object for true, so logic on a stand-in would silently lose a part."""

    def visit(self, node: ast.AST) -> ast.AST:
        match node := self.generic_visit(node):
            case ast.BoolOp(operator, [joined, *rest]):
                for operand in rest:
                    joined = _called(f"_{type(operator).__name__}", joined, operand)
                return joined
            case ast.UnaryOp(ast.Not(), operand):
                return _called("_Not", operand)
            case ast.If() | ast.IfExp() | ast.While():
                node.test = _called("_known", node.test)
            case ast.comprehension():
                node.ifs = [_called("_known", each) for each in node.ifs]
            case ast.Compare():
                node.left, *node.comparators = (
                    _called("_known", each) for each in (node.left, *node.comparators)
                )
            case ast.Call(ast.Name("all" | "any" as name), [values], []):
                return _called("min" if name == "all" else "max", values)
        return node


def trace(code: str) -> Expression:
    """What `task()` returns, checked against the engine. Anything else raises `Dropped`."""
    try:
        explicit = ast.unparse(_ExplicitLogic().visit(parse_code(code)))
        with Sandbox(seconds=1, memory=2**24, calls=100) as sandbox:
            sandbox.run(_PRELUDE)
            formula = sandbox.run(f"{explicit}\n_text(task())")
        expression = parse(text_of(parse(formula)))  # as it will be stored
    except RecursionError:
        raise Dropped(Fate.BAD_REPLY, "it is nested too deeply") from None
    except CodeError as error:
        is_unknown = str(error).startswith("NameError")
        raise Dropped(Fate.UNKNOWN_NAME if is_unknown else Fate.RAISES, str(error)) from None
    except InputError as error:
        is_unknown = str(error).startswith("unknown ")
        raise Dropped(Fate.UNKNOWN_NAME if is_unknown else Fate.INVALID, str(error)) from None
    if not (trial := check_task_spec([spec_of(expression)])[0])["runnable"]:
        raise Dropped(Fate.INVALID, trial["error"])
    return expression

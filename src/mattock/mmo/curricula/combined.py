"""`Combined`: arithmetic over the built-in predicates, written as text. It is parsed, and never run."""

import ast
import functools
import inspect
import operator
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from mattock.errors import InputError
from mattock.mmo.curricula.stored_arguments import look_up, restore_argument, store_argument
from mattock.mmo.curricula.vocabulary import PREDICATES
from mattock.mmo.formulas import least, most, traceable
from mattock.mmo.task.base_predicates import Progress, norm
from mattock.mmo.task.game_state import GameState
from mattock.mmo.task.group import Group
from mattock.mmo.task.task_spec import TaskSpec

# Within these, no product overflows.
_MOST_PARTS, _SMALLEST, _LARGEST = 48, 1e-6, 1e6
_MOST_CHARACTERS = 4000
_SYMBOLS: dict[type[ast.operator], str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2}
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"min": least, "max": most},
}
PARAMETERS = {
    name: list(inspect.signature(each).parameters.values())[2:] for name, each in PREDICATES.items()
}
# A target becomes ids for each team before the predicate is called, which text cannot.
TERMS = {
    name: PREDICATES[name]
    for name, parameters in PARAMETERS.items()
    if not any(each.name.startswith("target") for each in parameters)
}


class Term(NamedTuple):
    predicate: str
    arguments: tuple[tuple[str, Any], ...]

    def as_spec(self) -> TaskSpec:
        return TaskSpec(TERMS[self.predicate], dict(self.arguments))


class Operation(NamedTuple):
    symbol: str
    operands: tuple["Expression", ...]


Expression: TypeAlias = Term | Operation | float


@traceable
def Combined(gs: GameState, subject: Group, formula: str) -> Progress:
    """Built-in predicates and numbers, joined by +, -, *, /, min and max."""
    return norm(_value(parse(formula), gs, subject))


def _value(expression: Expression, gs: GameState, subject: Group) -> Progress:
    if isinstance(expression, Term):
        return TERMS[expression.predicate](gs, subject, **dict(expression.arguments))
    if isinstance(expression, Operation):
        values = (_value(each, gs, subject) for each in expression.operands)
        return functools.reduce(_OPERATIONS[expression.symbol], values)
    return expression


def parse(formula: object) -> Expression:
    if not isinstance(formula, str) or len(formula) > _MOST_CHARACTERS:
        raise InputError(f"a formula must be text of at most {_MOST_CHARACTERS:,} characters")
    return _parse(formula.strip())


@functools.lru_cache(maxsize=4096)
def _parse(formula: str) -> Expression:
    try:
        with warnings.catch_warnings(action="ignore"):
            expression = _read(ast.parse(formula, mode="eval").body)
    except InputError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"{formula[:80]!r} is not a formula, such as 0.5 * TickGE(num_tick=100)") from None
    if sum(1 for _ in _parts(expression)) > _MOST_PARTS:
        raise InputError(f"a formula may have {_MOST_PARTS} parts at most")
    if not terms_of(expression):
        raise InputError("a formula must use a built-in predicate")
    return expression


def _read(node: ast.expr) -> Expression:
    match node:
        case ast.BinOp(left, ast.Div(), right):
            if isinstance(divisor := _read(right), tuple) or not divisor:
                raise InputError("a formula can divide only by a number other than 0")
            return Operation("/", (_read(left), divisor))
        case ast.BinOp(left, symbol, right) if type(symbol) in _SYMBOLS:
            return Operation(_SYMBOLS[type(symbol)], (_read(left), _read(right)))
        case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as operands, []):
            return Operation(name, tuple(map(_read, operands)))
        case ast.Call(ast.Name(name), given, named) if name not in _OPERATIONS:
            return _read_term(look_up("predicate", name, {each: each for each in TERMS}), given, named)
    return _number(node)


def _number(node: ast.expr) -> float:
    match node:
        case ast.UnaryOp(ast.USub(), ast.Constant() as positive):
            return -_number(positive)
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            if number and not _SMALLEST <= number <= _LARGEST:
                raise InputError(f"a number must be 0, or from {_SMALLEST:g} to {_LARGEST:g} in size")
            return int(number) if number == int(number) else number
    raise InputError(f"a formula cannot hold {ast.unparse(node)[:60]}")


def _read_term(predicate: str, given: list[ast.expr], named: list[ast.keyword]) -> Term:
    try:
        keywords = {str(each.arg): each.value for each in named}
        bound = inspect.Signature(PARAMETERS[predicate]).bind(*given, **keywords)
    except TypeError as error:
        raise InputError(f"{signature_of(predicate)}: {error}") from None
    arguments = []
    for name, node in bound.arguments.items():
        is_plain = isinstance(node, ast.Constant) and isinstance(node.value, str | None)
        arguments.append((name, restore_argument(name, node.value if is_plain else _number(node), True)))
    return Term(predicate, tuple(arguments))


def signature_of(predicate: str) -> str:
    return f"{predicate}({', '.join(each.name for each in PARAMETERS[predicate])})"


def _parts(expression: Expression) -> Iterator[Expression]:
    yield expression
    for operand in expression.operands if isinstance(expression, Operation) else ():
        yield from _parts(operand)


def terms_of(expression: Expression) -> list[Term]:
    """Each once, from the left."""
    return list(dict.fromkeys(each for each in _parts(expression) if isinstance(each, Term)))


def text_of(expression: Expression, binding: int = 0) -> str:
    """What `parse` reads. It is in brackets if its operator binds less tightly than `binding`."""
    if isinstance(expression, Term):
        arguments = (f"{name}={store_argument(name, value, True)!r}" for name, value in expression.arguments)
        return f"{expression.predicate}({', '.join(arguments)})"
    if not isinstance(expression, Operation):
        return repr(expression)
    if (own := _BINDING.get(expression.symbol)) is None:
        return f"{expression.symbol}({', '.join(map(text_of, expression.operands))})"
    left, right = expression.operands
    text = f"{text_of(left, own)} {expression.symbol} {text_of(right, own + 1)}"
    return f"({text})" if own < binding else text


def in_order(expression: Expression) -> Expression:
    """The same for two that differ only in the order of operands."""
    if not isinstance(expression, Operation):
        return expression
    operands = [in_order(each) for each in expression.operands]
    is_ordered = expression.symbol in ("-", "/")
    return Operation(expression.symbol, tuple(operands if is_ordered else sorted(operands, key=text_of)))


def spec_of(expression: Expression) -> TaskSpec:
    if isinstance(expression, Term):
        return expression.as_spec()
    return TaskSpec(Combined, {"formula": text_of(expression)})


def expression_of(spec: TaskSpec) -> Expression | None:
    """None if a formula cannot say what its predicate does."""
    name, arguments = getattr(spec.eval_fn, "__name__", ""), spec.eval_fn_kwargs
    if spec.eval_fn is not Combined and (name not in TERMS or TERMS[name] is not spec.eval_fn):
        return None
    try:
        is_combined = spec.eval_fn is Combined
        return parse(arguments.get("formula") if is_combined else text_of(Term(name, (*arguments.items(),))))
    except InputError:
        return None

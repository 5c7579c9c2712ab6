"""Masks and permutations for CPUs with AVX2 but no AVX-512. They compute the same bits as the plain forms.

Given a vector of 16 booleans there, LLVM packs it into bytes and back at each use, turns a blend and a store
into a masked store that is very slow on AMD, and permutes through memory. So a mask is 16 whole words, and
these instructions are named outright.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils

_FEATURES = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()[2].split(",")
IN_USE = "+avx2" in _FEATURES and "+avx512f" not in _FEATURES

_INT32 = ir.IntType(32)
_HALF_FLOATS, _HALF_INTS = ir.VectorType(ir.FloatType(), 8), ir.VectorType(_INT32, 8)
MASK = ir.VectorType(_INT32, 16)
_PREDICATES = {"==": 0, "!=": 12, "<": 17, "<=": 18, ">=": 29, ">": 30}  # ordered and quiet


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    function_type = ir.FunctionType(result, [value.type for value in args])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, function_type, f"llvm.x86.{name}"), args
    )


def _lanes(first: int, count: int) -> Any:
    return ir.Constant(ir.VectorType(_INT32, count), list(range(first, first + count)))


def _halves(builder: Any, vector: Any, kind: Any = _HALF_FLOATS) -> list[Any]:
    return [
        builder.bitcast(builder.shuffle_vector(vector, vector, _lanes(first, 8)), kind) for first in (0, 8)
    ]


def _by_halves(builder: Any, emit: Callable[..., Any], result: Any, *vectors: Any) -> Any:
    low, high = (emit(*parts) for parts in zip(*(_halves(builder, each) for each in vectors), strict=True))
    return builder.bitcast(builder.shuffle_vector(low, high, _lanes(0, 16)), result)


def compare(builder: Any, is_float: bool, symbol: str, a: Any, b: Any) -> Any:
    if not is_float:
        return builder.sext(builder.icmp_signed(symbol, a, b), MASK)
    predicate = ir.IntType(8)(_PREDICATES[symbol])
    return _by_halves(
        builder, lambda *ab: _call(builder, "avx.cmp.ps.256", _HALF_FLOATS, *ab, predicate), MASK, a, b
    )


def select(builder: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Only the top bit of each word of the mask counts."""

    def blend(*parts: Any) -> Any:
        return _call(builder, "avx.blendv.ps.256", _HALF_FLOATS, *parts)

    return _by_halves(builder, blend, chosen.type, otherwise, chosen, mask)


def mask_bits(builder: Any, mask: Any) -> Any:
    low, high = (_call(builder, "avx.movmsk.ps.256", _INT32, half) for half in _halves(builder, mask))
    return builder.or_(low, builder.shl(high, _INT32(8)))


def permute(builder: Any, table: Any, indices: Any) -> Any:
    def look_up(half: Any) -> Any:
        def emit(places: Any) -> Any:
            return _call(builder, "avx2.permps", _HALF_FLOATS, half, builder.bitcast(places, _HALF_INTS))

        return _by_halves(builder, emit, table.type, indices)

    low, high = map(look_up, _halves(builder, table))
    return select(builder, builder.shl(indices, ir.Constant(MASK, [28] * 16)), high, low)

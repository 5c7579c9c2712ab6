"""The LLVM behind `simd`. Each definition maps argument types to a signature and a code generator."""

import ctypes
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model

from mattock.jit import avx2
from mattock.jit.lowering import BOUNDS_CHECK, INT64, ArrayType, element_address, raise_if, type_calls

F = TypeVar("F", bound=Callable[..., Any])
Emitter = Callable[..., Any]  # (context, builder, *values) -> value
Definition = tuple[Any, Emitter] | None

LANES = 16
INT32 = ir.IntType(32)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(f"{scalar}x{LANES}")

    @property
    def llvm(self) -> Any:
        if avx2.IN_USE and self.scalar == types.boolean:
            return avx2.MASK
        lane = {types.float32: ir.FloatType(), types.int32: INT32, types.boolean: ir.IntType(1)}[self.scalar]
        return ir.VectorType(lane, LANES)


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
FLOATS, INTS, MASK = VectorType(types.float32), VectorType(types.int32), VectorType(types.boolean)


def instruction(define: Callable[..., Definition], *patterns: tuple[Any, ...]) -> Callable[[F], F]:
    """Make a Python function stand for `define` in kernels, for any arguments or those in `patterns`."""

    def typer(*args: Any) -> Any:
        definition = define(*map(types.unliteral, args))
        return definition and definition[0]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        definition = define(*signature.args)
        assert definition is not None
        value = definition[1](context, builder, *args)
        return context.get_dummy_value() if signature.return_type == types.none else value

    def register(function: F) -> F:
        type_calls(function, typer)
        for pattern in patterns or [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(generate)
        return function

    return register


def _constant(values: Any) -> Any:
    lanes = list(values)
    return ir.Constant(ir.VectorType(INT32, len(lanes)), lanes)


def _call(builder: Any, name: str, result: Any, *args: Any, **options: Any) -> Any:
    function_type = ir.FunctionType(result, [value.type for value in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args, **options)


def _broadcast(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, LANES)(ir.Undefined), value, INT32(0))
    return builder.shuffle_vector(first, first, _constant([0] * LANES))


def _common(*kinds: Any) -> tuple[Any, list[Any]]:
    """The one vector type among `kinds` (or None), and the type to which each argument is cast."""
    vectors = {kind for kind in kinds if isinstance(kind, VectorType)}
    if len(vectors) != 1:
        return None, []
    (vector,) = vectors
    if vector != FLOATS and any(isinstance(kind, types.Float) for kind in kinds):
        return None, []
    return vector, [kind if kind == vector else vector.scalar for kind in kinds]


def _binary(emit: Callable[[Any, bool, Any, Any], Any], result: Any = None) -> Callable[..., Definition]:
    def define(*kinds: Any) -> Definition:
        vector, cast = _common(*kinds)
        if vector is None:
            return None
        return (result or vector)(*cast), lambda _, builder, a, b: emit(
            builder, vector == FLOATS, _broadcast(builder, a), _broadcast(builder, b)
        )

    return define


def _arithmetic(name: str) -> Callable[..., Definition]:
    return _binary(lambda builder, is_float, a, b: getattr(builder, "f" * is_float + name)(a, b))


def _compare(builder: Any, is_float: bool, symbol: str, a: Any, b: Any) -> Any:
    return (builder.fcmp_ordered if is_float else builder.icmp_signed)(symbol, a, b)


def _comparison(symbol: str) -> Callable[..., Definition]:
    compare = avx2.compare if avx2.IN_USE else _compare
    return _binary(lambda builder, is_float, a, b: compare(builder, is_float, symbol, a, b), MASK)


def _invert(kind: Any) -> Definition:
    return (MASK(MASK), lambda _, builder, mask: builder.not_(mask)) if kind == MASK else None


def _register_operators() -> None:
    pairs = (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)
    arithmetic = {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div"}
    bitwise = {"and_": "and_", "or_": "or_", "xor": "xor", "lshift": "shl", "rshift": "lshr"}
    for name, llvm_name in (arithmetic | bitwise).items():
        for spelling in name, "i" + name.rstrip("_"):
            instruction(_arithmetic(llvm_name), *pairs)(getattr(operator, spelling))
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
        instruction(_comparison(symbol), *pairs)(getattr(operator, name))
    instruction(_invert, (VectorType,))(operator.invert)


_register_operators()


def extreme(symbol: str) -> Callable[..., Definition]:
    return _binary(
        lambda builder, is_float, a, b: builder.select(_compare(builder, is_float, symbol, a, b), a, b)
    )


def select(mask: Any, *kinds: Any) -> Definition:
    vector, cast = _common(*kinds)
    if vector is None:
        return None
    blend = avx2.select if avx2.IN_USE else ir.IRBuilder.select
    return vector(MASK, *cast), lambda _, builder, mask, a, b: blend(
        builder, mask, _broadcast(builder, a), _broadcast(builder, b)
    )


def lane_numbers() -> Definition:
    return INTS(), lambda *_: _constant(range(LANES))


def convert(target: VectorType) -> Callable[..., Definition]:
    def define(kind: Any) -> Definition:
        if not isinstance(kind, VectorType):
            return target(target.scalar), lambda _, builder, value: _broadcast(builder, value)
        if target == FLOATS:
            return FLOATS(INTS), lambda _, builder, value: builder.sitofp(value, FLOATS.llvm)
        return INTS(FLOATS), lambda _, builder, value: builder.fptosi(value, INTS.llvm)

    return define


def reinterpret(target: VectorType) -> Callable[..., Definition]:
    return lambda kind: (target(kind), lambda _, builder, value: builder.bitcast(value, target.llvm))


def math(name: str) -> Callable[..., Definition]:
    def emit(_: Any, builder: Any, value: Any) -> Any:
        return _call(builder, f"llvm.{name}.v{LANES}f32", value.type, value)

    return lambda _: (FLOATS(FLOATS), emit)


def rough_multiply_add(*_: Any) -> Definition:
    def emit(_: Any, builder: Any, values: Any, factor: Any, addend: Any) -> Any:
        intrinsic = f"llvm.fmuladd.v{LANES}f32"
        return _call(builder, intrinsic, values.type, values, _broadcast(builder, factor), addend)

    return FLOATS(FLOATS, types.float32, FLOATS), emit


def reduction(name: str) -> Callable[..., Definition]:
    def emit(_: Any, builder: Any, value: Any) -> Any:
        intrinsic = f"llvm.vector.reduce.{name}.v{LANES}f32"
        return _call(builder, intrinsic, value.type.element, value, fastmath=["nnan"])

    return lambda _: (types.float32(FLOATS), emit)


def mask_bits(_: Any) -> Definition:
    def emit(_: Any, builder: Any, mask: Any) -> Any:
        word = avx2.mask_bits(builder, mask) if avx2.IN_USE else builder.bitcast(mask, ir.IntType(LANES))
        return builder.zext(word, INT64)

    return types.int64(MASK), emit


def _stored_vector(array: ArrayType, vector: VectorType) -> Any:
    """How `vector` looks in the memory of `array`."""
    dtype = np.dtype(array.element)
    if dtype.itemsize > 4 or (dtype.kind == "f") != (vector == FLOATS):
        raise TypeError(f"{array} cannot hold a {vector}")
    return vector.llvm if dtype.itemsize == 4 else ir.VectorType(ir.IntType(8 * dtype.itemsize), LANES)


def load(vector: VectorType) -> Callable[..., Definition]:
    def define(kind: ArrayType, _: Any) -> Definition:
        stored = _stored_vector(kind, vector)

        def emit(context: Any, builder: Any, array: Any, index: Any) -> Any:
            address = element_address(context, builder, kind, array, index, LANES)
            value = builder.load(builder.bitcast(address, stored.as_pointer()), align=1)
            widen = builder.sext if np.dtype(kind.element).kind == "i" else builder.zext
            return value if stored == vector.llvm else widen(value, vector.llvm)

        return vector(kind, types.int64), emit

    return define


def store(kind: ArrayType, _: Any, vector: VectorType) -> Definition:
    stored = _stored_vector(kind, vector)

    def emit(context: Any, builder: Any, array: Any, index: Any, value: Any) -> None:
        address = element_address(context, builder, kind, array, index, LANES)
        value = value if stored == vector.llvm else builder.trunc(value, stored)
        builder.store(value, builder.bitcast(address, stored.as_pointer()), align=1)

    return types.none(kind, types.int64, vector), emit


def store_rgb(kind: ArrayType, *_: Any) -> Definition:
    def emit(context: Any, builder: Any, array: Any, index: Any, colours: Any) -> None:
        address = element_address(context, builder, kind, array, index, 3 * LANES)
        padded = builder.bitcast(colours, ir.VectorType(ir.IntType(8), 4 * LANES))
        packed = builder.shuffle_vector(padded, padded, _constant(k for k in range(4 * LANES) if k % 4 < 3))
        builder.store(packed, builder.bitcast(address, packed.type.as_pointer()), align=1)

    return types.none(kind, types.int64, INTS), emit


def gather(kind: ArrayType, _: Any) -> Definition:
    assert ctypes.sizeof(kind.element) == 4

    def emit(context: Any, builder: Any, array: Any, indices: Any) -> Any:
        if BOUNDS_CHECK:
            length = _broadcast(builder, builder.trunc(builder.extract_value(array, 1), INT32))
            outside = builder.bitcast(builder.icmp_unsigned(">=", indices, length), ir.IntType(LANES))
            raise_if(context, builder, cgutils.is_not_null(builder, outside), kind)
        first = builder.bitcast(builder.extract_value(array, 0), INT32.as_pointer())
        # Sixteen plain loads: on AMD and on patched Intel CPUs they beat the gather instruction.
        values = INTS.llvm(ir.Undefined)
        for lane in map(INT32, range(LANES)):
            offset = builder.zext(builder.extract_element(indices, lane), INT64)
            values = builder.insert_element(values, builder.load(builder.gep(first, [offset])), lane)
        return values

    return INTS(kind, INTS), emit


def permute(vector: VectorType, _: Any) -> Definition:
    def emit(_: Any, builder: Any, table: Any, indices: Any) -> Any:
        if avx2.IN_USE:
            return avx2.permute(builder, table, indices)
        indices, values = builder.and_(indices, _constant([LANES - 1] * LANES)), vector.llvm(ir.Undefined)
        for lane in map(INT32, range(LANES)):  # LLVM turns this pattern into one shuffle
            picked = builder.extract_element(table, builder.extract_element(indices, lane))
            values = builder.insert_element(values, picked, lane)
        return values

    return vector(vector, INTS), emit


def lowest_bit(_: Any) -> Definition:
    return types.int64(types.int64), lambda _, builder, value: builder.cttz(value, cgutils.true_bit)


def fetch_and_add(kind: ArrayType, *_: Any) -> Definition:
    assert ctypes.sizeof(kind.element) == 8

    def emit(context: Any, builder: Any, array: Any, index: Any, amount: Any) -> Any:
        address = builder.bitcast(
            element_address(context, builder, kind, array, index, 1), INT64.as_pointer()
        )
        return builder.atomic_rmw("add", address, amount, "monotonic")

    return types.int64(kind, types.int64, types.int64), emit


def prefetch(kind: ArrayType, _: Any) -> Definition:
    def emit(_: Any, builder: Any, array: Any, index: Any) -> None:
        offset = builder.mul(index, INT64(ctypes.sizeof(kind.element)))
        address = builder.gep(builder.extract_value(array, 0), [offset])
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, INT32(0), INT32(3), INT32(1))

    return types.none(kind, types.int64), emit


def load_tile(kind: ArrayType, *_: Any) -> Definition:
    assert _stored_vector(kind, FLOATS) == FLOATS.llvm

    def emit(context: Any, builder: Any, array: Any, index: Any, pitch: Any) -> Any:
        rows, row_type = [], ir.VectorType(ir.FloatType(), 4)
        for _ in range(4):
            address = element_address(context, builder, kind, array, index, 4)
            rows.append(builder.load(builder.bitcast(address, row_type.as_pointer()), align=1))
            index = builder.add(index, pitch)
        halves = [builder.shuffle_vector(*pair, _constant(range(8))) for pair in (rows[:2], rows[2:])]
        return builder.shuffle_vector(*halves, _constant(range(LANES)))

    return FLOATS(kind, types.int64, types.int64), emit


def store_tile(kind: ArrayType, _: Any, __: Any, vector: VectorType) -> Definition:
    assert _stored_vector(kind, vector) == vector.llvm

    def emit(context: Any, builder: Any, array: Any, index: Any, pitch: Any, value: Any) -> None:
        for first in range(0, LANES, 4):
            row = builder.shuffle_vector(value, value, _constant(range(first, first + 4)))
            address = element_address(context, builder, kind, array, index, 4)
            builder.store(row, builder.bitcast(address, row.type.as_pointer()), align=1)
            index = builder.add(index, pitch)

    return types.none(kind, types.int64, types.int64, vector), emit

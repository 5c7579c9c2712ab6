"""Teaches Numba to read and write the structs and arrays of `layout`.

A struct is a bare pointer and an array is a pointer with a length. Neither has reference counts, strides or
negative indices, so they compile several times faster than NumPy arrays do.
"""

import ctypes
import operator
import os
from typing import Any, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils, imputils
from numba.core.typing import signature, templates
from numba.extending import NativeValue, box, lower_builtin, models, register_model, typeof_impl, unbox

from mattock.jit.layout import PoolStorage, Struct, StructMeta, ctype_of

BOUNDS_CHECK = os.environ.get("MATTOCK_BOUNDS_CHECK", "0") not in ("", "0")
INT64 = ir.IntType(64)
ADDRESS = ir.IntType(8).as_pointer()


class StructType(types.Type):  # type: ignore[misc]
    def __init__(self, struct: Any) -> None:
        self.struct = struct
        super().__init__(f"{struct.__module__}.{struct.__name__}")


class ArrayType(types.IterableType):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Array[{element.__module__}.{element.__name__}]")

    @property
    def iterator_type(self) -> "CursorType":
        return CursorType(self)


class CursorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, array: ArrayType) -> None:
        self.array = array
        super().__init__(f"iter({array})", value_type(array.element))


ARRAY = ir.LiteralStructType([ADDRESS, INT64])
register_model(StructType)(lambda manager, kind: models.PrimitiveModel(manager, kind, ADDRESS))
register_model(ArrayType)(lambda manager, kind: models.PrimitiveModel(manager, kind, ARRAY))
register_model(CursorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, ARRAY.as_pointer()))


def value_type(ctype: Any) -> Any:
    """The type of a stored value once loaded. Integers widen to 64 bits, so they mix without surprises."""
    if issubclass(ctype, Struct):
        return StructType(ctype)
    if issubclass(ctype, ctypes._Pointer):
        return StructType(ctype._type_)
    if issubclass(ctype, ctypes.Array):
        return ArrayType(ctype._type_)
    if issubclass(ctype, PoolStorage):
        return ArrayType(ctype.element)
    return types.int64 if np.dtype(ctype).kind in "iu" else from_dtype(np.dtype(ctype))


def annotation_type(hint: Any) -> Any:
    """The Numba type of a parameter or a result."""
    if hint is type(None):
        return types.none
    if get_origin(hint) is tuple:
        return types.BaseTuple.from_types([annotation_type(part) for part in get_args(hint)])
    return getattr(hint, "numba_type", None) or value_type(ctype_of(hint))


def element_address(context: Any, builder: Any, kind: ArrayType, array: Any, index: Any, count: int) -> Any:
    """The address of `array[index]`, from which `count` elements are about to be touched."""
    if BOUNDS_CHECK:
        last = builder.sub(builder.extract_value(array, 1), INT64(count))
        outside = builder.or_(
            builder.icmp_signed("<", index, INT64(0)), builder.icmp_signed(">", index, last)
        )
        raise_if(context, builder, outside, kind)
    offset = builder.mul(index, INT64(ctypes.sizeof(kind.element)), flags=["nsw"])
    return builder.gep(builder.extract_value(array, 0), [offset], inbounds=True)


def raise_if(context: Any, builder: Any, outside: Any, kind: ArrayType) -> None:
    with cgutils.if_unlikely(builder, outside):
        context.call_conv.return_user_exc(builder, IndexError, (f"index out of bounds in {kind}",))


def _make_array(builder: Any, address: Any, length: Any) -> Any:
    return cgutils.pack_struct(builder, [address, length])


def _load_as(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(address, kind.as_pointer()))


def _load(context: Any, builder: Any, ctype: Any, address: Any) -> Any:
    if issubclass(ctype, Struct):
        return address
    if issubclass(ctype, ctypes._Pointer):
        return _load_as(builder, address, ADDRESS)
    if issubclass(ctype, ctypes.Array):
        return _make_array(builder, address, INT64(ctype._length_))
    if issubclass(ctype, PoolStorage):
        return _load_as(builder, address, ARRAY)
    stored = from_dtype(np.dtype(ctype))
    model = context.data_model_manager[stored]
    value = model.from_data(builder, _load_as(builder, address, model.get_data_type()))
    return context.cast(builder, value, stored, value_type(ctype))


def _store(context: Any, builder: Any, ctype: Any, address: Any, value: Any, kind: Any) -> None:
    if issubclass(ctype, Struct):
        cgutils.raw_memmove(builder, address, value, INT64(1), ctypes.sizeof(ctype))
        return
    stored = from_dtype(np.dtype(ctype))
    data = context.data_model_manager[stored].as_data(builder, context.cast(builder, value, kind, stored))
    builder.store(data, builder.bitcast(address, data.type.as_pointer()))


def _field(builder: Any, kind: StructType, struct: Any, name: str) -> tuple[Any, Any]:
    address = builder.gep(struct, [INT64(getattr(kind.struct, name).offset)], inbounds=True)
    return dict(kind.struct._fields_)[name], address


@templates.infer_getattr
class _FieldTyping(templates.AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, kind: StructType, name: str) -> Any:
        field = dict(kind.struct._fields_).get(name)
        return None if field is None else value_type(field)


def _get_field(context: Any, builder: Any, kind: StructType, struct: Any, name: str) -> Any:
    return _load(context, builder, *_field(builder, kind, struct, name))


def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    _store(context, builder, *_field(builder, sig.args[0], args[0], name), args[1], sig.args[1])


def type_calls(function: Any, typer: Any) -> None:
    """Type calls of `function` in kernels by `typer`, which maps argument types to a signature or None."""
    members = {"key": staticmethod(function), "generic": lambda _, args, keywords: typer(*args)}
    templates.infer_global(function, types.Function(type("Typing", (templates.AbstractTemplate,), members)))


def _type_array_operation(function: Any, typer: Any) -> None:
    type_calls(function, lambda first, *rest: typer(first, *rest) if isinstance(first, ArrayType) else None)


def _type_get_item(array: ArrayType, index: Any) -> Any:
    if isinstance(index, types.SliceType):
        return signature(array, array, types.slice2_type)
    return signature(value_type(array.element), array, types.int64)


def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    kind = sig.args[0]
    return _load(context, builder, kind.element, element_address(context, builder, kind, args[0], args[1], 1))


def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    address = element_address(context, builder, sig.args[0], args[0], args[1], 1)
    _store(context, builder, sig.args[0].element, address, args[2], sig.args[2])
    return context.get_dummy_value()


def _get_slice(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    bounds, length = context.make_helper(builder, sig.args[1], args[1]), builder.extract_value(args[0], 1)
    stop = builder.select(builder.icmp_signed("<", bounds.stop, length), bounds.stop, length)
    address = element_address(context, builder, sig.args[0], args[0], bounds.start, 0)
    return _make_array(builder, address, builder.sub(stop, bounds.start))


def _next_item(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    element, rest = sig.args[0].array.element, builder.load(args[0])
    address, left = builder.extract_value(rest, 0), builder.extract_value(rest, 1)
    more = builder.icmp_signed(">", left, INT64(0))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(_load(context, builder, element, address))
        following = builder.gep(address, [INT64(ctypes.sizeof(element))], inbounds=True)
        builder.store(_make_array(builder, following, builder.sub(left, INT64(1))), args[0])


def _type_constructor(struct: Any, _: Any) -> Any:
    return types.Function(templates.make_concrete_template("new", Struct, [signature(StructType(struct))]))


def _construct(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    words = -(-ctypes.sizeof(sig.return_type.struct) // 8)
    address = builder.bitcast(cgutils.alloca_once(builder, INT64, size=words), ADDRESS)
    cgutils.memset(builder, address, INT64(8 * words), 0)
    return address


imputils.lower_getattr_generic(StructType)(_get_field)
imputils.lower_setattr_generic(StructType)(_set_field)
_type_array_operation(operator.getitem, _type_get_item)
_type_array_operation(
    operator.setitem,
    lambda array, _, __: signature(types.none, array, types.int64, value_type(array.element)),
)
_type_array_operation(len, lambda array: signature(types.int64, array))
lower_builtin(operator.getitem, ArrayType, types.int64)(_get_item)
lower_builtin(operator.getitem, ArrayType, types.SliceType)(_get_slice)
lower_builtin(operator.setitem, ArrayType, types.int64, types.Any)(_set_item)
lower_builtin(len, ArrayType)(lambda _, builder, __, args: builder.extract_value(args[0], 1))
lower_builtin("getiter", ArrayType)(lambda _, builder, __, args: cgutils.alloca_once_value(builder, args[0]))
lower_builtin("iternext", CursorType)(imputils.iternext_impl(imputils.RefType.UNTRACKED)(_next_item))
typeof_impl.register(StructMeta)(_type_constructor)
lower_builtin(Struct)(_construct)

# Across the boundary with Python, a struct or a pool travels as its address.
unbox(StructType)(lambda _, number, c: NativeValue(c.pyapi.long_as_voidptr(number)))
unbox(ArrayType)(
    lambda _, number, c: NativeValue(_load_as(c.builder, c.pyapi.long_as_voidptr(number), ARRAY))
)
box(StructType)(lambda _, address, c: c.pyapi.long_from_longlong(c.builder.ptrtoint(address, INT64)))

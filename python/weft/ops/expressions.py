"""Fused element-wise expressions."""

import builtins
import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from weft import _weft
from weft.array import Array, allocate
from weft.dtypes import (
    C64,
    F32,
    F64,
    I32,
    I64,
    NUMBERS,
    TYPE_NUMBERS,
    TYPES,
    U64,
    DType,
    Number,
    checked_type,
    is_float,
)
from weft.layout import Extents, broadcast_shapes
from weft.ops.common import Operand, Tensor, operation

ARRAY, SCALAR, _TABLE, _INDEX = 0, 1, 4, 5  # as in weft_operand_kind
Listed = list[tuple[str, int, Any]]  # see to_operand() in extension/ops.c


@dataclasses.dataclass(frozen=True)
class Index(Operand):
    """An operand whose value is each element's index along an axis."""

    axis: int = -1


@dataclasses.dataclass(frozen=True)
class Table(Operand):
    """An operand that an expression indexes, as in "t[i, j]". It is 0 outside its shape."""

    array: Array

    def __post_init__(self) -> None:
        if not isinstance(self.array, Array):
            raise TypeError(f"a Table holds a weft.Array, not {type(self.array).__name__}")


def scalar(value: Number, dtype: DType) -> tuple[int, float, float, int]:
    if dtype.kind in "biu":
        return TYPE_NUMBERS[dtype], 0, 0, int(value)  # type: ignore[arg-type]
    number = complex(value)
    return TYPE_NUMBERS[dtype], number.real, number.imag, 0


def _type_of(name: str, value: Number) -> DType:
    if isinstance(value, np.generic):
        if value.dtype not in TYPE_NUMBERS:
            raise TypeError(f"{name} is a {value.dtype}, which Weft lacks")
        return value.dtype
    if not isinstance(value, int):
        return F32 if isinstance(value, float) else C64
    if not -(2**63) <= value < 2**64:
        raise OverflowError(f"{name} does not fit 64 bits")
    return I32 if -(2**31) <= value < 2**31 else I64 if value < 2**63 else U64


def list_operands(operands: dict[str, Any]) -> Listed:
    listed: Listed = []
    for name, value in operands.items():
        if isinstance(value, Array):
            listed.append((name, ARRAY, value))
        elif isinstance(value, NUMBERS):
            listed.append((name, SCALAR, scalar(value, _type_of(name, value))))
        elif isinstance(value, Index):
            listed.append((name, _INDEX, value.axis))
        else:
            listed.append((name, _TABLE, value.array))
    return listed


_known_types: dict[tuple[Any, ...], list[DType]] = {}


def value_types(expression: str, listed: Listed) -> list[DType]:
    """The types in which an expression's values are computed, which have 32 bits or more."""
    key = (
        expression,
        *[
            (name, kind, value[0] if kind == SCALAR else kind == _INDEX or value.dtype)
            for name, kind, value in listed
        ],
    )
    if (types := _known_types.get(key)) is None:
        if len(_known_types) > 1024:
            _known_types.clear()
        types = _known_types[key] = [TYPES[n] for n in _weft.map_types(expression, listed)]
    return types


@functools.cache
def result_type(computed: DType, *arrays: DType) -> DType:
    """The first array's type, unless that cannot hold the computed value."""
    first, floats = arrays[0], set(filter(is_float, arrays))
    if computed.kind == "c" or any(each.kind == "c" for each in arrays) or first.kind == "b":
        return computed
    if first.kind in "iu":
        return computed if computed.kind == "f" or computed.itemsize == 8 else first
    return first if floats == {first} else F64 if F64 in floats else F32


def _run(
    expression: str, outs: Sequence[Array], dtypes: Sequence[DType], listed: Listed
) -> tuple[Array, ...]:
    """With no outputs, it makes one for each of `dtypes`, or without those for each value."""
    arrays = [value for _, kind, value in listed if kind == ARRAY]
    if not arrays and not outs:
        raise TypeError("a map needs `out`, or an array among its operands, to give it a shape")
    shape: Extents = broadcast_shapes(*[each.shape for each in (*arrays, *outs)])
    if outs and outs[0].shape != shape:
        raise ValueError(f"`out` has the shape {outs[0].shape}, and the result {shape}")
    if not outs:
        if not dtypes:
            given = [each.dtype for each in arrays]
            dtypes = [result_type(each, *given) for each in value_types(expression, listed)]
        length = length_of(arrays)
        outs = [allocate(arrays[0].device, shape, dtype, length) for dtype in dtypes]
    outs = tuple(outs)
    _weft.map(outs[0].device._thread.queue, outs, expression, listed)
    return outs


def length_of(arrays: Sequence[Array]) -> Array | None:
    for array in arrays:
        if array._length is not None:
            return array._length
    return None


@operation
def map(
    expression: str,
    /,
    *,
    out: Tensor | None = None,
    dtype: DTypeLike | None = None,
    **operands: Any,
) -> Array:
    """One fused kernel for an expression such as "relu(a*b+c)*0.5", with C's operators and maths.

    An operand is an array, which broadcasts, a number, an Index or a Table. The result has the
    first array's type, unless another is a wider float or the value needs another kind of type.
    """
    dtypes = () if dtype is None else (checked_type(dtype),)
    results = _run(expression, () if out is None else (out,), dtypes, list_operands(operands))
    if len(results) > 1:
        raise ValueError(f"the expression has {len(results)} values; use map_many()")
    return results[0]


@operation
def map_many(
    expression: str,
    /,
    *,
    outs: Sequence[Array] = (),
    dtypes: Sequence[DTypeLike] = (),
    **operands: Any,
) -> tuple[Array, ...]:
    """map() for up to four values with commas between, such as "t = a * b; sin(t), cos(t)"."""
    if not all(isinstance(out, Array) for out in outs):
        raise TypeError("map_many() needs `outs` to hold weft.Arrays")
    return _run(expression, outs, list(builtins.map(checked_type, dtypes)), list_operands(operands))

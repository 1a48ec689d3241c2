"""Reductions, scans and histograms."""

import functools
import math
from typing import Any

from numpy.typing import DTypeLike

from weft import _weft
from weft.array import Array
from weft.creation import empty
from weft.dtypes import (
    BOOL,
    F32,
    F64,
    I64,
    PARTS,
    TYPE_NAMES,
    U32,
    U64,
    DType,
    checked_type,
    promote,
)
from weft.layout import Axes, Extents, broadcast_shapes, checked_axes, to_extents
from weft.ops import expressions
from weft.ops.common import Tensor, along, operation, output
from weft.ops.expressions import ARRAY, list_operands, result_type, value_types
from weft.ops.operators import for_device

_OPERATORS = ["sum", "min", "max", "argmin", "argmax"]  # in the order of weft_operator
_CUSTOM = 6


def _operator(op: str, identity: float | None) -> tuple[int, str | None, float]:
    if op in _OPERATORS:
        return _OPERATORS.index(op), None, 0
    if identity is None:
        raise ValueError(f"{op!r} is none of {_OPERATORS}; an expression needs an `identity`")
    return _CUSTOM, op, identity


@functools.lru_cache(1024)
def _shapes(shape: Extents, axes: Extents | None) -> tuple[Extents, Extents]:
    """The result's shape with the reduced axes kept as ones, and without them."""
    axes = checked_axes(axes, shape)
    kept = tuple(1 if i in axes else extent for i, extent in enumerate(shape))
    return kept, tuple(extent for i, extent in enumerate(shape) if i not in axes)


def _by_parts(x: Array, op: str) -> Array:
    """Complex numbers are summed as pairs of floats."""
    if op != "sum":
        raise TypeError(f"{op!r} does not work on complex numbers")
    return x._split(PARTS[x.dtype])


@operation
def reduce(
    x: Tensor,
    op: str = "sum",
    *,
    axis: Axes = None,
    keepdims: bool = False,
    rows: bool = False,
    identity: float | None = None,
    map: str | None = None,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    **operands: Any,
) -> Array:
    """`op` is sum, min, max, argmin, argmax, or an expression of a and b with its `identity`.

    It runs along `axis`, which is one, several or all; `rows` stands for the last. With `map`, an
    expression of x and the operands, its values are reduced with no array in between.
    """
    if (rows and axis is not None) or (operands and map is None):
        raise TypeError("reduce() takes `rows` or `axis`, and operands only with a map")
    axes = (-1,) if rows else None if axis is None else to_extents(axis)
    kept, shape = _shapes(x.shape, axes)
    listed = list_operands(operands)
    if dtype is None and op in ("argmin", "argmax"):
        dtype = I64
    elif dtype is None and map is not None and out is None:
        everything = [("x", ARRAY, x), *listed]
        given = [value.dtype for _, kind, value in everything if kind == ARRAY]
        dtype = result_type(value_types(map, everything)[0], *given)
    elif dtype is None and x.dtype == BOOL and op == "sum":
        dtype = I64
    out = output(
        out,
        x._with_length(None) if x._length is not None else x,
        kept if keepdims else shape,
        dtype,
    )
    target = out if keepdims or not shape else out.reshape(kept)
    if out.dtype in PARTS:
        if map is not None or x.dtype not in PARTS:
            x = expressions.map(map or "x", dtype=out.dtype, x=x, **operands)
        x, target, map, listed = _by_parts(x, op), _by_parts(target, op), None, []
    _weft.reduce(x.device._thread.queue, target, x, _operator(op, identity), map, listed)
    return out


@operation
def dot(
    x: Tensor, y: Tensor, *, axis: Axes = None, rows: bool = False, out: Tensor | None = None
) -> Array:
    """The sum of x * y along `axis`, which is one, several or all; `rows` stands for the last."""
    if axis is None and x.size == y.size:
        y = y.reshape(x.shape)
    x = x.broadcast_to(broadcast_shapes(x.shape, y.shape))
    dtype = result_type(promote(x.dtype, y.dtype), x.dtype, y.dtype) if x.dtype != BOOL else I64
    if x.dtype.kind in "iu" and y.dtype.kind == "f":
        dtype = F64 if y.dtype == F64 else F32
    widest = dtype if out is None else promote(dtype, out.dtype)
    cast = TYPE_NAMES[widest] if widest.itemsize >= 8 else ""
    return reduce(x, axis=axis, rows=rows, map=f"{cast}(x) * y", y=y, dtype=dtype, out=out)


@operation
def scan(
    x: Tensor,
    op: str = "sum",
    *,
    axis: int | None = None,
    exclusive: bool = False,
    identity: float | None = None,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
) -> Array:
    """A running sum, min, max, or expression of a and b with its `identity`.

    It runs along `axis`, or by default over all elements in C order. The result has x's shape.
    """
    queue, operator = x.device._thread.queue, _operator(op, identity)

    def run(out: Array, x: Array, axis: int) -> None:
        if x.dtype in PARTS and out.dtype in PARTS:
            axis = checked_axes(axis, x.shape)[0]
            out, x = _by_parts(out, op), _by_parts(x, op)
        _weft.scan(queue, out, x, axis, operator, exclusive)

    dtype = I64 if dtype is None and x.dtype == BOOL and op == "sum" else dtype
    return along(run, output(out, x, x.shape, dtype), x, axis)


@operation
def histogram(x: Tensor, bins: int, span: tuple[float, float] = (0, 0)) -> Array:
    """Counts in equal bins over [span[0], span[1]); by default, from 0 to `bins`."""
    out = empty(x.device, bins, U32)
    _weft.histogram(x.device._thread.queue, out, x, *span)
    return out


# ---- With NumPy's names and types ----


def _total_type(x: Array, dtype: DTypeLike | None) -> DType:
    return (
        {"b": I64, "i": I64, "u": U64}.get(x.dtype.kind, x.dtype)
        if dtype is None
        else checked_type(dtype)
    )


def _count(x: Array, axis: Axes) -> int:
    return math.prod(x.shape[i] for i in checked_axes(axis, x.shape))


def _extreme(x: Array, op: str, axis: Axes, keepdims: bool) -> Array:
    if not _count(x, axis):
        raise ValueError(f"the {op} of no elements is undefined")
    return reduce(x, op, axis=axis, keepdims=keepdims)


@operation
def sum(
    x: Tensor, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    """The sum along some axes, or all. Integers are summed in 64 bits."""
    return reduce(x, axis=axis, keepdims=keepdims, dtype=_total_type(x, dtype))


@operation
def prod(
    x: Tensor, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    """The product along some axes, or all."""
    return reduce(x, "a * b", identity=1, axis=axis, keepdims=keepdims, dtype=_total_type(x, dtype))


@operation
def mean(x: Tensor, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The mean along some axes, or all."""
    dtype = for_device(F64, x) if x.dtype.kind in "biu" else x.dtype
    total = reduce(x, axis=axis, keepdims=keepdims, dtype=promote(dtype, F32))
    count = float(_count(x, axis)) if x._length is None else x._length.reshape(())
    return expressions.map("total / count", total=total, count=count, dtype=dtype)


@operation
def min(x: Tensor, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The least element along some axes, or all; NaN if any is."""
    return _extreme(x, "min", axis, keepdims)


@operation
def max(x: Tensor, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The greatest element along some axes, or all; NaN if any is."""
    return _extreme(x, "max", axis, keepdims)


@operation
def argmin(x: Tensor, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The first position of the least element, counted through the axes in C order."""
    return _extreme(x, "argmin", axis, keepdims)


@operation
def argmax(x: Tensor, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The first position of the greatest element, counted through the axes in C order."""
    return _extreme(x, "argmax", axis, keepdims)


@operation
def any(x: Tensor, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Whether any element is not zero."""
    return reduce(x, "a | b", identity=0, map="x != 0", axis=axis, keepdims=keepdims, dtype=BOOL)


@operation
def all(x: Tensor, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Whether no element is zero."""
    return reduce(x, "a & b", identity=1, map="x != 0", axis=axis, keepdims=keepdims, dtype=BOOL)


@operation
def cumulative_sum(x: Tensor, axis: int | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """The running sum along an axis, or of all elements as one axis."""
    return scan(x.ravel() if axis is None else x, axis=axis, dtype=_total_type(x, dtype))

"""The operation library. Each call returns at once, with a new array or with `out`.

Rows lie along the last axis. include/weft/ops.h states each operation's contract.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from weft import _weft
from weft.array import TYPE_NUMBERS, TYPES, Array, allocate, checked_type, empty

_OPERATORS = ["sum", "min", "max", "argmin", "argmax"]  # in the order of weft_operator
_DOT, _CUSTOM = len(_OPERATORS), len(_OPERATORS) + 1
_ARRAY, _SCALAR, _REPEATED, _STRETCHED = range(4)
_I32, _F32 = (TYPE_NUMBERS[np.dtype(code)] for code in ("i4", "f4"))
_COUNT = np.dtype(np.uint64)
_BORDERS = ["zero", "clamp", "valid"]


def _output(
    out: Array | None, like: Array, shape: tuple[int, ...], dtype: DTypeLike | None = None
) -> Array:
    if out is None:
        return allocate(like.device, shape, like.dtype if dtype is None else checked_type(dtype))
    if out.shape != shape:
        raise ValueError(f"`out` has the shape {out.shape}, and the result {shape}")
    return out


def _operator(op: str, identity: float | None) -> tuple[int, str | None, float]:
    if op in _OPERATORS:
        return _OPERATORS.index(op), None, 0
    if identity is None:
        raise ValueError(f"{op!r} is none of {_OPERATORS}; an expression needs an `identity`")
    return _CUSTOM, op, identity


@functools.lru_cache(1024)
def _operand_kind(name: str, shape: tuple[int, ...], whole: tuple[int, ...]) -> int:
    padded = (1,) * (len(whole) - len(shape)) + shape
    for axis in range(len(whole) + 1):
        if padded == (1,) * axis + whole[axis:]:
            return _REPEATED if axis else _ARRAY
        if padded == whole[:axis] + (1,) * (len(whole) - axis):
            return _STRETCHED
    raise ValueError(f"{name} {shape} spans neither the first nor the last axes of {whole}")


_broadcast_shapes = functools.lru_cache(1024)(np.broadcast_shapes)


def map(
    expression: str,
    /,
    *,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    **operands: Array | float,
) -> Array:
    """One fused kernel for an expression such as "relu(a*b+c)*0.5".

    Arrays broadcast over leading or trailing axes. The default type is the first array's, unless
    another array is a wider float, or the first holds integers and the expression does not.
    """
    arrays = [value for value in (*operands.values(), out) if isinstance(value, Array)]
    if not arrays:
        raise TypeError("a map needs a weft.Array among its operands, or `out`")
    shape = _broadcast_shapes(*[a.shape for a in arrays])
    listed: list[tuple[str, int, Array | None, int, float]] = []
    for name, value in operands.items():
        if isinstance(value, Array):
            listed.append((name, _operand_kind(name, value.shape, shape), value, 0, 0))
        else:
            listed.append((name, _SCALAR, None, _scalar_type(name, value), value))
    if out is None and dtype is None:
        if arrays[0].dtype.kind not in "iu":
            dtype = _widest_float(arrays)
        elif (computed := TYPES[_weft.map_type(expression, tuple(listed))]).kind == "f":
            dtype = computed
    out = _output(out, arrays[0], shape, dtype)
    _weft.map(out.device._queue, out, None, expression, tuple(listed))
    return out


def _widest_float(arrays: Sequence[Array]) -> np.dtype[Any] | None:
    """The float type that holds all floats among `arrays`; None if the first array's type does."""
    first = arrays[0].dtype
    others = [a.dtype for a in arrays if a.dtype != first and a.dtype.kind not in "iu"]
    if not others:
        return None
    return np.dtype(np.float64 if np.float64 in (first, *others) else np.float32)


def _scalar_type(name: str, value: float) -> int:
    if isinstance(value, np.number):
        return TYPE_NUMBERS[value.dtype]
    if not isinstance(value, (int, float)):
        raise TypeError(f"{name} is neither a weft.Array nor a number")
    return _I32 if isinstance(value, int) else _F32


def _reduced_shape(x: Array, rows: bool) -> tuple[tuple[int, ...], int]:
    return (x.shape[:-1], x.shape[-1]) if rows else ((), 0)


def reduce(
    x: Array,
    op: str = "sum",
    *,
    rows: bool = False,
    identity: float | None = None,
    out: Array | None = None,
) -> Array:
    """`op` is sum, min, max, argmin, argmax, or an expression of a and b with its `identity`."""
    number, expression, neutral = _operator(op, identity)
    shape, row_length = _reduced_shape(x, rows)
    out = _output(out, x, shape, np.int64 if op in ("argmin", "argmax") else None)
    _weft.reduce(x.device._queue, out, x, number, row_length, None, expression, neutral)
    return out


def dot(x: Array, y: Array, *, rows: bool = False, out: Array | None = None) -> Array:
    shape, row_length = _reduced_shape(x, rows)
    out = _output(out, x, shape, _widest_float((x, y)))
    _weft.reduce(x.device._queue, out, x, _DOT, row_length, y, None, 0)
    return out


def scan(
    x: Array,
    op: str = "sum",
    *,
    exclusive: bool = False,
    identity: float | None = None,
    out: Array | None = None,
) -> Array:
    """Over all elements. `op` is sum, min, max, or an expression of a and b with its `identity`."""
    number, expression, neutral = _operator(op, identity)
    out = _output(out, x, x.shape)
    _weft.scan(x.device._queue, out, x, number, exclusive, expression, neutral)
    return out


def compact(x: Array, flags: Array) -> Array:
    """The elements whose flags are not zero. This one waits, to learn how many they are."""
    out, count = allocate(x.device, (x.size,), x.dtype), allocate(x.device, (), _COUNT)
    _weft.compact(x.device._queue, out, x, count, flags)
    return out[: int(count.numpy())]


def histogram(x: Array, bins: int, span: tuple[float, float] = (0, 0)) -> Array:
    """Counts in equal bins over [span[0], span[1]); by default, from 0 to `bins`."""
    out = empty(x.device, bins, np.uint32)
    _weft.histogram(x.device._queue, out, x, *span)
    return out


def sort(keys: Array, *, descending: bool = False, out: Array | None = None) -> Array:
    """Sorts all elements, whatever the shape."""
    out = _output(out, keys, keys.shape)
    _weft.sort(keys.device._queue, out, keys, None, None, descending)
    return out


def sort_pairs(keys: Array, values: Array, *, descending: bool = False) -> tuple[Array, Array]:
    """A stable sort that moves the values with their keys."""
    out, values_out = _output(None, keys, keys.shape), _output(None, values, values.shape)
    _weft.sort(keys.device._queue, out, keys, values_out, values, descending)
    return out, values_out


def softmax(x: Array, *, scale: float = 1, out: Array | None = None) -> Array:
    out = _output(out, x, x.shape)
    _weft.softmax(x.device._queue, out, x, x.shape[-1], _positive("scale", scale))
    return out


def _positive(name: str, value: float) -> float:
    """To the C API, zero would mean the default."""
    if value == 0:
        raise ValueError(f"{name} must be positive")
    return value


def _norm(
    centred: bool,
    x: Array,
    weight: Array | None,
    bias: Array | None,
    epsilon: float,
    out: Array | None,
) -> Array:
    out = _output(out, x, x.shape)
    epsilon = _positive("epsilon", epsilon)
    _weft.norm(x.device._queue, out, x, centred, x.shape[-1], weight, bias, epsilon)
    return out


def layer_norm(
    x: Array,
    weight: Array | None = None,
    bias: Array | None = None,
    *,
    epsilon: float = 1e-5,
    out: Array | None = None,
) -> Array:
    return _norm(True, x, weight, bias, epsilon, out)


def rms_norm(
    x: Array,
    weight: Array | None = None,
    bias: Array | None = None,
    *,
    epsilon: float = 1e-5,
    out: Array | None = None,
) -> Array:
    return _norm(False, x, weight, bias, epsilon, out)


def _matrix_shape(x: Array, transposed: bool = False) -> tuple[tuple[int, ...], int, int]:
    if len(x.shape) < 2:
        raise ValueError(f"{x} has fewer than two axes")
    rows, columns = x.shape[:-3:-1] if transposed else x.shape[-2:]
    return x.shape[:-2], rows, columns


def transpose(x: Array, *, out: Array | None = None) -> Array:
    """Swaps the last two axes."""
    batch, rows, columns = _matrix_shape(x)
    out = _output(out, x, (*batch, columns, rows))
    _weft.transpose(x.device._queue, out, x, rows, columns)
    return out


def convolve(
    x: Array,
    filter: Array,
    *,
    border: Literal["zero", "clamp", "valid"] = "zero",
    flip: bool = False,
    out: Array | None = None,
) -> Array:
    """Over the last two axes."""
    batch, *size = _matrix_shape(x)
    _, *window = _matrix_shape(filter)
    inner = [max(n - width + 1, 0) for n, width in zip(size, window, strict=True)]
    out = _output(out, x, (*batch, *(inner if border == "valid" else size)))
    _weft.convolve(x.device._queue, out, x, filter, size, window, _BORDERS.index(border), flip)
    return out


def matmul(
    a: Array,
    b: Array,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    alpha: float = 1,
    beta: float = 0,
    bias: Array | None = None,
    activation: str | None = None,
    out: Array | None = None,
) -> Array:
    """activation(alpha * a @ b + beta * out + bias). One matrix may serve a whole batch."""
    a_batch, m, k = _matrix_shape(a, transpose_a)
    b_batch, depth, n = _matrix_shape(b, transpose_b)
    if k != depth or (a_batch and b_batch and a_batch != b_batch):
        raise ValueError(f"cannot multiply {a.shape} by {b.shape}")
    if beta and out is None:
        raise ValueError("beta scales `out`, which is missing")
    batch = a_batch or b_batch
    out = _output(out, a, (*batch, m, n), np.int32 if a.dtype == np.int8 else None)
    sizes, shared = (math.prod(batch), m, n, k), (not a_batch, not b_batch)
    if out.size:  # to the C API, a batch of 0 would mean 1
        options = (transpose_a, transpose_b), shared, alpha, beta, bias, activation
        _weft.matmul(a.device._queue, out, a, b, sizes, *options)
    return out


def attention(
    q: Array,
    k: Array,
    v: Array,
    *,
    scale: float | None = None,
    causal: bool = False,
    out: Array | None = None,
) -> Array:
    """softmax(scale * q @ k.T) @ v. The last two axes are a head's positions and values."""
    if min(len(q.shape), len(k.shape)) < 2 or k.shape != v.shape or q.shape[-1] != k.shape[-1]:
        raise ValueError(f"cannot attend with the shapes {q.shape}, {k.shape} and {v.shape}")
    out = _output(out, q, q.shape)
    sizes = q.shape[-2], k.shape[-2], q.shape[-1]
    _weft.attention(q.device._queue, out, q, k, v, sizes, scale is not None, scale or 0, causal)
    return out

"""Operations that move elements: gathers, scatters, compaction and sorts."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from weft import _weft
from weft.array import Array, allocate
from weft.creation import to_device
from weft.dtypes import BOOL, I32, I64, U64
from weft.layout import broadcast_shapes, checked_axis, with_extent
from weft.ops.common import Tensor, along, operation, output
from weft.ops.expressions import Index, map

# ---- Gather and scatter ----


def _check_indices(indices: Array) -> None:
    if indices.dtype.kind not in "iu":
        raise TypeError(f"indices are integers, not {indices}")


def _from_the_end(indices: Array, extent: int) -> Array:
    """Counts negative indices from the end of the axis."""
    _check_indices(indices)
    if indices.dtype.kind == "u":
        return indices
    dtype = I64 if indices.itemsize == 8 or extent >= 2**31 else np.int32
    return map("i < 0 ? i + n : i", i=indices, n=extent, dtype=dtype)


@operation
def gather(x: Tensor, indices: Tensor, axis: int = -1, *, out: Tensor | None = None) -> Array:
    """out[..., j, ...] = x[..., indices[..., j, ...], ...], or 0 for an index outside the axis.

    Both have the same number of axes, and they broadcast along all but `axis`.
    """
    _check_indices(indices)
    if indices.ndim != x.ndim:
        raise ValueError(f"{indices} needs as many axes as {x}; take() has no such rule")
    axis = checked_axis(axis, x.shape)
    shape = broadcast_shapes(with_extent(x.shape, axis, 1), indices.shape)
    out = output(out, indices, shape, x.dtype)
    _weft.gather(x.device._thread.queue, out, x, indices, axis)
    return out


@operation
def scatter(
    out: Tensor, indices: Tensor, values: Tensor, axis: int = -1, *, add: bool = False
) -> Array:
    """out[..., indices[..., j, ...], ...] = values[..., j, ...], for the indices inside the axis.

    Of several values for one place any one is kept, or with `add` they are all added to it.
    """
    _check_indices(indices)
    axis = checked_axis(axis, out.shape)
    shape = broadcast_shapes(with_extent(out.shape, axis, 1), indices.shape, values.shape)
    queue = out.device._thread.queue
    _weft.scatter(queue, out, values.broadcast_to(shape), indices.broadcast_to(shape), axis, add)
    return out


@operation
def take_along_axis(x: Tensor, indices: Tensor, axis: int = -1) -> Array:
    """gather(), where negative indices count from the end."""
    return gather(x, _from_the_end(indices, x.shape[checked_axis(axis, x.shape)]), axis)


def _as_axis(indices: Array, rank: int, axis: int) -> Array:
    return indices.reshape(with_extent((1,) * rank, axis, indices.size))


@operation
def take(x: Tensor, indices: Tensor, axis: int | None = None) -> Array:
    """The slices that the indices name along an axis, or the elements among all.

    Negative indices count from the end, and one outside the axis gives zeros.
    """
    x, axis = (x.ravel(), 0) if axis is None else (x, checked_axis(axis, x.shape))
    taken = take_along_axis(x, _as_axis(indices, x.ndim, axis), axis)
    return taken.reshape(with_extent(x.shape, axis, *indices.shape))


@operation
def compact(x: Tensor, flags: Tensor, *, wait: bool = True) -> Array:
    """The elements whose flags are not zero, along one axis. This waits to learn how many they are.

    With wait=False the result has room for all, and its length stays on the device: see
    Array.with_length().
    """
    out, count = allocate(x.device, (x.size,), x.dtype), allocate(x.device, (), U64)
    flags = flags.reshape(x.shape) if flags.size == x.size else flags
    _weft.compact(x.device._thread.queue, out, x, count, flags)
    return out[: int(count)] if wait else out.with_length(count)


def _rows_and_indices(x: Array, key: Any) -> tuple[tuple[int, ...], Array]:
    """For x[key]: the shape that the key picks from, and indices through all of that."""
    if not isinstance(key, Array):
        host = np.asarray(key, np.int64 if np.size(key) == 0 and isinstance(key, list) else None)
        if (
            host.dtype.kind in "iu"
            and host.size
            and not -len(x) <= host.min() <= host.max() < len(x)
        ):
            raise IndexError(f"an index is outside the first axis, whose extent is {len(x)}")
        key = to_device(x.device, host)
    if key.dtype.kind in "iu":
        return (len(x),), key
    if key.dtype != BOOL or key.shape != x.shape[: key.ndim]:
        raise IndexError(f"{key} is neither integers nor a mask for the first axes of {x}")
    places = map("i", i=Index(0), out=allocate(x.device, (key.size,), I32))
    return key.shape, compact(places, key.ravel())


def pick(x: Array, key: Any) -> Array:
    """x[key], for an array of integers or booleans."""
    if isinstance(key, Array) and (key.dtype, key.shape) == (BOOL, x.shape) and x.itemsize <= 8:
        return compact(x, key)
    rows, indices = _rows_and_indices(x, key)
    return take(x.reshape((math.prod(rows), *x.shape[len(rows) :])), indices, 0)


def place(x: Array, key: Any, value: Any) -> None:
    """x[key] = value, for an array of integers or booleans."""
    value = value if isinstance(value, Array) else to_device(x.device, value, x.dtype)
    value = value.astype(x.dtype, copy=False)
    if isinstance(key, Array) and (key.dtype, key.shape) == (BOOL, x.shape) and not value.shape:
        map("mask ? value : x", mask=key, value=value, x=x, out=x)
        return
    rows, indices = _rows_and_indices(x, key)
    rest = x.shape[len(rows) :]
    target = x.reshape((math.prod(rows), *rest))
    value = value.broadcast_to((*indices.shape, *rest)).reshape((indices.size, *rest))
    scatter(target, _as_axis(_from_the_end(indices, len(target)), target.ndim, 0), value, 0)
    if target._buffer is not x._buffer:
        x._assign(target.reshape(x.shape))


# ---- Sorts ----

Bits = tuple[int, int] | None


def _bit_range(bits: Bits) -> tuple[int, int]:
    if bits is not None and not 0 <= bits[0] < bits[1]:
        raise ValueError(f"`bits` is a first bit and an end above it, not {bits}")
    return (0, 0) if bits is None else (bits[0], bits[1] - bits[0])


@operation
def sort(
    keys: Tensor,
    *,
    axis: int | None = None,
    descending: bool = False,
    bits: Bits = None,
    out: Tensor | None = None,
) -> Array:
    """A stable sort along `axis`, or by default of all elements. The result has the keys' shape.

    Of integers, only the bits from bits[0] up to bits[1] count, if those are given.
    """
    queue, order = keys.device._thread.queue, (descending, _bit_range(bits))

    def run(out: Array, keys: Array, axis: int) -> None:
        _weft.sort(queue, out, keys, axis, *order, None, None, None)

    return along(run, output(out, keys, keys.shape), keys, axis)


@operation
def sort_pairs(
    keys: Tensor,
    values: Tensor,
    *,
    axis: int | None = None,
    descending: bool = False,
    bits: Bits = None,
) -> tuple[Array, Array]:
    """sort(), which also moves a value with each key."""
    out, moved = output(None, keys, keys.shape), output(None, keys, values.shape, values.dtype)
    arrays = [out, keys, moved, values]
    if axis is None:
        arrays, axis = [each.ravel() for each in arrays], 0
    order = descending, _bit_range(bits)
    _weft.sort(keys.device._thread.queue, *arrays[:2], axis, *order, None, *arrays[2:])
    return out, moved


@operation
def argsort(
    keys: Tensor,
    *,
    axis: int = -1,
    descending: bool = False,
    bits: Bits = None,
    dtype: DTypeLike = np.int64,
) -> Array:
    """The indices that sort the keys along an axis. Equal keys keep their order."""
    indices, order = output(None, keys, keys.shape, dtype), (descending, _bit_range(bits))
    _weft.sort(keys.device._thread.queue, None, keys, axis, *order, indices, None, None)
    return indices


@operation
def top_k(x: Tensor, k: int, *, axis: int = -1) -> tuple[Array, Array]:
    """The k greatest elements along an axis, from the greatest down, and their indices."""
    axis = checked_axis(axis, x.shape)
    if not 0 <= k <= x.shape[axis]:
        raise ValueError(f"k is {k}, but axis {axis} of {x} has {x.shape[axis]} elements")
    shape = with_extent(x.shape, axis, k)
    values, indices = output(None, x, shape), output(None, x, shape, I64)
    _weft.top_k(x.device._thread.queue, values, x, indices, axis)
    return values, indices

"""Arithmetic on shapes and strides. Strides count elements."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

Shape = int | Sequence[int]
Axes = int | Sequence[int] | None
Extents = tuple[int, ...]


def to_extents(shape: Shape) -> Extents:
    listed = shape if isinstance(shape, (tuple, Sequence)) else [shape]  # a tuple is found sooner
    return tuple(map(operator.index, listed))


def checked_shape(shape: Shape) -> Extents:
    extents = to_extents(shape)
    if extents and min(extents) < 0:
        raise ValueError(f"the shape {extents} has a negative extent")
    return extents


def resolved_shape(shape: Shape, size: int) -> Extents:
    """Works out an extent of -1."""
    extents = to_extents(shape)
    known = math.prod(extent for extent in extents if extent != -1)
    if extents.count(-1) == 1 and known:
        resolved = tuple(size // known if extent == -1 else extent for extent in extents)
    else:
        resolved = extents
    if math.prod(resolved) != size or min(resolved, default=0) < 0:
        raise ValueError(f"cannot reshape an array of {size} elements into {extents}")
    return resolved


def checked_axis(axis: int, shape: Extents) -> int:
    if not -len(shape) <= operator.index(axis) < len(shape):
        raise AxisError(f"an array of the shape {shape} has no axis {axis}")
    return operator.index(axis) % len(shape)


def checked_axes(axes: Axes, shape: Extents) -> Extents:
    """None stands for all."""
    if axes is None:
        return tuple(range(len(shape)))
    checked = tuple(checked_axis(axis, shape) for axis in to_extents(axes))
    if len(set(checked)) != len(checked):
        raise ValueError(f"the axes {axes} name one twice")
    return checked


class AxisError(ValueError, IndexError):
    """An axis that the array lacks. Like NumPy's, it is both kinds of error."""


def with_extent(shape: Extents, axis: int, *extents: int) -> Extents:
    """`shape`, with `extents` in place of one axis."""
    return (*shape[:axis], *extents, *shape[axis + 1 :])


@functools.lru_cache(1024)
def broadcast_shapes(*shapes: Extents) -> Extents:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"the shapes {' and '.join(map(str, shapes))} do not broadcast") from None


@functools.lru_cache(1024)
def dense_strides(shape: Extents) -> Extents:
    return tuple(math.prod(max(n, 1) for n in shape[axis + 1 :]) for axis in range(len(shape)))


@functools.lru_cache(1024)
def is_dense(shape: Extents, strides: Extents) -> bool:
    triples = zip(shape, strides, dense_strides(shape), strict=True)
    return 0 in shape or all(extent == 1 or stride == dense for extent, stride, dense in triples)


@functools.lru_cache(1024)
def swapped(shape: Extents, strides: Extents, axis: int, other: int) -> tuple[Extents, Extents]:
    axis, other = checked_axis(axis, shape), checked_axis(other, shape)
    order = [{axis: other, other: axis}.get(i, i) for i in range(len(shape))]
    return tuple(shape[i] for i in order), tuple(strides[i] for i in order)


def reach(shape: Extents, strides: Extents) -> tuple[int, int]:
    """How many elements lie below the first one, and how many from the lowest to the highest."""
    if 0 in shape:
        return 0, 0
    steps = [(extent - 1) * stride for extent, stride in zip(shape, strides, strict=True)]
    return -sum(step for step in steps if step < 0), sum(map(abs, steps)) + 1


def apply_index(shape: Extents, strides: Extents, key: Any) -> tuple[Extents, Extents, int]:
    """NumPy's basic indexing. Gives the shape, the strides and the place of the first element."""
    items = list(key) if isinstance(key, tuple) else [key]
    ellipses = [at for at, item in enumerate(items) if item is Ellipsis]
    named = sum(item is not None for item in items) - len(ellipses)
    if len(ellipses) > 1:
        raise IndexError("an index can have only one `...`")
    if named > len(shape):
        raise IndexError(f"{named} indices are too many for the shape {shape}")
    at = ellipses[0] if ellipses else len(items)
    items[at : at + 1] = [slice(None)] * (len(shape) - named)
    extents, steps, first, axis = [], [], 0, 0
    for item in items:
        if item is None:
            extents.append(1)
            steps.append(0)
            continue
        if isinstance(item, slice):
            taken = range(shape[axis])[item]
            extents.append(len(taken))
            steps.append(strides[axis] * (taken.step if len(taken) > 1 else 1))
            first += taken.start * strides[axis] if taken else 0
        else:
            first += _checked_index(item, axis, shape[axis]) * strides[axis]
        axis += 1
    return tuple(extents), tuple(steps), 0 if 0 in extents else first


def _checked_index(item: Any, axis: int, extent: int) -> int:
    if not isinstance(item, int | np.integer) or isinstance(item, bool):
        raise IndexError(
            f"an index is made of integers, slices, None and `...`, or is one array, not {item!r}; "
            "for an array on another axis than the first, use weft.ops.take()"
        )
    if not -extent <= item < extent:
        raise IndexError(f"the index {item} is outside axis {axis}, whose extent is {extent}")
    return int(item) % extent

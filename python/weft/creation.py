"""New arrays."""

import math

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import weft
from weft import _weft
from weft.array import MEMORIES, Array, Memory
from weft.device import Device, check_device
from weft.dtypes import F32, I32, I64, checked_type, convert, promote
from weft.errors import choose
from weft.layout import Shape, checked_shape


def _create(device: Device, shape: Shape, dtype: DTypeLike, memory: str, zeroed: bool) -> Array:
    check_device(device)
    shape, dtype = checked_shape(shape), checked_type(dtype)
    kind, thread = choose("memory", memory, MEMORIES), device._thread
    buffer = _weft.create_buffer(thread.queue, math.prod(shape) * dtype.itemsize, not zeroed, kind)
    array = Array(device, shape, dtype, buffer)
    if zeroed and thread.recording:  # Each replay starts from zeros.
        _weft.fill(thread.queue, array, 0)
    return array


def empty(
    device: Device, shape: Shape, dtype: DTypeLike = np.float32, *, memory: Memory = "device"
) -> Array:
    """An array that holds whatever the device's pool last held.

    With `memory` "shared" or "host", Array.map() gives the host its elements with no copy. Kernels
    use shared memory at full speed; host memory is pinned, for fast transfers.
    """
    return _create(device, shape, dtype, memory, False)


def zeros(
    device: Device, shape: Shape, dtype: DTypeLike = np.float32, *, memory: Memory = "device"
) -> Array:
    """An array of zeros. See empty() for `memory`."""
    return _create(device, shape, dtype, memory, True)


def full(
    device: Device,
    shape: Shape,
    value: ArrayLike,
    dtype: DTypeLike = np.float32,
    *,
    memory: Memory = "device",
) -> Array:
    """An array that repeats `value`."""
    array = empty(device, shape, dtype, memory=memory)
    array.write(value)
    return array


def ones(
    device: Device, shape: Shape, dtype: DTypeLike = np.float32, *, memory: Memory = "device"
) -> Array:
    """An array of ones."""
    return full(device, shape, 1, dtype, memory=memory)


def arange(
    device: Device,
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
) -> Array:
    """The numbers from `start` up to `stop`. The default type is int64 or float32."""
    start, stop = (0, start) if stop is None else (start, stop)
    if not step:
        raise ValueError("the step is 0")
    whole = all(isinstance(number, int | np.integer) for number in (start, stop, step))
    count = -((start - stop) // step) if whole else math.ceil((stop - start) / step)
    out = empty(device, max(int(count), 0), dtype if dtype is not None else I64 if whole else F32)
    integer = np.int64 if promote(out.dtype, I32) != I32 else np.int32
    kind = integer if whole and out.dtype.kind in "iu" else float
    return weft.ops.map("a + i * b", a=kind(start), b=kind(step), i=weft.ops.Index(0), out=out)


def to_device(
    device: Device,
    data: "ArrayLike | Array",
    dtype: DTypeLike | None = None,
    *,
    memory: Memory = "device",
) -> Array:
    """A copy of anything that NumPy takes as an array. See empty() for `memory`."""
    host = convert(data, dtype)
    native = host.dtype if host.dtype.isnative else host.dtype.newbyteorder("=")
    array = _create(device, host.shape, native, memory, False)
    array.write(host)
    return array

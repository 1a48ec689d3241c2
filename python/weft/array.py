"""Arrays in a device's memory, and their exchange with NumPy and through DLPack."""

import math
import operator
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from weft import _weft
from weft.device import Device
from weft.errors import UnsupportedError

Shape = int | Sequence[int]

bfloat16 = np.dtype([("bf16", "<u2")])
"""NumPy has no such type, so on the host these are records that hold the bits."""

_DTYPES = {
    name: bfloat16 if name == "bf16" else np.dtype(f"{name[0]}{int(name[1:]) // 8}")
    for name in _weft.TYPES
    if name[-1].isdigit()
}
TYPE_NUMBERS = {dtype: _weft.TYPES.index(name) for name, dtype in _DTYPES.items()}
TYPES = {number: dtype for dtype, number in TYPE_NUMBERS.items()}
# What a kernel sees in the types that the C API lacks.
_SCALAR_NUMBERS = TYPE_NUMBERS | {
    np.dtype(code): _weft.TYPES.index(name)
    for code, name in (("?", "u8"), ("c8", "f32"), ("c16", "f64"))
}
_DLPACK_KINDS = {"i": 0, "u": 1, "f": 2, "V": 4, "c": 5, "b": 6}
_DLPACK_TYPES = {
    dtype: (_DLPACK_KINDS[dtype.kind], 8 * dtype.itemsize)
    for dtype in [*_DTYPES.values(), *map(np.dtype, ("?", "c8", "c16"))]
}
_DLPACK_DTYPES = {code: dtype for dtype, code in _DLPACK_TYPES.items()}
_DLPACK_CPU = 1
_DLPACK_DEVICES = {"cuda": 2, "hip": 10}


def _round_to_bfloat16(values: NDArray[Any]) -> NDArray[Any]:
    """Rounds once, to nearest even: going through float32 would round twice."""
    exact = values.astype(np.float64, casting="same_kind")
    with np.errstate(over="ignore", invalid="ignore"):
        spacing = np.ldexp(1.0, np.maximum(np.frexp(exact)[1], -125) - 8)
        rounded = np.asarray(np.rint(exact / spacing) * spacing, np.float32)
    return np.asarray(rounded.view(np.uint32) >> 16, np.uint16).view(bfloat16)


def _convert(data: ArrayLike, dtype: DTypeLike | None) -> NDArray[Any]:
    """np.asarray(), but bfloat16 counts as numbers, where NumPy would convert its bits."""
    if dtype is not None and np.dtype(dtype) == bfloat16:
        host = np.asarray(data)
        return host if host.dtype == bfloat16 else _round_to_bfloat16(host)
    if dtype is not None and getattr(data, "dtype", None) == bfloat16:
        bits = np.asarray(data).view(np.uint16).astype(np.uint32)
        data = np.asarray(bits << 16).view(np.float32)
    return np.asarray(data, dtype)


class Array:
    """Dense elements in C order. Make one with to_device(), zeros(), empty() or from_dlpack()."""

    __slots__ = (
        "device",
        "shape",
        "dtype",
        "size",
        "_buffer",
        "_offset",
        "_weft_view",
        "__weakref__",
    )

    def __init__(
        self,
        device: Device,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        buffer: "_weft.Buffer",
        offset: int = 0,
    ) -> None:
        self.device, self.shape, self.dtype = device, shape, dtype
        self.size = size = math.prod(shape)
        self._buffer, self._offset = buffer, offset
        item_size, number = dtype.itemsize, TYPE_NUMBERS.get(dtype, -1)
        scalar = number if number >= 0 else _SCALAR_NUMBERS.get(dtype, -1)
        row_size = shape[-1] * item_size if shape and scalar >= 0 else item_size
        self._weft_view = _weft.make_view(
            buffer, offset, size * item_size, number, scalar, row_size
        )

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __repr__(self) -> str:
        return f"<weft.Array {self.dtype} {self.shape} on {self.device.info.selector}>"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        """As in NumPy, only an array of one element is true or false. Waits for its value."""
        if self.size != 1:
            raise ValueError(f"the truth of {self} is ambiguous, since it is not one element")
        return bool(np.asarray(self, np.float32 if self.dtype == bfloat16 else None))

    def __getitem__(self, index: int | slice) -> "Array":
        """One row or a run of rows, in the same memory."""
        rows, shape = range(len(self))[index], self.shape[1:]
        row_size = math.prod(shape) * self.dtype.itemsize
        if isinstance(rows, int):
            first = rows
        elif rows.step == 1:
            first, shape = rows.start, (len(rows), *shape)
        else:
            raise IndexError("a weft.Array is dense, so a slice's step is 1")
        return Array(self.device, shape, self.dtype, self._buffer, self._offset + first * row_size)

    def reshape(self, shape: Shape) -> "Array":
        """The same memory; one extent may be -1."""
        shape = np.empty(self.shape, np.dtype([])).reshape(shape).shape  # takes no memory
        return Array(self.device, shape, self.dtype, self._buffer, self._offset)

    def view(self, dtype: DTypeLike) -> "Array":
        """The same memory as another type. Only the last axis changes its extent, as in NumPy."""
        element = checked_type(dtype)
        shape = self.shape
        if element.itemsize != self.dtype.itemsize:
            row_size = shape[-1] * self.dtype.itemsize if shape else 0
            if not shape or not element.itemsize or row_size % element.itemsize:
                raise ValueError(f"the last axis of {self} does not divide into {element}")
            shape = (*shape[:-1], row_size // element.itemsize)
        return Array(self.device, shape, element, self._buffer, self._offset)

    def numpy(self) -> NDArray[Any]:
        """Waits for the work on the array, and copies it to the host."""
        result = np.empty(self.shape, self.dtype)
        _weft.read(self.device._queue, self, result)
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a weft.Array reaches NumPy by a copy, or through np.from_dlpack")
        return _convert(self.numpy(), dtype)

    def write(self, data: "ArrayLike | Array") -> None:
        """Copies `data` in: a weft.Array of this type and shape, or what NumPy can broadcast."""
        if not isinstance(data, Array):
            host = _convert(data, self.dtype)
            if host.shape != self.shape:
                host = np.broadcast_to(host, self.shape)
            _weft.write(self.device._queue, self, np.ascontiguousarray(host))
        elif (data.shape, data.dtype) == (self.shape, self.dtype):
            _weft.copy(self.device._queue, self, data)
        else:
            raise ValueError(f"cannot copy {data} to {self}")

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack_device(self.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Later work on `stream` comes after the work on this array so far."""
        device, place = self.device, self.__dlpack_device__()
        if copy or dl_device not in (None, place) or self.dtype not in _DLPACK_TYPES:
            raise BufferError(f"DLPack can share {self} only as it is, and only numbers")
        loan = _Loan(self)
        if place[0] != _DLPACK_CPU:
            own_stream = stream in (-1, _weft.native_handles(device._queue)[1])
            queue = device._queue if own_stream else device._queue_of(stream or 0)
            _weft.native_barrier(queue, self)
            # The memory is not reused before the borrower's work on it has finished.
            weakref.finalize(loan, _weft.native_barrier, queue, self).atexit = False
        try:
            return _weft.export_tensor(self, place, _DLPACK_TYPES[self.dtype], self.shape, loan)
        except UnsupportedError as error:
            raise BufferError(f"{self} cannot be shared; copy it with numpy()") from error


class _Loan:
    """Lives as long as another library's tensor in an array's memory."""

    def __init__(self, array: Array) -> None:
        self.array = array


def _dlpack_device(device: Device) -> tuple[int, int]:
    kind = _DLPACK_DEVICES.get(device.info.backend)
    return (kind, _weft.native_handles(device._queue)[0]) if kind else (_DLPACK_CPU, 0)


def allocate(
    device: Device, shape: tuple[int, ...], dtype: np.dtype[Any], zeroed: bool = False
) -> Array:
    """For a shape and a type that are known to be valid."""
    size = math.prod(shape) * dtype.itemsize
    return Array(device, shape, dtype, _weft.create_buffer(device._queue, size, zeroed))


def checked_type(dtype: DTypeLike) -> np.dtype[Any]:
    element = np.dtype(dtype)
    if element.hasobject or not element.isnative:
        raise TypeError(f"a device cannot use {element}")
    return element


def _checked_shape(shape: Shape) -> tuple[int, ...]:
    listed = shape if isinstance(shape, (tuple, Sequence)) else [shape]  # a tuple is found sooner
    extents = tuple(map(operator.index, listed))
    if extents and min(extents) < 0:
        raise ValueError(f"the shape {extents} has a negative extent")
    return extents


def zeros(device: Device, shape: Shape, dtype: DTypeLike = np.float32) -> Array:
    return allocate(device, _checked_shape(shape), checked_type(dtype), zeroed=True)


def empty(device: Device, shape: Shape, dtype: DTypeLike = np.float32) -> Array:
    """An array that holds whatever the device's pool last held."""
    return allocate(device, _checked_shape(shape), checked_type(dtype))


def to_device(device: Device, data: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """A copy of anything that NumPy takes as an array."""
    host = _convert(data, dtype)
    native = host.dtype if host.dtype.isnative else host.dtype.newbyteorder("=")
    array = allocate(device, host.shape, checked_type(native))
    array.write(host)
    return array


def is_on_host(tensor: Any) -> bool:
    return bool(tensor.__dlpack_device__()[0] == _DLPACK_CPU)


def from_dlpack(device: Device, tensor: Any) -> Array:
    """A contiguous CUDA or HIP tensor, with no copy; a tensor on the host is copied.

    Later work on `device` comes after the work on the tensor's current stream so far.
    """
    if isinstance(tensor, Array) and tensor.device is device:
        return tensor
    if is_on_host(tensor):
        return to_device(device, np.from_dlpack(tensor))
    if tuple(tensor.__dlpack_device__()) != _dlpack_device(device):
        raise BufferError(f"the tensor is not in the memory of {device}")
    stream = _weft.native_handles(device._queue)[1]
    capsule = tensor.__dlpack__(stream=0 if (stream, device.info.backend) == (1, "hip") else stream)
    shape, code, address = _weft.describe_tensor(capsule)
    if code not in _DLPACK_DTYPES:
        raise BufferError(f"DLPack's type {code} is not supported")
    # One tensor becomes one buffer, so that the library sees where bindings overlap.
    array = device._shared.get(address)
    if array is None or (array.shape, array.dtype) != (tuple(shape), _DLPACK_DTYPES[code]):
        buffer = _weft.import_tensor(device._queue, capsule)
        array = device._shared[address] = Array(device, tuple(shape), _DLPACK_DTYPES[code], buffer)
    _weft.native_barrier(device._queue, array)
    return array

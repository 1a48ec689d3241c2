"""Arrays in a device's memory: their views, their copies and their exchange with NumPy."""

import math
import operator
import types
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

import weft
from weft import _weft, layout
from weft.arithmetic import Arithmetic
from weft.device import Device
from weft.dtypes import (
    DESCRIPTIONS,
    PARTS,
    TYPE_NUMBERS,
    DType,
    bfloat16,
    checked_type,
    convert,
    name_of,
)
from weft.layout import Axes, Extents, Shape

Memory = Literal["device", "host", "shared"]
MEMORIES = {"device": 0, "host": 1, "shared": 2}  # as in weft_memory


class Array(Arithmetic):
    """Elements on a device, with NumPy's shapes, strides, types and operators.

    Make one with to_device(), zeros(), empty(), full(), arange() or from_dlpack(). Work on it runs
    in the background; whatever brings values to the host waits for that work.
    """

    __slots__ = (
        "device", "shape", "dtype", "size",
        "_buffer", "_offset", "_strides", "_length", "_owner", "_weft_view", "__weakref__",
    )  # fmt: skip

    def __init__(
        self,
        device: Device,
        shape: Extents,
        dtype: DType,
        buffer: "_weft.Buffer",
        offset: int = 0,
        strides: Extents | None = None,
        length: "Array | None" = None,
        owner: object = None,
    ) -> None:
        self.device, self.shape, self.dtype, self.size = device, shape, dtype, math.prod(shape)
        self._buffer, self._offset = buffer, offset
        self._strides = strides  # in elements; None for C order
        self._length = length  # on the device
        self._owner = owner  # lives as long as any view
        kind = DESCRIPTIONS.get(dtype) or (-1, -1, dtype.itemsize)
        self._weft_view = _weft.make_view(buffer, offset, kind, shape, strides, length)

    def __repr__(self) -> str:
        return f"<weft.Array {name_of(self.dtype)} {self.shape} on {self.device.info.selector}>"

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all elements."""
        return self.size * self.dtype.itemsize

    @property
    def strides(self) -> Extents:
        """The bytes from one element to the next along each axis."""
        return tuple(step * self.dtype.itemsize for step in self._steps)

    @property
    def is_contiguous(self) -> bool:
        """Whether the elements lie in C order, with no gaps."""
        return self._strides is None

    @property
    def address(self) -> int:
        """The first element's address, for GL_EXT_buffer_reference. Keep the array alive."""
        return _weft.buffer_address(self._buffer) + self._offset

    def set_label(self, label: str | None) -> None:
        """Names the array's memory in messages and in traces."""
        _weft.label_buffer(self._buffer, label)

    # ---- Views ----

    @property
    def _steps(self) -> Extents:
        return layout.dense_strides(self.shape) if self._strides is None else self._strides

    def _view(
        self, shape: Extents, steps: Extents | None, skipped: int = 0, dtype: DType | None = None
    ) -> "Array":
        """Other elements of the same memory, from `skipped` bytes after this one's first."""
        if self._length is not None:
            raise ValueError(f"the length of {self} is on the device; first call its trim()")
        steps = None if steps is None or layout.is_dense(shape, steps) else steps
        dtype, offset = self.dtype if dtype is None else dtype, self._offset + skipped
        return Array(self.device, shape, dtype, self._buffer, offset, steps, None, self._owner)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> "Array":
        """A view, as in NumPy. An array of integers or of booleans gives a copy."""
        if isinstance(key, (Array, list, np.ndarray)):
            return weft.ops.indexing.pick(self, key)
        if type(key) is int and self._strides is None and self.shape and 0 <= key < self.shape[0]:
            return self._view(self.shape[1:], None, key * (self.nbytes // self.shape[0]))
        shape, steps, first = layout.apply_index(self.shape, self._steps, key)
        return self._view(shape, steps, first * self.dtype.itemsize)

    def __setitem__(self, key: Any, value: "ArrayLike | Array") -> None:
        """As in NumPy, the value is broadcast and converted."""
        if isinstance(key, (Array, list, np.ndarray)):
            weft.ops.indexing.place(self, key, value)
        elif isinstance(value, Array) and value.device is self.device:
            self[key]._assign(value)
        else:
            self[key].write(value)

    def reshape(self, shape: Shape, *more: int) -> "Array":
        """Another shape, of which one extent may be -1. It copies only if the strides need it."""
        shape = layout.resolved_shape((*layout.to_extents(shape), *more), self.size)
        if shape == self.shape:
            return self
        if self._strides is None:
            return self._view(shape, None)
        steps = _weft.reshaped_strides(self, shape)
        return self.copy()._view(shape, None) if steps is None else self._view(shape, tuple(steps))

    def ravel(self) -> "Array":
        """All elements along one axis."""
        if len(self.shape) == 1:
            return self
        return self._view((self.size,), None) if self._strides is None else self.reshape(self.size)

    def transpose(self, axes: Axes = None, *more: int) -> "Array":
        """A view with the axes in the given order; by default, reversed."""
        order = range(self.ndim)[::-1] if axes is None else (*layout.to_extents(axes), *more)
        order = layout.checked_axes(order, self.shape)
        if len(order) != self.ndim:
            raise ValueError(f"{order} does not name every axis of the shape {self.shape}")
        steps = self._steps
        return self._view(tuple(self.shape[i] for i in order), tuple(steps[i] for i in order))

    def swapaxes(self, axis: int, other: int) -> "Array":
        """A view with two axes exchanged."""
        return self._view(*layout.swapped(self.shape, self._steps, axis, other))

    @property
    def T(self) -> "Array":
        """A view with the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> "Array":
        """A view with the last two axes exchanged."""
        return self.swapaxes(-1, -2)

    def squeeze(self, axis: Axes = None) -> "Array":
        """A view without the given axes, whose extent is 1; by default, without all such."""
        axes = layout.checked_axes(axis, self.shape)
        if axis is not None and any(self.shape[i] != 1 for i in axes):
            raise ValueError(f"cannot squeeze the axis {axis} of the shape {self.shape}")
        return self[
            tuple(0 if n == 1 and i in axes else slice(None) for i, n in enumerate(self.shape))
        ]

    def broadcast_to(self, shape: Shape) -> "Array":
        """A view that repeats the elements to fill `shape`."""
        shape = layout.checked_shape(shape)
        if shape == self.shape:
            return self
        if layout.broadcast_shapes(self.shape, shape) != shape:
            raise ValueError(f"the shape {self.shape} does not broadcast to {shape}")
        steps = [step * (n != 1) for n, step in zip(self.shape, self._steps, strict=True)]
        return self._view(shape, (0,) * (len(shape) - self.ndim) + tuple(steps))

    def view(self, dtype: DTypeLike) -> "Array":
        """The same memory as another type. Only the last axis changes its extent, as in NumPy."""
        element = checked_type(dtype)
        size = element.itemsize
        if size == self.itemsize:
            return self._view(self.shape, self._strides, dtype=element)
        if self.shape and self.shape[-1] > 1 and self._steps[-1] != 1:
            raise ValueError(f"the last axis of {self} has gaps, so it cannot become {element}")
        lengths = (*self.strides[:-1], self.shape[-1] * self.itemsize) if self.shape else ()
        if not lengths or not size or lengths[-1] % size:
            raise ValueError(f"the last axis of {self} does not divide into {element}")
        if self._strides is not None and any(length % size for length in lengths):
            raise ValueError(f"the strides of {self} do not divide into {element}")
        *steps, last = (length // size for length in lengths)
        strides = None if self._strides is None else (*steps, 1)
        return self._view((*self.shape[:-1], last), strides, dtype=element)

    def _split(self, dtype: DType) -> "Array":
        """A view with one more axis, along which lie the pieces of each element."""
        return self[..., None].view(dtype)

    @property
    def real(self) -> "Array":
        """A view of the real parts."""
        return self._split(PARTS[self.dtype])[..., 0] if self.dtype in PARTS else self

    @property
    def imag(self) -> "Array":
        """A view of the imaginary parts; for a real array, zeros."""
        if self.dtype in PARTS:
            return self._split(PARTS[self.dtype])[..., 1]
        return weft.zeros(self.device, self.shape, self.dtype)

    # ---- A length on the device ----

    def with_length(self, length: "Array") -> "Array":
        """A view of one axis that ends at `length`, one uint32 or uint64 on the device.

        Maps, reductions, scans and sorts then take only those elements, with no wait on the host.
        """
        if self.ndim != 1 or length.size != 1 or length.dtype not in (np.uint32, np.uint64):
            raise ValueError(
                f"a length is one uint32 or uint64 for one axis, not {length} for {self}"
            )
        return self._with_length(length)

    def _with_length(self, length: "Array | None") -> "Array":
        place = self._buffer, self._offset, self._strides
        return Array(self.device, self.shape, self.dtype, *place, length, self._owner)

    def trim(self) -> "Array":
        """Waits for a length that is on the device, and gives a view of that many elements."""
        return self if self._length is None else self._with_length(None)[: int(self._length)]

    # ---- Copies ----

    def _assign(self, source: "Array") -> None:
        target = self
        if source.dtype == self.dtype and (self.dtype not in TYPE_NUMBERS or self.itemsize > 8):
            piece = np.dtype(f"u{math.gcd(self.itemsize, 4, self._offset, source._offset)}")
            if self._length is None and source._length is None:
                target, source = self._split(piece), source._split(piece)
        _weft.copy_tensor(self.device._thread.queue, target, source)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> "Array":
        """A contiguous copy in another type. Floats saturate on their way to integers."""
        element = checked_type(dtype)
        if element == self.dtype and not copy:
            return self
        result = allocate(self.device, self.shape, element, self._length)
        result._assign(self)
        return result

    def copy(self) -> "Array":
        """A contiguous copy."""
        return self.astype(self.dtype)

    def _dense(self) -> "Array":
        return self if self._strides is None else self.copy()

    def to_device(self, device: Device) -> "Array":
        """A copy on another device, of any backend."""
        if device is self.device:
            return self
        source = self.trim()
        result = allocate(device, source.shape, self.dtype)
        result.write(source)
        return result

    def write(self, data: "ArrayLike | Array") -> None:
        """Copies `data` in: a weft.Array of this type and shape, or what NumPy can broadcast."""
        queue = self.device._thread.queue
        if isinstance(data, Array):
            if (data.shape, data.dtype) != (self.shape, self.dtype):
                raise ValueError(f"cannot copy {data} to {self}; `array[...] = other` converts")
            if data.device is self.device:
                self._assign(data)
            elif self._strides is None:
                _weft.copy(queue, self, data._dense())
            else:
                self._assign(data.to_device(self.device))
            return
        host = convert(data, self.dtype)
        if self._strides is None and host.shape == self.shape:
            _weft.write(queue, self, np.ascontiguousarray(host))
        elif layout.broadcast_shapes(host.shape, self.shape) != self.shape:
            raise ValueError(f"the shape {host.shape} does not broadcast to {self.shape}")
        elif self._strides is None and host.size == 1 and self.itemsize in (1, 2, 4):
            _weft.fill(queue, self, int.from_bytes((host.tobytes() * 4)[:4], "little"))
        else:
            self._assign(weft.to_device(self.device, host))

    def __copy__(self) -> "Array":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Array":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return weft.to_device, (self.device, self.numpy())

    # ---- Values on the host ----

    def numpy(self) -> NDArray[Any]:
        """Waits for the work on the array, and copies it to the host."""
        source = self.trim()._dense()
        result = np.empty(source.shape, self.dtype)
        _weft.read(self.device._thread.queue, source, result)
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a weft.Array reaches NumPy by a copy, or through its map()")
        return convert(self.numpy(), dtype)

    def map(self) -> NDArray[Any]:
        """Waits for the work on the array, and gives NumPy its very memory.

        That needs memory="shared" or "host", or a device with unified memory. The elements are the
        host's until the device next uses the array; after that, call map() again.
        """
        address = _weft.map_buffer(self._buffer) + self._offset
        return np.asarray(host_view(self, address, self)).view(self.dtype)

    def tolist(self) -> Any:
        """The elements as Python's numbers, in nested lists."""
        return np.asarray(self, np.float32 if self.dtype == bfloat16 else None).tolist()

    def item(self) -> Any:
        """The one element as a Python number."""
        if self.size != 1:
            raise TypeError(f"{self} is not one element, so it is no number")
        return self.reshape(()).tolist()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth of {self} is ambiguous; use its any() or all()")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError(f"{self} is not one integer with no axes")
        return operator.index(self.item())

    # ---- Other libraries ----

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device._dlpack_device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Later work on `stream` comes after the work on this array so far."""
        if dl_device not in (None, self.device._dlpack_device):
            raise BufferError(f"DLPack can share {self} only on its own device")
        return weft.interop.export(self.copy().trim() if copy else self.trim(), stream)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return weft.interop.cuda_array_interface(self)


def host_view(array: Array, address: int, owner: object = None) -> Any:
    """Shows NumPy the array's layout at an address, with elements of plain bytes."""
    interface = {
        "version": 3,
        "shape": array.shape,
        "strides": array.strides,
        "typestr": f"|V{array.itemsize}",
        "data": (address or 1, False),  # An empty array may have no address.
    }
    return types.SimpleNamespace(__array_interface__=interface, owner=owner)


def allocate(device: Device, shape: Extents, dtype: DType, length: Array | None = None) -> Array:
    """For a shape and a type that are known to be valid."""
    buffer = _weft.create_buffer(device._thread.queue, math.prod(shape) * dtype.itemsize, True, 0)
    return Array(device, shape, dtype, buffer, 0, None, length)

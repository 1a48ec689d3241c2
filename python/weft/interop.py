"""Memory that is shared with other libraries, and the order of the work on it."""

import sys
import weakref
from typing import Any, Self

import numpy as np

from weft import _weft, layout
from weft.array import Array
from weft.creation import to_device
from weft.device import DEFAULT_STREAM, DLPACK_CPU, Device
from weft.dtypes import DLPACK_CODES, DLPACK_TYPES, U8, bfloat16
from weft.errors import UnsupportedError
from weft.libraries import Library, Placement, library_of

_NO_ORDER = -1  # DLPack's stream for a borrower that orders the work itself


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__")


def place_of(tensor: Any) -> tuple[int, int]:
    """A tensor's kind of device and its ordinal. Pinned memory counts as the host's."""
    kind, ordinal = map(int, tensor.__dlpack_device__())
    return (DLPACK_CPU, 0) if kind in (3, 11) else (kind, ordinal)


def is_on_host(tensor: Any) -> bool:
    return place_of(tensor)[0] == DLPACK_CPU


def on_host(tensor: Any) -> Any:
    """A NumPy array in the memory of a tensor on the host."""
    if isinstance(tensor, np.ndarray):
        return tensor
    torch = sys.modules.get("torch")
    if torch and isinstance(tensor, torch.Tensor):
        if tensor.dtype == torch.bfloat16:
            return tensor.detach().view(torch.uint16).numpy().view(bfloat16)
        return tensor.detach().numpy()
    return np.from_dlpack(tensor)


def bytes_of(array: Array) -> Array:
    """All bytes from the lowest element to the highest. It does not keep `array` itself alive."""
    below, span = layout.reach(array.shape, array._steps)
    return array._view((span * array.itemsize,), None, -below * array.itemsize, U8)


# ---- Lending ----


def _order(stream: int, memory: Array) -> None:
    """Counts the stream's work so far, and from now on, as a use of the memory."""
    _weft.native_barrier(memory.device._queue_of(stream), memory)


def _take_back(stream: int, memory: Array) -> None:
    """The memory is not reused before the borrower's work on it has finished."""
    _order(stream, memory)
    # With this event, the pool can see that work end.
    _weft.record_event(memory.device._queue_of(stream), False)


class _Loan:
    """Lives as long as another library's tensor in an array's memory."""

    def __init__(self, array: Array) -> None:
        self.array = array


def export(array: Array, stream: int | None) -> object:
    """Array.__dlpack__()."""
    device, loan = array.device, _Loan(array)
    if array.dtype not in DLPACK_CODES:
        raise BufferError(f"DLPack can share only numbers, not {array}")
    if min(array._steps, default=0) < 0:  # PyTorch would abort the process.
        raise BufferError(f"{array} has a negative stride; share its copy()")
    try:
        if device._dlpack_device[0] == DLPACK_CPU:
            address = _weft.map_buffer(array._buffer) + array._offset
        elif stream == _NO_ORDER or stream == device._dlpack_stream():
            queue, memory = device._thread.queue, bytes_of(array)
            _weft.native_barrier(queue, memory)
            weakref.finalize(loan, _weft.native_barrier, queue, memory).atexit = False
            address = _weft.native_address(array._buffer) + array._offset
        else:
            memory = bytes_of(array)
            _order(stream or DEFAULT_STREAM, memory)
            weakref.finalize(loan, _take_back, stream or DEFAULT_STREAM, memory).atexit = False
            address = _weft.native_address(array._buffer) + array._offset
    except UnsupportedError as error:
        raise BufferError(f"{array} cannot be shared; copy it with numpy()") from error
    code, extents = DLPACK_CODES[array.dtype], (*array.shape, *array._steps)
    return _weft.export_tensor(address, device._dlpack_device, code, extents, loan)


_lent: dict[int, set[int]] = {}  # The streams that each array, by its id, has been shown to.


def cuda_array_interface(array: Array) -> dict[str, Any]:
    """The borrower keeps the array itself, and is taken to work on CuPy's current stream."""
    device, cupy = array.device, sys.modules.get("cupy")
    if device._dlpack_device[0] == DLPACK_CPU or array.dtype.kind == "V":
        raise AttributeError(f"{array} is not numbers in the memory of CUDA or HIP")
    owner = cupy.cuda.get_current_stream(device._dlpack_device[1]) if cupy else None
    stream = (owner.ptr if owner else 0) or DEFAULT_STREAM
    device._queue_of(stream, owner)
    shown = array.trim()
    memory = bytes_of(shown)
    _order(stream, memory)
    if id(array) not in _lent:
        weakref.finalize(array, _lent.pop, id(array))
    if stream not in (streams := _lent.setdefault(id(array), set())):
        streams.add(stream)
        weakref.finalize(array, lambda kept: _take_back(stream, memory), owner).atexit = False
    address = _weft.native_address(array._buffer) + array._offset
    return {
        "version": 3,
        "shape": shown.shape,
        "strides": None if shown.is_contiguous else shown.strides,
        "typestr": array.dtype.str,
        "data": (address if shown.size else 0, False),
        "stream": stream,
    }


# ---- Borrowing ----


def _dlpack_placement(device: Device, tensor: Any) -> Placement:
    capsule = tensor.__dlpack__(stream=device._dlpack_stream())
    address, extents, steps, code = _weft.describe_tensor(capsule)
    if code not in DLPACK_TYPES:
        raise BufferError(f"DLPack's type {code} is not supported")
    shape, dtype = tuple(extents), DLPACK_TYPES[code]
    strides = layout.dense_strides(shape) if steps is None else tuple(steps)
    below, span = (count * dtype.itemsize for count in layout.reach(shape, strides))
    return Placement(capsule, address - below, span, address, shape, strides, dtype)


def _borrow(device: Device, queue: "_weft.Queue", placed: Placement) -> tuple[Array, Array]:
    """An array for a tensor, and one for all its memory. Both follow the queue's work so far.

    One allocation becomes one buffer, so that the library sees where its views overlap.
    """
    imported, start = device._imported, placed.start
    memory = imported[start]() if start in imported else None
    if memory is None or memory.size < placed.size:
        buffer = _weft.wrap_memory(queue, start, placed.size, placed.owner)
        memory = Array(device, (placed.size,), U8, buffer)

        def forget(reference: object) -> None:
            if imported.get(start) is reference:
                del imported[start]

        imported[start] = weakref.ref(memory, forget)
    else:
        _weft.native_barrier(queue, memory)
    skipped = placed.address - start if all(placed.shape) else 0
    array = memory._view(placed.shape, placed.strides, skipped, placed.dtype)
    array._owner = memory
    return array, memory


def checked_library(device: Device, tensor: Any) -> Library | None:
    """library_of(), after a check that the tensor is on the device."""
    if (place := place_of(tensor)) != device._dlpack_device:
        raise BufferError(
            f"the tensor, on DLPack's device {place}, is not in the memory of {device}"
        )
    return library_of(device, tensor)


class Exchange:
    """Other libraries' tensors in one call. Their streams' later work follows the `with` block."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.borrowed: list[tuple[_weft.Queue, Array]] = []
        self.waits = False

    def borrow(self, tensor: Any, written: bool) -> Array:
        device = self.device
        if library := checked_library(device, tensor):
            placed = library.placement(library.plain(tensor, written))
            queue = device._queue_of(library.stream(), library.stream_owner())
        else:  # Its stream is unknown, unless the device was given it.
            placed, queue = _dlpack_placement(device, tensor), device._thread.queue
            self.waits |= device._stream is None
        array, memory = _borrow(device, queue, placed)
        self.borrowed.append((queue, memory))
        return array

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for queue, memory in self.borrowed:
            _weft.native_barrier(queue, memory)
        if self.waits:
            _weft.wait(self.device._thread.queue)


def from_dlpack(device: Device, tensor: Any) -> Array:
    """A CUDA or HIP tensor, with any strides and no copy; a tensor on the host is copied.

    Later work on the array comes after the work on the tensor's current stream so far.
    """
    if isinstance(tensor, Array):
        return tensor.to_device(device)
    if not is_tensor(tensor):
        raise TypeError(f"{type(tensor).__name__} has no __dlpack__(); use weft.to_device()")
    if is_on_host(tensor):
        return to_device(device, on_host(tensor))
    return Exchange(device).borrow(tensor, written=False)

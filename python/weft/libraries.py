"""PyTorch and CuPy, whose tensors are read directly: DLPack takes far longer than a launch.

Neither is ever imported here. They are looked at only once one of their tensors has been seen.
"""

import abc
import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from weft.device import Device
from weft.dtypes import DESCRIPTIONS, DType, bfloat16, name_of
from weft.layout import Extents, reach

# A tensor's address, its size, the type of its scalars and the size of a row; see dispatch.c.
Location = tuple[int, int, int, int]


class Placement(NamedTuple):
    """Where a tensor's elements are. Sizes and addresses are in bytes, and strides in elements."""

    owner: object  # keeps the memory
    start: int  # of all the memory that the tensor's other views may use
    size: int
    address: int  # of the first element
    shape: Extents
    strides: Extents | None
    dtype: DType


class Library(abc.ABC):
    """One library on one device."""

    stream: Callable[[], int]  # gives the current one
    synchronize: Callable[[], object]

    @abc.abstractmethod
    def locate(self, tensor: Any, needs_row: bool) -> Location | None:
        """None, or an exception, unless a kernel can be launched on the tensor as it is."""

    @abc.abstractmethod
    def placement(self, tensor: Any) -> Placement: ...

    def plain(self, tensor: Any, written: bool) -> Any:
        """The tensor's values with no strings attached, or an exception if that is unsound."""
        return tensor

    def stream_owner(self) -> object:
        """What keeps the current stream alive."""
        return None


class Torch(Library):
    def __init__(self, device: Device) -> None:
        self.torch = torch = sys.modules["torch"]
        self.ordinal = ordinal = device._dlpack_device[1]
        self.imported = device._imported
        self.stream = functools.partial(torch._C._cuda_getCurrentRawStream, ordinal)
        self.synchronize = functools.partial(torch.cuda.synchronize, ordinal)
        self.dtypes = {getattr(torch, name_of(dtype), None): dtype for dtype in DESCRIPTIONS}
        self.complex = {torch.complex64, torch.complex128}
        self.scalars = {key: DESCRIPTIONS[dtype][1] for key, dtype in self.dtypes.items()}

    def locate(self, tensor: Any, needs_row: bool) -> Location | None:
        if (
            not tensor.is_contiguous()
            or tensor.get_device() != self.ordinal
            or (tensor.requires_grad and self.torch.is_grad_enabled())
            or (self.imported and tensor.untyped_storage().data_ptr() in self.imported)
        ):
            return None
        size, dtype = tensor.nbytes, tensor.dtype
        # A negated view of more than one element has gaps.
        if (dtype in self.complex and tensor.is_conj()) or (size <= 8 and tensor.is_neg()):
            return None
        row = tensor.itemsize * (tensor.shape or [1])[-1] if needs_row else 1
        return tensor.data_ptr(), size, self.scalars[dtype], row

    def plain(self, tensor: Any, written: bool) -> Any:
        if written and tensor.requires_grad and self.torch.is_grad_enabled():
            raise ValueError(
                "autograd would not see this write to a tensor that needs a gradient; make the "
                "call under torch.no_grad(), or in a torch.library custom operator"
            )
        if written and (tensor.is_conj() or tensor.is_neg()):
            raise ValueError("cannot write to a lazily conjugated tensor; use its resolve_conj()")
        if tensor.dtype not in self.dtypes:
            raise TypeError(f"Weft has no {tensor.dtype}; view() the tensor as torch.uint8")
        return tensor.detach().resolve_conj().resolve_neg()

    def placement(self, tensor: Any) -> Placement:
        storage = tensor.untyped_storage()
        layout = tuple(tensor.shape), tensor.stride(), self.dtypes[tensor.dtype]
        return Placement(storage, storage.data_ptr(), storage.nbytes(), tensor.data_ptr(), *layout)


class CuPy(Library):
    def __init__(self, device: Device) -> None:
        cuda = sys.modules["cupy"].cuda
        self.ordinal = ordinal = device._dlpack_device[1]
        self.imported = device._imported
        self.current_stream = current = functools.partial(cuda.get_current_stream, ordinal)
        self.stream = lambda: current().ptr
        self.synchronize = cuda.Device(ordinal).synchronize

    def stream_owner(self) -> object:
        return self.current_stream()

    def locate(self, tensor: Any, needs_row: bool) -> Location | None:
        data = tensor.data
        if (
            not tensor.flags.c_contiguous
            or data.device_id != self.ordinal
            or tensor.dtype not in DESCRIPTIONS
            or (self.imported and data.mem.ptr in self.imported)
        ):
            return None
        row = tensor.itemsize * (tensor.shape or [1])[-1] if needs_row else 1
        return data.ptr, tensor.nbytes, DESCRIPTIONS[tensor.dtype][1], row

    def placement(self, tensor: Any) -> Placement:
        memory, size = tensor.data.mem, tensor.itemsize
        if any(stride % size for stride in tensor.strides):
            raise BufferError("the array's strides are no whole numbers of elements")
        strides = tuple(stride // size for stride in tensor.strides)
        dtype = bfloat16 if tensor.dtype.name == "bfloat16" else np.dtype(tensor.dtype)
        # Of memory that it has borrowed, CuPy knows the extent only roughly.
        below, span = (count * size for count in reach(tensor.shape, strides))
        address = tensor.data.ptr
        start = min(memory.ptr, address - below)
        end = max(memory.ptr + memory.size, address - below + span)
        return Placement(memory, start, end - start, address, tensor.shape, strides, dtype)


_CLASSES: list[tuple[str, str, Callable[[Device], Library]]] = [
    ("torch", "Tensor", Torch),
    ("cupy", "ndarray", CuPy),
]


def library_of(device: Device, tensor: object) -> Library | None:
    """For a tensor in the device's memory; None if only DLPack can describe it."""
    found: Library | None = device._libraries.get(type(tensor))
    for module, name, create in () if found else _CLASSES:
        base = getattr(sys.modules.get(module), name, None)
        if base and isinstance(tensor, base):
            found = device._libraries.get(base) or create(device)
            device._libraries[base] = device._libraries[type(tensor)] = found
    return found

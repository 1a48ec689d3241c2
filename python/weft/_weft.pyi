from collections.abc import Callable
from typing import Any, NewType

from numpy.typing import NDArray

from weft.array import Array

# Capsules. A View does not keep its Buffer alive.
Queue = NewType("Queue", object)
Buffer = NewType("Buffer", object)
View = NewType("View", object)
Kernel = NewType("Kernel", object)
Fields = tuple[Any, ...]

VERSION: str
TYPES: list[str]  # in the order of weft_type

def list_devices(selector: str | None, /) -> list[Fields]: ...
def open_device(selector: str | None, /) -> tuple[Queue, Fields]: ...
def wait(queue: Queue, /) -> None: ...
def wrap_stream(queue: Queue, stream: int, /) -> Queue: ...
def native_handles(queue: Queue, /) -> tuple[int, int]: ...  # the device's ordinal, the stream
def native_barrier(queue: Queue, array: Array, /) -> None: ...
def create_buffer(queue: Queue, size: int, zeroed: bool, /) -> Buffer: ...
def make_view(
    buffer: Buffer, offset: int, size: int, type: int, scalar_type: int, row_size: int, /
) -> View: ...
def read(queue: Queue, array: Array, host: NDArray[Any], /) -> None: ...
def write(queue: Queue, array: Array, host: NDArray[Any], /) -> None: ...
def copy(queue: Queue, to: Array, source: Array, /) -> None: ...
def export_tensor(
    array: Array,
    device: tuple[int, int],
    type: tuple[int, int],
    shape: tuple[int, ...],
    owner: object,
    /,
) -> object: ...
def describe_tensor(capsule: object, /) -> tuple[list[int], tuple[int, int], int]: ...
def import_tensor(queue: Queue, capsule: object, /) -> Buffer: ...
def dispatch(
    queue: Queue,
    kernel: Kernel,
    by_threads: bool,
    grid: int | tuple[int, ...],
    places: bytes,
    values: Fields,
    push: bytes,
    /,
) -> None: ...
def map_type(expression: str, operands: Fields, /) -> int: ...

create_kernel: Callable[..., tuple[Kernel, str, tuple[int, int, int], list[Fields], list[Fields]]]

# Each takes a queue, the output, the input, and then its options as extension/ops.c lists them.
map: Callable[..., None]
reduce: Callable[..., None]
scan: Callable[..., None]
compact: Callable[..., None]
histogram: Callable[..., None]
sort: Callable[..., None]
softmax: Callable[..., None]
norm: Callable[..., None]
transpose: Callable[..., None]
convolve: Callable[..., None]
matmul: Callable[..., None]
attention: Callable[..., None]

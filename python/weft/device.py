"""Devices, their queues and their events."""

import contextlib
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

from numpy.typing import DTypeLike

from weft import _weft
from weft.dtypes import TYPE_NUMBERS, checked_type
from weft.errors import UnsupportedError

DLPACK_CPU = 1
DLPACK_BACKENDS = {2: "cuda", 10: "hip"}
DEFAULT_STREAM = 1  # Both 0 and 1 stand for it.
_FOREVER = 2**64 - 1


class DeviceInfo(NamedTuple):
    """What a device is, and its limits."""

    backend: str
    number: int  # within its backend
    name: str
    driver: str
    architecture: str
    is_gpu: bool
    memory_size: int
    features: list[str]
    max_binding_size: int
    max_group_threads: int
    max_shared_size: int
    subgroup_size: int
    compute_units: int
    max_buffer_size: int
    max_group_size: tuple[int, int, int]
    max_groups: tuple[int, int, int]

    @property
    def selector(self) -> str:
        """The text that opens this device."""
        return f"{self.backend}:{self.number}"


class MemoryUsage(NamedTuple):
    """Bytes of a device's memory."""

    used: int  # by live arrays
    pooled: int  # held for reuse
    available: int  # what the driver could still give


class MatrixShape(NamedTuple):
    """A product of cooperative matrices: m by k times k by n."""

    m: int
    n: int
    k: int
    factor: str
    sum: str
    accelerated: bool


def devices(selector: str | None = None) -> list[DeviceInfo]:
    """The devices that fit `selector`, or all, best first."""
    return [DeviceInfo(*fields) for fields in _weft.list_devices(selector)[0]]


def absent_backends() -> dict[str, str]:
    """Each backend that has no device, with the reason."""
    return dict(_weft.list_devices(None)[1])


class _ThreadState(threading.local):
    """Where a thread's work goes."""

    def __init__(self, queue: "_weft.Queue") -> None:
        self.queue = queue
        self.recording = False
        self.outer: list[tuple[_weft.Queue, bool]] = []

    def push(self, queue: "_weft.Queue", recording: bool = False) -> None:
        self.outer.append((self.queue, self.recording))
        self.queue, self.recording = queue, recording

    def pop(self) -> None:
        self.queue, self.recording = self.outer.pop()


class Device:
    """An open device. Its work runs in order and in the background.

    `selector` is a backend, "vulkan:1" or part of a name; the default is WEFT_DEVICE, or the best.
    With `stream`, the handle of a CUDA or HIP stream, the work goes to that stream.
    """

    def __init__(self, selector: str | None = None, *, stream: int | None = None) -> None:
        self._default_queue, fields = _weft.open_device(selector)
        self.info = DeviceInfo(*fields)
        self._token = uuid.uuid4()
        self._queues: weakref.WeakSet[Queue] = weakref.WeakSet()
        self._has_doubles = "float64" in self.info.features

        # What is shared with other libraries; see interop.py.
        kinds = [kind for kind, name in DLPACK_BACKENDS.items() if name == self.info.backend]
        ordinal = _weft.native_handles(self._default_queue)[0] if kinds else 0
        self._dlpack_device = kinds[0] if kinds else DLPACK_CPU, ordinal
        self._stream = None if stream is None else stream or DEFAULT_STREAM
        self._stream_queues: dict[int, tuple[_weft.Queue, object]] = {}
        self._imported: dict[int, weakref.ref[Any]] = {}
        self._libraries: dict[type, Any] = {}
        self._wait_for_streams: Callable[[], object] | None = None

        self._main_queue = self._default_queue if stream is None else self._queue_of(stream)
        self._thread = _ThreadState(self._main_queue)
        _opened[self._token] = self

    def __repr__(self) -> str:
        return f"<weft.Device {self.info.selector}: {self.info.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.info.selector, self._token)

    def wait(self) -> None:
        """Blocks until all work so far has finished, on every queue."""
        _weft.wait(self._thread.queue)
        for queue in self._main_queue, *(each._handle for each in list(self._queues)):
            if queue is not self._thread.queue:
                _weft.wait(queue)
        wait_for_streams, self._wait_for_streams = self._wait_for_streams, None
        if wait_for_streams:
            wait_for_streams()

    def event(self, *, timed: bool = False) -> "Event":
        """An event that completes when the current queue's work so far has finished."""
        return Event(_weft.record_event(self._thread.queue, timed))

    def wait_event(self, event: "Event") -> None:
        """Makes the current queue's later work wait for `event`."""
        _weft.follow_event(self._thread.queue, event._handle)

    @contextlib.contextmanager
    def timer(self) -> Iterator["Timer"]:
        """Measures the device's time for the work in a `with` block."""
        timer = Timer(self.event(timed=True))
        yield timer
        timer._end = self.event(timed=True)

    def memory(self) -> MemoryUsage:
        """How much memory is in use, in the pool, and still to be had."""
        return MemoryUsage(*_weft.memory_usage(self._default_queue))

    def trim(self) -> None:
        """Gives the pool's spare memory back now. An idle pool also shrinks by itself."""
        _weft.trim(self._default_queue)

    def matrix_shapes(self) -> list[MatrixShape]:
        """The cooperative matrices that kernels can multiply here."""
        return [MatrixShape(*fields) for fields in _weft.matrix_shapes(self._default_queue)]

    def tile_defines(self, dtype: DTypeLike) -> dict[str, int]:
        """The macros with which weft/tile.glsl best multiplies float16, bfloat16 or int8 here."""
        tile = _weft.choose_tile(self._default_queue, TYPE_NUMBERS.get(checked_type(dtype), -1))
        names = "BODY M N K STAGES LANES WARPS_DOWN WARPS_ACROSS".split()
        pairs = zip(names, tile, strict=True)
        return {f"TILE_{name}": value for name, value in pairs if value or name == "BODY"}

    def _new_queue(self, stream: int | None = None) -> "_weft.Queue":
        """A device has few queues, so the streams that were used longest ago give theirs up."""
        while True:
            try:
                if stream is None:
                    return _weft.create_queue(self._default_queue)
                return _weft.wrap_stream(self._default_queue, stream)
            except UnsupportedError:
                spare = [each for each in list(self._stream_queues) if each != self._stream]
                if not spare:
                    raise
                self._stream_queues.pop(spare[0], None)

    def _queue_of(self, stream: int, owner: object = None) -> "_weft.Queue":
        """A queue on another library's stream. `owner` keeps that stream alive."""
        if self._dlpack_device[0] == DLPACK_CPU:
            raise ValueError(f"streams belong to CUDA and HIP, not to {self.info.backend}")
        stream = stream or DEFAULT_STREAM
        queue, kept = self._stream_queues.get(stream) or (self._new_queue(stream), None)
        self._stream_queues.pop(stream, None)  # It moves to the end.
        self._stream_queues[stream] = queue, owner or kept
        return queue

    def _dlpack_stream(self) -> int:
        """The current queue's stream, as DLPack numbers it."""
        stream = _weft.native_handles(self._thread.queue)[1]
        return 0 if (stream, self.info.backend) == (DEFAULT_STREAM, "hip") else stream


def check_device(device: object) -> None:
    if not isinstance(device, Device):
        raise TypeError(f"the first argument is a weft.Device, not {type(device).__name__}")


class Queue:
    """A further queue, whose work may overlap that of the others.

    In a `with` block, this thread's work on the device goes to it. Calls on different queues that
    use one array, where at least one writes, still run in the order in which they were made.
    """

    def __init__(self, device: Device, label: str | None = None) -> None:
        self.device = device
        self._handle = device._new_queue()
        _weft.label_queue(self._handle, label)
        device._queues.add(self)

    def __enter__(self) -> Self:
        self.device._thread.push(self._handle)
        return self

    def __exit__(self, *exception: object) -> None:
        self.device._thread.pop()

    def wait(self) -> None:
        """Blocks until this queue's work so far has finished."""
        _weft.wait(self._handle)


class Event:
    """A point in a queue's work. Device.event() makes one."""

    def __init__(self, handle: "_weft.Event") -> None:
        self._handle = handle

    def wait(self, timeout: float | None = None) -> bool:
        """Waits for up to `timeout` seconds, and tells whether the event has completed."""
        nanoseconds = _FOREVER if timeout is None else int(min(max(timeout, 0) * 1e9, _FOREVER))
        return _weft.wait_event(self._handle, nanoseconds)

    def seconds_until(self, end: "Event") -> float:
        """Waits for two timed events, and gives the device's time between them."""
        return _weft.elapsed(self._handle, end._handle)


class Timer:
    """What Device.timer() gives."""

    def __init__(self, start: Event) -> None:
        self._start = start
        self._end: Event | None = None

    @property
    def seconds(self) -> float:
        """Waits for the block's work, and gives its time."""
        if self._end is None:
            raise ValueError("a timer has its time only after its `with` block")
        return self._start.seconds_until(self._end)


_opened: weakref.WeakValueDictionary[uuid.UUID, Device] = weakref.WeakValueDictionary()
_kept: list[Device] = []


def _unpickle(selector: str, token: uuid.UUID) -> Device:
    """Arrays that were on one device are on one device again, in any process."""
    if (device := _opened.get(token)) is None:
        device = Device(selector)
        device._token = token
        _opened[token] = device
    return device


def device_at(place: tuple[int, int]) -> Device:
    """The latest open device at a DLPack place. If there is none, one is opened for good."""
    for device in reversed(list(_opened.values())):
        if device._dlpack_device == place:
            return device
    _kept.append(Device(f"{DLPACK_BACKENDS[place[0]]}:{place[1]}"))
    return _kept[-1]

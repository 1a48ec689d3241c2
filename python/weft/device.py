"""Listing and opening devices."""

import weakref
from typing import Any, NamedTuple

from weft import _weft


class DeviceInfo(NamedTuple):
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

    @property
    def selector(self) -> str:
        return f"{self.backend}:{self.number}"


def devices(selector: str | None = None) -> list[DeviceInfo]:
    """The devices that fit `selector`, or all, best first."""
    return [DeviceInfo(*fields) for fields in _weft.list_devices(selector)]


class Device:
    """A device with one queue, whose work runs in order and in the background.

    `selector` is a backend, "vulkan:1" or part of a name; the default is WEFT_DEVICE, or the best.
    With `stream`, the handle of a CUDA or HIP stream, the work goes to that stream.
    """

    def __init__(self, selector: str | None = None, *, stream: int | None = None) -> None:
        self._default_queue, fields = _weft.open_device(selector)
        self.info = DeviceInfo(*fields)
        self._stream = stream
        self._stream_queues: dict[int, _weft.Queue] = {}
        self._queue = self._default_queue if stream is None else self._queue_of(stream)
        self._shared: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    def __repr__(self) -> str:
        return f"<weft.Device {self.info.selector}: {self.info.name}>"

    def wait(self) -> None:
        """Blocks until all work so far has finished."""
        _weft.wait(self._queue)

    def _queue_of(self, stream: int) -> "_weft.Queue":
        if self.info.backend not in ("cuda", "hip"):
            raise ValueError(f"streams belong to CUDA and HIP, not to {self.info.backend}")
        stream = stream or 1  # both stand for the default stream
        if stream not in self._stream_queues:
            self._stream_queues[stream] = _weft.wrap_stream(self._default_queue, stream)
        return self._stream_queues[stream]

"""Graphs, and compiling ahead."""

import threading
from collections.abc import Callable
from typing import Any, Self

from weft import _weft
from weft.arguments import pack_members
from weft.array import Array
from weft.device import Device
from weft.interop import bytes_of
from weft.kernel import Kernel


class Graph:
    """Work that is recorded once, in a `with` block, and then replayed at little cost.

    Nothing in the block runs before replay(), so it cannot bring values to the host. It records
    only its own thread's calls. The graph keeps the arrays and kernels that it uses.
    """

    def __init__(self, device: Device, label: str | None = None) -> None:
        self.device, self._label = device, label
        self._handle: _weft.Graph | None = None
        self._queue: _weft.Queue | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        if self._queue or self._handle:
            raise ValueError("a graph is recorded only once")
        self._queue = self.device._new_queue()
        _weft.begin_graph(self._queue)
        self.device._thread.push(self._queue, recording=True)
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self.device._thread.pop()
        queue, self._queue = self._queue, None
        assert queue
        handle = _weft.end_graph(queue)
        if failure is None:
            _weft.label_graph(handle, self._label)
            self._handle = handle

    def _recorded(self) -> "_weft.Graph":
        if self._handle is None:
            raise ValueError("the graph's `with` block has not come to its end")
        return self._handle

    def replay(self) -> None:
        """Runs the recorded work, in the background."""
        with self._lock:
            _weft.replay(self.device._thread.queue, self._recorded())

    def replace(self, recorded: Array, replacement: Array) -> None:
        """For later replays, puts one array's memory wherever another's was recorded."""
        if _layout(recorded) != _layout(replacement) or recorded._offset != replacement._offset:
            raise ValueError(f"{replacement} does not lie in its memory as {recorded} does")
        with self._lock:
            _weft.set_buffer(self._recorded(), recorded._buffer, replacement._buffer)

    def last_call(self) -> "RecordedCall":
        """Within the block: a handle to the latest call of a kernel or of an operation."""
        if self._queue is None:
            raise ValueError("last_call() belongs within the graph's `with` block")
        return RecordedCall(self, _weft.last_call(self._queue))


def _layout(array: Array) -> tuple[object, ...]:
    return array.shape, array.dtype, array._strides


class RecordedCall:
    """One call in a graph, which can be changed for later replays."""

    def __init__(self, graph: Graph, commands: tuple[int, int]) -> None:
        self._graph, self._commands = graph, commands

    def set_push(self, kernel: Kernel, /, **named: Any) -> None:
        """Gives a call of `kernel` new values for all of its push constants."""
        push = pack_members(kernel.label, kernel.push_members, kernel._defaults | named)
        with self._graph._lock:
            _weft.set_push(self._graph._recorded(), self._commands, push)

    def move(self, recorded: Array, view: Array) -> None:
        """Makes the call use `view` for `recorded`. They differ only in where they start."""
        if view._buffer is not recorded._buffer or _layout(view) != _layout(recorded):
            raise ValueError(f"{view} is not {recorded} at another place in the same memory")
        with self._graph._lock:
            graph = self._graph._recorded()
            _weft.set_offset(graph, self._commands, bytes_of(recorded), bytes_of(view)._offset)


def prepare(device: Device, workload: Callable[[int], object], first: int, last: int) -> None:
    """Compiles, on all cores, all that `workload(size)` needs for sizes from `first` to `last`.

    The workload is called twice for each size. None of its work runs, as in a graph's block.
    """
    queue = device._new_queue()
    device._thread.push(queue, recording=True)
    try:
        _weft.prepare(queue, workload, first, last)
    finally:
        device._thread.pop()

"""Kernels that are called with named arguments."""

import operator
import os
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from weft import _weft
from weft.array import Array, from_dlpack, is_on_host
from weft.device import Device
from weft.errors import Error
from weft.upload import HostArgument, upload

Grid = int | tuple[int, ...]
Path = str | os.PathLike[str]

_STRUCT_CODES = {
    "f16": "e", "f32": "f", "f64": "d", "i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i",
    "u32": "I", "i64": "q", "u64": "Q", "bool": "I", "bf16": "H",
}  # fmt: skip
# By their bits in `scalar_types`. A bf16 is left out, since struct cannot round a number to it.
_VALUE_TYPES = {
    1 << bit: name
    for bit, name in enumerate("f32 f16 bf16 f64 i8 u8 i16 u16 i32 u32 i64 u64".split())
    if name != "bf16"
}
_VARIABLE_SET = 1


class Resource(NamedTuple):
    """A binding, or a parameter or a variable of CUDA, HIP or OpenCL C."""

    names: list[str]
    set: int
    binding: int
    length: int  # of an array of buffers; else 1
    alignment: int
    scalar_types: int  # a bit for each type that its arrays may have; 0 for any
    element_stride: int
    element_size: int
    value_size: int
    used: bool
    written: bool
    is_value: bool


class PushMember(NamedTuple):
    name: str
    type: str
    offset: int
    length: int
    stride: int


class _Plan(NamedTuple):
    """How a flat tuple of values becomes bindings and push constants."""

    places: bytes  # see `place` in extension/kernel.c
    pick: Callable[[tuple[Any, ...]], tuple[Any, ...]]
    pack: Callable[..., bytes]


class Kernel:
    """A compiled kernel, from the file `path` or from `source`, which is text or SPIR-V.

    With `source`, `path` names it in messages, and its ending gives the language.
    """

    def __init__(
        self,
        device: Device,
        path: Path | None = None,
        *,
        source: str | bytes | None = None,
        entry: str | None = None,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[Path] = (),
        constants: Mapping[int, float] | None = None,
        group_size: Grid = (),
        shared_size: int = 0,
        local_sizes: Sequence[int] = (),
        subgroup_size: int = 0,
        unchecked: bool = False,
        strict_math: bool = False,
        portable: bool = False,
    ) -> None:
        if path is None and source is None:
            raise TypeError("a kernel needs a path or source")
        sizes = group_size if isinstance(group_size, tuple) else (group_size,)
        self.device = device
        self._options = (
            device._queue,
            os.fsencode(path or "kernel"),
            source,
            entry,
            tuple(_define(name, value) for name, value in (defines or {}).items()),
            tuple(map(os.fsencode, include_dirs)),
            tuple(_constant(number, value) for number, value in (constants or {}).items()),
            sizes + (0,) * (3 - len(sizes)),
            shared_size,
            struct.pack(f"{len(local_sizes)}I", *local_sizes),
            subgroup_size,
            unchecked,
            strict_math,
        )
        self._create(portable)

    def _create(self, portable: bool) -> None:
        made = _weft.create_kernel(*self._options, portable, False)
        self._handle, self.label, self.group_size, resources, members = made
        self.resources = [Resource(*fields) for fields in resources]
        self.push_members = [PushMember(*fields) for fields in members]
        self._plans: dict[tuple[Any, ...], _Plan] = {}
        self._lacks_names = not any(resource.names for resource in self.resources)

    def _prepare_native(self, keys: list[int | str], values: Sequence[Any]) -> None:
        """A vendor's compiler tells no names or types, so clang is asked if a call needs them."""
        if not any(resource.names for resource in self.resources) and any(
            isinstance(key, str) or type(value) in (bool, int, float, tuple, list)
            for key, value in zip(keys, values, strict=True)
        ):
            try:
                resources = _weft.create_kernel(*self._options, False, True)[3]
            except Error as error:
                advice = "takes its parameters in order, and values with a size, as np.float32(1)"
                raise TypeError(f"{self.label} {advice}, since {error}") from None
            self.resources = [Resource(*fields) for fields in resources]
        if any(r.set == _VARIABLE_SET and set(r.names) & set(keys) for r in self.resources):
            self._create(portable=True)

    def __repr__(self) -> str:
        return f"<weft.Kernel {self.label} on {self.device.info.selector}>"

    def __call__(self, groups: Grid, /, *ordered: Any, **named: Any) -> None:
        """Runs a grid of groups. Arguments with no name go to the resources in their order."""
        self._run(False, groups, ordered, named)

    def threads(self, threads: Grid, /, *ordered: Any, **named: Any) -> None:
        """The same, with `threads` rounded up to whole groups."""
        self._run(True, threads, ordered, named)

    def _run(self, by_threads: bool, grid: Grid, ordered: Any, named: dict[str, Any]) -> None:
        values = (*ordered, *named.values())
        key = (len(ordered), *named)
        if plan := self._plans.get(key):  # such a call has had only weft.Arrays and numbers before
            places, pick, pack = plan
            try:
                push = pack(*pick(values))
                queue = self.device._queue
                return _weft.dispatch(queue, self._handle, by_threads, grid, places, values, push)
            except (TypeError, OverflowError, struct.error):
                pass
        keys = [*range(len(ordered)), *named]
        if self._lacks_names:
            self._prepare_native(keys, values)
        call = _Call(self, keys, values)
        plan, flat = call.plan(), tuple(call.values)
        push = plan.pack(*plan.pick(flat))
        _weft.dispatch(self.device._queue, self._handle, by_threads, grid, plan.places, flat, push)
        if len(flat) == len(values) and all(map(operator.is_, flat, values)):
            self._plans[key] = plan
        for finish in call.finishers:
            finish()


def _define(name: str, value: object) -> bytes:
    return f"{name}={int(value) if isinstance(value, bool) else value}".encode()


def _constant(number: int, value: float) -> tuple[int, int, float]:
    is_real = isinstance(value, float | np.floating)
    return (number, 0, float(value)) if is_real else (number, int(value), 0.0)


class _Call:
    """Matches one call's arguments with the kernel's reflection, and flattens them."""

    def __init__(self, kernel: Kernel, keys: list[int | str], values: Sequence[Any]) -> None:
        self.kernel = kernel
        self.values: list[Any] = []
        self.places = b""
        self.scalars: list[tuple[int, str, int]] = []  # offset, struct code, place in `values`
        self.finishers: list[Callable[[], None]] = []
        self.on_host: list[HostArgument] = []
        self.host_positions: list[int] = []  # of those in `values`
        given: list[Resource | PushMember] = []
        for key, value in zip(keys, values, strict=True):
            parameter = self.find(key)
            if parameter in given:
                raise TypeError(f"{kernel.label} got {key!r} twice")
            given.append(parameter)
            if isinstance(parameter, Resource):
                self.add_resource(key, parameter, value)
            else:
                self.add_member(parameter, value)
        if missing := [member.name for member in kernel.push_members if member not in given]:
            raise TypeError(f"{kernel.label} needs the push constants {', '.join(missing)}")
        arrays, downloads = upload(kernel.device, self.on_host)
        self.finishers += downloads
        for position, array in zip(self.host_positions, arrays, strict=True):
            self.values[position] = array

    def find(self, key: int | str) -> Resource | PushMember:
        kernel = self.kernel
        found: list[Resource | PushMember] = [m for m in kernel.push_members if m.name == key]
        found += [r for i, r in enumerate(kernel.resources) if key == i or key in r.names]
        if len(found) != 1:
            names = ["/".join(r.names) for r in kernel.resources]
            names += [member.name for member in kernel.push_members]
            amount = "more than one" if found else "no"
            raise TypeError(f"{kernel.label} has {amount} parameter {key!r}: {', '.join(names)}")
        return found[0]

    def add_member(self, member: PushMember, value: Any) -> None:
        items = list(value) if np.ndim(value) else [value]
        code = _STRUCT_CODES[member.type]
        try:
            struct.pack(f"<{member.length}{code}", *items)
        except (struct.error, OverflowError):
            wanted = f"{member.length} of type {member.type}"
            raise TypeError(f"{member.name} takes {wanted}, not {value!r}") from None
        for i, item in enumerate(items):
            self.scalars.append((member.offset + i * member.stride, code, len(self.values)))
            self.values.append(item)

    def add_resource(self, key: int | str, resource: Resource, value: Any) -> None:
        several = resource.length > 1 and isinstance(value, list | tuple)
        for element, item in enumerate(value if several else [value]):
            packed = 0, 0
            is_record = isinstance(item, np.generic | np.ndarray) and item.dtype.kind == "V"
            is_bytes = is_record or isinstance(item, bytes)
            if not resource.is_value:
                item = self.to_array(key, item, resource.written)
            elif resource.scalar_types in _VALUE_TYPES and not is_bytes:
                packed = self.add_numbers(key, resource, item)
            elif isinstance(item, np.generic | np.ndarray):
                item = item.tobytes()
            elif not is_bytes:
                raise TypeError(f"{key!r} needs a value with a size, such as np.float32({item!r})")
            position = len(self.values) - (packed[1] > 0)
            place = position, resource.set, resource.binding, element, resource.is_value, *packed
            contents = resource.scalar_types, resource.element_stride, resource.element_size
            self.places += struct.pack("10I", *place, *contents)
            if not packed[1]:
                self.values.append(item)

    def add_numbers(self, key: int | str, resource: Resource, value: Any) -> tuple[int, int]:
        """Packs a value as push constants are, after the others. Gives its offset and size."""
        kind = _VALUE_TYPES[resource.scalar_types]
        size = struct.calcsize(_STRUCT_CODES[kind])
        offset = max((at + 8 for at, _, _ in self.scalars), default=0)
        self.add_member(
            PushMember(str(key), kind, offset, resource.value_size // size, size), value
        )
        return offset, resource.value_size

    def to_array(self, key: int | str, value: Any, written: bool) -> Array | None:
        """None for an array on the host, which is uploaded once all of them are known."""
        if isinstance(value, Array):
            return value
        if not hasattr(value, "__dlpack__"):
            raise TypeError(f"{key!r} takes a weft.Array, a NumPy array or a tensor, not {value!r}")
        device = self.kernel.device
        if not is_on_host(value):
            array = from_dlpack(device, value)
            on_its_stream = device._stream is not None
            barrier = lambda: _weft.native_barrier(device._queue, array)  # noqa: E731
            self.finishers.append(barrier if on_its_stream else device.wait)
            return array
        host = value if isinstance(value, np.ndarray) else np.from_dlpack(value)
        if written and not host.flags.writeable:
            raise ValueError(f"the kernel writes {key!r}, which is read-only")
        self.on_host.append(HostArgument(key, host, written))
        self.host_positions.append(len(self.values))
        return None

    def plan(self) -> _Plan:
        layout, order = "<", []
        for offset, code, position in sorted(self.scalars):
            layout += f"{offset - struct.calcsize(layout)}x{code}"
            order.append(position)
        # For fewer than two items, only a slice makes itemgetter() give a tuple.
        few = slice(order[0], order[0] + 1) if order else slice(0)
        pick = operator.itemgetter(*order) if len(order) > 1 else operator.itemgetter(few)
        return _Plan(self.places, pick, struct.Struct(layout).pack)

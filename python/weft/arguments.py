"""Matches the arguments of a kernel's call with what the kernel declares."""

import functools
import operator
import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from weft import interop
from weft.array import Array, host_view
from weft.creation import to_device
from weft.image import Image, Sampler
from weft.libraries import Library
from weft.reflection import SAMPLER, UNIFORM_BUFFER, VALUE, Member, Resource
from weft.upload import HostArgument, upload

if TYPE_CHECKING:
    from weft.kernel import Kernel

Key = int | str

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


class Plan(NamedTuple):
    """How a flat tuple of values becomes bindings and push constants."""

    places: bytes  # see `place` in extension/dispatch.c
    pick: Callable[[tuple[Any, ...]], tuple[Any, ...]]
    pack: Callable[..., bytes]
    first_buffer: int | None  # its position among the values


class _Buffer(NamedTuple):
    key: Key
    position: int  # among the values
    written: bool


def _items_of(member: Member, value: Any) -> list[Any]:
    if isinstance(value, Array) and member.type == "u64":
        raise TypeError(f"{member.name} takes a number, such as the `address` of {value}")
    items = list(value) if np.ndim(value) else [value]
    try:
        struct.pack(f"<{member.length}{_STRUCT_CODES[member.type]}", *items)
    except (struct.error, OverflowError, TypeError):
        wanted = f"{member.length} of type {member.type}"
        raise TypeError(f"{member.name} takes {wanted}, not {value!r}") from None
    return items


def pack_members(label: str, members: Sequence[Member], named: dict[str, Any]) -> bytes:
    """A whole block of push constants or of uniforms."""
    if missing := [member.name for member in members if member.name not in named]:
        raise TypeError(f"{label} needs {', '.join(missing)} too")
    if unknown := named.keys() - {member.name for member in members}:
        raise TypeError(f"{label} has no push constant {', '.join(sorted(unknown))}")
    block = bytearray()
    for member in sorted(members, key=lambda member: member.offset):
        for i, item in enumerate(_items_of(member, named[member.name])):
            block = block.ljust(member.offset + i * member.stride, b"\0")
            block += struct.pack(f"<{_STRUCT_CODES[member.type]}", item)
    return bytes(block)


def unpack_members(members: Sequence[Member], block: bytes) -> dict[str, Any]:
    def item(member: Member, i: int) -> Any:
        code = _STRUCT_CODES[member.type]
        return struct.unpack_from(f"<{code}", block, member.offset + i * member.stride)[0]

    return {member.name: [item(member, i) for i in range(member.length)] for member in members}


def _spread_push(kernel: "Kernel", keys: list[Key], values: Sequence[Any]) -> list[tuple[Key, Any]]:
    """An ordered argument after the resources holds all push constants, as bytes."""
    pairs: list[tuple[Key, Any]] = []
    for key, value in zip(keys, values, strict=True):
        has_bytes = isinstance(value, bytes | np.generic | np.ndarray)
        if key != len(kernel.resources) or not kernel.push_members or not has_bytes:
            pairs.append((key, value))
            continue
        block = value if isinstance(value, bytes) else value.tobytes()
        try:
            pairs += unpack_members(kernel.push_members, block).items()
        except struct.error:
            raise TypeError(
                f"{kernel.label} has over {len(block)} bytes of push constants"
            ) from None
    return pairs


class Arguments:
    """One call's arguments, flattened."""

    def __init__(self, kernel: "Kernel", keys: list[Key], values: Sequence[Any]) -> None:
        self.kernel = kernel
        self.values: list[Any] = []
        self.places = b""
        self.scalars: list[tuple[int, str, int]] = []  # offset, struct code, place in `values`
        self.buffers: list[_Buffer] = []
        uniforms: dict[tuple[int, int], dict[str, Any]] = {}
        given: list[Resource | Member] = []
        for key, value in _spread_push(kernel, keys, values):
            parameter = self._find(key)
            if parameter in given:
                raise TypeError(f"{kernel.label} got {key!r} twice")
            given.append(parameter)
            if isinstance(parameter, Resource):
                self._add_resource(key, parameter, value)
            elif parameter in kernel.push_members:
                self._add_member(parameter, value)
            else:
                uniforms.setdefault((parameter.set, parameter.binding), {})[parameter.name] = value
        missing = [member for member in kernel.push_members if member not in given]
        if missing and not kernel._defaults:
            names = ", ".join(member.name for member in missing)
            raise TypeError(f"{kernel.label} needs the push constants {names}")
        for member in missing:
            self._add_member(member, kernel._defaults[member.name])
        for place, named in uniforms.items():
            self._add_uniforms(place, named)

    def _find(self, key: Key) -> Resource | Member:
        kernel = self.kernel
        found: list[Resource | Member] = [m for m in kernel.push_members if m.name == key]
        found += [r for i, r in enumerate(kernel.resources) if key == i or key in r.names]
        found = found or [member for member in kernel.uniform_members if member.name == key]
        if len(found) != 1:
            names = ["/".join(r.names) for r in kernel.resources]
            names += [member.name for member in kernel.push_members + kernel.uniform_members]
            amount = "more than one" if found else "no"
            raise TypeError(f"{kernel.label} has {amount} parameter {key!r}: {', '.join(names)}")
        return found[0]

    def _add_member(self, member: Member, value: Any) -> None:
        for i, item in enumerate(_items_of(member, value)):
            offset = member.offset + i * member.stride
            self.scalars.append((offset, _STRUCT_CODES[member.type], len(self.values)))
            self.values.append(item)

    def _add_uniforms(self, place: tuple[int, int], named: dict[str, Any]) -> None:
        kernel = self.kernel
        members = [m for m in kernel.uniform_members if (m.set, m.binding) == place]
        block = pack_members(kernel.label, members, named)
        array = to_device(kernel.device, np.frombuffer(block + bytes(-len(block) % 16), np.uint8))
        resource = next(r for r in kernel.resources if (r.set, r.binding) == place)
        self._add_resource(members[0].name, resource, array)

    def _add_resource(self, key: Key, resource: Resource, value: Any) -> None:
        several = resource.length > 1 and isinstance(value, list | tuple)
        for element, item in enumerate(value if several else [value]):
            packed = 0, 0
            is_record = isinstance(item, np.generic | np.ndarray) and item.dtype.kind == "V"
            is_bytes = is_record or isinstance(item, bytes)
            if resource.type <= UNIFORM_BUFFER:
                if not interop.is_tensor(item):
                    wanted = "a weft.Array, a NumPy array or a tensor"
                    raise TypeError(f"{key!r} takes {wanted}, not {item!r}")
                self.buffers.append(_Buffer(key, len(self.values), resource.written))
            elif resource.type != VALUE:
                kind = Sampler if resource.type == SAMPLER else Image
                if not isinstance(item, kind):
                    raise TypeError(f"{key!r} takes a weft.{kind.__name__}, not {item!r}")
            elif resource.scalar_types in _VALUE_TYPES and not is_bytes:
                packed = self._add_numbers(key, resource, item)
            elif isinstance(item, np.generic | np.ndarray):
                item = item.tobytes()
            elif not is_bytes:
                raise TypeError(f"{key!r} needs a value with a size, such as np.float32({item!r})")
            position = len(self.values) - (packed[1] > 0)
            place = position, resource.set, resource.binding, element, resource.type, *packed
            contents = resource.scalar_types, resource.element_stride, resource.element_size
            self.places += struct.pack("10I", *place, *contents)
            if not packed[1]:
                self.values.append(item)

    def _add_numbers(self, key: Key, resource: Resource, value: Any) -> tuple[int, int]:
        """Packs a value as push constants are, after the others. Gives its offset and size."""
        kind = _VALUE_TYPES[resource.scalar_types]
        size = struct.calcsize(_STRUCT_CODES[kind])
        offset = max((at + 8 for at, _, _ in self.scalars), default=0)
        self._add_member(Member(str(key), kind, offset, resource.value_size // size, size), value)
        return offset, resource.value_size

    def plan(self) -> Plan:
        layout, order = "<", []
        for offset, code, position in sorted(self.scalars):
            layout += f"{offset - struct.calcsize(layout)}x{code}"
            order.append(position)
        # For fewer than two items, only a slice makes itemgetter() give a tuple.
        few = slice(order[0], order[0] + 1) if order else slice(0)
        pick = operator.itemgetter(*order) if len(order) > 1 else operator.itemgetter(few)
        first = self.buffers[0].position if self.buffers else None
        return Plan(self.places, pick, struct.Struct(layout).pack, first)

    # ---- Making the buffers fit to be bound ----

    def as_tensors(self) -> tuple[Library, tuple[Any, ...]] | None:
        """The values for a launch on another library's stream, if all buffers are its tensors."""
        device, values = self.kernel.device, list(self.values)
        libraries = set()
        for _, position, written in self.buffers:
            tensor = values[position]
            if isinstance(tensor, Array) or interop.is_on_host(tensor):
                return None
            if not (library := interop.checked_library(device, tensor)):
                return None
            values[position] = library.plain(tensor, written)
            if not library.locate(values[position], False):
                return None
            libraries.add(library)
        return (libraries.pop(), tuple(values)) if len(libraries) == 1 else None

    def stage(self, exchange: interop.Exchange) -> list[Callable[[], None]]:
        """Makes each buffer a contiguous weft.Array. Gives the steps that bring writes back."""
        values, on_host = self.values, {}
        for key, position, written in self.buffers:
            if isinstance(value := values[position], Array):
                continue
            if not interop.is_on_host(value):
                values[position] = exchange.borrow(value, written)
                continue
            host = interop.on_host(value)
            if written and not host.flags.writeable:
                raise ValueError(f"the kernel writes {key!r}, which is read-only")
            on_host[position] = HostArgument(key, host, written)
        arrays, downloads = upload(self.kernel.device, list(on_host.values()))
        for position, array in zip(on_host, arrays, strict=True):
            values[position] = array
        return self._close_gaps() + downloads

    def _close_gaps(self) -> list[Callable[[], None]]:
        """Kernels take contiguous memory, so a strided view is copied, and perhaps copied back."""
        views = [(buffer, self.values[buffer.position]) for buffer in self.buffers]
        copies: dict[object, Array] = {}
        steps: list[Callable[[], None]] = []
        for buffer, view in views:
            if view.is_contiguous:
                continue
            for other, other_view in views:
                if (buffer.written or other.written) and _overlap_partly(view, other_view):
                    raise ValueError(
                        f"{buffer.key!r} and {other.key!r} overlap and the kernel writes there, "
                        "but not both are contiguous; pass a copy"
                    )
            if (identity := _identity(view)) not in copies:
                copies[identity] = view.copy()
            self.values[buffer.position] = copies[identity]
            if buffer.written:
                steps.append(functools.partial(view.write, copies[identity]))
        return steps


def _identity(view: Array) -> tuple[object, ...]:
    return view._buffer, view._offset, view.shape, view._strides, view.dtype


def _overlap_partly(a: Array, b: Array) -> bool:
    if a._buffer is not b._buffer or _identity(a) == _identity(b):
        return False
    # NumPy compares only the layouts, so these addresses are never read.
    first, second = (np.asarray(host_view(x, 4096 + x._offset)) for x in (a, b))
    return np.shares_memory(first, second)

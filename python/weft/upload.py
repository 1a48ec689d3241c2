"""Takes the NumPy arrays of one kernel call to the device, and back.

Arrays that share memory on the host share it on the device, so the kernel sees what it would see
in place, and no write is lost.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weft.array import Array
from weft.creation import to_device
from weft.device import Device
from weft.dtypes import checked_type


class HostArgument(NamedTuple):
    name: int | str
    data: NDArray[Any]
    written: bool


Download = Callable[[], None]


def upload(device: Device, arguments: list[HostArgument]) -> tuple[list[Array], list[Download]]:
    """An array for each argument, and the functions that copy the written ones back."""
    arrays: dict[int, Array] = {}
    downloads: list[Download] = []
    for group in _overlapping_groups(arguments):
        members = [arguments[i] for i in group]
        if all(_is_same_view(members[0].data, member.data) for member in members[1:]):
            placed = [to_device(device, members[0].data)] * len(members)
        else:
            placed = _upload_together(device, members)
        arrays.update(zip(group, placed, strict=True))
        downloads += [_download(m, a) for m, a in zip(members, placed, strict=True) if m.written]
    return [arrays[i] for i in range(len(arguments))], downloads


def _download(argument: HostArgument, array: Array) -> Download:
    return lambda: np.copyto(argument.data, array.numpy())


def _overlapping_groups(arguments: list[HostArgument]) -> list[list[int]]:
    """Groups the arguments' positions, so that a write in one group never shows in another."""
    groups: list[list[int]] = []
    for position, argument in enumerate(arguments):
        linked = [g for g in groups if any(_must_share(argument, arguments[i]) for i in g)]
        groups = [g for g in groups if g not in linked] + [sum(linked, [position])]
    return groups


def _must_share(a: HostArgument, b: HostArgument) -> bool:
    return a.data is b.data or ((a.written or b.written) and np.shares_memory(a.data, b.data))


def _is_same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return a.__array_interface__ == b.__array_interface__


def _upload_together(device: Device, members: list[HostArgument]) -> list[Array]:
    if not all(member.data.flags.c_contiguous for member in members):
        names = " and ".join(repr(member.name) for member in reversed(members))
        raise ValueError(
            f"{names} overlap and the kernel writes there, but not all are contiguous; pass a copy"
        )
    addresses = [member.data.ctypes.data for member in members]
    offsets = [address - min(addresses) for address in addresses]
    size = max(at + member.data.nbytes for at, member in zip(offsets, members, strict=True))
    joined = np.empty(size, np.uint8)
    for at, member in zip(offsets, members, strict=True):
        joined[at : at + member.data.nbytes] = member.data.reshape(-1).view(np.uint8)
    buffer = to_device(device, joined)._buffer
    return [
        Array(device, member.data.shape, checked_type(member.data.dtype), buffer, at)
        for at, member in zip(offsets, members, strict=True)
    ]

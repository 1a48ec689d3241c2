"""An exception for each of the C API's statuses."""

from collections.abc import Mapping
from typing import NoReturn


class Error(Exception):
    """The base of Weft's exceptions."""


class InvalidError(Error, ValueError):
    """A wrong argument, or a malformed module."""


class UnsupportedError(Error):
    """A feature or a size that the device or Weft lacks."""


class CompileError(Error):
    """A fault in a kernel's source or in an expression."""


class NoDeviceError(Error):
    """No device fits the selector."""


class OutOfMemoryError(Error, MemoryError):
    """On the host or the device, which stays usable."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class DriverError(Error):
    """A driver or a compiler library failed, or is missing."""


class DeviceLostError(Error):
    """Nothing works on this device any more."""


_IN_ORDER = [
    InvalidError,
    UnsupportedError,
    CompileError,
    NoDeviceError,
    OutOfMemoryError,
    FileError,
    DriverError,
    DeviceLostError,
]
_BY_STATUS = dict(enumerate(_IN_ORDER, 2))  # from WEFT_ERROR_INVALID on


def raise_for(status: int, message: bytes) -> NoReturn:
    raise _BY_STATUS.get(status, Error)(message.decode(errors="replace"))


def choose(what: str, name: str, numbers: Mapping[str, int]) -> int:
    """The number that the C API has for one of an option's names."""
    if name not in numbers:
        raise ValueError(f"{what} is one of {', '.join(map(repr, numbers))}, not {name!r}")
    return numbers[name]


def numbered(*names: str) -> dict[str, int]:
    """For choose(): the names of an enumeration, in its order."""
    return {name: number for number, name in enumerate(names)}

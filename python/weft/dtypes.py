"""Element types: NumPy's, their numbers in the C API and in DLPack, and promotion."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from weft import _weft

DType = np.dtype[Any]
Number = bool | int | float | complex | np.number[Any] | np.bool_
NUMBERS = (bool, int, float, complex, np.number, np.bool_)

bfloat16: DType = np.dtype([("bf16", "<u2")])
"""NumPy has no such type, so on the host these are records that hold the bits."""

BOOL, U8, I32, U32, I64, U64, F32, F64, C64, C128 = map(
    np.dtype, ("?", "u1", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16")
)

_NAMED: dict[str, DType] = {"bf16": bfloat16, "bool8": BOOL} | {
    name: np.dtype(f"{name[0]}{int(name[1:]) // 8}") for name in _weft.TYPES if name[1:].isdigit()
}
TYPE_NAMES = {dtype: name for name, dtype in _NAMED.items()}
TYPE_NUMBERS = {dtype: _weft.TYPES.index(name) for name, dtype in _NAMED.items()}
TYPES = {number: dtype for dtype, number in TYPE_NUMBERS.items()}
PARTS: dict[DType, DType] = {C64: F32, C128: F64}
# For each type: its number, that of the scalars which a kernel sees in it, and its size.
DESCRIPTIONS = {
    dtype: (number, TYPE_NUMBERS[U8 if dtype == BOOL else PARTS.get(dtype, dtype)], dtype.itemsize)
    for dtype, number in TYPE_NUMBERS.items()
}

_DLPACK_KINDS = {"i": 0, "u": 1, "f": 2, "V": 4, "c": 5, "b": 6}
DLPACK_CODES = {dtype: (_DLPACK_KINDS[dtype.kind], 8 * dtype.itemsize) for dtype in TYPE_NUMBERS}
DLPACK_TYPES = {code: dtype for dtype, code in DLPACK_CODES.items()}


def name_of(dtype: DType) -> str:
    return "bfloat16" if dtype == bfloat16 else str(dtype)


def checked_type(dtype: DTypeLike) -> DType:
    element = np.dtype(dtype)
    if element.hasobject or not element.isnative:
        raise TypeError(f"a device cannot use {element}")
    return element


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or dtype == bfloat16


def _round_to_bfloat16(values: NDArray[Any]) -> NDArray[Any]:
    """Rounds once, to nearest even: going through float32 would round twice."""
    exact = values.astype(np.float64, casting="same_kind")
    with np.errstate(over="ignore", invalid="ignore"):
        spacing = np.ldexp(1.0, np.maximum(np.frexp(exact)[1], -125) - 8)
        rounded = np.asarray(np.rint(exact / spacing) * spacing, np.float32)
    return np.asarray(rounded.view(np.uint32) >> 16, np.uint16).view(bfloat16)


def convert(data: ArrayLike, dtype: DTypeLike | None) -> NDArray[Any]:
    """np.asarray(), but bfloat16 counts as numbers, where NumPy would convert its bits."""
    if dtype is not None and np.dtype(dtype) == bfloat16:
        host = np.asarray(data)
        return host if host.dtype == bfloat16 else _round_to_bfloat16(host)
    if dtype is not None and getattr(data, "dtype", None) == bfloat16:
        bits = np.asarray(data).view(np.uint16).astype(np.uint32)
        data = np.asarray(bits << 16).view(np.float32)
    return np.asarray(data, dtype)


@functools.cache
def promote(a: DType, b: DType) -> DType:
    """NumPy's rule. A bfloat16 absorbs integers, and beside any other float counts as a float32."""
    if bfloat16 not in (a, b):
        return np.promote_types(a, b)
    other = b if a == bfloat16 else a
    return np.promote_types(F32, other) if other.kind in "fc" else bfloat16


def promote_number(dtype: DType, number: Number) -> DType:
    """As in NumPy 2, a Python number changes an array's type only if it is of a higher kind."""
    if isinstance(number, np.generic):
        return promote(dtype, number.dtype)
    if isinstance(number, complex):
        return promote(dtype, C128 if dtype.kind in "biu" else C64)
    if isinstance(number, float):
        return F64 if dtype.kind in "biu" else dtype
    return I64 if dtype == BOOL and not isinstance(number, bool) else dtype

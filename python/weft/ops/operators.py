"""Python's operators, with NumPy's types and results, as expressions for a map."""

import functools
from typing import Any

import numpy as np

from weft import _weft, interop
from weft.array import Array, allocate
from weft.dtypes import (
    BOOL,
    C64,
    C128,
    F32,
    F64,
    I64,
    NUMBERS,
    PARTS,
    TYPE_NAMES,
    U64,
    DType,
    Number,
    bfloat16,
    convert,
    is_float,
    name_of,
    promote,
    promote_number,
)
from weft.layout import broadcast_shapes
from weft.ops.common import Tensor, check_tensor, operation
from weft.ops.expressions import ARRAY, SCALAR, Listed, length_of, scalar

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_SIGNS_DIFFER = "r != 0 && (r < 0) != (y < 0)"
_FOR_BOOLEANS = {"+": "x | y", "*": "x & y", "&": "x & y", "|": "x | y", "^": "x ^ y"}
_FOR_INTEGERS = {
    "//": f"r = x % y; y == 0 ? 0 : x / y - ({_SIGNS_DIFFER})",
    "%": f"r = x % y; y == 0 ? 0 : {_SIGNS_DIFFER} ? r + y : r",
    "<<": "y < 0 || y >= BITS ? 0 : x << y",
    ">>": "y < 0 || y >= BITS ? (x < 0 ? -1 : 0) : x >> y",
    **{symbol: f"x {symbol} y" for symbol in "+-*&|^"},
}
_FOR_COMPLEX = {"**": "pow(x, y)", **{symbol: f"x {symbol} y" for symbol in "+-*/"}}
_FOR_FLOATS = {
    "//": f"r = fmod(x, y); y == 0 ? x / y : round((x - r) / y) - ({_SIGNS_DIFFER})",
    "%": f"r = fmod(x, y); {_SIGNS_DIFFER} ? r + y : r",
    **_FOR_COMPLEX,
}


def _cast(dtype: DType) -> str:
    """The cast to the type in which values of `dtype` are computed."""
    if dtype not in TYPE_NAMES:
        raise TypeError(f"arithmetic needs numbers, not {dtype}")
    return "f32" if is_float(dtype) and dtype != F64 else TYPE_NAMES[dtype].replace("bool8", "bool")


def _common_type(a: Any, b: Any) -> DType:
    """Of two operands, at least one of which is an array."""
    for each in a, b:
        _cast(each.dtype if isinstance(each, Array) else BOOL)
    if not isinstance(a, Array):
        return promote_number(b.dtype, a)
    return promote(a.dtype, b.dtype) if isinstance(b, Array) else promote_number(a.dtype, b)


def for_device(dtype: DType, like: Array) -> DType:
    """Where NumPy would choose double precision, a device that lacks it uses single."""
    if like.device._has_doubles:
        return dtype
    return F32 if dtype == F64 else C64 if dtype == C128 else dtype


def _listed(name: str, value: Any, dtype: DType) -> tuple[str, int, Any]:
    if isinstance(value, Array):
        return name, ARRAY, value
    if dtype.kind in "iu":
        if not np.iinfo(dtype).min <= int(value) <= np.iinfo(dtype).max:
            raise OverflowError(f"{value} does not fit {dtype}")
    elif dtype.itemsize == 2:
        value = float(convert(convert(value, dtype), F32))
    return name, SCALAR, scalar(value, dtype)


def _power_by_squaring(exponent: int) -> str:
    squares = "".join(f"p{i + 1} = p{i} * p{i}; " for i in range(exponent.bit_length() - 1))
    factors = [f"p{i}" for i in range(exponent.bit_length()) if exponent >> i & 1]
    return f"p0 = x; {squares}{' * '.join(factors) or '1'}"


@functools.cache
def _formula(symbol: str, dtype: DType) -> str:
    if symbol in _COMPARISONS:
        formula = f"x {symbol} y" if dtype.kind != "c" or symbol in ("==", "!=") else None
    else:
        tables = {"b": _FOR_BOOLEANS, "i": _FOR_INTEGERS, "u": _FOR_INTEGERS, "c": _FOR_COMPLEX}
        formula = tables.get(dtype.kind, _FOR_FLOATS).get(symbol)
    if formula is None:
        advice = "; convert with astype()" if symbol == "**" else ""
        raise TypeError(f"`{symbol}` does not work on these operands of {name_of(dtype)}{advice}")
    return formula.replace("BITS", str(8 * dtype.itemsize))


def _rank(dtype: DType) -> int:
    """A result may replace an array of its own kind, or of a higher one."""
    return "buifc".index("f" if dtype == bfloat16 else dtype.kind)


def _run(expression: str, listed: Listed, dtype: DType, out: Array | None) -> Array:
    arrays = [value for _, kind, value in listed if kind == ARRAY]
    shape = broadcast_shapes(*[each.shape for each in arrays])
    if out is None:
        out = allocate(arrays[0].device, shape, dtype, length_of(arrays))
    elif shape != out.shape:
        raise ValueError(f"a result of the shape {shape} cannot replace {out}")
    elif _rank(dtype) > _rank(out.dtype):
        raise TypeError(f"a result of {name_of(dtype)} cannot replace {out}")
    _weft.map(out.device._thread.queue, (out,), expression, listed)
    return out


def _is_integer(value: Any) -> bool:
    return (
        value.dtype.kind in "iu"
        if isinstance(value, Array)
        else isinstance(value, int | np.integer)
    )


def _compare_integers(symbol: str, a: Any, b: Any) -> Array:
    """Exact for any two, though no type may hold both."""
    operands: Listed = []
    for name, value in ("a", a), ("b", b):
        if isinstance(value, Array):
            operands.append((name, ARRAY, value))
        else:
            operands.append(_listed(name, value, U64 if int(value) >= 2**63 else I64))
    signs = f"(b < 0) {symbol} (a < 0)"
    return _run(f"(a < 0) != (b < 0) ? {signs} : a {symbol} b", operands, BOOL, None)


def binary(symbol: str, a: Any, b: Any, out: Array | None = None) -> Array:
    like, other = (a, b) if isinstance(a, Array) else (b, a)
    if not isinstance(other, (Array, *NUMBERS)):
        if not interop.is_tensor(other):
            return NotImplemented  # type: ignore[no-any-return]
        check_tensor(f"operator{symbol}", "other", other)
        with interop.Exchange(like.device) as exchange:
            other = exchange.borrow(other, written=False)
            return binary(symbol, like, other, out) if like is a else binary(symbol, other, like)
    dtype = _common_type(a, b)
    if symbol in _COMPARISONS and _is_integer(a) and _is_integer(b):
        if dtype.kind == "f" or (isinstance(other, int) and not 0 <= other < 128):
            return _compare_integers(symbol, a, b)
    if dtype.kind in "biu" and symbol == "/":
        dtype = F64
    elif dtype == BOOL and symbol in ("//", "%", "**", "<<", ">>"):
        dtype = np.dtype(np.int8)
    dtype = for_device(dtype, like)
    cast = _cast(dtype)
    if symbol == "**" and isinstance(b, int) and (b == 2 or dtype.kind in "iu"):
        if not 0 <= b < 2**32:
            raise ValueError(f"the exponent of integers is from 0 to 2^32 - 1, not {b}")
        return _run(f"x = {cast}(a); {_power_by_squaring(b)}", [("a", ARRAY, a)], dtype, out)
    expression = f"x = {cast}(a); y = {cast}(b); {_formula(symbol, dtype)}"
    listed = [_listed("a", a, dtype), _listed("b", b, dtype)]
    return _run(expression, listed, BOOL if symbol in _COMPARISONS else dtype, out)


def unary(symbol: str, x: Any) -> Array:
    kind, dtype = x.dtype.kind, x.dtype
    _cast(dtype)
    if (symbol == "~" and kind not in "biu") or (symbol in "+-" and kind == "b"):
        raise TypeError(f"`{symbol}` does not work on {name_of(dtype)}")
    expression = "!x" if (symbol, kind) == ("~", "b") else f"{symbol}(x)"
    dtype = PARTS.get(dtype, dtype) if symbol == "abs" else dtype
    return _run(expression, [("x", ARRAY, x)], dtype, None)


@operation
def where(
    condition: Tensor, x: Tensor | Number, y: Tensor | Number, *, out: Tensor | None = None
) -> Array:
    """`x` where the condition holds, and `y` elsewhere. Each is an array or a number."""
    if isinstance(x, Array) or isinstance(y, Array):
        dtype = _common_type(x, y)
    else:
        dtype = np.result_type(x, y)
    dtype = for_device(dtype, condition)
    listed = [("c", ARRAY, condition), _listed("x", x, dtype), _listed("y", y, dtype)]
    return _run(f"c != 0 ? {_cast(dtype)}(x) : {_cast(dtype)}(y)", listed, dtype, out)

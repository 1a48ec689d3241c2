"""The operators and reductions of an array, which all lead to weft.ops."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

import weft
from weft.layout import Axes

if TYPE_CHECKING:
    from weft.array import Array

Binary = Callable[[Any, Any], "Array"]


def _forward(symbol: str) -> Binary:
    return lambda a, b: weft.ops.operators.binary(symbol, a, b)


def _reflected(symbol: str) -> Binary:
    return lambda b, a: weft.ops.operators.binary(symbol, a, b)


def _in_place(symbol: str) -> Binary:
    return lambda a, b: weft.ops.operators.binary(symbol, a, b, out=a)


def _unary(symbol: str) -> Callable[[Any], "Array"]:
    return lambda x: weft.ops.operators.unary(symbol, x)


class Arithmetic:
    """Each operator is one kernel. weft.ops.map() fuses a whole expression into one."""

    __slots__ = ()
    __array_priority__ = 100  # NumPy's scalars and arrays leave mixed operators to these.

    __add__, __radd__, __iadd__ = _forward("+"), _reflected("+"), _in_place("+")
    __sub__, __rsub__, __isub__ = _forward("-"), _reflected("-"), _in_place("-")
    __mul__, __rmul__, __imul__ = _forward("*"), _reflected("*"), _in_place("*")
    __truediv__, __rtruediv__, __itruediv__ = _forward("/"), _reflected("/"), _in_place("/")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _forward("//"), _reflected("//"), _in_place("//")
    __mod__, __rmod__, __imod__ = _forward("%"), _reflected("%"), _in_place("%")
    __pow__, __rpow__, __ipow__ = _forward("**"), _reflected("**"), _in_place("**")
    __and__, __rand__, __iand__ = _forward("&"), _reflected("&"), _in_place("&")
    __or__, __ror__, __ior__ = _forward("|"), _reflected("|"), _in_place("|")
    __xor__, __rxor__, __ixor__ = _forward("^"), _reflected("^"), _in_place("^")
    __lshift__, __rlshift__, __ilshift__ = _forward("<<"), _reflected("<<"), _in_place("<<")
    __rshift__, __rrshift__, __irshift__ = _forward(">>"), _reflected(">>"), _in_place(">>")
    __lt__, __le__, __gt__, __ge__ = _forward("<"), _forward("<="), _forward(">"), _forward(">=")
    __neg__, __pos__, __invert__, __abs__ = _unary("-"), _unary("+"), _unary("~"), _unary("abs")

    def __eq__(self, other: object) -> "Array":  # type: ignore[override]
        return weft.ops.operators.binary("==", self, other)

    def __ne__(self, other: object) -> "Array":  # type: ignore[override]
        return weft.ops.operators.binary("!=", self, other)

    def __matmul__(self, other: Any) -> "Array":
        return weft.ops.products.product(self, other)

    def __rmatmul__(self, other: Any) -> "Array":
        return weft.ops.products.product(other, self)

    def conj(self) -> "Array":
        """The complex conjugates."""
        return weft.ops.operators.unary("conj", self)

    def sum(
        self, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
    ) -> "Array":
        """The sum along some axes, or all."""
        return weft.ops.sum(self, axis, dtype=dtype, keepdims=keepdims)

    def prod(
        self, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
    ) -> "Array":
        """The product along some axes, or all."""
        return weft.ops.prod(self, axis, dtype=dtype, keepdims=keepdims)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The mean along some axes, or all."""
        return weft.ops.mean(self, axis, keepdims=keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The least element along some axes, or all."""
        return weft.ops.min(self, axis, keepdims=keepdims)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The greatest element along some axes, or all."""
        return weft.ops.max(self, axis, keepdims=keepdims)

    def argmin(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The first position of the least element."""
        return weft.ops.argmin(self, axis, keepdims=keepdims)

    def argmax(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The first position of the greatest element."""
        return weft.ops.argmax(self, axis, keepdims=keepdims)

    def any(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """Whether any element is not zero."""
        return weft.ops.any(self, axis, keepdims=keepdims)

    def all(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """Whether no element is zero."""
        return weft.ops.all(self, axis, keepdims=keepdims)

"""Products of dense and sparse matrices, and filters."""

from typing import Any, Literal, NamedTuple

from weft import _weft
from weft.array import Array
from weft.creation import to_device
from weft.device import Device
from weft.dtypes import I32, is_float, promote
from weft.errors import choose, numbered
from weft.layout import Extents, broadcast_shapes
from weft.ops.common import Tensor, operation, output
from weft.ops.operators import for_device
from weft.ops.reductions import reduce

_BORDERS = numbered("zero", "clamp", "valid")


def _check_matrices(*arrays: Array) -> None:
    for array in arrays:
        if len(array.shape) < 2:
            raise ValueError(f"{array} has fewer than two axes")


def _product_shape(a: Array, b: Array) -> Extents:
    if a.shape[-1] != b.shape[-2]:
        raise ValueError(f"cannot multiply {a.shape} by {b.shape}")
    return (*broadcast_shapes(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1])


def _check_beta(beta: float, out: Array | None) -> None:
    if beta and out is None:
        raise ValueError("beta scales `out`, which is missing")


@operation
def matmul(
    a: Tensor,
    b: Tensor,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    alpha: float = 1,
    beta: float = 0,
    bias: Tensor | None = None,
    activation: str | None = None,
    out: Tensor | None = None,
) -> Array:
    """activation(alpha * a @ b + beta * out + bias), for floats and int8. Leading axes broadcast.

    The result has a's type, or int32 for int8. The activation is an expression of x.
    """
    _check_matrices(a, b)
    _check_beta(beta, out)
    a, b = a.mT if transpose_a else a, b.mT if transpose_b else b
    out = output(out, a, _product_shape(a, b), I32 if a.dtype.kind == "i" else None)
    _weft.matmul(a.device._thread.queue, out, a, b, alpha, beta, bias, activation)
    return out


@operation
def product(a: Tensor, b: Tensor) -> Array:
    """a @ b, with NumPy's rules for vectors and for types."""
    if not a.shape or not b.shape:
        raise ValueError(f"`@` needs an axis on each side, not {a} and {b}")
    dtype = for_device(promote(a.dtype, b.dtype), a)
    left, right = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    out = output(None, a, _product_shape(left, right), dtype)
    if is_float(dtype):
        left = left if is_float(left.dtype) else left.astype(dtype)
        right = right if is_float(right.dtype) else right.astype(dtype)
        matmul(left, right, out=out)
    elif dtype.kind == "c":  # These are four real products.
        left, right = left.astype(dtype, copy=False), right.astype(dtype, copy=False)
        matmul(left.real, right.real, out=out.real)
        matmul(left.imag, right.imag, alpha=-1, beta=1, out=out.real)
        matmul(left.real, right.imag, out=out.imag)
        matmul(left.imag, right.real, beta=1, out=out.imag)
    else:  # The library multiplies no such matrices, so this is a fused sum.
        terms = left.astype(dtype, copy=False)[..., None, :].broadcast_to((*out.shape, a.shape[-1]))
        reduce(terms, axis=-1, map="x * y", y=right.mT[..., None, :, :], out=out)
    added = (-2,) * (a.ndim == 1) + (-1,) * (b.ndim == 1)
    return out.squeeze(added) if added else out


@operation
def transpose(x: Tensor, *, out: Tensor | None = None) -> Array:
    """A contiguous copy with the last two axes exchanged. x.mT is the same as a view."""
    _check_matrices(x)
    swapped = x.mT
    out = output(out, x, swapped.shape)
    out._assign(swapped)
    return out


@operation
def convolve(
    x: Tensor,
    filter: Tensor,
    *,
    border: Literal["zero", "clamp", "valid"] = "zero",
    flip: bool = False,
    out: Tensor | None = None,
) -> Array:
    """Filters each image in the last two axes. The filter is mirrored only with `flip`."""
    _check_matrices(x, filter)
    filter = filter.reshape(filter.shape[-2:])
    inner = [max(n - width + 1, 0) for n, width in zip(x.shape[-2:], filter.shape, strict=True)]
    out = output(out, x, (*x.shape[:-2], *inner) if border == "valid" else x.shape)
    _weft.convolve(x.device._thread.queue, out, x, filter, choose("border", border, _BORDERS), flip)
    return out


class CsrMatrix(NamedTuple):
    """A sparse matrix in compressed rows, as in SciPy. `matrix @ dense` multiplies."""

    row_offsets: Array  # one more than there are rows
    columns: Array
    values: Array
    column_count: int

    @classmethod
    def from_scipy(cls, device: Device, matrix: Any) -> "CsrMatrix":
        """A copy of a SciPy sparse matrix."""
        csr = matrix.tocsr()
        offsets, columns, values = (
            to_device(device, x) for x in (csr.indptr, csr.indices, csr.data)
        )
        return cls(offsets, columns, values, csr.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self.row_offsets) - 1, self.column_count

    @property
    def device(self) -> Device:
        """The device of its arrays."""
        return self.values.device

    def __matmul__(self, dense: Tensor) -> Array:
        return sparse_matmul(self, dense)


@operation
def sparse_matmul(
    matrix: CsrMatrix,
    dense: Tensor,
    *,
    alpha: float = 1,
    beta: float = 0,
    out: Tensor | None = None,
) -> Array:
    """alpha * matrix @ dense + beta * out, for a dense vector or matrix of floats."""
    if not isinstance(matrix, CsrMatrix):
        raise TypeError(f"sparse_matmul() needs a CsrMatrix, not {type(matrix).__name__}")
    if dense.ndim not in (1, 2) or len(dense) != matrix.column_count:
        raise ValueError(f"cannot multiply {matrix.shape} by {dense.shape}")
    _check_beta(beta, out)
    shape = matrix.shape[0], *dense.shape[1:]
    out = output(out, dense, shape, promote(matrix.values.dtype, dense.dtype))
    _weft.sparse_matmul(dense.device._thread.queue, out, dense, *matrix[:3], alpha, beta)
    return out

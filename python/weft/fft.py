"""Fast Fourier transforms of any length, with the names and conventions of numpy.fft.

Single precision stays single. Integers and 16-bit floats are taken as float32.
"""

from collections.abc import Sequence
from typing import Literal

from weft import _weft
from weft.array import Array
from weft.dtypes import C64, C128, F64, PARTS, DType
from weft.errors import choose, numbered
from weft.layout import Extents, broadcast_shapes, checked_axes, to_extents
from weft.ops.common import Tensor, operation, output

__all__ = [
    "convolve", "fft", "fft2", "fftn", "ifft", "ifft2", "ifftn",
    "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftn",
]  # fmt: skip

Norm = Literal["backward", "ortho", "forward"] | None
Several = Sequence[int] | None

_NORMS = numbered("backward", "ortho", "forward")


def _lengths(x: Array, s: Several, axes: Several, halved: bool = False) -> dict[int, int]:
    """The number of points along each axis. With `halved`, x has only half of the last one."""
    if axes is None and s is not None:
        axes = range(-len(s), 0)
    lengths = {axis: x.shape[axis] for axis in checked_axes(axes, x.shape)}
    if s is not None:
        if len(s) != len(lengths):
            raise ValueError(f"the lengths {s} and the axes {axes} differ in number")
        lengths = dict(zip(lengths, to_extents(s), strict=True))
    elif halved and lengths:
        last = list(lengths)[-1]
        lengths[last] = 2 * (lengths[last] - 1)
    if not lengths or min(lengths.values()) < 1:
        raise ValueError(f"a transform of {x} needs an axis, and a point or more along each")
    return lengths


def _shape(x: Array, lengths: dict[int, int], halved: bool = False) -> Extents:
    shape = [lengths.get(axis, extent) for axis, extent in enumerate(x.shape)]
    if halved:
        last = list(lengths)[-1]
        shape[last] = shape[last] // 2 + 1
    return tuple(shape)


def _complex_type(*arrays: Array) -> DType:
    return C128 if any(each.dtype in (F64, C128) for each in arrays) else C64


def _transform(
    x: Array, s: Several, axes: Several, norm: Norm, out: Array | None, inverse: bool, real: bool
) -> Array:
    if real and not inverse and x.dtype in PARTS:
        raise TypeError(f"a real transform cannot take {x}")
    lengths, dtype = _lengths(x, s, axes, real and inverse), _complex_type(x)
    x = x.astype(dtype if x.dtype in PARTS or (real and inverse) else PARTS[dtype], copy=False)
    out = output(
        out,
        x,
        _shape(x, lengths, real and not inverse),
        PARTS[dtype] if real and inverse else dtype,
    )
    options = list(lengths.items()), choose("norm", norm or "backward", _NORMS), inverse, real
    _weft.fft(x.device._thread.queue, out, x, *options)
    return out


@operation
def fft(
    x: Tensor, n: int | None = None, axis: int = -1, norm: Norm = None, out: Tensor | None = None
) -> Array:
    """The transform along an axis, of `n` points."""
    return _transform(x, None if n is None else [n], [axis], norm, out, False, False)


@operation
def fft2(
    x: Tensor,
    s: Several = None,
    axes: Several = (-2, -1),
    norm: Norm = None,
    out: Tensor | None = None,
) -> Array:
    """fftn(), by default over the last two axes."""
    return _transform(x, s, axes, norm, out, False, False)


@operation
def fftn(
    x: Tensor, s: Several = None, axes: Several = None, norm: Norm = None, out: Tensor | None = None
) -> Array:
    """fft() over several axes, or all, with the numbers of points in `s`."""
    return _transform(x, s, axes, norm, out, False, False)


@operation
def ifft(
    x: Tensor, n: int | None = None, axis: int = -1, norm: Norm = None, out: Tensor | None = None
) -> Array:
    """The inverse transform along an axis, of `n` points."""
    return _transform(x, None if n is None else [n], [axis], norm, out, True, False)


@operation
def ifft2(
    x: Tensor,
    s: Several = None,
    axes: Several = (-2, -1),
    norm: Norm = None,
    out: Tensor | None = None,
) -> Array:
    """ifftn(), by default over the last two axes."""
    return _transform(x, s, axes, norm, out, True, False)


@operation
def ifftn(
    x: Tensor, s: Several = None, axes: Several = None, norm: Norm = None, out: Tensor | None = None
) -> Array:
    """ifft() over several axes, or all, with the numbers of points in `s`."""
    return _transform(x, s, axes, norm, out, True, False)


@operation
def rfft(
    x: Tensor, n: int | None = None, axis: int = -1, norm: Norm = None, out: Tensor | None = None
) -> Array:
    """The transform of real numbers along an axis, of `n` points, of which it keeps n // 2 + 1."""
    return _transform(x, None if n is None else [n], [axis], norm, out, False, True)


@operation
def rfft2(
    x: Tensor,
    s: Several = None,
    axes: Several = (-2, -1),
    norm: Norm = None,
    out: Tensor | None = None,
) -> Array:
    """rfftn(), by default over the last two axes."""
    return _transform(x, s, axes, norm, out, False, True)


@operation
def rfftn(
    x: Tensor, s: Several = None, axes: Several = None, norm: Norm = None, out: Tensor | None = None
) -> Array:
    """rfft() over several axes, or all, with the numbers of points in `s`."""
    return _transform(x, s, axes, norm, out, False, True)


@operation
def irfft(
    x: Tensor, n: int | None = None, axis: int = -1, norm: Norm = None, out: Tensor | None = None
) -> Array:
    """The inverse of a real transform along an axis, of `n` points."""
    return _transform(x, None if n is None else [n], [axis], norm, out, True, True)


@operation
def irfft2(
    x: Tensor,
    s: Several = None,
    axes: Several = (-2, -1),
    norm: Norm = None,
    out: Tensor | None = None,
) -> Array:
    """irfftn(), by default over the last two axes."""
    return _transform(x, s, axes, norm, out, True, True)


@operation
def irfftn(
    x: Tensor, s: Several = None, axes: Several = None, norm: Norm = None, out: Tensor | None = None
) -> Array:
    """irfft() over several axes, or all, with the numbers of points in `s`."""
    return _transform(x, s, axes, norm, out, True, True)


@operation
def convolve(
    x: Tensor, spectrum: Tensor, s: Several = None, axes: Several = (-1,), out: Tensor | None = None
) -> Array:
    """ifftn(fftn(x, s) * spectrum), a circular convolution, which is usually one kernel.

    For a real x it is irfftn(rfftn(x, s) * spectrum). `out` may be shorter along the axes, and then
    gets the first elements.
    """
    dtype, real = _complex_type(x, spectrum), x.dtype not in PARTS
    x = x.astype(PARTS[dtype] if real else dtype, copy=False)
    lengths = _lengths(x, s, axes)
    transformed = _shape(x, lengths, real)
    if broadcast_shapes(transformed, spectrum.shape) != transformed:
        raise ValueError(f"{spectrum} does not broadcast to the transform's shape, {transformed}")
    out = output(None, x, _shape(x, lengths)) if out is None else out
    spectrum = spectrum.astype(dtype, copy=False)
    _weft.fft_convolve(x.device._thread.queue, out, x, spectrum, list(lengths.items()))
    return out

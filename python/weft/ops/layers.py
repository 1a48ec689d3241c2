"""The layers of neural networks."""

import math
from typing import Literal

from numpy.typing import DTypeLike

from weft import _weft
from weft.array import Array
from weft.dtypes import F32
from weft.errors import choose, numbered
from weft.layout import checked_shape, to_extents
from weft.ops.common import Tensor, operation, output, positive

Pair = int | tuple[int, int]
WeightFormat = Literal["f16", "bf16", "f8_e4m3", "f8_e5m2", "q8_0", "q4_0", "q4_k", "q6_k"]

_WEIGHT_FORMATS = numbered(*_weft.WEIGHT_FORMATS)
_MAX, _AVERAGE, _AVERAGE_INSIDE = range(3)


@operation
def softmax(x: Tensor, *, axis: int = -1, scale: float = 1, out: Tensor | None = None) -> Array:
    """exp(scale * x) / sum(exp(scale * x)) along an axis."""
    out = output(out, x, x.shape)
    _weft.softmax(x.device._thread.queue, out, x, axis, positive("scale", scale))
    return out


def _norm(
    x: Array,
    axis: int,
    centred: bool,
    weight: Array | None,
    bias: Array | None,
    epsilon: float,
    out: Array | None,
) -> Array:
    out = output(out, x, x.shape)
    factors = [None if each is None else each.ravel() for each in (weight, bias)]
    _weft.norm(
        x.device._thread.queue, out, x, axis, centred, *factors, positive("epsilon", epsilon)
    )
    return out


@operation
def layer_norm(
    x: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    out: Tensor | None = None,
) -> Array:
    """(x - mean(x)) / sqrt(variance(x) + epsilon) * weight + bias along an axis."""
    return _norm(x, axis, True, weight, bias, epsilon, out)


@operation
def rms_norm(
    x: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    out: Tensor | None = None,
) -> Array:
    """x / sqrt(mean(x * x) + epsilon) * weight + bias along an axis."""
    return _norm(x, axis, False, weight, bias, epsilon, out)


@operation
def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    *,
    scale: float | None = None,
    causal: bool = False,
    window: int | None = None,
    key_counts: Tensor | None = None,
    bias: Tensor | None = None,
    pages: Tensor | None = None,
    out: Tensor | None = None,
) -> Array:
    """softmax(scale * q @ k.mT + bias) @ v, over the axes (batch, heads, positions, head size).

    Leading axes may be left out, and k and v may have fewer heads. `key_counts` has each sequence's
    number of keys, and `window` how many a query sees up to its own. A bias of booleans is a mask.
    With `pages`, of (batch, pages), k and v are (all pages, heads, page size, head size).
    """
    if min(q.ndim, k.ndim) < 2 or k.shape != v.shape or q.shape[-1] != k.shape[-1]:
        raise ValueError(f"cannot attend with the shapes {q.shape}, {k.shape} and {v.shape}")
    result = out = output(out, q, q.shape)
    if q.ndim > 4 and out.is_contiguous:  # All leading axes are the batch.
        out, q, k, v = (x.reshape((math.prod(x.shape[:-3]), *x.shape[-3:])) for x in (out, q, k, v))
    width = 0 if window is None else positive("window", window)
    options = scale is not None, scale or 0, causal, width, key_counts, bias, pages
    _weft.attention(q.device._thread.queue, out, q, k, v, *options)
    return result


class Weights:
    """A layer's matrix of the shape (outputs, inputs), packed for linear() and embedding().

    `data` holds its rows as files store them, in any type: GGUF's blocks, FP8 or 16-bit floats. For
    FP8, `scales` may have a factor for each row, or one for all.
    """

    def __init__(
        self, data: Array, format: WeightFormat, shape: tuple[int, int], scales: Array | None = None
    ) -> None:
        if not isinstance(data, Array):
            raise TypeError(f"Weights() needs a weft.Array, not {type(data).__name__}")
        number, (rows, columns) = choose("format", format, _WEIGHT_FORMATS), checked_shape(shape)
        size = rows * _weft.weight_row_size(number, columns)
        if size and size != data.nbytes:
            raise ValueError(
                f"{shape} in {format} takes {size} bytes, but {data} has {data.nbytes}"
            )
        self.device, self.format, self.shape = data.device, format, (rows, columns)
        queue = data.device._thread.queue
        self._handle = _weft.create_weights(queue, data._dense(), number, self.shape, scales)

    def __repr__(self) -> str:
        return f"<weft.ops.Weights {self.format} {self.shape} on {self.device.info.selector}>"


def _handle_of(weights: Weights) -> "_weft.Weights":
    if not isinstance(weights, Weights):
        raise TypeError(f"expected weft.ops.Weights, not {weights!r}; for an array, use matmul()")
    return weights._handle


@operation
def linear(
    x: Tensor,
    weights: Weights,
    bias: Tensor | None = None,
    *,
    norm_weight: Tensor | None = None,
    epsilon: float = 1e-5,
    activation: str | None = None,
    gated: bool = False,
    accumulate: bool = False,
    out: Tensor | None = None,
) -> Array:
    """activation(x @ weights.T + bias), or with `accumulate` that added to `out`.

    With `norm_weight`, x first goes through an RMS norm. With `gated`, rows 2j and 2j + 1 of the
    weights give the x and y of an activation such as "silu(x) * y", which gives column j.
    """
    handle = _handle_of(weights)
    if x.shape[-1:] != weights.shape[1:]:
        raise ValueError(f"the last axis of {x} is not the {weights.shape[1]} inputs of {weights}")
    if accumulate and out is None:
        raise ValueError("accumulate adds to `out`, which is missing")
    out = output(out, x, (*x.shape[:-1], weights.shape[0] // (2 if gated else 1)))
    options = norm_weight, positive("epsilon", epsilon), bias, accumulate, activation, gated
    _weft.linear(x.device._thread.queue, out, x, handle, *options)
    return out


@operation
def embedding(
    indices: Tensor, weights: Weights, *, dtype: DTypeLike = F32, out: Tensor | None = None
) -> Array:
    """The rows of the weights that the indices name, or zeros where there is none."""
    handle = _handle_of(weights)
    out = output(out, indices, (*indices.shape, weights.shape[1]), dtype)
    _weft.embedding(indices.device._thread.queue, out, indices, handle)
    return out


# ---- Images of (batch, channels, height, width), as in PyTorch ----


def _pair(name: str, value: Pair, least: int = 1) -> tuple[int, int]:
    pair = to_extents(value) * (1 if isinstance(value, tuple | list) else 2)
    if len(pair) != 2 or min(pair) < least:
        raise ValueError(f"{name} is one or two integers of at least {least}, not {value!r}")
    return pair[0], pair[1]


def _image_output(out: Array | None, x: Array, shape: tuple[int, ...]) -> Array:
    """A new image has its channels last in memory if the input has, which is the faster order."""
    shape = shape[: x.ndim]
    if out is not None or x.is_contiguous or x._steps[-3] != 1:
        return output(out, x, shape)
    stored = output(None, x, (*shape[:-3], *shape[-2:], shape[-3]))
    return stored.transpose((*range(x.ndim - 3), -1, -3, -2))


@operation
def conv2d(
    x: Tensor,
    weights: Tensor,
    bias: Tensor | None = None,
    *,
    stride: Pair = 1,
    padding: Pair | Literal["same"] = 0,
    dilation: Pair = 1,
    residual: Tensor | None = None,
    activation: str | None = None,
    out: Tensor | None = None,
) -> Array:
    """activation(correlation(x, weights) + bias + residual), as in PyTorch.

    The weights are (output channels, channels of a group, height, width), which gives the number of
    groups. For NHWC, pass x.transpose(0, 3, 1, 2): the result then lies in memory the same way.
    """
    strides, dilations, extra = _pair("stride", stride), _pair("dilation", dilation), (0, 0)
    if padding == "same":
        if strides != (1, 1) or weights.ndim != 4:
            raise ValueError('padding="same" needs a stride of 1, and weights with four axes')
        high, wide = (max(n - 1, 0) * d for n, d in zip(weights.shape[2:], dilations, strict=True))
        padding, extra = (high // 2, wide // 2), (high % 2, wide % 2)
    options = weights, strides, dilations, _pair("padding", padding, 0), extra, bias, residual
    queue = x.device._thread.queue
    out = _image_output(out, x, _weft.conv2d(queue, None, x, *options, activation))
    _weft.conv2d(queue, out, x, *options, activation)
    return out


def _pool(
    x: Array,
    kind: int,
    size: Pair,
    stride: Pair | None,
    dilation: Pair,
    padding: Pair,
    ceil_mode: bool,
    out: Array | None,
) -> Array:
    window = _pair("size", size), _pair("stride", size if stride is None else stride)
    options = kind, *window, _pair("dilation", dilation), _pair("padding", padding, 0), ceil_mode
    queue = x.device._thread.queue
    out = _image_output(out, x, _weft.pool2d(queue, None, x, *options))
    _weft.pool2d(queue, out, x, *options)
    return out


@operation
def max_pool2d(
    x: Tensor,
    size: Pair,
    *,
    stride: Pair | None = None,
    padding: Pair = 0,
    dilation: Pair = 1,
    ceil_mode: bool = False,
    out: Tensor | None = None,
) -> Array:
    """The greatest value in each window, as in PyTorch. The default stride is the window's size."""
    return _pool(x, _MAX, size, stride, dilation, padding, ceil_mode, out)


@operation
def avg_pool2d(
    x: Tensor,
    size: Pair,
    *,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    out: Tensor | None = None,
) -> Array:
    """The mean of each window, as in PyTorch. The default stride is the window's size."""
    kind = _AVERAGE if count_include_pad else _AVERAGE_INSIDE
    return _pool(x, kind, size, stride, 1, padding, ceil_mode, out)


def _pool_adaptively(x: Array, kind: int, size: Pair) -> Array:
    if x.ndim not in (3, 4):
        raise ValueError(f"{x} does not have the axes ([batch,] channels, height, width)")
    out = _image_output(None, x, (*x.shape[:-2], *_pair("size", size)))
    _weft.pool2d(x.device._thread.queue, out, x, kind, *[(0, 0)] * 4, False)
    return out


@operation
def adaptive_max_pool2d(x: Tensor, size: Pair = 1) -> Array:
    """Maxima of windows that cover each image evenly, and give a result of `size`."""
    return _pool_adaptively(x, _MAX, size)


@operation
def adaptive_avg_pool2d(x: Tensor, size: Pair = 1) -> Array:
    """Means of windows that cover each image evenly, and give a result of `size`."""
    return _pool_adaptively(x, _AVERAGE, size)

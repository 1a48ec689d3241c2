"""The operations on tensors, against NumPy. The conformance suite goes deeper."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

import weft
from weft import ops


def random(*shape):
    return np.random.default_rng(sum(shape)).uniform(-1, 1, shape).astype("f4")


def close(result, expected, tolerance=1e-5):
    assert result.shape == expected.shape
    assert_allclose(result.numpy(), expected, tolerance, tolerance)


X = random(3, 5)


def test_maps_with_indices_tables_and_several_values(put):
    x = put(X)
    flipped = ops.map("t[j, 4 - i] + x", x=x, t=ops.Table(x), i=ops.Index(), j=ops.Index(0))
    close(flipped, X[:, ::-1] + X)
    double, sign = ops.map_many("t = 2 * x; t, t > 0", x=x.T, dtypes=["f4", bool])
    assert_array_equal(double, 2 * X.T, strict=True)
    assert_array_equal(sign, X.T > 0, strict=True)
    assert ops.map("x * 2j", x=x).dtype == "c8"
    assert ops.map("i + n", i=put([1], "i4"), n=2**40).tolist() == [2**40 + 1]
    close(ops.reduce(x, axis=0, map="abs(x - c)", c=x[0]), abs(X - X[0]).sum(0))


def test_axes(put):
    x = put(X)
    close(ops.softmax(x, axis=0), np.exp(X) / np.exp(X).sum(0))
    close(ops.rms_norm(x, axis=0), X / np.sqrt((X * X).mean(0) + 1e-5))
    close(ops.scan(x, "max", axis=0), np.maximum.accumulate(X))
    close(ops.scan(x.T, out=put(X).T), X.T.cumsum().reshape(5, 3))
    close(ops.dot(x, x[0], axis=1), X @ X[0])


def test_sorts(put):
    x = put(X)
    assert_array_equal(ops.sort(x, axis=0), np.sort(X, 0))
    assert_array_equal(ops.argsort(x, descending=True), np.argsort(-X), strict=True)
    values, indices = ops.top_k(x, 2, axis=0)
    assert_array_equal(values, np.sort(X, 0)[:0:-1])
    assert_array_equal(indices, np.argsort(-X, 0)[:2])
    assert ops.sort(put([0x21, 0x13, 0x12], "u4"), bits=(4, 8)).tolist() == [0x13, 0x12, 0x21]


def test_gather_and_scatter(put):
    x, at = put(X), np.int32([[4, -1], [0, 0], [2, 1]])
    assert_array_equal(ops.take_along_axis(x, put(at)), np.take_along_axis(X, at, 1))
    assert_array_equal(ops.take(x, put(at), 1), X.take(at, 1))
    assert_array_equal(ops.take(x.T, put(at)), X.T.take(at))
    assert ops.gather(x[0], put([5, 1], "u1")).tolist() == [0, X[0, 1]]
    counts = ops.scatter(put([0, 10, 0]), put([1, 1, 2, 7], "i4"), put(1), add=True)
    assert counts.tolist() == [0, 12, 1]


def test_a_length_stays_on_the_device(device, put):
    x = put(X)
    with weft.Graph(device) as graph:  # which refuses any wait
        result = ops.sort(ops.compact(x, x > 0, wait=False) * 2)
        mean = result.mean()
    graph.replay()
    assert_array_equal(result, np.sort(X[X > 0] * 2))
    assert float(mean) == pytest.approx(2 * X[X > 0].mean())
    with pytest.raises(ValueError, match="trim"):
        result[1:]


def test_random_numbers(device):
    generator = weft.random.Generator(device)
    # Philox4x32-10's published answer for a key and a counter of zeros.
    assert generator.bits(3).tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C]
    assert generator.bits(4).tolist() == weft.random.Generator(device).bits(8).tolist()[4:]
    uniform, normal = generator.random(10000).numpy(), generator.standard_normal(10000).numpy()
    assert_allclose(
        [uniform.min(), uniform.max(), normal.mean(), normal.std()], [0, 1, 0, 1], 0, 0.04
    )


def test_packed_weights(put):
    blocks = np.zeros((6, 2), [("scale", "f2"), ("values", "32i1")])
    blocks["scale"], blocks["values"] = random(6, 2) / 64, random(6, 2, 32) * 127
    matrix = (blocks["scale"][..., None].astype("f4") * blocks["values"]).reshape(6, 64)
    weights, x, bias = ops.Weights(put(blocks), "q8_0", (6, 64)), random(2, 64), random(6)
    close(ops.embedding(put([[5, 0]], "i4"), weights), matrix[None, [5, 0]])
    close(ops.linear(put(x), weights, put(bias)), x @ matrix.T + bias, 1e-2)
    y = x / np.sqrt((x * x).mean(1, keepdims=True) + 0.5) * x[0] @ matrix.T
    options = {"norm_weight": put(x[0]), "epsilon": 0.5, "activation": "x - 2 * y", "gated": True}
    result = ops.linear(put(x), weights, accumulate=True, out=put(X[:2, :3]), **options)
    close(result, X[:2, :3] + y[:, ::2] - 2 * y[:, 1::2], 2e-2)
    with pytest.raises(ValueError, match="takes 204 bytes"):
        ops.Weights(put(blocks), "q8_0", (6, 32))


def test_attention_over_a_cache(put):
    q, (k, v), bias = random(1, 2, 2, 8), random(2, 1, 1, 8, 8), random(2, 8)
    k[:, :, 5:] = v[:, :, 5:] = np.nan
    seen = np.array([[0, 1, 1, 1, 0], [0, 0, 1, 1, 1]])
    powers = seen * np.exp(q @ k[:, :, :5].swapaxes(2, 3) / 8**0.5 + bias[:, :5])
    expected = powers / powers.sum(-1, keepdims=True) @ v[:, :, :5]
    options = {"causal": True, "window": 3, "key_counts": put([5], "i4"), "bias": put(bias)}
    close(ops.attention(put(q), put(k), put(v), **options), expected, 2e-3)
    keys, values = (put(x.reshape(2, 1, 4, 8))[::-1] for x in (k, v))
    close(ops.attention(put(q), keys, values, pages=put([[1, 0]], "i4"), **options), expected, 2e-3)


@pytest.mark.parametrize(
    "name, dtype, options",
    [
        ("fft", "c8", {}),
        ("ifft", "c16", {"n": 4, "axis": 0, "norm": "ortho"}),
        ("rfft", "f4", {"n": 6}),
        ("irfft", "c8", {"norm": "forward"}),
        ("fft2", "f4", {}),
        ("irfftn", "c8", {"s": (4, 5), "axes": (1, 0)}),
    ],
)
def test_fourier_transforms(put, name, dtype, options):
    host = (X + 1j * X[::-1] if dtype[0] == "c" else X).astype(dtype)
    result = getattr(weft.fft, name)(put(host), **options)
    expected = getattr(np.fft, name)(host, **options)
    assert result.dtype == expected.dtype
    close(result, expected)


def test_convolution_by_transforms(put):
    spectrum = weft.fft.rfft(put([1, 2]), 6)
    expected = np.array([np.convolve(row, [1, 2]) for row in X])
    close(weft.fft.convolve(put(X), spectrum, [6]), expected)


def windows(images, size, padding, value=0.0):
    padded = np.pad(images, [(0, 0), (0, 0), *padding], constant_values=value)
    return sliding_window_view(padded, size, (2, 3))


def test_convolution_layers(put):
    x, w, bias = random(2, 3, 6, 5), random(4, 3, 3, 2), random(4)
    expected = np.einsum("nchwij,ocij->nohw", windows(x, (3, 2), [(1, 1), (0, 1)]), w)
    nhwc = put(x.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)
    result = ops.conv2d(nhwc, put(w), put(bias), padding="same", activation="relu(x)")
    assert result.transpose(0, 2, 3, 1).is_contiguous
    close(result, np.maximum(expected + bias[:, None, None], 0))
    patches = windows(x, (3, 3), [(1, 1), (0, 0)])[:, :, ::2, :, :, ::2]
    expected = np.einsum("nchwij,cij->nchw", patches, w[0])
    options = {"stride": (2, 1), "padding": (1, 0), "dilation": (1, 2), "residual": put(expected)}
    close(ops.conv2d(put(x), put(w[0, :, None]), **options), 2 * expected)


def test_pooling(put):
    x, padding = random(2, 3, 6, 5), [(1, 1), (1, 1)]
    patches = windows(x, (3, 3), padding, np.nan)[:, :, ::2, ::2]
    close(ops.max_pool2d(put(x), 3, stride=2, padding=1), np.nanmax(patches, (4, 5)))
    inside = ops.avg_pool2d(put(x), 3, stride=2, padding=1, count_include_pad=False)
    close(inside, np.nanmean(patches, (4, 5)))
    close(ops.adaptive_avg_pool2d(put(x[0]), (2, 1)), x[0].reshape(3, 2, 1, 15).mean(-1))


def test_sparse_products(put):
    matrix = np.where(X > 0, X, 0)
    rows, columns = matrix.nonzero()
    offsets = np.searchsorted(rows, range(4))
    csr = ops.CsrMatrix(put(offsets), put(columns), put(matrix[rows, columns]), 5)
    close(csr @ put(X[0]), matrix @ X[0])
    result = ops.sparse_matmul(csr, put(X).T, alpha=2, beta=3, out=put(X[:, :3]))
    close(result, 2 * matrix @ X.T + 3 * X[:, :3])
    with pytest.raises(ValueError, match="cannot multiply"):
        csr @ put(X)

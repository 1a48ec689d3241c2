"""That arguments reach the library rightly. The conformance suite checks the operations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import weft
from weft import ops

X = np.float32([[3, -1, 4], [1, -5, 9]])


def same(result, expected, dtype="f4"):
    assert_array_equal(result.numpy(), np.array(expected, dtype), strict=True)


def test_map(put):
    x, bias, scale = put(X), put([1, 2, 3]), put([[2], [10]])
    result = ops.map("relu(x + bias) * scale + c", x=x, bias=bias, scale=scale, c=0.5)
    same(result, np.maximum(X + [1, 2, 3], 0) * [[2], [10]] + 0.5)
    same(ops.map("x * n", x=x, n=3, dtype="i4"), 3 * X, "i4")
    same(ops.map("f32(x)", x=ops.map("x", x=x, dtype=weft.bfloat16), dtype="f4"), X)
    assert ops.map("-x", x=x, out=x) is x
    same(x, -X)


def test_reduce_and_scan(put):
    x = put(X)
    same(ops.reduce(x), 11)
    same(ops.reduce(x, "min", rows=True), [-1, -5])
    same(ops.reduce(x, "max"), 9)
    same(ops.reduce(x, "argmin"), 4, "i8")
    same(ops.reduce(x, "argmax", rows=True), [2, 2], "i8")
    same(ops.reduce(x, "a * b", identity=1), 540)
    same(ops.dot(x, x, rows=True), [26, 107])
    same(ops.scan(x[0], exclusive=True), [0, 3, 2])
    same(ops.scan(x[0], "a * b", identity=1), [3, -3, -12])


def test_compact_histogram_and_sort(put):
    x = put(X).reshape(-1)
    same(ops.compact(x, put(X > 2, "u4")), [3, 4, 9])
    same(ops.histogram(x, 3, (-6, 6)), [1, 2, 2], "u4")
    same(ops.sort(x, descending=True), [9, 4, 3, 1, -1, -5])
    keys, order = ops.sort_pairs(x, put(range(6), "i4"))
    same(keys, np.sort(X, None))
    same(order, np.argsort(X, None), "i4")


def test_softmax_and_norms(put):
    x, weight, bias = put(X), [1, 2, 3], [4, 5, 6]
    powers = np.exp(X / 2.0)
    assert_allclose(ops.softmax(x, scale=0.5), powers / powers.sum(1, keepdims=True), 1e-5)
    centred = (X - X.mean(1, keepdims=True)) / np.sqrt(X.var(1, keepdims=True) + 1)
    assert_allclose(
        ops.layer_norm(x, put(weight), put(bias), epsilon=1), centred * weight + bias, 1e-5
    )
    assert_allclose(ops.rms_norm(x), X / np.sqrt((X * X).mean(1, keepdims=True) + 1e-5), 1e-5)


def test_transpose_and_convolve(put):
    same(ops.transpose(put([X, -X])), [X.T, -X.T])
    same(ops.convolve(put(X), put([[1, 10]]), border="valid"), X[:, :2] + 10 * X[:, 1:])
    same(ops.convolve(put(X), put([[1, 0, 0]]), border="clamp", flip=True), X[:, [1, 2, 2]])


def test_matmul(put):
    x, out = put(X), put(np.ones((3, 3), "f4"))
    same(ops.matmul(put([X, 2 * X]), put(X.T)), [X @ X.T, 2 * X @ X.T])
    same(
        ops.matmul(x, x, transpose_b=True, bias=put([0, -50]), activation="relu(x)"),
        np.maximum(X @ X.T + [0, -50], 0),
    )
    same(ops.matmul(x, x, transpose_a=True, alpha=2, beta=3, out=out), 2 * X.T @ X + 3)


@pytest.mark.parametrize("scale", [None, 0.5])
def test_attention(put, scale):
    q, k, v = np.random.default_rng(1).uniform(-1, 1, (3, 2, 5, 8)).astype(np.float16)
    scores = np.float64(q) @ np.float64(k).swapaxes(1, 2) * (scale or 8**-0.5)
    weights = np.tril(np.exp(scores))
    got = ops.attention(put(q, "f2"), put(k, "f2"), put(v, "f2"), scale=scale, causal=True)
    want = weights / weights.sum(-1, keepdims=True) @ v
    assert_allclose(got.numpy(), want, atol=2e-3)


def test_wrong_uses(put):
    x = put(X)
    for error, misuse in [
        (weft.CompileError, lambda: ops.map("x +", x=x)),
        (TypeError, lambda: ops.map("x + y", x=x, y=X)),
        (ValueError, lambda: ops.map("x + y", x=x, y=put([1, 2]))),
        (ValueError, lambda: ops.reduce(x, "mean")),
        (ValueError, lambda: ops.matmul(x, x)),
        (ValueError, lambda: ops.transpose(x, out=put(X))),
        (weft.Error, lambda: ops.softmax(put(X, "c8"))),
    ]:
        with pytest.raises(error):
            misuse()


def test_the_default_type_holds_the_result(device):
    i, u, h, f = (weft.to_device(device, [3], code) for code in ("i4", "u4", "f2", "f4"))
    same(ops.map("x + y / 2", x=i, y=f), [4.5], "f4")
    same(ops.map("x * s", x=i, s=0.5), [1.5], "f4")
    same(ops.map("x * 0.5", x=u), [1.5], "f4")
    same(ops.map("x + y * 1000", x=h, y=f), [3003], "f4")
    same(ops.map("x * y", x=h, y=i), [9], "f2")
    same(ops.map("x / 2 + (y > 0)", x=u, y=f), [2], "u4")
    same(ops.dot(i, weft.to_device(device, [0.5], "f4")), 1.5, "f4")

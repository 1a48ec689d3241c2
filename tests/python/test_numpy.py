"""Views, operators and reductions give what NumPy gives."""

import copy
import multiprocessing
import operator
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import weft
from weft import ops

CUBE = np.arange(24, dtype="f4").reshape(2, 3, 4) - 7
S = np.s_


def check(result, expected, tolerance=0):
    expected = np.asarray(expected)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    if tolerance:
        assert_allclose(result.numpy(), expected, tolerance, tolerance)
    else:
        assert_array_equal(result.numpy(), expected)


@pytest.mark.parametrize(
    "view",
    [
        *(operator.itemgetter(key) for key in [
            S[1], S[-1, 2], S[1, 2, -3], S[:, ::2], S[::-1, 1:, ::-3], S[..., 1], S[None, :, None],
            S[:, 5:1], S[1, ..., None], S[()], S[:, np.int64(1)],
        ]),
        lambda x: x.T,
        lambda x: x.transpose(1, -1, 0),
        lambda x: x.swapaxes(0, 1)[1:],
        lambda x: x[:, :1].squeeze(),
        lambda x: x[:, 1:].reshape(2, -1),
        lambda x: x[..., ::2].reshape((3, 2, 2)),
        lambda x: x[:, ::2].view("f8"),
        lambda x: x.view("c8").imag,
        lambda x: x.view("c8").T.real,
    ],
)  # fmt: skip
def test_views_read_and_write_the_same_elements(put, view):
    host, array = CUBE.copy(), put(CUBE)
    check(view(array), view(host))
    if np.size(view(host)) > 1:
        assert view(array).is_contiguous == view(host).flags.c_contiguous
        view(host)[...] = view(array)[...] = 0.5
        check(array, host)


def test_a_reshape_copies_only_if_it_must(put):
    array = put(CUBE)
    flat = array.T.reshape(-1)
    array[...] = 0
    check(flat, CUBE.T.ravel())
    assert array[::-1, ::2].strides == CUBE[::-1, ::2].strides


@pytest.mark.parametrize("dtype", ["?", "u1", "f2", "i8", "c16", "u2, u1", "f4, f8"])
def test_strided_copies_of_any_type(put, dtype):
    host = CUBE.astype("i4").astype(dtype)
    check(put(host)[:, ::-1].T, host[:, ::-1].T)


def test_assignment_broadcasts_converts_and_may_overlap(put):
    host, array = CUBE.copy(), put(CUBE)
    for x, row in (host, np.int32([1, 2, 3, 4])), (array, put([1, 2, 3, 4], "i4")):
        x[0, ::2] = row
        x[1, :, 1] = [7, 8, 9]
        x[..., 1:] = x[..., :-1]
        x[:, 1] += 2
    check(array, host)


def test_arrays_as_indices(put):
    host, array, rows = CUBE[0].copy(), put(CUBE[0]), np.int32([[2, -3], [1, 1]])
    check(array[put(rows)], host[rows])
    check(array[[2, 0]], host[[2, 0]])
    check(array[array > 0], host[host > 0])
    check(array[array[:, 0] > -5], host[host[:, 0] > -5])
    for x in host, array:
        x[x < -5] = 100
        x.T[[-1, 1]] = [1, 2, 3]
        x[x == 1] = [5, 6, 7]
    check(array, host)


ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv]


@pytest.mark.parametrize(
    "types, functions",
    [
        ("f4 f4", [*ARITHMETIC, operator.mod, operator.le]),
        ("i4 i4", [operator.truediv, operator.floordiv, operator.mod, operator.xor]),
        ("i1 u1", [operator.mul, operator.lshift, operator.rshift]),
        ("u4 i4", [operator.add, operator.lt]),
        ("u8 i8", [operator.gt]),
        ("f2 i2", [operator.mul]),
        ("i4 f4", [operator.add]),
        ("? ?", [operator.add, operator.and_, operator.ne]),
        ("c8 f4", [operator.mul, operator.eq]),
    ],
)
def test_operators_broadcast_and_promote(put, types, functions):
    a = np.int64([[-7], [0], [5], [100]]).astype(types.split()[0])
    b = np.int64([-3, 0, 2, 5, 40]).astype(types.split()[1])
    for function in functions:
        with np.errstate(all="ignore"):
            expected = function(a, b)
        check(function(put(a), put(b)), expected, 1e-6 if expected.dtype.kind in "fc" else 0)


def test_numbers_keep_an_arrays_type(put):
    h, i, b = np.float16([1, -2.5, 3]), np.int8([1, -2, 100]), np.array([True, False])
    for function, host in [
        (lambda x: 1 - x * 0.1, h),
        (lambda x: np.float32(3) / x, h),
        (lambda x: x * 1j, h),
        (lambda x: 2**x, h),
        (lambda x: x**5 + 1, i),
        (lambda x: x * 0.5, i),
        (lambda x: x < 1000, i),
        (lambda x: abs(-x), i),
        (lambda x: ~x + 1, b),
    ]:
        expected = function(host)
        check(function(put(host)), expected, 1e-3 if expected.dtype.kind in "fc" else 0)
    assert (put([1], weft.bfloat16) * 3 + put([1], "i4")).tolist() == [4]
    check(ops.where(put(h) > 0, put(h), 0), np.where(h > 0, h, 0))


def test_complex_numbers(put):
    z = (CUBE[0] + 1j * CUBE[1]).astype("c8")
    check(abs(put(z)), abs(z), 1e-6)
    check(put(z).conj().sum(0), z.conj().sum(0))
    check(put(z) @ put(z).T, z @ z.T)
    check(ops.cumulative_sum(put(z), -1), z.cumsum(-1))
    assert complex(put(z).mean()) == pytest.approx(z.mean())


@pytest.mark.parametrize("dtype", ["f4", "i4"])
def test_matrix_products(put, dtype):
    a, v = CUBE.astype(dtype), CUBE[0, 0].astype(dtype)
    for function in [
        lambda a, v: a @ a[0].T,
        lambda a, v: a @ v,
        lambda a, v: v[:3] @ a,
        lambda a, v: v @ v[::-1],
    ]:
        check(function(put(a), put(v)), function(a, v))


@pytest.mark.parametrize("axis", [None, 1, (0, -1)])
def test_reductions(put, axis):
    host = np.random.default_rng(1).integers(-3, 3, (2, 3, 4)).astype("f4")
    for name in "sum", "mean", "max", "any", "all":
        expected = getattr(host.T, name)(axis, keepdims=axis == 1)
        result = getattr(put(host).T, name)(axis, keepdims=axis == 1)
        check(result, expected, 1e-6 if name == "mean" else 0)
    if not isinstance(axis, tuple):
        check(put(host).T.argmin(axis), host.T.argmin(axis))


def test_integer_reductions_do_not_wrap(put):
    host = np.int8([100, 100, 3])
    for name in "sum", "prod", "mean":
        check(getattr(put(host), name)(), getattr(host, name)(), 1e-12)
    assert int((put(host) > 5).sum()) == 2


def test_creation(device):
    check(weft.ones(device, (2, 3), "i2"), np.ones((2, 3), "i2"))
    check(weft.full(device, (2, 2), [1, 2], "f8"), np.full((2, 2), [1.0, 2.0]))
    check(weft.arange(device, 5), np.arange(5))
    check(weft.arange(device, 9, -2, -4, "i2"), np.arange(9, -2, -4, "i2"))
    check(weft.arange(device, 0, 1, 0.25), np.arange(0, 1, 0.25, "f4"))


def test_conversions(put):
    array = put(CUBE)
    check(array.T.astype("i2"), CUBE.T.astype("i2"))
    check((array / 8).astype(bool), CUBE.astype(bool))
    assert array.astype("f4", copy=False) is array
    assert (array.ndim, float(array[0, 0, 1]), int(array[1, 0, 0])) == (3, -6, 5)
    assert [row.tolist() for row in array] == CUBE.tolist()
    assert "abc"[put(2, "i4")] == "c"


def difference(pair):
    return pair[0] - pair[1]


def test_pickling_and_copying(put):
    array = put(CUBE).T
    for twin in pickle.loads(pickle.dumps(array)), copy.deepcopy(array), array.copy():
        assert twin.device is array.device
        twin += 1
        check(twin - array, np.ones_like(CUBE.T))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        check(pool.apply(difference, [(twin, array)]) + array, CUBE.T + 1)


def test_messages_are_about_the_call(put):
    x, i = put(CUBE), put([1, 2], "i1")
    for error, message, misuse in [
        (TypeError, r"softmax\(\) needs `x`.*numpy.ndarray.*to_device", lambda: ops.softmax(CUBE)),
        (TypeError, "`weight`.* list", lambda: ops.rms_norm(x, weight=[1, 2])),
        (TypeError, "numpy.ndarray", lambda: CUBE + x),
        (TypeError, "unsupported operand", lambda: x + "1"),
        (TypeError, "weft.Device", lambda: weft.zeros((2, 3), "f4")),
        (weft.Error, "softmax.*c64", lambda: ops.softmax(x.astype("c8"))),
        (TypeError, "numbers", lambda: -x.view("f4, f4")),
        (TypeError, "`&` does not work.*float32", lambda: x & x),
        (TypeError, "float64 cannot replace", lambda: operator.itruediv(i, 2)),
        (OverflowError, "300 does not fit int8", lambda: i + 300),
        (ValueError, r"\(2, 3, 4\) and \(2,\) do not broadcast", lambda: x + i),
        (ValueError, "no axis 3", lambda: x.sum(3)),
        (ValueError, "no elements", lambda: x[:0].max()),
        (IndexError, "index 3 is outside axis 1", lambda: x[0, 3]),
        (IndexError, "outside the first axis", lambda: x[[2]]),
        (IndexError, "take", lambda: x[:, i]),
        (weft.Error, "overlap", lambda: x[0].broadcast_to(x.shape).write(x)),
    ]:
        with pytest.raises(error, match=message):
            misuse()
    check(x, CUBE)

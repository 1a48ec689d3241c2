"""Convolution and pooling against PyTorch's, in double precision, where it is installed."""

import numpy as np
import pytest

import weft

torch = pytest.importorskip("torch")
functional = torch.nn.functional


@pytest.fixture(params=["nchw", "nhwc"])
def pair(request, device):
    """Makes the same random values for Weft, in either layout, and for PyTorch."""
    generator = np.random.default_rng(0)

    def pair(dtype, *shape):
        values = generator.uniform(-1, 1, shape).astype(dtype)
        if request.param == "nhwc" and len(shape) == 4:
            stored = np.ascontiguousarray(values.transpose(0, 2, 3, 1))
            array = weft.to_device(device, stored).transpose(0, 3, 1, 2)
        else:
            array = weft.to_device(device, values)
        return array, torch.from_numpy(values).double()

    return pair


def assert_near(got, want):
    got = got.numpy()
    assert got.shape == want.shape
    np.testing.assert_allclose(got, want.numpy(), rtol=np.finfo(got.dtype).eps, atol=2e-5)


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize(
    ("channels", "weights", "options"),
    [
        (3, (16, 3, 7, 7), {"stride": 2, "padding": 3}),
        (16, (24, 16, 3, 3), {"padding": 1}),
        (16, (24, 16, 1, 1), {}),
        (16, (24, 16, 2, 4), {"padding": "same", "dilation": (3, 1)}),
        (16, (32, 8, 3, 2), {"stride": (1, 3), "padding": (2, 0), "dilation": 2}),
        (16, (16, 1, 5, 5), {"stride": 2, "padding": 2}),
        (4, (8, 1, 3, 3), {}),
    ],
)
def test_convolution(pair, dtype, channels, weights, options):
    ours, theirs = zip(
        pair(dtype, 2, channels, 13, 10),
        pair(dtype, *weights),
        pair(dtype, weights[0]),
        strict=True,
    )
    want = functional.conv2d(*theirs, groups=channels // weights[1], **options).relu()
    assert_near(weft.ops.conv2d(*ours, activation="relu(x)", **options), want)


@pytest.mark.parametrize("ceil_mode", [False, True])
@pytest.mark.parametrize(
    ("size", "stride", "padding"), [(2, None, 1), (3, 2, 1), ((4, 3), (3, 4), 0)]
)
def test_pooling(pair, size, stride, padding, ceil_mode):
    x, reference = pair("f4", 2, 8, 13, 10)
    options = {"stride": stride, "padding": padding, "ceil_mode": ceil_mode}
    for name, more in [
        ("max_pool2d", {}),
        ("max_pool2d", {"dilation": 2}),
        ("avg_pool2d", {}),
        ("avg_pool2d", {"count_include_pad": False}),
    ]:
        want = getattr(functional, name)(reference, size, **options, **more)
        assert_near(getattr(weft.ops, name)(x, size, **options, **more), want)


@pytest.mark.parametrize("size", [1, (5, 3), (30, 7)])
@pytest.mark.parametrize("name", ["adaptive_max_pool2d", "adaptive_avg_pool2d"])
def test_adaptive_pooling(pair, name, size):
    x, reference = pair("f4", 2, 8, 23, 17)
    assert_near(getattr(weft.ops, name)(x, size), getattr(functional, name)(reference, size))

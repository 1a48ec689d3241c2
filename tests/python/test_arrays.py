import gc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import weft

CUBE = np.arange(24).reshape(2, 3, 4)


def test_devices(device):
    assert device.info in weft.devices(device.info.backend)
    assert weft.devices("abacus") == []
    with pytest.raises(weft.NoDeviceError, match="abacus"):
        weft.Device("abacus")


@pytest.mark.parametrize(
    "host",
    [
        *(CUBE.astype(dtype) for dtype in ("u1", "i2", "f2", "f4", "f8", "c8", "?")),
        CUBE.astype("f4").T,
        CUBE[:, ::2],
        np.array(7, "u4"),
        np.zeros((0, 3), "f4"),
        np.array([(1.5, 2)], "f4, u4"),
    ],
)
def test_round_trip(device, host):
    assert_array_equal(weft.to_device(device, host).numpy(), host, strict=True)


def test_byte_order_is_the_devices(device):
    assert_array_equal(np.asarray(weft.to_device(device, CUBE.astype(">i4"))), CUBE)


def test_views_share_memory_and_keep_it(device):
    whole = weft.zeros(device, (4, 2), "i4")
    whole[1:3].write([5, 6])
    whole[-1].write(weft.to_device(device, [7, 8], "i4"))
    flat = whole.reshape(-1)[2:]
    del whole
    weft.zeros(device, (4, 2), "i4")
    assert flat.numpy().tolist() == [5, 6, 5, 6, 7, 8]


def test_wrong_uses(device):
    array = weft.zeros(device, 4)
    for error, misuse in [
        (IndexError, lambda: array[4]),
        (IndexError, lambda: array[::2]),
        (ValueError, lambda: array.reshape(3)),
        (ValueError, lambda: array.write([1, 2])),
        (ValueError, lambda: array.write(weft.zeros(device, 4, "i4"))),
        (ValueError, lambda: weft.zeros(device, (-1, -1))),
        (TypeError, lambda: weft.to_device(device, [None])),
        (weft.Error, lambda: weft.zeros(device, 1 << 50)),
    ]:
        with pytest.raises(error):
            misuse()
    assert array.numpy().tolist() == [0] * 4


def test_dlpack_shares_unified_memory():
    device = weft.Device("vulkan")
    if "unified-memory" not in device.info.features:
        pytest.skip("needs a device with unified memory")
    array = weft.to_device(device, CUBE.astype("f4"))
    shared = np.from_dlpack(array[1])
    array[1].write(2)
    device.wait()
    del array, device
    gc.collect()
    assert_array_equal(shared, np.full((3, 4), 2, "f4"), strict=True)


def test_dlpack_from_the_host_copies(device):
    host = np.float32([1, 2])
    array = weft.from_dlpack(device, host)
    host[:] = 0
    assert array.numpy().tolist() == [1, 2]

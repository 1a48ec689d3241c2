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
        (IndexError, lambda: array[0, 0]),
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


def test_numbers_are_rounded_to_bfloat16(device):
    above_a_tie = 1 + 2**-8 + 2**-40  # float32 would round it to the tie first
    values = [1.5, -100, 1 + 2**-8, 1 + 3 * 2**-8, above_a_tie, 2**-133, 1e39, -np.inf, np.nan]
    want = [1.5, -100, 1, 1 + 2**-6, 1 + 2**-7, 2**-133, np.inf, -np.inf, np.nan]
    array = weft.to_device(device, values, weft.bfloat16)
    assert array.numpy().view("u2")[:2].tolist() == [0x3FC0, 0xC2C8]
    np.testing.assert_array_equal(np.asarray(array, "f8"), want)
    np.testing.assert_array_equal(weft.to_device(device, array.numpy(), "f4"), want)
    array.write(2)
    assert weft.ops.map("x", x=array, dtype="f4").numpy().tolist() == [2] * len(values)


def test_truth_is_the_elements(device):
    assert not weft.zeros(device, 1) and not weft.zeros(device, (), weft.bfloat16)
    assert weft.to_device(device, [[0.5]], "f4") and weft.to_device(device, 0.5, weft.bfloat16)
    with pytest.raises(ValueError, match="ambiguous"):
        bool(weft.zeros(device, 2))


def test_view_as_another_type(device):
    host = np.float32([[1, 2], [3, 4]])
    array = weft.to_device(device, host)
    for dtype in "u4", "u1", "f8":
        np.testing.assert_array_equal(array.view(dtype).numpy(), host.view(dtype), strict=True)
    with pytest.raises(ValueError, match="does not divide"):
        array.view("c16")

"""DLPack with PyTorch, on a CUDA GPU. Long work on one side shows a missing wait on the other."""

import gc

import pytest
import torch

import weft

N = 1 << 24
CYCLES = 100_000_000  # of a delay on PyTorch's stream


@pytest.fixture(scope="module")
def device():
    return weft.Device("cuda")


@pytest.fixture(scope="module")
def add(device, add_path):
    return weft.Kernel(device, add_path)


@pytest.fixture(params=["default", "side"])
def stream(request):
    stream = torch.cuda.Stream() if request.param == "side" else torch.cuda.default_stream()
    with torch.cuda.stream(stream):
        yield stream


def late_ones():
    ones = torch.zeros(N, device="cuda")
    torch.cuda._sleep(CYCLES)
    return ones.fill_(1)


def test_in_and_out_with_no_copy(device, add, stream):
    for _ in range(2):  # compiling hides races in the first round
        ones = late_ones()
        a, total = weft.from_dlpack(device, ones), weft.zeros(device, N)
        for _ in range(300):
            add.threads(N, a, total, total, count=N)
        assert torch.from_dlpack(total).eq(300).all()
        assert torch.from_dlpack(a).data_ptr() == ones.data_ptr()


def test_tensors_as_arguments(add, stream):
    for _ in range(2):
        x = late_ones()
        add.threads(N, x, x, x, count=N)
        assert x.eq(2).all()


def test_on_pytorchs_stream(add_path, stream):
    add = weft.Kernel(weft.Device("cuda", stream=stream.cuda_stream), add_path)
    for _ in range(2):
        x = late_ones()
        for _ in range(10):
            add.threads(N, x, x, x, count=N)
            x -= 0.5
        assert x.eq(512.5).all()


def test_a_lent_array_outlives_the_borrowers_work(device, stream):
    for _ in range(2):
        array = weft.zeros(device, N)
        array.write(1)
        tensor = torch.from_dlpack(array)
        torch.cuda._sleep(CYCLES)
        copy = tensor.clone()
        del tensor, array
        weft.zeros(device, N)
        assert copy.eq(1).all()


def test_imported_tensors_are_kept_and_returned(device):
    gc.collect()
    device.wait()
    before = torch.cuda.memory_allocated()
    array = weft.from_dlpack(device, torch.ones(2, 512, device="cuda", dtype=torch.bfloat16))
    assert torch.cuda.memory_allocated() == before + 2048
    assert (
        weft.ops.reduce(array, rows=True, out=weft.empty(device, 2)).numpy().tolist() == [512] * 2
    )
    del array
    device.wait()
    assert torch.cuda.memory_allocated() == before


def test_tensors_that_cannot_be_shared(device):
    with pytest.raises(BufferError, match="not contiguous"):
        weft.from_dlpack(device, torch.ones(2, 3, device="cuda").T)
    with pytest.raises(BufferError, match="not in the memory of"):
        weft.from_dlpack(weft.Device("vulkan"), torch.ones(2, device="cuda"))

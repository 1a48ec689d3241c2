"""PyTorch and CuPy, on a CUDA GPU. Long work on one side shows a missing wait on the other."""

import gc
import pathlib
import re
import runpy
import time

import cupy
import pytest
import torch

import weft

ROOT = pathlib.Path(__file__).resolve().parents[2]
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


def settle(device):
    """Weft hands tensors back in a wait that finds their work finished."""
    torch.cuda.synchronize()
    device.wait()


def test_imported_tensors_are_kept_and_returned(device):
    gc.collect()
    settle(device)
    before = torch.cuda.memory_allocated()
    array = weft.from_dlpack(device, torch.ones(2, 512, device="cuda", dtype=torch.bfloat16))
    assert torch.cuda.memory_allocated() == before + 2048
    assert (
        weft.ops.reduce(array, rows=True, out=weft.empty(device, 2)).numpy().tolist() == [512] * 2
    )
    del array
    settle(device)
    assert torch.cuda.memory_allocated() == before


def test_tensors_that_cannot_be_shared(device):
    with pytest.raises(BufferError, match="negative stride"):
        torch.from_dlpack(weft.zeros(device, 2)[::-1])
    with pytest.raises(BufferError, match="not in the memory of"):
        weft.from_dlpack(weft.Device("vulkan"), torch.ones(2, device="cuda"))


def test_the_host_does_not_wait(add, stream):
    for _ in range(2):
        x = torch.ones(N, device="cuda")
        torch.cuda._sleep(10 * CYCLES)
        add.threads(N, x, x, x, count=N)
        weft.ops.map("x + 1", x=x[::2], out=x[1::2])
        busy = not stream.query()
        assert x[-2:].tolist() == [2, 3]
    assert busy


def test_any_number_of_streams(add):
    tensors = []
    for _ in range(20):
        with torch.cuda.stream(torch.cuda.Stream()):
            x = torch.ones(4, device="cuda")
            add(1, x, x, x, count=4)
            tensors.append(weft.ops.scan(x, out=x) + 1)
    add.device.wait()
    assert [x.tolist() for x in tensors] == [[3, 5, 7, 9]] * 20


def test_strides_and_gradients(device, add):
    x = torch.arange(6.0, device="cuda").view(2, 3).requires_grad_()
    torch.testing.assert_close(torch.from_dlpack(weft.ops.softmax(x.T)), x.T.softmax(-1))
    assert torch.from_dlpack(weft.from_dlpack(device, x.T)[1:]).stride() == x.T[1:].stride()
    y = torch.zeros(3, 2, device="cuda")
    for _ in range(2):
        add(1, x, x, y, count=6)
    assert y.ravel().tolist() == (2 * x).ravel().tolist()
    add(1, x, x, y.T, count=6)
    assert y.T.tolist() == (2 * x).tolist()
    with pytest.raises(ValueError, match="autograd"):
        add(1, y, y, x, count=6)
    with pytest.raises(TypeError, match="takes f32"):
        add(1, y, y.double(), y, count=6)
    z = torch.tensor([1 + 2j], device="cuda")
    assert (weft.ones(device, 1) * z.conj()).tolist() == [1 - 2j]


def test_overlapping_views_of_one_tensor():
    x = torch.arange(float(N), device="cuda")
    weft.ops.map("x", x=x[:-1], out=x[1:])
    assert x[1:].equal(torch.arange(N - 1.0, device="cuda"))


@pytest.mark.parametrize("make_stream", [lambda: cupy.cuda.Stream.null, cupy.cuda.Stream])
def test_cupy(device, add, make_stream):
    with make_stream():
        array = weft.ones(device, (2, N))
        shared = cupy.asarray(array.T)
        assert shared.data.ptr == array.__cuda_array_interface__["data"][0]
        shared += 1
        assert float(weft.ops.max(shared[::-1])) == 2
        x = cupy.ones(N, "f4")
        for _ in range(3):
            add.threads(N, x, x, x, count=N)
        assert bool((x == 8).all())


def test_freed_memory_goes_back(device):
    arrays = [weft.zeros(device, 1 << 30, "u1") for _ in range(4)]
    torch.from_dlpack(arrays[0]).fill_(1)
    del arrays
    assert device.memory().pooled >= 4 << 30
    time.sleep(2.5)
    assert device.memory().pooled < 1 << 30


def test_the_tutorial(capsys):
    page = (ROOT / "docs/python.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```$", page, re.M | re.S)
    code = "\n".join(block for block in blocks if '"vulkan"' not in block)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_the_custom_operator():
    runpy.run_path(str(ROOT / "examples/torch_operator.py"), run_name="__main__")

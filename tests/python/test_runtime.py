"""Graphs, queues, events, memory, images and tuning."""

import concurrent.futures

import numpy as np
import pytest
from numpy.testing import assert_allclose

import weft


def test_a_graph_runs_only_when_replayed(device, add, put):
    x, total = put([1, 2, 3, 4]), weft.zeros(device, 2)
    with weft.Graph(device, "step") as graph:
        fresh = weft.zeros(device, 2)
        add(1, x[:2], fresh, fresh, count=2)
        call = graph.last_call()
        total += fresh
    assert total.tolist() == [0, 0]
    graph.replay()
    graph.replay()
    assert total.tolist() == [2, 4]
    call.set_push(add, count=1)
    call.move(x[:2], x[2:])
    graph.replay()
    assert total.tolist() == [5, 4]
    graph.replace(x, put([0, 0, 10, 0]))
    graph.replay()
    assert total.tolist() == [15, 4]


def test_a_failed_recording_leaves_the_device_usable(device, put):
    x = put([1])
    for _ in range(10):  # more than a device has queues
        with pytest.raises(weft.InvalidError, match="recording"), weft.Graph(device) as graph:
            x.numpy()
    with pytest.raises(ValueError, match="has not come to its end"):
        graph.replay()
    with weft.Graph(device), concurrent.futures.ThreadPoolExecutor(1) as other_thread:
        assert other_thread.submit(x.tolist).result() == [1]


def test_preparing_runs_nothing(device):
    x, sizes = weft.zeros(device, 4), set()

    def workload(size):
        sizes.add(size)
        x[:size] += 1

    weft.prepare(device, workload, 2, 4)
    assert (sizes, x.tolist()) == ({2, 3, 4}, [0] * 4)
    with pytest.raises(ZeroDivisionError):
        weft.prepare(device, lambda size: 1 / 0, 1, 2)


def test_queues_and_events(device, put):
    x = put([1, 2])
    with weft.Queue(device, "side") as side, device.timer() as timer:
        x += 1
        done = device.event()
    device.wait_event(done)
    assert (x + 1).tolist() == [3, 4]
    side.wait()
    assert done.wait(0) and 0 <= timer.seconds < 60


def test_an_event_times_out(device):
    source = """layout(binding = 0) buffer X { float x[]; };
        void main() { for (int i = 0; i < 50000; i++) x[0] = x[0] * 0.5 + 1; }"""
    weft.Kernel(device, source=source)(200, weft.zeros(device, 1))
    event = device.event()
    assert not event.wait(0)
    assert event.wait()


def test_the_pool_shrinks_when_asked():
    device, size = weft.Device(), 96 << 20
    array = weft.empty(device, size, "u1")
    assert device.memory().used >= size
    del array
    device.trim()
    assert device.memory().pooled < size


@pytest.mark.parametrize("backend", ["vulkan", "gles"])
def test_shared_memory_needs_no_transfer(backend, add_path):
    if not weft.devices(backend):
        pytest.skip(weft.absent_backends()[backend])
    device = weft.Device(backend)
    x, add = weft.zeros(device, (2, 3), memory="shared"), weft.Kernel(device, add_path)
    x.map()[:] = [1, 2, 3]
    add.threads(6, x, x, x, count=6)
    assert x.T.map().tolist() == [[2, 2], [4, 4], [6, 6]]


def test_arrays_move_between_devices(put):
    other = weft.Device("opencl")
    moved = put([[1, 2], [3, 4]]).T.to_device(other)
    assert moved.device is other and moved.tolist() == [[1, 3], [2, 4]]


def test_strided_views_as_arguments(device, add, put):
    x = put([[1, 2], [3, 4], [5, 6]])
    add(1, x[:, 0], x[:, 1], x[:, 1], count=3)
    assert x.tolist() == [[1, 3], [3, 7], [5, 11]]
    with pytest.raises(ValueError, match="overlap"):
        add(1, x, x, x[:, 1], count=3)


def test_addresses_uniforms_headers_and_indirect_grids(device, put):
    source = """#extension GL_EXT_buffer_reference : require
        #include "base.glsl"
        layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
        layout(binding = 3) uniform Settings { float gain; vec3 shift; float steps[2]; };
        layout(push_constant) uniform P { Floats y; };
        void main() { y.at[gl_WorkGroupID.x] = BASE * gain + shift.z + steps[1]; }"""
    kernel = weft.Kernel(device, source=source, headers={"base.glsl": "#define BASE 100"})
    y, settings = weft.zeros(device, 4), {"gain": 2, "shift": (0, 0, 30), "steps": [0, 4]}
    kernel.indirect(put([2, 1, 1], "u4"), y=y[1:].address, **settings)
    kernel(1, y=y.address, **settings | {"gain": 0})
    assert y.tolist() == [34, 234, 234, 0]
    with pytest.raises(TypeError, match="needs shift, steps too"):
        kernel(1, y=y.address, gain=1)


def test_matrix_units(device):
    assert all(shape.m * shape.n * shape.k for shape in device.matrix_shapes())
    assert {"TILE_BODY", "TILE_M", "TILE_LANES"} <= device.tile_defines("f2").keys()
    with pytest.raises(weft.Error):
        device.tile_defines("f8")


def test_compiling_with_no_device(add_path):
    assert b"__global__" in weft.compile(add_path, target="cuda")
    with pytest.raises(TypeError, match="no option grupe"):
        weft.compile(add_path, target="cuda", grupe=1)


@pytest.mark.parametrize("texture", [False, True])
def test_images_and_samplers(device, texture):
    source = """layout(binding = 0) uniform sampler2D joined;
        layout(binding = 1) uniform texture2D apart;
        layout(binding = 2) uniform sampler how;
        layout(binding = 3, rg32f) writeonly uniform image2D result;
        void main() {
            float middle = textureLod(joined, vec2(0.5), 0).r;
            float coarse = textureLod(sampler2D(apart, how), vec2(1.5), 1).g;
            imageStore(result, ivec2(1, 0), vec4(middle, coarse, 0, 0));
        }"""
    kernel = weft.Kernel(device, source=source)
    image = weft.Image(device, "rgba8", 2, 2, levels=2, texture=texture)
    assert texture or not image.has_texture
    image.write(np.uint8([[0, 255], [255, 255]])[..., None].repeat(4, 2))
    image.level(1).write([[[0, 51, 0, 0]]])
    result = weft.Image.of(weft.zeros(device, (1, 2, 2)), "rg32f")
    joined, repeat = image.sampled(weft.Sampler("linear")), weft.Sampler(address="repeat")
    for _ in range(2):
        kernel(1, joined=joined, apart=image, how=repeat, result=result)
    assert_allclose(result.numpy(), [[[0, 0], [0.75, 0.2]]], atol=0.01)
    with pytest.raises(TypeError, match="'result' takes a weft.Image"):
        kernel(1, joined=joined, apart=image, how=repeat, result=result.array)
    with pytest.raises(ValueError, match="filter is one of"):
        weft.Sampler("cubic")


def test_tuning(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_TUNING_DIR", str(tmp_path))
    device, reports = weft.Device(), []
    source = """layout(constant_id = 0) const int ROUNDS = 20000;
        layout(binding = 0) buffer X { float x; };
        void main() { for (int i = 0; i < ROUNDS; i++) x = sqrt(x * x * 0.25); x += float(ROUNDS == 0); }"""  # noqa: E501
    kernel, x = weft.Kernel(device, source=source), weft.zeros(device, 1)
    knobs = {kernel.constant_ids["ROUNDS"]: weft.Knob([20000, 1, 0])}
    assert weft.tune_kernel(kernel, "halve", 1, {"X": x}, knobs, progress=reports.append) == {0: 1}
    assert any(report.rejection for report in reports) and reports[-1].winner
    assert weft.tuned_constants(device, "halve", {0: 7, 1: 8}) == {0: 1, 1: 8}
    with pytest.raises(weft.InvalidError, match="abacus"):
        weft.tune_library(device, "abacus")


def test_a_device_with_no_small_storage_and_no_doubles():
    if not weft.devices("gles"):
        pytest.skip(weft.absent_backends()["gles"])
    x = weft.to_device(weft.Device("gles"), [1, 2, 3], "i1")
    assert (x > 1).tolist() == [False, True, True]
    assert ((x / 2).dtype, (x / 2).tolist()) == ("f4", [0.5, 1, 1.5])
